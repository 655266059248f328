package sim

import (
	"math"

	"landmark_ekf/internal/tf"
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
	// In a bag, an IMU with one of these, or on a slope, measures along all three axes.
	Orientation bool    `yaml:"orientation"`                  // it gives its roll and pitch
	TiltNoise   float64 `yaml:"tilt_noise" range:"0,0.2"`     // rad in each of those
	RollError   float64 `yaml:"roll_error" range:"-0.5,0.5"`  // rad by which it is mounted askew
	PitchError  float64 `yaml:"pitch_error" range:"-0.5,0.5"` // rad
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

	ground  Ground
	other   random // for the axes that a reading has not got
	spatial *Inertial
}

// Inertial is what an IMU measures in its own axes.
type Inertial struct {
	Rate, Force tf.Vector // rad/s and m/s²
	Orientation tf.Rotation
}

// Inertial returns all that the IMU with this sensor index measured in the current event, or nil if its reading says all.
func (s *Simulation) Inertial(sensor int) *Inertial {
	return s.sources[sensor].instrument.(*inertialUnit).spatial
}

// measureInSpace adds to the errors of the planar reading those of the other axes.
func (u *inertialUnit) measureInSpace(before, robot moment, yaw, turnRate, acceleration float64) {
	const gravity = 9.80665
	velocityOf := func(m moment) tf.Vector {
		linear, _ := u.ground.inBase(m.place, m.velocity)
		return u.ground.standing(m.place).Rotation.Apply(linear)
	}
	askew := tf.FromRPY(u.RollError, u.PitchError, 0)
	mapFromIMU, r := u.ground.standing(robot.place).Rotation.Compose(askew), u.other
	_, rate := u.ground.inBase(robot.place, motion{robot.velocity.move, turnRate})
	force := velocityOf(robot).Sub(velocityOf(before)).Scale(u.Rate).Add(tf.Vector{Z: gravity})
	u.spatial = &Inertial{
		Rate:        askew.Inverse().Apply(rate).Add(tf.Vector{X: u.GyroBias + r.normal(u.GyroNoise), Y: r.normal(u.GyroNoise) - u.GyroBias, Z: u.reading.YawRate - turnRate}),
		Force:       mapFromIMU.Inverse().Apply(force).Add(tf.Vector{X: u.reading.Acceleration - acceleration, Y: r.normal(u.AccelerationNoise), Z: r.normal(u.AccelerationNoise)}),
		Orientation: tf.FromYaw(yaw - robot.place.yaw).Compose(mapFromIMU).Compose(turnBy(tf.Vector{X: r.normal(u.TiltNoise), Y: r.normal(u.TiltNoise)})),
	}
}

func (u *inertialUnit) measure(r random, t float64, robot moment) localization.Reading {
	turnRate := (robot.felt.yaw - u.last.felt.yaw) * u.Rate
	acceleration := real(robot.velocity.move-u.last.velocity.move)*u.Rate - turnRate*imag(robot.velocity.move)
	u.walked += r.normal(u.GyroBiasWalk / math.Sqrt(u.Rate))
	u.reading = localization.IMU{
		HasYawRate: true, YawRate: u.GyroScale*turnRate + u.GyroBias + u.GyroBiasRamp*t + u.walked + r.normal(u.GyroNoise),
		HasAcceleration: true, Acceleration: acceleration + u.AccelerationBias + r.normal(u.AccelerationNoise),
	}
	if during(u.DeadGyro, t) {
		u.reading.YawRate = 0
	}
	yaw := wrap(robot.place.yaw + u.YawOffset + r.normal(u.YawNoise))
	if u.AbsoluteYaw {
		u.reading.HasYaw, u.reading.Yaw = true, yaw
	}
	if u.StatesVariance {
		u.reading.YawRateVariance, u.reading.YawVariance = u.GyroNoise*u.GyroNoise, u.YawNoise*u.YawNoise
	}
	if u.ground.Slope != 0 || u.Orientation || u.RollError != 0 || u.PitchError != 0 {
		u.measureInSpace(u.last, robot, yaw, turnRate, acceleration)
	}
	u.last = robot
	return &u.reading
}
