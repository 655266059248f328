package integrity

import (
	"math"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/internal/num"
)

// explainClock adds, once for each sensor, the hypothesis that a reading which seems far early or late was neither,
// and that the sensor's clock is off by that much. Driving tells the two apart.
func (s *Supervisor) explainClock(c *filter.Correction) {
	r, state := &s.sensors[c.Sensor], s.Filter().TimeOffset(c)
	if r.clockTried || state == 0 || c.IsFix && !c.Fix.HasPosition || c.Ahead == 0 {
		return
	}
	r.clockTried = true
	b := &s.Filter().Belief
	if sigma := b.Prior(state).Sigma; sigma > 0 && math.Abs(c.Ahead-b.Value(state)) > maxLatency && s.leader().otherClock == (otherClock{}) {
		h := s.spawn(s.leader(), clockFault)
		h.filter.Belief.Reset(state, c.Ahead, num.Square(2*sigma))
		h.otherClock = otherClock{c.Sensor, state}
	}
}

// otherClock is the claim that a sensor stamps by another clock. The state of its time offset is 0 for no claim.
type otherClock struct{ sensor, state int }

// TakeClockOffset reports whether it has become sure that a sensor's clock is off, and by how many seconds it is ahead.
// The caller must subtract that from the sensor's stamps from now on: a filter bridges only a short offset accurately.
func (s *Supervisor) TakeClockOffset() (sensor int, offset float64, ok bool) {
	claim, weight := s.leader().otherClock, 0.0
	if claim.state == 0 {
		return 0, 0, false
	}
	for _, h := range s.hypotheses {
		if h.otherClock == claim {
			weight += h.weight
		}
	}
	if weight < 1-minPublished {
		return 0, 0, false
	}
	offset = s.Filter().Belief.Value(claim.state)
	for _, h := range s.hypotheses {
		if b := &h.filter.Belief; h.otherClock == claim {
			b.SetValue(claim.state, b.Value(claim.state)-offset)
		} else {
			h.weight = 0
		}
		h.otherClock = otherClock{}
	}
	s.normalize()
	s.dropAnywhere()
	s.window.Clear()
	return claim.sensor, offset, true
}
