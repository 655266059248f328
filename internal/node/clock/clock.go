package clock

import (
	"math"
	"time"

	"landmark_ekf/localization"
)

// Time is a stamp or a reading of a clock, in nanoseconds.
type Time = localization.Time

// Never is the wait for something that is not scheduled.
const Never = time.Duration(math.MaxInt64)

const (
	// maxStep is the longest step that counts as elapsed time. A longer one means that the clock was set.
	maxStep = 24 * time.Hour
	// jitter is how far a clock may go back without counting as a jump.
	jitter = 500 * time.Millisecond
)

// Instant is a point in monotonic time. Only differences between instants mean anything.
type Instant int64

// Sub returns the time from earlier to i.
func (i Instant) Sub(earlier Instant) time.Duration { return time.Duration(i - earlier) }

// Event is the last instant at which something happened. The zero Event has never happened.
type Event struct {
	happened bool
	at       Instant
}

// Clock turns the driver's clock and /clock into monotonic time.
type Clock struct {
	useSimTime bool
	started    bool // the driver's clock has been read
	simulated  bool // /clock has been received

	driver, ros Time // the last readings
	now         Instant
	uptime      time.Duration
}

// New returns a clock that has had no reading. With useSimTime, ROS time is unknown until Simulate is called.
func New(useSimTime bool) *Clock { return &Clock{useSimTime: useSimTime} }

// Advance takes a reading of the driver's clock.
func (c *Clock) Advance(driver Time) {
	if !c.started {
		c.started, c.driver = true, driver
	}
	elapsed, _ := step(&c.driver, driver)
	c.uptime += elapsed
	if !c.simulated {
		c.now, c.ros = c.now+Instant(elapsed), c.driver
	}
}

// Simulate takes a reading of /clock, and returns how far it jumped back, if it did.
func (c *Clock) Simulate(ros Time) (back time.Duration) {
	if !c.simulated {
		c.simulated, c.ros = true, ros
	}
	elapsed, back := step(&c.ros, ros)
	c.now += Instant(elapsed)
	return back
}

// step moves last to a new reading. No time elapses in a jump, and a step back within the jitter is ignored.
func step(last *Time, reading Time) (elapsed, back time.Duration) {
	change := reading.Sub(*last)
	switch {
	case change > maxStep:
		*last = reading
	case change >= 0:
		*last = reading
		return change, 0
	case change < -jitter:
		*last = reading
		return 0, -change
	}
	return 0, 0
}

// Started reports whether the driver's clock has been read.
func (c *Clock) Started() bool { return c.started }

// Driver returns the last reading of the driver's clock.
func (c *Clock) Driver() Time { return c.driver }

// Uptime is monotonic time at the pace of the driver's clock. It paces what people read: logs, diagnostics and markers.
func (c *Clock) Uptime() time.Duration { return c.uptime }

// Simulated reports whether ROS time comes from /clock.
func (c *Clock) Simulated() bool { return c.simulated }

// KnowsROS is false while use_sim_time is set and nothing has come on /clock.
func (c *Clock) KnowsROS() bool { return c.simulated || !c.useSimTime }

// ROS returns the ROS time.
func (c *Clock) ROS() Time { return c.ros }

// Agrees reports whether a stamp could be the ROS time of a message that arrives now.
func (c *Clock) Agrees(stamp Time) bool {
	delay := c.ros.Sub(stamp)
	return c.KnowsROS() && delay >= -aheadTolerance && delay <= maxDelay
}

// Now is monotonic time at the pace of ROS time, so it stands still while a simulation is paused. It times the sensors.
func (c *Clock) Now() Instant { return c.now }

// Since returns the time from an instant to Now.
func (c *Clock) Since(i Instant) time.Duration { return c.now.Sub(i) }

// Mark returns an event that happens now.
func (c *Clock) Mark() Event { return Event{true, c.now} }

// Within reports whether an event happened no longer ago than d.
func (c *Clock) Within(e Event, d time.Duration) bool { return e.happened && c.Since(e.at) <= d }
