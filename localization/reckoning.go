package localization

import "math"

// reckoning is the pose by the motion sensors alone, with running totals of its errors.
type reckoning struct {
	pose              Pose
	travelled, turned float64 // m and rad, whichever way
	// Standard deviations from calibration add up along the way; variances from noise do.
	yawSigma, yawVariance, distanceSigma, distanceVariance float64
}

// advance adds a step, whose variance from calibration is given.
func (r *reckoning) advance(m *increment, calibration *motion) {
	moved := motion{m[forward].value, m[sideways].value, m[turn].value}
	r.pose, r.travelled, r.turned = r.pose.Compose(moved.arc()), r.travelled+moved.distance(), r.turned+math.Abs(moved[turn])
	r.yawVariance += m[turn].noise.variance
	r.yawSigma += math.Sqrt(calibration[turn])
	r.distanceVariance += m[forward].noise.variance + m[sideways].noise.variance
	r.distanceSigma += math.Sqrt(calibration[forward])
}

// driftSince bounds the variances of heading, and of position on each axis, that dead reckoning has added since then.
func (r *reckoning) driftSince(then *reckoning) (position, yaw float64) {
	yaw = square(r.yawSigma-then.yawSigma)/2 + r.yawVariance - then.yawVariance
	apart := square(r.pose.X-then.pose.X) + square(r.pose.Y-then.pose.Y)
	return square(r.distanceSigma-then.distanceSigma) + r.distanceVariance - then.distanceVariance + yaw*apart/3, yaw
}
