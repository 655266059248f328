package adapter_test

import (
	"math"
	"testing"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

var driving = header("/odom").with(values{
	"child_frame_id": "/base", "pose.pose": place(1, 2, 0, 0, 0, 3),
	"twist.twist.linear": tf.Vector{X: -0.5, Y: 0.1}, "twist.twist.angular.z": 0.2,
})

func TestOdometryCovarianceConventions(t *testing.T) {
	pose, twist := localization.Pose{X: 1, Y: 2, Yaw: 3}, localization.Twist{Forward: -0.5, Sideways: 0.1, Turn: 0.2}
	both := func(twist, variance localization.Twist) *localization.Odometry {
		return &localization.Odometry{HasPose: true, HasTwist: true, Pose: pose, Twist: twist, TwistVariance: variance}
	}
	r := newRig(t, newEnvironment(), adapter.Odometry, "nav_msgs/Odometry")
	r.expect(driving, both(twist, localization.Twist{}))
	if odom, base := r.Frames(); odom != "odom" || base != "base" || r.stamps[0] != 10*second {
		t.Errorf("frames %q, %q at %v", odom, base, r.stamps)
	}
	r.expect(driving.with(values{"twist.covariance[0]": 0.01, "twist.covariance[7]": 1e6, "twist.covariance[14]": 1e12, "twist.covariance[35]": math.MaxFloat64}),
		both(localization.Twist{Forward: -0.5, Turn: 0.2}, localization.Twist{Forward: 0.01, Sideways: 1e6, Turn: 1e6}))
	r.expect(driving.with(values{"twist.covariance[0]": -1}), &localization.Odometry{HasPose: true, Pose: pose})
	r.expect(driving.with(values{"pose.covariance[0]": -1}), &localization.Odometry{HasTwist: true, Twist: twist})
	r.expect(driving.with(values{"pose.pose": tf.Transform{}}), &localization.Odometry{HasTwist: true, Twist: twist})
	r.expect(driving.with(values{"pose.covariance[0]": 1e5}), both(twist, localization.Twist{})) // it may have grown honestly
	r.expect(driving.with(values{"pose.covariance[0]": 1e5, "twist.covariance[0]": 0.01}),
		&localization.Odometry{HasTwist: true, Twist: twist, TwistVariance: localization.Twist{Forward: 0.01}})
	r.refuse(driving.with(values{"pose.covariance[0]": -1, "twist.covariance[0]": -1}), adapter.ErrAbsent)
	r.refuse(driving.with(values{"twist.twist.angular.z": math.NaN()}), adapter.ErrNotFinite)
	r.refuse(driving.with(values{"pose.pose": tf.Transform{Translation: tf.Vector{X: 1}}}), adapter.ErrQuaternion)
	r.heard("")
}

func TestTwistTypes(t *testing.T) {
	twist := localization.Twist{Forward: 1, Sideways: 0.5, Turn: -0.2}
	r := newRig(t, newEnvironment(), adapter.Odometry, "geometry_msgs/TwistStamped")
	r.expect(header("").with(values{"twist.linear": tf.Vector{X: 1, Y: 0.5}, "twist.angular.z": -0.2}), &localization.Odometry{HasTwist: true, Twist: twist})
	if _, hasPose := r.OdomFromBase(); hasPose {
		t.Error("a twist has a pose")
	}
	r = newRig(t, newEnvironment(), adapter.Odometry, "geometry_msgs/TwistWithCovarianceStamped")
	r.expect(header("base").with(values{"twist.twist.linear": tf.Vector{X: 1, Y: 0.5}, "twist.twist.angular.z": -0.2, "twist.covariance[7]": 0.04}),
		&localization.Odometry{HasTwist: true, Twist: twist, TwistVariance: localization.Twist{Sideways: 0.04}})
}

func TestOdometryOfACameraIsMovedToTheBase(t *testing.T) {
	// The base spins on the spot, so a camera 1 m ahead that faces left moves along its own x axis.
	r := newRig(t, newEnvironment(), adapter.Odometry, "nav_msgs/Odometry")
	r.fix("camera", place(1, 0, 0, 0, 0, math.Pi/2))
	r.expect(header("odom").with(values{
		"child_frame_id": "camera", "pose.pose": place(1, 0, 0, 0, 0, math.Pi/2),
		"twist.twist.linear.x": 0.3, "twist.twist.angular.z": 0.3, "twist.covariance[0]": 0.01, "twist.covariance[7]": 0.04,
	}), &localization.Odometry{HasPose: true, HasTwist: true, Twist: localization.Twist{Turn: 0.3}, TwistVariance: localization.Twist{Forward: 0.04, Sideways: 0.01}})
}
