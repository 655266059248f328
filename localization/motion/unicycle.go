package motion

import (
	"math"

	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
)

// unicycle is the motion model, at its inputs: the heading, and then the displacement of the axle on each axis of the base.
// It is exact on arcs (Thrun, Burgard and Fox, Probabilistic Robotics, 5.3).
type unicycle struct {
	inputs, variances [1 + axes]float64
	lever             float64 // m from the axle forward to the base
}

// Evaluate returns the change of x, y and yaw in the map.
func (u *unicycle) Evaluate(inputs []float64, G *ekf.Jacobian) mat3.Vector {
	yaw, forward, sideways, turn := inputs[0], inputs[1+Forward], inputs[1+Sideways], inputs[1+Turn]
	sideways += u.lever * turn
	sin, cos := math.Sincos(yaw)
	toMap := func(x, y float64) (float64, float64) { return cos*x - sin*y, sin*x + cos*y }
	along, across, dAlong, dAcross := geometry.ArcFactors(turn)

	dx, dy := toMap(along*forward-across*sideways, across*forward+along*sideways)
	xByForward, yByForward := toMap(along, across)
	xByTurn, yByTurn := toMap(dAlong*forward-dAcross*sideways, dAcross*forward+dAlong*sideways)
	G.Add(0, -dy, dx, 0)
	G.Add(1+Forward, xByForward, yByForward, 0)
	G.Add(1+Sideways, -yByForward, xByForward, 0)
	G.Add(1+Turn, xByTurn-u.lever*yByForward, yByTurn+u.lever*xByForward, 1)
	return mat3.Vector{dx, dy, turn}
}

// Mean implements ekf.Moments.
func (u *unicycle) Mean() []float64 { return u.inputs[:] }

// Covariance implements ekf.Moments. The inputs are taken to be independent.
func (u *unicycle) Covariance(i, j int) float64 {
	if i != j {
		return 0
	}
	return u.variances[i]
}
