package node

import (
	"slices"
	"time"

	"landmark_ekf/internal/adapter"
)

// Stamps that leave the timeline are either one sensor's fault or a jump of time itself: a recording that loops,
// a clock that is set, a gap in fast playback. The sensors and the node's own clock vote on which.

const (
	// jumpEvidence is the number of stamps in a row that make a clock.
	jumpEvidence = 3
	// jumpWait is how long they must last, and defianceWait how long where they contradict the node's clock.
	jumpWait, defianceWait = time.Second, 5 * time.Second
	// shortJump is the longest step forward that is taken for a gap in the data.
	shortJump = time.Minute
	// voteLife is how long a sensor's last stamp counts, and also how far two stamps of one clock may differ.
	voteLife = 3 * time.Second
)

// Odometry outvotes the node's clock or any one sensor, but not both.
const odometryVotes, clockVotes, sensorVotes = 4, 3, 2

// strayRun is a sensor's latest stamps that fit each other but not the timeline.
type strayRun struct {
	count       int
	first, last Time
	at          moment // when last came
}

func (r *strayRun) extend(stamp Time, at moment) {
	if step := stamp.Sub(r.last); r.count == 0 || step < 0 || step > time.Duration(at-r.at)+voteLife {
		r.count, r.first = 0, stamp
	} else if step == 0 {
		return
	}
	r.count, r.last, r.at = r.count+1, stamp, at
}

// votesFor reports whether a sensor's latest stamps are on the same clock as a run.
func (n *Node) votesFor(s *sensor, run *strayRun) bool {
	own := &s.timing.stray
	return own.count > 0 && n.clock.since(own.at) <= voteLife && (own.last.Sub(run.last)-time.Duration(own.at-run.at)).Abs() <= voteLife
}

// shouldFollow reports whether a sensor's stray stamps are to become the timeline.
func (n *Node) shouldFollow(s *sensor) bool {
	run := &s.timing.stray
	if n.line.keeper == nil {
		return n.mayFound(s)
	}
	isLeader := !slices.ContainsFunc(n.ranked[:s.rank], func(better *sensor) bool { return n.votesFor(better, run) })
	if run.count < jumpEvidence || !isLeader {
		return false
	}
	horizon := n.line.horizon(n.clock.now)
	ballot, wait := n.countVotes(run), jumpWait
	switch jump := run.last.Sub(horizon); {
	case n.agreesWithClock(horizon):
		ballot, wait = ballot-clockVotes, defianceWait
	case n.agreesWithClock(run.last):
		ballot, wait = ballot+clockVotes, 0
	case jump > 0 && jump <= shortJump:
		wait = 0
	}
	return ballot > 0 && run.last.Sub(run.first) >= wait
}

// mayFound reports whether a sensor may give the first stamp.
func (n *Node) mayFound(s *sensor) bool {
	run := &s.timing.stray
	switch {
	case !n.knowsClock() || n.agreesWithClock(run.last):
		return true
	case s.role != adapter.RoleOdometry && n.firstOdometry() != nil:
		return false
	}
	// One transform from the future would make every TF listener drop the true ones.
	return run.last < n.clock.ros || run.count >= jumpEvidence
}

// countVotes returns the sensors' votes for a run less those for the timeline.
func (n *Node) countVotes(run *strayRun) (ballot int) {
	for _, s := range n.sensors {
		votes := sensorVotes
		if s.role == adapter.RoleOdometry {
			votes = odometryVotes
		}
		switch t := &s.timing; {
		case n.votesFor(s, run):
			ballot += votes
		case s == n.line.keeper, t.stray.count == 0 && n.clock.within(t.heard, voteLife):
			ballot -= votes
		}
	}
	return ballot
}

// follow moves the timeline to a sensor's stamp.
func (n *Node) follow(s *sensor, stamp Time) {
	old := n.line
	jump := stamp.Sub(old.horizon(s.current.at))
	first, outcome := stamp, ""
	switch {
	case old.keeper == nil:
	case jump > 0 && jump <= shortJump && stamp.Sub(old.newest) <= maxClockStep:
		first = old.first
	case stamp < old.newest && old.first.Sub(stamp) < farOff && !n.agreesWithClock(stamp):
		n.startOver()
		outcome = "as when a recording loops, so the node starts over"
	default:
		n.carryPoseOver()
		outcome = "so the node starts again from its last pose"
	}
	n.line = timeline{keeper: s, first: first, newest: stamp, at: s.current.at}
	s.timing.heard = event{}
	if outcome != "" && n.mayLog(subject{CodeClock, NoSensor, "stamps"}, sometimes) {
		n.logf(Warning, CodeClock, "the stamps of sensor %s jumped %s, %s", s.Name, direction(stamp.Sub(old.newest), "ahead by %s", "back by %s"), outcome)
	}
}
