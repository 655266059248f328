package adapter_test

import (
	"math"
	"testing"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

const quaternionStamped = "geometry_msgs/QuaternionStamped"

func facing(frame string, worldFromSensor tf.Rotation) values {
	return header(frame).with(values{"quaternion": worldFromSensor})
}

func TestHeadingAtAnyMountOnASlope(t *testing.T) {
	for _, mount := range []tf.Transform{tf.Identity, place(0, 0.4, 1, 0, 0, math.Pi/2), place(0, 0, 0, math.Pi, 0, 0), place(-1, 1, 1, 2, -1, 3)} {
		r := newRig(t, newEnvironment(), "heading", quaternionStamped, func(c *adapter.Config) { c.YawOffset = 0.5 })
		message := facing("antennas", tf.FromRPY(0.05, -0.2, 3).Compose(mount.Rotation))
		r.refuse(message, adapter.ErrNoMount)
		r.fix("antennas", mount)
		r.expect(message, &localization.Heading{Yaw: 3.5 - 2*math.Pi})
		r.heard("")
	}
}

func TestCompassHeadingAcrossTheRobot(t *testing.T) {
	r := newRig(t, newEnvironment(), "heading", quaternionStamped, func(c *adapter.Config) {
		c.Clockwise, c.YawOffset, c.Mount = true, math.Pi/2, []float64{0, 0, 0, 0, 0, math.Pi / 2}
	})
	// The antennas point to the robot's left, and 0.3 rad east of north. So the robot faces 0.3 rad south of east.
	r.expect(facing("gps", tf.FromYaw(0.3)), &localization.Heading{Yaw: -0.3})
}

func TestHeadingFromAnIMUIsItsOrientationAlone(t *testing.T) {
	r := newRig(t, newEnvironment(), "heading", "sensor_msgs/Imu")
	message := header("base").with(values{"orientation": tf.FromYaw(1), "angular_velocity.z": math.NaN(), "linear_acceleration.x": 9.8})
	r.expect(message, &localization.Heading{Yaw: 1})
	r.expect(message.with(values{"orientation_covariance[0]": 1e6, "orientation_covariance[8]": 0.04}), &localization.Heading{Yaw: 1, Variance: 0.04})
	r.expect(message.with(values{"orientation": tf.NoRotation, "orientation_covariance[8]": 0.04}), &localization.Heading{Variance: 0.04})
	r.refuse(message.with(values{"orientation": tf.NoRotation}), adapter.ErrUnfilled)
	r.refuse(message.with(values{"orientation": tf.Rotation{W: math.NaN()}, "orientation_covariance[0]": -1.0}), adapter.ErrAbsent)
	r.refuse(message.with(values{"orientation_covariance[8]": 1e6}), adapter.ErrAbsent)
	r.refuse(message.with(values{"orientation_covariance[8]": math.NaN()}), adapter.ErrNotFinite)
}

func TestHeadingRefusals(t *testing.T) {
	r := newRig(t, newEnvironment(), "heading", quaternionStamped)
	r.refuse(facing("base", tf.Rotation{}), adapter.ErrQuaternion)
	r.refuse(facing("base", tf.NoRotation), adapter.ErrUnfilled)
	r.refuse(facing("base", tf.Rotation{Z: math.NaN(), W: math.NaN()}), adapter.ErrNotFinite)
	r.heard("")
	r.refuse(facing("base", tf.FromRPY(math.Pi, 0, 1)), adapter.ErrLeaning) // north, east and down
	r.heard("leaning by 180°")
}

func TestHeadingLabelledWithItsReferenceFrame(t *testing.T) {
	env := newEnvironment()
	if _, err := newRig(t, env, adapter.Odometry, "nav_msgs/Odometry").send(driving); err != nil {
		t.Fatal(err)
	}
	r := newRig(t, env, "heading", quaternionStamped)
	r.expect(facing("map", tf.FromYaw(1)), &localization.Heading{Yaw: 1})
	r.heard("")
	r.refuse(facing("odom", tf.FromYaw(1)), adapter.ErrNotAbsolute)
	r.heard("not absolute")
}
