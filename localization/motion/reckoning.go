package motion

import (
	"math"

	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
)

// Reckoning is the pose by the motion sensors alone, with running totals of its errors.
type Reckoning struct {
	Pose              geometry.Pose
	Travelled, Turned float64 // m and rad, whichever way
	// Errors of calibration repeat, so their standard deviations add up along the way. For noise, the variances do.
	yawSigma, yawVariance, distanceSigma, distanceVariance float64
}

func (r *Reckoning) advance(u *increment, axle *axle, calibrationVariance *Axes) {
	moved := Axes{u[Forward].value, u[Sideways].value, u[Turn].value}
	axle.toBase(&moved)
	r.Pose, r.Travelled, r.Turned = r.Pose.Compose(Arc(&moved)), r.Travelled+distance(&moved), r.Turned+math.Abs(moved[Turn])
	r.yawVariance += u[Turn].noise.Variance
	r.yawSigma += math.Sqrt(calibrationVariance[Turn])
	r.distanceVariance += u[Forward].noise.Variance + u[Sideways].noise.Variance
	r.distanceSigma += math.Sqrt(calibrationVariance[Forward])
}

// DriftSince bounds the variances of position, on each axis, and of heading that dead reckoning has added since then.
func (r *Reckoning) DriftSince(then *Reckoning) (position, yaw float64) {
	yaw = num.Square(r.yawSigma-then.yawSigma)/2 + r.yawVariance - then.yawVariance
	apart := num.Square(r.Pose.X-then.Pose.X) + num.Square(r.Pose.Y-then.Pose.Y)
	return num.Square(r.distanceSigma-then.distanceSigma) + r.distanceVariance - then.distanceVariance + yaw*apart/3, yaw
}

// ScaleSigmaSince is the standard deviation that calibration gives the way since then, as a share of it.
func (r *Reckoning) ScaleSigmaSince(then *Reckoning) float64 {
	return (r.distanceSigma - then.distanceSigma) / (r.Travelled - then.Travelled)
}

// YawNoiseSince is the variance of heading that noise alone has added since then.
func (r *Reckoning) YawNoiseSince(then *Reckoning) float64 { return r.yawVariance - then.yawVariance }
