package motion

import (
	"time"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
)

// blend gives the motion between two instants by every sensor that knows it, and sets each sensor's weight.
// Axes that no sensor knows stay unknown. For a step, each sensor also notes its own motion, for compare.
func (m *Model) blend(b *belief.Belief, from, to geometry.Time, step bool, into *increment) {
	kept := max(1-to.SecondsSince(from)/recentTime, 0)
	into.forget()
	next := into // the first sensor's increment needs no copying
	for i, s := range m.sources {
		c := s.shared()
		c.weight = Axes{}
		known := c.declared && s.increment(b, from, to, next)
		if !known {
			next.forget()
		}
		if step && len(m.sources) > 1 {
			c.hear(next, kept)
		}
		if !known || c.aside {
			next.forget()
			continue
		}
		for axis := range axes {
			switch {
			case !next[axis].known:
			case next == into:
				c.weight[axis] = 1
			case !into[axis].known:
				into[axis], c.weight[axis] = next[axis], 1
			default:
				c.weight[axis] = into[axis].merge(&next[axis], b)
				for _, earlier := range m.sources[:i] {
					earlier.shared().weight[axis] *= 1 - c.weight[axis]
				}
			}
		}
		next = &m.work.other
	}
}

// blendRecord is how the last step weighed its sensors. The next fraction of a second differs too little to weigh them again.
type blendRecord struct {
	usable       bool
	noise        Axes // variance per second
	rateVariance Axes // from calibration
}

// recordBlend keeps a step's weights and variances for Between. A sliver of a step is too noisy to go by.
func (m *Model) recordBlend(u *increment, calibrationVariance *Axes, span float64, measured bool) {
	if measured && span < ShortStep.Seconds()/4 {
		return
	}
	m.lastBlend.usable = measured
	for axis := range u {
		m.lastBlend.noise[axis], m.lastBlend.rateVariance[axis] = u[axis].noise.Variance/span, calibrationVariance[axis]/(span*span)
	}
	for _, s := range m.sources {
		c := s.shared()
		c.stepWeight, c.contributes = c.weight, c.weight != Axes{}
	}
}

// The last step's weights serve for intervals up to maxReuse long, and up to maxExtrapolation past a sensor's newest reading.
const maxReuse, maxExtrapolation = 600 * time.Millisecond, 100 * time.Millisecond

// Delta is the motion over a short interval, with its variance.
type Delta struct{ Moved, Variance Axes }

// Between gives the motion from one instant near the model's time to another, earlier or later. It moves no estimate.
func (m *Model) Between(b *belief.Belief, from, to geometry.Time, who Reader, d *Delta) {
	*d = Delta{}
	if from == to {
		return
	}
	early, late := min(from, to), max(from, to)
	span := late.SecondsSince(early)
	if record := &m.lastBlend; record.usable && late.Sub(early) <= maxReuse && m.reuseBlend(b, early, late, span, who, &d.Moved) {
		for axis := range axes {
			d.Variance[axis] = (record.noise[axis] + record.rateVariance[axis]*span) * span
		}
	} else {
		u := &m.work.between
		m.Declare(b)
		m.blend(b, early, late, false, u)
		m.fallback.fill(b, span, u)
		for axis := range u {
			d.Moved[axis], d.Variance[axis] = u[axis].value, u[axis].variance(b)
		}
	}
	m.axle.toBase(&d.Moved)
	d.Variance[Sideways] += num.Square(m.axle.lever) * d.Variance[Turn]
	if to < from {
		d.Moved[0], d.Moved[1], d.Moved[2] = -d.Moved[0], -d.Moved[1], -d.Moved[2]
	}
}

// reuseBlend adds up the sensors' motions by their last weights, if each still knows its own.
func (m *Model) reuseBlend(b *belief.Belief, from, to geometry.Time, span float64, who Reader, sum *Axes) bool {
	for _, s := range m.sources {
		c, moved := s.shared(), &m.work.moved
		if !c.contributes {
			continue
		}
		if to.Sub(c.input.newest) > maxExtrapolation || !c.input.movedBetween(from, to, span, who, moved) {
			return false
		}
		s.calibrate(b, moved, span)
		for axis := range axes {
			sum[axis] += c.stepWeight[axis] * moved[axis]
		}
	}
	return true
}
