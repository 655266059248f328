package motion

import (
	"math"

	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
)

const (
	// recentTime is the time constant, in s, of the sums by which sensors are compared.
	recentTime = 1.0
	// Two sums contradict each other beyond this many variances, plus this share of the larger, plus a floor in m or rad
	// that covers an error of timing.
	contradictionNIS, contradictionShare, contradictionFloor = 25, 0.3, 0.06
	// agreeFor is for how long, in s, a sensor must agree with another, on real motion, to be taken back.
	agreeFor = 1.5
)

// comparison is a sensor's recent motion, for holding against the others.
type comparison struct {
	moved, variance Axes // fading sums
	age             Axes // time constants for which each has been summed
	known           [axes]bool
	slips           bool // its turn depends on the wheels' grip

	aside        bool
	since        geometry.Time
	difference   Axes    // from the others: the largest while it has been aside
	agreed       float64 // s
	contradicted bool    // at the last step
}

// Contradiction is two sensors, by their indexes, that have begun to report different motions.
type Contradiction struct {
	First, Second int
	Gyro          bool // the second is a gyro, and the first wheels
	Difference    Axes
}

// hear takes the sensor's increment over a step.
func (c *comparison) hear(u *increment, kept float64) {
	for axis := range u {
		if c.known[axis] = u[axis].known; c.known[axis] {
			c.moved[axis], c.variance[axis] = kept*c.moved[axis]+u[axis].value, kept*kept*c.variance[axis]+u[axis].noise.Variance
		} else {
			c.moved[axis], c.variance[axis], c.age[axis] = 0, 0, 0
		}
		c.age[axis] += 1 - kept
	}
	c.slips = u[Turn].slips
}

// against returns the difference of two sensors, whether that is a contradiction, and whether they agree on real motion.
func (c *comparison) against(other *comparison) (difference Axes, contradicts, agrees bool) {
	for axis := range axes {
		// Sums that began at different times differ until their beginnings have faded.
		if !c.known[axis] || !other.known[axis] || min(c.age[axis], other.age[axis]) < 3 && math.Abs(c.age[axis]-other.age[axis]) > 0.05 {
			continue
		}
		difference[axis] = c.moved[axis] - other.moved[axis]
		moved := max(math.Abs(c.moved[axis]), math.Abs(other.moved[axis]))
		variance := c.variance[axis] + other.variance[axis]
		if axis == Turn && c.slips != other.slips { // the wheels learn their noise from the gyro, so it would excuse a dead one
			variance = min(c.variance[axis], other.variance[axis])
		}
		allowed := contradictionNIS*variance + num.Square(contradictionShare*moved+contradictionFloor)
		contradicts = contradicts || num.Square(difference[axis]) > allowed
		agrees = agrees || moved > contradictionFloor && math.Abs(difference[axis]) < contradictionShare*moved
	}
	return difference, contradicts, agrees && !contradicts
}

// compare follows a step of span seconds. It notes a contradiction that has just begun, and takes back a sensor that agrees again.
func (m *Model) compare(span float64) {
	m.contradicted = false
	for i, s := range m.sources {
		one, contradicted := s.shared(), false
		for j, o := range m.sources {
			other := o.shared()
			if i == j || other.aside || !one.aside && j > i {
				continue
			}
			difference, contradicts, agrees := one.against(&other.comparison)
			switch contradicted = contradicted || contradicts; {
			case one.aside:
				m.review(one, difference, contradicts, agrees, span)
			case contradicts && !one.contradicted:
				m.contradicted, m.contradiction = true, Contradiction{other.input.owner.Index, one.input.owner.Index, one.slips != other.slips, difference}
				if one.slips && !other.slips {
					m.contradiction.First, m.contradiction.Second = m.contradiction.Second, m.contradiction.First
				}
			}
		}
		one.contradicted = contradicted
	}
}

func (m *Model) review(c *common, difference Axes, contradicts, agrees bool, span float64) {
	for axis, d := range difference {
		c.difference[axis] = max(c.difference[axis], math.Abs(d))
	}
	if contradicts {
		c.agreed = 0
	} else if agrees {
		c.agreed += span
	}
	if c.agreed > agreeFor {
		c.aside, m.aside = false, m.aside&^(1<<(c.input.owner.Index%64))
	}
}

// Contradiction returns the one that began in the last step, if any did.
func (m *Model) Contradiction() (Contradiction, bool) { return m.contradiction, m.contradicted }

// SetAside stops using a sensor until it agrees with another again.
func (m *Model) SetAside(sensor int) {
	for _, s := range m.sources {
		if c := s.shared(); c.input.owner.Index == sensor {
			c.aside, c.since, c.agreed, c.difference = true, m.time, 0, m.contradiction.Difference
			m.aside, m.lastBlend.usable = m.aside|1<<(sensor%64), false
		}
	}
	m.contradicted = false
}

// Aside returns a set of the sensors that are set aside, which is 0 for none and can be compared.
func (m *Model) Aside() uint64 { return m.aside }

// AsideSince reports whether a sensor is set aside, since when, and by how much it has differed from the others within a second.
func (m *Model) AsideSince(sensor int) (since geometry.Time, difference Axes, aside bool) {
	for _, s := range m.sources {
		if c := s.shared(); c.input.owner.Index == sensor {
			return c.since, c.difference, c.aside
		}
	}
	return 0, Axes{}, false
}

// HasGyro reports whether a gyro had a say in the last turn.
func (m *Model) HasGyro() bool {
	for _, s := range m.sources {
		if g, ok := s.(*gyro); ok && g.weight[Turn] > 0.05 {
			return true
		}
	}
	return false
}

// Rates returns the speed and the size of the turn rate that were last measured, in m/s and rad/s.
func (m *Model) Rates() (speed, turning float64) {
	return distance(&m.fallback.rate), math.Abs(m.fallback.rate[Turn])
}
