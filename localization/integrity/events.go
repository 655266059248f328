package integrity

import (
	"cmp"
	"math"

	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/reading"
)

const (
	// sure is the probability at which a conclusion is announced.
	sure = 0.95
	// A slip that is smaller than this, in m and rad, is an everyday error.
	minSlip, minSlipTurn = 0.25, 0.25
	// minDispute is for how long, in s, a source of fixes must be faulty for that to be announced.
	minDispute = 2.0
	// stood is how far, in m, the motion sensors may report for the robot to have been moved and not to have slipped.
	stood = 0.05
)

type faultKind uint8

const (
	noFault faultKind = iota
	slipFault
	elsewhereFault
)

// fault is where a hypothesis parted from the motion sensors.
type fault struct {
	kind           faultKind
	since, until   geometry.Time
	miss           geometry.Pose // the pose at until, as seen from where dead reckoning would have had it
	pose, reckoned geometry.Pose // then
	drove          bool          // the motion sensors reported driving
}

func (h *hypothesis) beginSlip(since geometry.Time) {
	if h.fault.kind == noFault {
		f := &h.filter
		speed, turning := f.Motion.Rates()
		drove := max(f.Motion.Reckoning().Travelled-h.corrected.Travelled, speed, turning) > stood
		h.fault = fault{kind: slipFault, since: since, pose: f.Belief.Pose(), reckoned: f.Motion.Reckoning().Pose, drove: drove}
	}
}

// measureFault takes the size of the fault as it stands.
func (h *hypothesis) measureFault() {
	f, claim := &h.filter, &h.fault
	claim.until, claim.miss = f.Time(), claim.pose.Compose(claim.reckoned.Between(f.Motion.Reckoning().Pose)).Between(f.Belief.Pose())
}

func (s *Supervisor) announce(e reading.Event) {
	if e.Stamp = cmp.Or(e.Stamp, s.Filter().Time()); s.shared.announce != nil {
		s.shared.announce(e)
	}
}

// conclude decides after a reading whether the robot is lost, and announces what has become sure.
func (s *Supervisor) conclude() {
	wasLost := s.lost
	if s.lost = len(s.hypotheses) == 0 || wasLost && (s.leader().patchedUp() || s.leader().outvoted()) || s.odds() > lostOdds || s.aliased || s.split() || s.hypotheses[0].tooVague(); s.lost {
		if !wasLost {
			s.announce(reading.Event{Kind: reading.PoseLost, Since: s.doubtSince, Sensor: s.blindSensor()})
		}
		return
	}
	s.hadPose = true
	if leader := s.hypotheses[0]; leader.fault.kind != noFault && (leader.verified || !s.mayBeElsewhere()) {
		s.announceFault(leader)
	}
}

// announceFault announces the leader's fault once that is sure and over.
func (s *Supervisor) announceFault(leader *hypothesis) {
	claim, over := leader.fault, 0.0
	for _, h := range s.hypotheses {
		if h.fault.kind != noFault && !h.slipping() {
			over += h.weight
		}
	}
	if over < sure {
		return
	}
	for _, h := range s.hypotheses {
		h.fault = fault{}
	}
	e := reading.Event{
		Kind: reading.Moved, Since: claim.since, Stamp: claim.until, Sensor: -1, Distance: num.Hypot(claim.miss.X, claim.miss.Y), Turn: math.Abs(claim.miss.Yaw),
	}
	if claim.kind == elsewhereFault {
		e.Kind = reading.FoundElsewhere
	} else if claim.drove {
		e.Kind = reading.Slipped
	}
	if s.shared.Slipped != nil && claim.kind == slipFault {
		s.shared.Slipped(e)
	}
	if e.Distance > minSlip || e.Turn > minSlipTurn {
		s.announce(e)
	}
}

// announceSensors announces each sensor that has surely been set aside or taken back.
func (s *Supervisor) announceSensors() {
	leader := s.leader()
	if s.lost || leader.filter.Motion.Aside() == 0 && !leader.disputes() && s.noneAside() {
		return
	}
	for sensor := range s.sensors {
		weight := 0.0
		for _, h := range s.hypotheses {
			if _, aside := h.asideEvent(sensor); aside {
				weight += h.weight
			}
		}
		if r := &s.sensors[sensor]; !r.aside && weight > sure {
			e, _ := leader.asideEvent(sensor)
			r.aside = true
			s.announce(e)
		} else if r.aside && weight < 1-sure {
			r.aside = false
			s.announce(reading.Event{Kind: reading.TakenBack, Since: leader.filter.Time(), Sensor: sensor})
		}
	}
}

func (s *Supervisor) noneAside() bool {
	for i := range s.sensors {
		if s.sensors[i].aside {
			return false
		}
	}
	return true
}

// disputes reports whether the hypothesis takes a source of fixes to be faulty.
func (h *hypothesis) disputes() bool {
	for i := range h.sources {
		if r := &h.sources[i]; r.landmark < 0 && r.faulty > 0.5 {
			return true
		}
	}
	return false
}

// asideEvent reports whether the hypothesis does without a sensor, and describes that.
func (h *hypothesis) asideEvent(sensor int) (reading.Event, bool) {
	e := reading.Event{Kind: reading.SetAside, Sensor: sensor}
	if since, difference, aside := h.filter.Motion.AsideSince(sensor); aside {
		e.Since, e.Distance, e.Turn = since, num.Hypot(difference[motion.Forward], difference[motion.Sideways]), math.Abs(difference[motion.Turn])
		return e, true
	}
	for i := range h.sources {
		if r := &h.sources[i]; r.sensor == sensor && r.landmark < 0 && r.faulty > 0.5 && r.seenAt.SecondsSince(r.faultySince) > minDispute {
			if e.Since, e.Distance, e.Turn = r.faultySince, num.Hypot(r.offset[0], r.offset[1]), math.Abs(r.offset[2]); r.heading {
				e.Distance, e.Turn = 0, e.Distance
			}
			return e, true
		}
	}
	return e, false
}
