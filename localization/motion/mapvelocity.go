package motion

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/internal/num"
)

const (
	// velocityTime is the correlation time of the velocity, and speedMemory the time over which its size is learnt, in s.
	velocityTime, speedMemory = 4.0, 20.0
	// minVelocitySigma keeps a robot that has stood for long able to start, in m/s.
	minVelocitySigma = 0.5
)

// mapVelocity is the constant-velocity model of a robot that has no motion sensor at all. Nothing then says that it moves
// the way it faces, so the velocity is in the map's axes, and says nothing of the heading.
type mapVelocity struct {
	state    int // of its x, with y next; 0 until first needed
	active   bool
	variance float64 // of each axis in the long run, as learnt, in m²/s²
}

func (v *mapVelocity) begin(b *belief.Belief) {
	v.active, v.variance = true, num.Square(minVelocitySigma)
	v.state = b.Append(0, v.variance)
	b.Append(0, v.variance)
}

// fill supplies the forward and sideways motion over span seconds.
func (v *mapVelocity) fill(b *belief.Belief, span float64, u *increment) {
	lasting := min(span, velocityTime)
	sin, cos := math.Sincos(b.Value(belief.Yaw) + u[Turn].value/2)
	for axis, by := range [...][2]float64{Forward: {cos, sin}, Sideways: {-sin, cos}} {
		u[axis].begin(0, v.variance*span*lasting*lasting/velocityTime)
		u[axis].add(b, v.state, by[0]*lasting)
		u[axis].add(b, v.state+1, by[1]*lasting)
	}
}

// cancelHeading makes the motion in the map independent of the heading, which the unicycle turns it by.
func cancelHeading(u *increment) {
	u[Forward].depend(belief.Yaw, u[Sideways].value)
	u[Sideways].depend(belief.Yaw, -u[Forward].value)
}

// propagate moves the velocity on by span seconds, and learns its size from its second moment.
func (v *mapVelocity) propagate(b *belief.Belief, span float64) {
	kept, moment := math.Exp(-span/velocityTime), 0.0
	for state := v.state; state < v.state+2; state++ {
		moment += (num.Square(b.Value(state)) + b.Variance(state)) / 2
		b.Scale(state, kept, (1-kept*kept)*v.variance)
	}
	if b.Noise.Adaptive && !b.Noise.Held {
		v.variance = max(v.variance+min(span/speedMemory, 1)*(moment-v.variance), num.Square(minVelocitySigma))
	}
}
