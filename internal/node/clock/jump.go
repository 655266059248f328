package clock

import (
	"slices"
	"time"
)

// Stamps that leave the timeline are either one sensor's fault or a jump of time itself: a recording that loops,
// a clock that is set, a gap in fast playback. The sensors and ROS time vote on which.

const (
	// jumpEvidence is the least number of consistent stamps in a row that can move the timeline.
	jumpEvidence = 3
	// jumpWait is how long those stamps must span, and contraryWait how long where ROS time contradicts them.
	jumpWait, contraryWait = time.Second, 5 * time.Second
	// maxGap is the longest step forward that is taken for a gap in the data.
	maxGap = time.Minute
	// voteLife is how long a sensor's last stamp counts, and also how far two stamps of one clock may differ.
	voteLife = 3 * time.Second
)

// Odometry outvotes ROS time or any one other sensor, but not both.
const odometryVotes, rosTimeVotes, sensorVotes = 4, 3, 2

// shouldJump reports whether a sensor's outlying stamps are to become the timeline.
func (t *Timeline) shouldJump(s *source) bool {
	if t.master == nil {
		return t.mayStart(s)
	}
	run := &s.outliers
	// Of the sensors on the new clock, the most preferred one makes the jump, since it becomes the master.
	isPreferred := !slices.ContainsFunc(t.ranked[:s.rank], func(better *source) bool { return t.votesFor(better, run) })
	if run.count < jumpEvidence || !isPreferred {
		return false
	}
	horizon := t.horizon(t.clock.now)
	majority, wait := t.countVotes(run), jumpWait
	switch step := run.last.Sub(horizon); {
	case t.clock.Agrees(horizon):
		majority, wait = majority-rosTimeVotes, contraryWait
	case t.clock.Agrees(run.last):
		majority, wait = majority+rosTimeVotes, 0
	case step > 0 && step <= maxGap:
		wait = 0
	}
	return majority > 0 && run.last.Sub(run.first) >= wait
}

// mayStart reports whether a sensor may give the first stamp.
func (t *Timeline) mayStart(s *source) bool {
	run := &s.outliers
	if !t.clock.KnowsROS() || t.clock.Agrees(run.last) {
		return true
	}
	if _, expected := t.FirstOdometry(); expected && s.class != Odometry {
		return false
	}
	// A stamp from the future needs more evidence: one transform stamped so makes every TF listener drop the true ones.
	return run.last < t.clock.ros || run.count >= jumpEvidence
}

// votesFor reports whether a sensor's latest stamps are on the same clock as a run.
func (t *Timeline) votesFor(s *source, run *outlierRun) bool {
	own := &s.outliers
	return own.count > 0 && t.clock.Since(own.arrival) <= voteLife && (own.last.Sub(run.last)-own.arrival.Sub(run.arrival)).Abs() <= voteLife
}

// countVotes returns the sensors' votes for a run less those for the timeline.
func (t *Timeline) countVotes(run *outlierRun) (majority int) {
	for _, s := range t.sources {
		votes := sensorVotes
		if s.class == Odometry {
			votes = odometryVotes
		}
		switch {
		case t.votesFor(s, run):
			majority += votes
		case s == t.master, s.outliers.count == 0 && t.clock.Within(s.accepted, voteLife):
			majority -= votes
		}
	}
	return majority
}

// jump moves the timeline to a sensor's stamp. The first stamp and a gap are accepted, since the estimator can follow them.
func (t *Timeline) jump(s *source, stamp Time, arrival Instant) (decision Decision) {
	first, step := stamp, stamp.Sub(t.newest)
	switch gap := stamp.Sub(t.horizon(arrival)); {
	case t.master == nil:
	case gap > 0 && gap <= maxGap && step <= maxStep:
		first = t.first
	case stamp < t.newest && t.first.Sub(stamp) < maxDelay && !t.clock.Agrees(stamp):
		t.Reset()
		decision = Decision{Verdict: Jump, Step: step, Loop: true}
	default:
		t.forgetStamps()
		decision = Decision{Verdict: Jump, Step: step}
	}
	t.master, t.first, t.newest, t.advanced, t.extraDelay = s, first, stamp, arrival, 0
	s.accepted = Event{}
	return decision
}
