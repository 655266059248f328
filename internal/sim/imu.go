package sim

import (
	"math"

	"landmark_ekf/localization"
)

// IMU describes an inertial unit. Each reading is the mean since the one before.
type IMU struct {
	Timing            `yaml:",inline"`
	GyroNoise         float64  `yaml:"gyro_noise" range:"0,10"`         // rad/s in each reading
	GyroBias          float64  `yaml:"gyro_bias"`                       // rad/s reported at rest
	GyroBiasWalk      float64  `yaml:"gyro_bias_walk" range:"0,10"`     // rad/s of change in the bias after 1 s
	GyroBiasRamp      float64  `yaml:"gyro_bias_ramp"`                  // rad/s by which the bias grows each second, as while it warms up
	GyroScale         float64  `yaml:"gyro_scale"`                      // reported rate over true rate
	AccelerationNoise float64  `yaml:"acceleration_noise" range:"0,10"` // m/s² in each reading
	AccelerationBias  float64  `yaml:"acceleration_bias"`               // m/s²
	AbsoluteYaw       bool     `yaml:"absolute_yaw"`                    // it has a compass
	YawNoise          float64  `yaml:"yaw_noise" range:"0,10"`          // rad
	YawOffset         float64  `yaml:"yaw_offset"`                      // rad
	DeadGyro          []Window `yaml:"dead_gyro"`                       // the rate is exactly zero
	StatesVariance    bool     `yaml:"states_variance"`
}

// DefaultIMU returns a calibrated MEMS unit.
func DefaultIMU() *IMU {
	return &IMU{Timing: Timing{Rate: 50}, GyroNoise: 0.004, GyroScale: 1, AccelerationNoise: 0.05, YawNoise: 0.02}
}

type inertialUnit struct {
	*IMU
	last    moment
	walked  float64 // rad/s that the bias has moved
	reading localization.IMU
}

func (u *inertialUnit) measure(r random, t float64, robot moment) localization.Reading {
	turnRate := (robot.felt.yaw - u.last.felt.yaw) * u.Rate
	acceleration := real(robot.velocity.move-u.last.velocity.move)*u.Rate - turnRate*imag(robot.velocity.move)
	u.last = robot
	u.walked += r.normal(u.GyroBiasWalk / math.Sqrt(u.Rate))
	u.reading = localization.IMU{
		HasYawRate: true, YawRate: u.GyroScale*turnRate + u.GyroBias + u.GyroBiasRamp*t + u.walked + r.normal(u.GyroNoise),
		HasAcceleration: true, Acceleration: acceleration + u.AccelerationBias + r.normal(u.AccelerationNoise),
	}
	if during(u.DeadGyro, t) {
		u.reading.YawRate = 0
	}
	if yaw := wrap(robot.place.yaw + u.YawOffset + r.normal(u.YawNoise)); u.AbsoluteYaw {
		u.reading.HasYaw, u.reading.Yaw = true, yaw
	}
	if u.StatesVariance {
		u.reading.YawRateVariance, u.reading.YawVariance = u.GyroNoise*u.GyroNoise, u.YawNoise*u.YawNoise
	}
	return &u.reading
}
