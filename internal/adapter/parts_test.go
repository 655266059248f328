package adapter_test

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

func using(parts ...string) func(*adapter.Config) { return func(c *adapter.Config) { c.Use = parts } }

func TestUsePicksThePartsOfEachKind(t *testing.T) {
	level := inertial(tf.FromYaw(1), tf.Identity).with(header("base"))
	newRig(t, newEnvironment(), adapter.IMU, "sensor_msgs/Imu", using("yaw")).expect(level, &localization.IMU{HasYaw: true, Yaw: 1})
	newRig(t, newEnvironment(), adapter.IMU, "sensor_msgs/Imu", using("turn")).expect(level, &localization.IMU{HasYawRate: true, YawRate: 0.5})

	pose := header("map").with(values{"pose": place(1, 2, 0, 0, 0, 3)})
	newRig(t, newEnvironment(), adapter.Heading, "geometry_msgs/PoseStamped").expect(pose, &localization.Heading{Yaw: 3})
	if got, _ := newRig(t, newEnvironment(), adapter.Pose, "geometry_msgs/PoseStamped", using("position")).send(pose); !got[0].(*localization.PoseFix).NoYaw {
		t.Errorf("the yaw is used: %+v", got[0])
	}

	const aruco = "aruco_opencv_msgs/ArucoDetection"
	r := newRig(t, newEnvironment(), adapter.Landmarks, aruco, using("range", "bearing"))
	r.fix("lens", bodyFromOptical)
	r.expect(tagPoses[aruco](place(0, 0, 2, math.Pi, 0.2, 0)), planar(localization.Mount{}, seen("7", 2, 0)))
}

// In each case the part that is left out is badly wrong.
func TestARobotDoesWithoutThePartsThatAreLeftOut(t *testing.T) {
	const drive = "duration: 40\ndrive: {moves: [{for: 2}], route: [{x: 4, y: 0}, {x: 4, y: 3}, {x: 0, y: 3}, {x: 0, y: 0}]}\n"
	for _, c := range []struct {
		sensors, use string
		within       float64 // m
	}{
		{"odometry: {turn_scale: 0.3}\nimu: {}", "sensors.odom.use:=[forward]", 0.25},
		{"odometry: {turn_scale: 0.3, only_transform: true}\nimu: {}", "sensors.odom.use:=Forward,sideways sensors.odom.topic:=/tf", 0.25},
		{"odometry: {speed_scale: 0.3}\nvisual_odometry: {turn_scale: 3}", "sensors.odom.use:=turn sensors.vo.use:=forward", 0.4},
		{"odometry: {curvature: 0.05}\nimu: {gyro_scale: -3, orientation: true, yaw_noise: 0.005}", "sensors.imu.use:=[yaw]", 0.3},
		{"odometry: {curvature: 0.05}\npose: {noise: 30, states_variance: false, yaw_noise: 0.005}", "sensors.pose.use:=[yaw]", 0.25},
		{"odometry: {}\npose: {yaw_noise: 2, states_variance: false}", "sensors.pose.use:=[position]", 0.08},
	} {
		got, _ := score(t, drive+c.sensors, 0, strings.Fields(c.use)...)
		if t.Logf("%s: %.3f m", c.use, got.Position); got.Position > c.within || got.Coverage < 0.95 {
			t.Errorf("%s: %+v", c.use, got)
		}
	}
}

func TestAPartThatAKindHasNot(t *testing.T) {
	for assignment, want := range map[string]string{
		"sensors.imu.use:=[range]":     `may list all, turn, yaw, acceleration or tilt, not "range"`,
		"sensors.landmarks.use:=[yaw]": "only with its range and bearing",
	} {
		if _, err := params.Load(params.Arguments{Sources: []params.Source{{Assignment: assignment}}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAPointIsAFixOfPosition(t *testing.T) {
	r := newRig(t, newEnvironment(), adapter.Pose, "geometry_msgs/PointStamped")
	r.expect(header("map").with(values{"point": tf.Vector{X: 1, Y: 2, Z: 3}}), &localization.PoseFix{Pose: localization.Pose{X: 1, Y: 2}, NoYaw: true})
	r.refuse(header("map"), adapter.ErrNoFix)
	newRig(t, newEnvironment(), adapter.Pose, "geometry_msgs/PointStamped", func(c *adapter.Config) { c.Mount = []float64{0.5, 0, 1} }).expect(
		header("map").with(values{"point": tf.Vector{X: 1, Y: 2}}), &localization.PositionFix{X: 1, Y: 2, Antenna: localization.Mount{Pose: localization.Pose{X: 0.5}, Z: 1}})
}

func TestAGoodFixWhoseCovarianceIsUnknown(t *testing.T) {
	r, fix := newRig(t, newEnvironment(), adapter.GNSS, "sensor_msgs/NavSatFix"), fixAt(45, 7).with(values{"position_covariance[0]": -1})
	r.expect(fix, &localization.PositionFix{})
	r.refuse(fix.with(values{"position_covariance_type": 2}), adapter.ErrAbsent)
}

func TestIDsFromAListsIndex(t *testing.T) {
	message := values{"id": 9, "metres[0]": 0, "metres[1]": 5, "metres[2]": math.NaN(), "metres[3]": 6}
	for _, c := range []struct{ layout, id, first, second string }{
		{"uint8 id\nfloat32[8] metres", "", "1", "3"},
		{"uint8 id\nfloat32[] metres", "index", "1", "3"},
		{"uint8 id\nfloat32[] metres", "index + 10", "11", "13"},
	} {
		r := newRig(t, newEnvironment(), adapter.Landmarks, c.layout, named(adapter.Fields{ID: c.id, Range: "metres"}))
		r.expect(message, ranges(localization.Sighting{ID: c.first, Range: 5}, localization.Sighting{ID: c.second, Range: 6}))
		r.refuse(values{"metres[1]": 0}, adapter.ErrNoRange)
	}
}

func TestAListUnderEitherName(t *testing.T) {
	for _, list := range []string{"landmark", "landmarks"} {
		newRig(t, newEnvironment(), adapter.Landmarks, "cartographer_ros_msgs/LandmarkList: Header header\nLandmarkEntry[] "+list).expect(
			header("base").with(values{list + "[0].id": "7", list + "[0].tracking_from_landmark_transform.position.x": 2}), planar(localization.Mount{}, seen("7", 2, 0)))
	}
	r := newRig(t, newEnvironment(), adapter.Landmarks, "Header header\ngeometry_msgs/Point[] near\ngeometry_msgs/Point[] far", named(adapter.Fields{List: "near | far", X: "x", Y: "y"}))
	r.expect(header("base").with(values{"far[0].x": 3}), planar(localization.Mount{}, seen("", 3, 0)))
}

func TestOdometryAmongOtherTransforms(t *testing.T) {
	env := newEnvironment()
	env.Base = ""
	r := newRig(t, env, adapter.Odometry, "tf2_msgs/TFMessage")
	moved := func(i int, parent, child string, x float64) values {
		return transform(i, parent, child, tf.Vector{X: x}).with(values{fmt.Sprintf("transforms[%d].transform.rotation", i): tf.NoRotation})
	}
	r.expect(moved(0, "map", "odom", 9).with(moved(1, "base_link", "wheel", 9)))
	r.expect(moved(0, "r1/odom", "pallet", 9).with(moved(1, "/r1/odom", "r1/base_footprint", 1)), &localization.Odometry{HasPose: true, Pose: localization.Pose{X: 1}})
	if odom, base := r.Frames(); odom != "r1/odom" || base != "r1/base_footprint" {
		t.Errorf("it names %q and %q", odom, base)
	}
	r.expect(moved(0, "r2/odom", "r2/base_footprint", 9))
}
