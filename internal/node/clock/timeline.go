package clock

import (
	"slices"
	"time"
)

const (
	// aheadTolerance, plus two of the sensor's periods, is how far a motion reading may be ahead of the timeline.
	aheadTolerance = 500 * time.Millisecond
	// driftTolerance replaces it for a sensor that gets ahead in small steps, as topics do in fast playback.
	driftTolerance = 3 * time.Second
	// maxDelay is the difference beyond which two stamps are on different clocks, and not merely delayed.
	maxDelay = 10 * time.Second
)

// Config describes the sensors and the estimator to a Timeline.
type Config struct {
	Sensors       []Class       // every sensor index refers to this list
	History       time.Duration // how late a reading the estimator can still fuse
	SensorTimeout time.Duration // the least silence after which a sensor counts as stopped
}

// Timeline follows the clock that the sensors' stamps are on. One sensor is its master, and only that sensor moves
// the timeline and the estimator's clock. The master is the most preferred sensor that is publishing.
type Timeline struct {
	clock           *Clock
	config          Config
	sources, ranked []*source

	master        *source // nil until the first stamp
	first, newest Time
	advanced      Instant       // when the master last moved newest
	extraDelay    time.Duration // how much later the newest message arrived than the master's promptest one
	extrapolated  Time          // the last stamp that Extrapolate gave
}

// NewTimeline returns a timeline that waits for its first stamp.
func NewTimeline(c *Clock, config Config) *Timeline {
	t := &Timeline{clock: c, config: config}
	for i, class := range config.Sensors {
		t.sources = append(t.sources, &source{index: i, class: class})
	}
	t.ranked = slices.Clone(t.sources)
	slices.SortStableFunc(t.ranked, func(a, b *source) int { return int(b.class) - int(a.class) })
	for rank, s := range t.ranked {
		s.rank = rank
	}
	return t
}

// Connect notes that a sensor's topic exists, so that its messages can be expected.
func (t *Timeline) Connect(sensor int) { t.sources[sensor].connected = true }

// Judge decides on a sensor's stamp, and puts it on the timeline unless it is refused.
// Arrival is Clock.Now when the message came, which is earlier than now if it had to wait.
func (t *Timeline) Judge(sensor int, stamp Time, arrival Instant) (decision Decision) {
	if stamp <= 0 {
		return Decision{Verdict: Refuse, Reason: ZeroStamp}
	}
	s := t.sources[sensor]
	if s.isRewound(stamp, arrival) || !t.fits(s, stamp, arrival) {
		s.outliers.extend(stamp, arrival)
		if !t.shouldJump(s) {
			return Decision{Verdict: Refuse, Reason: OtherClock}
		}
		decision = t.jump(s, stamp, arrival)
	}
	if s.isMotion() && s.accepted.happened && arrival.Sub(s.accepted.at) > t.timeout(s) {
		s.resumed = arrival
	}
	t.advance(s, stamp, arrival)
	s.accept(stamp, arrival, t.newest)
	return decision
}

// fits reports whether a stamp is on the timeline's clock.
func (t *Timeline) fits(s *source, stamp Time, arrival Instant) bool {
	switch {
	case t.master == nil, t.newest.Sub(stamp) > max(t.config.History, maxDelay), stamp.Sub(t.newest) > maxStep:
		return false
	case !s.isMotion(): // it cannot move the estimator's clock, so the finer test is left to the estimator
		return stamp.Sub(t.horizon(arrival)) <= maxDelay
	}
	return t.isDue(s, stamp, arrival)
}

// horizon returns the newest stamp that a message arriving at an instant could have.
func (t *Timeline) horizon(arrival Instant) Time {
	return t.newest.Add(max(arrival.Sub(t.advanced), 0) + t.extraDelay)
}

// isDue reports whether a stamp is not in the future, within the tolerances.
func (t *Timeline) isDue(s *source, stamp Time, arrival Instant) bool {
	tolerance := aheadTolerance + 2*s.period
	if s.isMotion() && s.accepted.happened && stamp.Sub(s.previous) <= tolerance {
		tolerance = max(tolerance, driftTolerance)
	}
	horizon := t.horizon(arrival)
	// If the master has always been delayed, a prompt sensor is ahead of it. ROS time shows that both are right.
	return stamp.Sub(horizon) <= tolerance || t.clock.Agrees(stamp) && t.clock.Agrees(horizon)
}

// advance moves the timeline to a stamp, if its sensor is the master or should take over.
func (t *Timeline) advance(s *source, stamp Time, arrival Instant) {
	// If this sensor was silent too, the master's silence counts from its return, so that a shared outage changes no master.
	silence := min(arrival.Sub(t.advanced), arrival.Sub(s.resumed))
	switch {
	case stamp <= s.previous && s.accepted.happened:
		return
	case s == t.master:
		if !s.isMotion() && !t.isDue(s, stamp, arrival) {
			return
		}
	case s.rank < t.master.rank && t.newest.Sub(stamp) < t.config.SensorTimeout && t.isDue(s, stamp, arrival),
		silence > t.timeout(t.master) && stamp > t.newest && t.isDue(s, stamp, arrival):
		t.master = s
	default:
		return
	}
	horizon := t.horizon(arrival)
	t.newest, t.advanced = max(t.newest, stamp), arrival
	t.extraDelay = min(max(horizon.Sub(t.newest), 0), maxDelay)
}

func (t *Timeline) timeout(s *source) time.Duration { return max(t.config.SensorTimeout, 3*s.period) }

// Reset starts a new run, as when /clock has jumped back. Only the sensors' periods are kept.
func (t *Timeline) Reset() {
	t.forgetStamps()
	for _, s := range t.sources {
		s.outliers.count = 0
	}
}

func (t *Timeline) forgetStamps() {
	t.master, t.first, t.newest, t.advanced, t.extraDelay, t.extrapolated = nil, 0, 0, 0, 0, 0
	for _, s := range t.sources {
		s.accepted, s.newest = Event{}, 0
	}
}
