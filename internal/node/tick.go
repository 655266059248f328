package node

import "time"

const (
	reportPeriod = time.Second
	// longSilence is how much of a recording's silence CatchUp ticks through. Every timeout is shorter.
	longSilence = time.Minute
)

// Tick runs the timeouts and the diagnostics. now is the driver's clock.
func (n *Node) Tick(now Time) {
	n.clock.advance(now)
	n.runTimeouts()
	if n.untilReport() <= 0 {
		n.diagnostics.due = n.clock.real + moment(reportPeriod)
		n.report()
	}
}

// NextTick returns the time on the driver's clock at which Tick is next needed. It is at most a second ahead,
// and any message may change it.
func (n *Node) NextTick() Time {
	wait := n.untilReport()
	if !n.clock.simulated { // else each /clock message runs the timeouts
		wait = min(wait, n.untilCoast(), n.untilImpatient())
	}
	return n.clock.driver.Add(max(wait, 0))
}

// CatchUp runs the ticks that fall due up to now, for a driver whose clock is a recording's.
func (n *Node) CatchUp(now Time) {
	if !n.clock.started {
		n.Tick(now)
	}
	for start, next := n.clock.driver, n.NextTick(); next <= now && next >= start; next = n.NextTick() {
		if next.Sub(start) > longSilence {
			n.Tick(now)
			return
		}
		n.Tick(next)
	}
}

// DriverTime returns the driver's clock as the node last heard it, which during CatchUp is the time of the tick.
func (n *Node) DriverTime() Time { return n.clock.driver }

// Finish fuses what still waits, at the end of a recording, and logs what is wrong.
func (n *Node) Finish() {
	for _, s := range n.ranked {
		n.retry(s, true)
	}
	n.releaseMotion(endOfTime)
	for _, s := range n.sensors {
		s.tally.finish(n.clock.now)
	}
	n.logProblems(n.findProblems())
}

func (n *Node) untilReport() time.Duration { return time.Duration(n.diagnostics.due - n.clock.real) }

func (n *Node) runTimeouts() {
	if n.untilImpatient() <= 0 {
		n.retryAll()
	}
	if n.untilCoast() <= 0 {
		n.coast()
	}
}
