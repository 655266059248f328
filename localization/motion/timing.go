package motion

import (
	"math"
	"time"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
)

// Timing carries the filter's pose to the instant at which a reading was really taken.
type Timing struct {
	Slip, Lead, Offset int           // states: those of the Model, and the sensor's time offset
	Delay              float64       // s: the time offset plus the lead, when Shift was taken
	Shift              geometry.Pose // the base then, in the base now
	Velocity           Axes          // about then
}

// MaxDelay bounds how far a time offset may carry a reading, in s.
const MaxDelay = 6

// The velocity at a reading is averaged over between these times, in s, on either side of it.
const minVelocityReach, maxVelocityReach = 0.06, 0.3

// BoundedDelay converts a delay in seconds, within the bounds that the inputs cover.
func BoundedDelay(delay float64) time.Duration {
	return geometry.Seconds(min(max(delay, -MaxDelay), MaxDelay))
}

// Timing reads the motion around a reading that is stamped at the model's time, by a sensor whose time offset is the given state.
func (m *Model) Timing(b *belief.Belief, offset int) Timing {
	t := Timing{Slip: m.slip, Lead: m.lead, Offset: offset, Delay: b.Value(offset) + b.Value(m.lead)}
	variance := b.Variance(offset) + 2*b.Covariance(offset, m.lead) + b.Variance(m.lead)
	then := m.time.Add(-BoundedDelay(t.Delay))
	var d Delta
	for at := m.time; at != then; { // a long way is no single arc
		next := at.Add(min(max(then.Sub(at), -maxReuse), maxReuse))
		if m.Between(b, at, next, forDelay, &d); at == m.time {
			t.Shift = Arc(&d.Moved)
		} else {
			t.Shift = t.Shift.Compose(Arc(&d.Moved))
		}
		at = next
	}
	if m.Unaided() { // there is no other clock to hold the stamps against
		return t
	}
	// The velocity is averaged over the instants that the delay might mean, and counts only where it stands out from its noise.
	reach := min(max(1.5*math.Sqrt(max(variance, 0)), minVelocityReach), maxVelocityReach)
	m.Between(b, then.Add(-geometry.Seconds(reach)), then.Add(geometry.Seconds(reach)), forVelocity, &d)
	for axis := range axes {
		if num.Square(d.Moved[axis]) > 4*d.Variance[axis] {
			t.Velocity[axis] = d.Moved[axis] / (2 * reach)
		}
	}
	return t
}

// HiddenLeadSigma is the prior sigma, in s, of a lead that the filter takes for the sensors' time offsets. Its own state has
// a narrow prior, since a wide one would blur the pose of every robot whose stamps agree. The stamps of measured odometry
// are often late, and seldom early, but a vehicle lags behind its steering the more, the faster it is.
// It is 0 if the user has set the lead's sigma, and for odometry that is only the command.
func (m *Model) HiddenLeadSigma(b *belief.Belief, late bool) float64 {
	const whenLate, perSpeed, most = 0.04, 0.025, 0.06 // s, s for each m/s of the usual speed, s
	if o := m.wheels(); o == nil || o.leadWidened || b.Prior(m.lead).Sigma != defaultLeadSigma {
		return 0
	}
	if late {
		return whenLate
	}
	return min(max(perSpeed*m.fallback.sigma[Forward], defaultLeadSigma/2), most)
}
