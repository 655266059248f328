package node

import "time"

// longSilence is how much of a recording's silence CatchUp ticks through. Every timeout is shorter.
const longSilence = time.Minute

// Tick runs the timeouts and the diagnostics. now is the driver's clock.
func (n *Node) Tick(now Time) {
	n.clock.Advance(now)
	n.runTimeouts()
	if n.health.UntilReport() <= 0 {
		if n.clock.Uptime() >= n.memory.due {
			n.Remember()
		}
		n.health.Report(&n.estimate.Covariance)
		n.updateView()
	}
}

// NextTick returns the time on the driver's clock at which Tick is next needed. It is at most a second ahead,
// and any message may change it.
func (n *Node) NextTick() Time {
	wait := n.health.UntilReport()
	if !n.clock.Simulated() { // else each /clock message runs the timeouts
		wait = min(wait, n.timeline.UntilExtrapolation(n.poses.Offered()), n.intake.UntilTimeout(), n.batch.UntilComplete())
	}
	return n.clock.Driver().Add(max(wait, 0))
}

// CatchUp runs the ticks that fall due up to now, for a driver whose clock is a recording's.
func (n *Node) CatchUp(now Time) {
	if !n.clock.Started() {
		n.Tick(now)
	}
	for start, next := n.clock.Driver(), n.NextTick(); next <= now && next >= start; next = n.NextTick() {
		if next.Sub(start) > longSilence {
			n.Tick(now)
			return
		}
		n.Tick(next)
	}
}

// DriverTime returns the driver's clock as the node last read it, which during CatchUp is the time of the tick.
func (n *Node) DriverTime() Time { return n.clock.Driver() }

// Finish fuses what still waits, at the end of a recording, and logs what is wrong.
func (n *Node) Finish() {
	n.intake.Flush()
	n.closeBatch()
	n.earlyMotion.ReleaseAll()
	n.health.Finish()
}

func (n *Node) runTimeouts() {
	if n.intake.UntilTimeout() <= 0 {
		n.intake.Retry()
	}
	if n.batch.UntilComplete() <= 0 {
		n.closeBatch()
	}
	if n.timeline.UntilExtrapolation(n.poses.Offered()) <= 0 {
		n.extrapolate()
	}
}
