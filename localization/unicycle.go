package localization

import "math"

// unicycle is the motion model: the displacement in the map, given the heading and the motion in the base frame.
// It is exact on arcs (Thrun, Burgard and Fox, Probabilistic Robotics, 5.3).
type unicycle struct{}

func (unicycle) evaluate(x []float64, jacobian [][maxRows]float64) [maxRows]float64 {
	yaw, ahead, aside, turned := x[0], x[1], x[2], x[3]
	sin, cos := math.Sincos(yaw)
	along, across, dAlong, dAcross := arcFactors(turned)
	rotate := func(x, y, yaw float64) [maxRows]float64 { return [maxRows]float64{cos*x - sin*y, sin*x + cos*y, yaw} }
	moved := rotate(along*ahead-across*aside, across*ahead+along*aside, turned)
	jacobian[0] = [maxRows]float64{-moved[1], moved[0], 0}
	jacobian[1] = rotate(along, across, 0)
	jacobian[2] = rotate(-across, along, 0)
	jacobian[3] = rotate(dAlong*ahead-dAcross*aside, dAcross*ahead+dAlong*aside, 1)
	return moved
}
