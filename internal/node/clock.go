package node

import "time"

// moment is a point on one of the node's own time axes, which never run backwards. Only differences mean anything.
type moment int64

const (
	// maxClockStep is the longest step that is time passing. A longer one is a clock being set.
	maxClockStep = 24 * time.Hour
	// clockJitter is how far a clock may go back without having jumped.
	clockJitter = 500 * time.Millisecond
)

// clock turns the driver's clock and /clock, either of which may jump, into time that only passes.
type clock struct {
	started   bool
	driver    Time
	simulated bool // /clock has been heard
	ros       Time // /clock, else the driver's

	now  moment // passes with ros, and times the sensors
	real moment // passes with driver, and paces what people read
}

// advance takes a reading of the driver's clock.
func (c *clock) advance(driver Time) {
	if !c.started {
		c.started, c.driver = true, driver
	}
	passed, _ := step(&c.driver, driver)
	c.real += passed
	if !c.simulated {
		c.now, c.ros = c.now+passed, c.driver
	}
}

// simulate takes a reading of /clock, and returns how far it jumped back, if it did.
func (c *clock) simulate(ros Time) (back time.Duration) {
	if !c.simulated {
		c.simulated, c.ros = true, ros
	}
	passed, back := step(&c.ros, ros)
	c.now += passed
	return back
}

func step(last *Time, reading Time) (passed moment, back time.Duration) {
	change := reading.Sub(*last)
	switch {
	case change > maxClockStep:
		*last = reading
	case change >= 0:
		*last = reading
		return moment(change), 0
	case change < -clockJitter:
		*last = reading
		return 0, -change
	}
	return 0, 0
}

func (c *clock) since(m moment) time.Duration { return time.Duration(c.now - m) }

// event is the last time that something happened, if it ever did.
type event struct {
	happened bool
	at       moment
}

func (c *clock) event() event { return event{true, c.now} }

// within reports whether an event happened no longer ago than d.
func (c *clock) within(e event, d time.Duration) bool { return e.happened && c.since(e.at) <= d }
