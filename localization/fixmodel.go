package localization

import (
	"math"

	"landmark_ekf/localization/kalman"
)

// fix is an absolute position, heading or both. A variance of zero is unknown.
type fix struct {
	hasPosition, hasYaw bool
	pose                Pose // of the point at arm, in the map
	arm                 Pose // in the base frame
	covariance          square3
}

// rows returns the range of x, y and yaw that the fix has.
func (x *fix) rows() (first, end int) {
	first, end = stateX, poseStates
	if !x.hasPosition {
		first = stateYaw
	}
	if !x.hasYaw {
		end = stateYaw
	}
	return first, end
}

func (x *fix) valid() bool {
	c := &x.covariance
	return x.pose.valid() && within(maxRange, x.arm.X, x.arm.Y) && validVariances(c[0][0], c[1][1], c[2][2]) &&
		within(maxVariance, c[1][0], c[2][0], c[2][1])
}

// fixModel is the model of a fix. Its inputs are the lasting errors, of unit variance.
type fixModel struct {
	fix     fix
	lasting square3 // from those to the fix's rows
}

func (m *fixModel) predict(base Pose, own []float64, byPose, byOwn [][maxRows]float64) (value [maxRows]float64) {
	sin, cos := math.Sincos(base.Yaw)
	armX, armY := cos*m.fix.arm.X-sin*m.fix.arm.Y, sin*m.fix.arm.X+cos*m.fix.arm.Y
	miss := [poseStates]float64{base.X + armX - m.fix.pose.X, base.Y + armY - m.fix.pose.Y, kalman.WrapAngle(base.Yaw - m.fix.pose.Yaw)}
	slopes := square3{{1, 0, 0}, {0, 1, 0}, {-armY, armX, 1}}
	first, end := m.fix.rows()
	copy(value[:], miss[first:end])
	for c := range poseStates {
		byPose[c] = [maxRows]float64{}
		copy(byPose[c][:], slopes[c][first:end])
	}
	for c, state := range own {
		for r := range maxRows {
			byOwn[c][r] = m.lasting[r][c]
			value[r] += m.lasting[r][c] * state
		}
	}
	return value
}
