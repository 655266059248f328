package sensor

import (
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/reading"
)

// Compass is the absolute yaw of an IMU, as a source of headings beside its gyro.
type Compass struct{ imu *motion.IMUConfig }

// NewCompass returns the compass of an IMU.
func NewCompass(imu *motion.IMUConfig) *Compass { return &Compass{imu} }

// Role implements reading.Model.
func (*Compass) Role() reading.Role { return reading.Heading }

// Errors implements FixModel.
func (c *Compass) Errors() (*FixConfig, float64) { return &headingErrors, c.imu.YawNoise }

// Fix implements FixModel.
func (*Compass) Fix(r reading.Reading) (Fix, bool) {
	imu, ok := r.(*motion.IMU)
	if !ok || !imu.HasYaw || !imu.Valid() {
		return Fix{}, false
	}
	return headingFix(imu.Yaw, imu.YawVariance), true
}
