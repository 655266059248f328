package motion

import (
	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/noise"
)

// source is one filter's model of a motion sensor. It is a plain value behind a pointer.
type source interface {
	shared() *common
	// copyInto returns a copy, in the memory of another source of the same kind unless that is nil.
	copyInto(source) source
	// declare adds the sensor's states and noise levels to the belief.
	declare(b *belief.Belief)
	// calibrate turns a motion that the sensor reports over span seconds into the base's.
	calibrate(b *belief.Belief, moved *Axes, span float64)
	// increment gives the calibrated motion between two instants with its Jacobian and noise, and whether the sensor knows it.
	increment(b *belief.Belief, from, to geometry.Time, into *increment) bool
	// propagate moves the sensor's own states on, after a step of span seconds.
	propagate(b *belief.Belief, moved *Axes, span float64)
	// learn estimates noise from the sensor's own states, after updates.
	learn(b *belief.Belief)
}

func copySource[T odometer | gyro](from *T, into source) *T {
	to, ok := any(into).(*T)
	if !ok {
		to = new(T)
	}
	*to = *from
	return to
}

// common is what every source has.
type common struct {
	input    *Input
	declared bool
	statistics
	comparison
	smoothed smoothedRate
	lever    float64 // that of the model's axle
	// weight is the sensor's part in each axis of the last blend, and stepWeight in that of the last step.
	weight, stepWeight Axes
	contributes        bool // stepWeight is not zero
	// reported is the uncalibrated motion in the last increment.
	reported Axes
}

func (c *common) shared() *common { return c }

func (c *common) usable() bool { return c.declared && !c.aside }

// addNoise adds an axis's noise: that of its components, or what the readings' jitter or stated variance show, if more.
func (c *common) addNoise(b *belief.Belief, n *noise.Sum, axis int, sum *integral, span float64, pair *noise.Pair, first, second float64) {
	b.Noise.Include(n, pair, first, second)
	floor := sum.stated[axis] * b.Noise.PriorWeight(pair)
	if c.reported[axis] != 0 { // readings that say nothing moved have no jitter
		floor = max(floor, c.jitter[axis]*span)
	}
	if modelled := n.Parts[0] + n.Parts[1]; floor > 2*modelled && b.Noise.Adaptive { // both are rough, so a small excess means nothing
		n.Variance += floor - modelled
	}
}
