package adapter_test

import (
	"math"
	"testing"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

const gravity = 9.80665

// inertial is what an IMU reads on a base that turns at 0.5 rad/s and speeds up at 1 m/s².
func inertial(worldFromBase tf.Rotation, baseFromIMU tf.Transform) values {
	rate, imuFromBase := tf.Vector{Z: 0.5}, baseFromIMU.Rotation.Inverse()
	force := tf.Vector{X: 1}.Add(rate.Cross(rate.Cross(baseFromIMU.Translation))).Add(worldFromBase.Inverse().Apply(tf.Vector{Z: gravity}))
	return header("imu").with(values{
		"orientation": worldFromBase.Compose(baseFromIMU.Rotation), "angular_velocity": imuFromBase.Apply(rate), "linear_acceleration": imuFromBase.Apply(force),
	})
}

func TestIMUAtAnyMountOnASlope(t *testing.T) {
	for _, mount := range []tf.Transform{
		tf.Identity, place(0, -0.3, 0.5, math.Pi/2, 0, -math.Pi/2), place(0.4, 0, 0, math.Pi, 0, 0), place(0, 0, 0, 0, math.Pi/2, 0), place(-1, 1, 1, 2, -1, 3),
	} {
		r := newRig(t, newEnvironment(), adapter.IMU, "sensor_msgs/Imu", func(c *adapter.Config) { c.YawOffset = 0.5 })
		r.fix("imu", mount)
		r.expect(inertial(tf.FromRPY(0.05, -0.2, 3), mount).with(values{
			"angular_velocity_covariance[0]": 0.01, "angular_velocity_covariance[4]": 0.01, "angular_velocity_covariance[8]": 0.01, "orientation_covariance[8]": 0.04,
		}), &localization.IMU{
			HasYawRate: true, YawRate: 0.5 * math.Cos(0.05) / math.Cos(0.2), YawRateVariance: 0.01, HasYaw: true, Yaw: 3.5 - 2*math.Pi, YawVariance: 0.04, HasAcceleration: true, Acceleration: 1,
		})
		r.heard("")
	}
}

func TestIMUParts(t *testing.T) {
	level := inertial(tf.FromYaw(1), tf.Identity).with(header("base"))
	rate := localization.IMU{HasYawRate: true, YawRate: 0.5}
	noYaw := localization.IMU{HasYawRate: true, YawRate: 0.5, HasAcceleration: true, Acceleration: 1}
	for name, c := range map[string]struct {
		change values
		want   localization.IMU
	}{
		"orientation absent":   {values{"orientation_covariance[0]": -1, "orientation": tf.Rotation{X: math.NaN()}}, noYaw},
		"orientation unfilled": {values{"orientation": tf.NoRotation}, noYaw},
		"orientation zero":     {values{"orientation": tf.Rotation{}}, noYaw},
		"orientation in NED":   {values{"orientation": tf.FromRPY(math.Pi, 0, 1)}, noYaw},
		"no compass":           {values{"orientation_covariance[8]": 1e6, "angular_velocity_covariance[0]": 1e6}, noYaw},
		"gravity taken out":    {values{"orientation": tf.Rotation{}, "linear_acceleration": tf.Vector{X: 1}}, noYaw},
		"force in g":           {values{"orientation": tf.Rotation{}, "linear_acceleration": tf.Vector{X: 0.1, Z: 1}}, rate},
		"only a gyro":          {values{"orientation": tf.Rotation{}, "linear_acceleration": tf.Vector{}}, rate},
		"only a compass":       {values{"angular_velocity_covariance[0]": -1, "linear_acceleration_covariance[0]": -1}, localization.IMU{HasYaw: true, Yaw: 1}},
	} {
		t.Run(name, func(t *testing.T) {
			newRig(t, newEnvironment(), adapter.IMU, "sensor_msgs/Imu").expect(level.with(c.change), &c.want)
		})
	}
	r := newRig(t, newEnvironment(), adapter.IMU, "sensor_msgs/Imu", func(c *adapter.Config) { c.AngleUnit, c.Clockwise = "deg", true })
	r.expect(level.with(values{"orientation": tf.Rotation{}, "angular_velocity": tf.Vector{Z: -90 / math.Pi}}), &noYaw)
	r.refuse(level.with(values{"angular_velocity": tf.Vector{Z: math.Inf(1)}}), adapter.ErrNotFinite)
}

func TestGravityMustAgreeWithTheMount(t *testing.T) {
	sideways := place(0, 0, 0, math.Pi/2, 0, 0)
	r := newRig(t, newEnvironment(), adapter.IMU, "sensor_msgs/Imu")
	r.fix("imu", tf.Identity)
	for range 50 {
		r.refuse(inertial(tf.NoRotation, sideways), adapter.ErrGravity)
	}
	r.heard("would have roll 1.57")

	r.fix("imu", sideways)
	shock := inertial(tf.NoRotation, sideways).with(values{"linear_acceleration": tf.Vector{Y: -1e9}})
	for _, message := range []values{inertial(tf.NoRotation, sideways), shock, inertial(tf.NoRotation, sideways)} {
		if _, err := r.send(message); err != nil {
			t.Errorf("with the right mount: %v", err)
		}
	}
}
