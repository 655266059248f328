package clock

import "time"

// Class is how well a sensor can time the output. A greater class is preferred.
type Class uint8

// The classes.
const (
	Aiding   Class = iota // sightings and fixes, which do not move the estimator's clock
	Inertial              // an IMU
	Odometry
)

const (
	// A sensor has been rewound once its stamps have been more than rewindLag behind its newest for rewindWait.
	rewindLag, rewindWait = time.Second, 100 * time.Millisecond
	// slowestPeriod bounds what one gap adds to a sensor's mean period.
	slowestPeriod = 2 * time.Second
)

// source is the recent history of one sensor's stamps.
type source struct {
	index, rank int // rank 0 is the most preferred
	class       Class
	connected   bool

	previous Time          // the last accepted stamp
	accepted Event         // when that arrived
	resumed  Instant       // the end of a motion sensor's last silence
	period   time.Duration // moving average of the steps between stamps
	newest   Time          // the newest accepted stamp, capped at the timeline's
	lagging  Event         // since when every stamp has been far behind newest
	outliers outlierRun
}

func (s *source) isMotion() bool { return s.class != Aiding }

// isRewound reports whether the sensor repeats old stamps at its usual pace, as after a short loop or a clock that was
// set back. Late messages differ from that: they come in a burst, or between fresh ones.
func (s *source) isRewound(stamp Time, arrival Instant) bool {
	switch lag := s.newest.Sub(stamp); {
	case lag <= 0, lag <= rewindLag && s.outliers.count == 0:
		s.lagging = Event{}
	case !s.lagging.happened:
		s.lagging = Event{true, arrival}
	}
	return s.lagging.happened && arrival.Sub(s.lagging.at) >= rewindWait
}

// accept records a stamp that is on the timeline, whose newest stamp is limit.
func (s *source) accept(stamp Time, arrival Instant, limit Time) {
	if step := min(stamp.Sub(s.previous), slowestPeriod); s.accepted.happened && step > 0 {
		if s.period == 0 {
			s.period = step
		}
		s.period += (step - s.period) / 8
	}
	s.previous, s.accepted, s.outliers.count = stamp, Event{true, arrival}, 0
	s.newest = max(s.newest, min(stamp, limit))
}

// outlierRun is a sensor's latest stamps that fit each other but not the timeline.
type outlierRun struct {
	count       int
	first, last Time
	arrival     Instant // of last
}

// extend adds a stamp to the run, or starts a new run with it. A repeated stamp is no new evidence.
func (r *outlierRun) extend(stamp Time, arrival Instant) {
	if step := stamp.Sub(r.last); r.count == 0 || step < 0 || step > arrival.Sub(r.arrival)+voteLife {
		r.count, r.first = 0, stamp
	} else if step == 0 {
		return
	}
	r.count, r.last, r.arrival = r.count+1, stamp, arrival
}
