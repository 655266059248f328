package node

import (
	"math"
	"time"
)

// The reasons for which a stamp is refused.
const (
	refusedZeroStamp  = "zero stamp"
	refusedOtherClock = "stamped on another clock"
)

const endOfTime = Time(math.MaxInt64)

const (
	// aheadTolerance, with two of the sensor's periods, is how far a motion reading may be ahead of the timeline.
	aheadTolerance = 500 * time.Millisecond
	// driftTolerance replaces it for a sensor that gets ahead in small steps, as topics do in fast playback.
	driftTolerance = 3 * time.Second
	// farOff is the difference beyond which two stamps are on different clocks, and not merely delayed.
	farOff = 10 * time.Second
	// A sensor retraces its stamps once they have been retraceLag behind its newest for retraceWait.
	retraceLag, retraceWait = time.Second, 100 * time.Millisecond
	// slowestPeriod bounds what one gap adds to a sensor's usual period.
	slowestPeriod = 2 * time.Second
)

// timeline is the clock that the sensors' stamps are on, which need not be the node's: a recording is played years later.
// One sensor keeps it, and only that sensor moves the estimator's clock. It is the best-ranked one that is speaking.
type timeline struct {
	keeper        *sensor // nil until the first stamp
	first, newest Time
	at            moment        // when the keeper last made progress
	overdue       time.Duration // how much later than its promptest message the newest one arrived
}

// timing is what a sensor's stamps have been doing.
type timing struct {
	previous Time          // the last stamp on the timeline
	heard    event         // when that came
	resumed  moment        // the end of a motion sensor's last silence
	period   time.Duration // the usual step
	reach    Time          // the newest stamp, but never beyond the timeline
	behind   event         // since when every stamp has been far behind that
	stray    strayRun
}

// retraces reports whether a sensor goes over old stamps again at its own pace, as after a short loop or a clock that was
// set back. Late messages are different: they come in a burst, or between fresh ones.
func (t *timing) retraces(stamp Time, at moment) bool {
	switch lag := t.reach.Sub(stamp); {
	case lag <= 0, lag <= retraceLag && t.stray.count == 0:
		t.behind = event{}
	case !t.behind.happened:
		t.behind = event{true, at}
	}
	return t.behind.happened && time.Duration(at-t.behind.at) >= retraceWait
}

// horizon returns the newest stamp that a message arriving at a moment could have.
func (l *timeline) horizon(at moment) Time {
	return l.newest.Add(max(time.Duration(at-l.at), 0) + l.overdue)
}

// judgeStamp returns why a reading of the current message must be refused, or "" after putting it on the timeline.
func (n *Node) judgeStamp(s *sensor, stamp Time) string {
	if stamp <= 0 {
		return refusedZeroStamp
	}
	if s.timing.retraces(stamp, s.current.at) || !n.isOnTimeline(s, stamp) {
		s.timing.stray.extend(stamp, s.current.at)
		if !n.shouldFollow(s) {
			return refusedOtherClock
		}
		n.follow(s, stamp)
	}
	t := &s.timing
	if s.isMotion() && t.heard.happened && time.Duration(s.current.at-t.heard.at) > n.patience(s) {
		t.resumed = s.current.at
	}
	n.keepTime(s, stamp)
	if step := min(stamp.Sub(t.previous), slowestPeriod); t.heard.happened && step > 0 {
		if t.period == 0 {
			t.period = step
		}
		t.period += (step - t.period) / 8
	}
	t.previous, t.heard, t.stray.count = stamp, event{true, s.current.at}, 0
	t.reach = max(t.reach, min(stamp, n.line.newest))
	return ""
}

func (n *Node) isOnTimeline(s *sensor, stamp Time) bool {
	switch l := &n.line; {
	case l.keeper == nil, l.newest.Sub(stamp) > max(n.history, farOff), stamp.Sub(l.newest) > maxClockStep:
		return false
	case !s.isMotion(): // it cannot move the estimator's clock, so the estimator may judge it
		return stamp.Sub(l.horizon(s.current.at)) <= farOff
	}
	return n.isDue(s, stamp)
}

// isDue reports whether the time may have come for a stamp.
func (n *Node) isDue(s *sensor, stamp Time) bool {
	tolerance := aheadTolerance + 2*s.timing.period
	if s.isMotion() && s.timing.heard.happened && stamp.Sub(s.timing.previous) <= tolerance {
		tolerance = max(tolerance, driftTolerance)
	}
	horizon := n.line.horizon(s.current.at)
	// A keeper that has been late from the start says nothing against a sensor that is on time.
	return stamp.Sub(horizon) <= tolerance || n.agreesWithClock(stamp) && n.agreesWithClock(horizon)
}

// keepTime moves the timeline on, if the sensor is its keeper or should be.
func (n *Node) keepTime(s *sensor, stamp Time) {
	l, at := &n.line, s.current.at
	// After a silence that they shared, the keeper gets its time to come back too.
	silence := time.Duration(min(at-l.at, at-s.timing.resumed))
	switch {
	case stamp <= s.timing.previous && s.timing.heard.happened:
		return
	case s == l.keeper:
		if !s.isMotion() && !n.isDue(s, stamp) {
			return
		}
	case s.rank < l.keeper.rank && l.newest.Sub(stamp) < seconds(n.config.SensorTimeout) && n.isDue(s, stamp),
		silence > n.patience(l.keeper) && stamp > l.newest && n.isDue(s, stamp):
		l.keeper = s
	default:
		return
	}
	horizon := l.horizon(at)
	l.newest, l.at = max(l.newest, stamp), at
	l.overdue = min(max(horizon.Sub(l.newest), 0), farOff)
}

// knowsClock reports whether the node has the ROS time.
func (n *Node) knowsClock() bool { return n.clock.simulated || !n.options.SimTime }

// agreesWithClock reports whether a stamp could be the ROS time of a message that arrives now.
func (n *Node) agreesWithClock(stamp Time) bool {
	delay := n.clock.ros.Sub(stamp)
	return n.knowsClock() && delay >= -aheadTolerance && delay <= farOff
}
