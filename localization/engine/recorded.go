package engine

import (
	"time"

	"landmark_ekf/localization/geometry"
)

// SetPoseAt is SetPose at an instant other than the clock, which has run ahead of an engine that takes its readings in order.
func (e *Engine) SetPoseAt(stamp geometry.Time, pose geometry.Pose, covariance geometry.Covariance) {
	clock := e.clock
	e.clock = stamp
	e.SetPose(pose, covariance)
	e.clock = clock
}

// ClockOffset returns how far ahead of the motion sensors' clock that of a sensor has turned out to be.
func (e *Engine) ClockOffset(sensor int) time.Duration { return e.clockOffset[sensor] }
