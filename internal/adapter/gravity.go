package adapter

import (
	"math"

	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

const (
	standardGravity = 9.80665 // m/s²
	gravityMemory   = 2.0     // s: longer than a bump or a hard stop
	// cosMaxLean allows 40°: more than a slope or a fast turn gives, and well short of a mount that is wrong by a right angle.
	cosMaxLean = 0.766
)

// gravityCheck averages the specific force in the IMU's own frame. On a ground robot, that points up.
type gravityCheck struct {
	mean    tf.Vector
	samples int
	last    localization.Time
}

func (g *gravityCheck) add(stamp localization.Time, force tf.Vector) {
	const maxForce = 4 * standardGravity // so that a shock, or a wild number, is soon forgotten
	if squared := force.Dot(force); squared > maxForce*maxForce {
		force = force.Scale(maxForce / math.Sqrt(squared))
	}
	g.samples++
	interval := min(max(stamp.Sub(g.last).Seconds(), 0.001), 0.1) // stamps may be anything
	weight := max(1/float64(g.samples), interval/gravityMemory)
	g.mean, g.last = g.mean.Add(force.Sub(g.mean).Scale(weight)), stamp
}

// settled reports whether the mean is more than a first bump.
func (g *gravityCheck) settled() bool { return g.samples >= 20 }

// seen reports whether the force includes gravity. Some drivers take it out, and some count in units of g.
func (g *gravityCheck) seen() bool { return g.mean.Dot(g.mean) > 0.36*standardGravity*standardGravity }

// contradicts reports whether gravity is far from up, a unit vector.
func (g *gravityCheck) contradicts(up tf.Vector) bool {
	return g.seen() && g.mean.Dot(up) < cosMaxLean*g.mean.Norm()
}

// included returns how much gravity the force holds. Where that is neither all nor none, its unit is in doubt.
func (g *gravityCheck) included(up tf.Vector) (gravity float64, known bool) {
	if g.seen() {
		return standardGravity, g.mean.Dot(up) < 1.4*standardGravity
	}
	return 0, math.Abs(g.mean.Dot(up)) < 0.5
}
