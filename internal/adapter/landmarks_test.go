package adapter_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

var bodyFromOptical = place(0, 0, 0, -math.Pi/2, 0, -math.Pi/2)

func seen(id string, distance, bearing float64) localization.Sighting {
	return localization.Sighting{ID: id, HasRange: true, HasBearing: true, Range: distance, Bearing: bearing}
}

func raised(s localization.Sighting, height float64) localization.Sighting {
	s.Height = height
	return s
}

func planar(mount localization.Mount, list ...localization.Sighting) *localization.Sightings {
	return &localization.Sightings{Mount: mount, Range: localization.RangePlanar, List: list}
}

// detectors give, for each type, the fields of one sighting of landmark 7 at a position.
var detectors = map[string]func(frame string, at tf.Vector) values{
	"aruco_opencv_msgs/ArucoDetection": func(frame string, at tf.Vector) values {
		return header(frame).with(values{"markers[0].marker_id": 7, "markers[0].pose.position": at})
	},
	"cartographer_ros_msgs/LandmarkList": func(frame string, at tf.Vector) values {
		return header(frame).with(values{"landmarks[0].id": "007", "landmarks[0].tracking_from_landmark_transform.position": at})
	},
	"vision_msgs/Detection3DArray": func(frame string, at tf.Vector) values {
		return header(frame).with(values{"detections[0].results[0].hypothesis.class_id": "7", "detections[0].results[0].pose.pose.position": at})
	},
	"vision_msgs/Detection3DArray: Header header\nD[] detections\n===\nMSG: vision_msgs/D\nHeader header\nH[] results\nBoundingBox3D bbox\n" +
		"===\nMSG: vision_msgs/H\nint64 id\nfloat64 score\ngeometry_msgs/PoseWithCovariance pose": func(frame string, at tf.Vector) values {
		return header(frame).with(values{"detections[0].results[0].id": 7, "detections[0].bbox.center.position": at})
	},
	"apriltag_ros/AprilTagDetectionArray: Header header\nD[] detections\n===\nMSG: apriltag_ros/D\n" +
		"int32[] id\nfloat64[] size\ngeometry_msgs/PoseWithCovarianceStamped pose": func(frame string, at tf.Vector) values {
		return header(frame).with(values{"detections[0].id[0]": 7, "detections[0].pose.pose.pose.position": at})
	},
	"tf2_msgs/TFMessage": func(frame string, at tf.Vector) values { return transform(0, frame, "tag36h11:7", at) },
}

func transform(i int, parent, child string, at tf.Vector) values {
	path := fmt.Sprintf("transforms[%d].", i)
	return values{path + "header.stamp": 10 * second, path + "header.frame_id": parent, path + "child_frame_id": child, path + "transform.translation": at}
}

func TestARaisedTagThroughATiltedCamera(t *testing.T) {
	tag := tf.Vector{X: 0.2 + 3*math.Cos(0.8), Y: 3 * math.Sin(0.8), Z: 2.5}
	want := planar(localization.Mount{Pose: localization.Pose{X: 0.2, Yaw: 0.5}, Z: 0.4}, raised(seen("7", 3, 0.3), 2.1))
	for name, message := range detectors {
		for _, body := range []tf.Transform{place(0.2, 0, 0.4, 0, 0, 0.5), place(0.2, 0, 0.4, 0.1, -0.6, 0.5), place(0.2, 0, 0.4, math.Pi, 0.3, 0.5)} {
			optical := body.Compose(bodyFromOptical)
			r := newRig(t, newEnvironment(), adapter.Landmarks, name)
			r.env.Landmarks, _ = localization.NewMap([]localization.Landmark{{ID: "7", Z: tag.Z}})
			r.fix("camera", body)
			r.fix("lens", optical)
			r.expect(message("lens", optical.Inverse().Apply(tag)), want)
			r.expect(message("camera", body.Inverse().Apply(tag)), want)
			r = newRig(t, r.env, adapter.Landmarks, name, func(c *adapter.Config) { c.Axes = "optical" })
			r.expect(message("camera", optical.Inverse().Apply(tag)), want)
			r.expect(message("lens", optical.Inverse().Apply(tag)), want)

			for _, mount := range []tf.Transform{body, optical} { // a parameter may describe either
				roll, pitch, yaw := mount.Rotation.RPY()
				r = newRig(t, r.env, adapter.Landmarks, name, func(c *adapter.Config) { c.Mount = []float64{0.2, 0, 0.4, roll, pitch, yaw} })
				r.expect(message("camera_optical_frame", optical.Inverse().Apply(tag)), want)
			}
		}
	}
}

func TestACameraThatLooksAtTheCeiling(t *testing.T) {
	optical := place(0, 0, 0, 0, -math.Pi/2, 0).Compose(bodyFromOptical)
	message := detectors["aruco_opencv_msgs/ArucoDetection"]("lens", optical.Inverse().Apply(tf.Vector{X: 1, Y: 1, Z: 4}))
	for _, mount := range [][]float64{nil, {0, 0, 0, 0, -math.Pi / 2, 0}} {
		r := newRig(t, newEnvironment(), adapter.Landmarks, "aruco_opencv_msgs/ArucoDetection", func(c *adapter.Config) { c.Mount = mount })
		r.env.Landmarks, _ = localization.NewMap([]localization.Landmark{{ID: "7", Z: 4}})
		r.fix("lens", optical)
		got, err := r.send(message)
		if err != nil {
			t.Fatal(err)
		}
		s := got[0].(*localization.Sightings)
		if direction := s.Mount.Yaw + s.List[0].Bearing; math.Abs(s.List[0].Range-math.Sqrt2)+math.Abs(math.Remainder(direction-math.Pi/4, 2*math.Pi)) > 1e-9 {
			t.Errorf("mount %v: got %+v", mount, s)
		}
	}
}

func TestARampIsTakenFromOdometry(t *testing.T) {
	env, odomFromBase := newEnvironment(), place(4, 0, 1, 0, -0.2, 0)
	_, _ = newRig(t, env, adapter.Odometry, "nav_msgs/Odometry").send(driving.with(values{"pose.pose": odomFromBase}))
	r := newRig(t, env, adapter.Landmarks, "geometry_msgs/PoseArray")
	r.fix("mast", place(0, 0, 1, 0, 0, 0))
	odomFromMast := odomFromBase.Compose(place(0, 0, 1, 0, 0, 0))
	r.expect(header("mast").with(values{"poses[0].position": odomFromMast.Inverse().Apply(tf.Vector{X: 9, Z: 5})}),
		planar(localization.Mount{Pose: localization.Pose{X: -math.Sin(0.2)}, Z: 1 + math.Cos(0.2)}, raised(seen("", 5+math.Sin(0.2), 0), 4-math.Cos(0.2))))
}

func TestRangeAndBearing(t *testing.T) {
	r := newRig(t, newEnvironment(), adapter.Landmarks, rangeBearing)
	r.fix("laser", tf.Identity)
	list := func(list ...localization.Sighting) *localization.Sightings {
		return &localization.Sightings{List: list}
	}
	noisy := seen("", 2, 0.5)
	noisy.RangeVariance, noisy.BearingVariance = 0.01, 0.04
	r.expect(sighted.with(values{"sensed_data[0].id": -1, "sensor_std_range": 0.1, "sensor_std_yaw": 0.2}), list(noisy))
	r.expect(sighted.with(values{"sensed_data[0].range": 0}), list(localization.Sighting{ID: "7", HasBearing: true, Bearing: 0.5}))
	r.expect(sighted.with(values{"sensor_std_yaw": 1e3}), list(localization.Sighting{ID: "7", HasRange: true, Range: 2}))
	r.expect(header("laser"), list()) // it looked, and saw nothing
	r.expect(header("another_laser"))
	r.refuse(sighted.with(values{"sensed_data[0].range": math.NaN()}), adapter.ErrNotFinite)
	r.refuse(sighted.with(values{"sensed_data[0].range": -1}), adapter.ErrNoRange)
	r.refuse(sighted.with(values{fmt.Sprintf("sensed_data[%d].id", adapter.MaxSightings): 1}), adapter.ErrTooLarge)
	r.heard("")
	r.expect(sighted.with(values{"sensed_data[1].range": math.Inf(1)}), list(seen("7", 2, 0.5)))
	r.heard("left out")

	r.fix("laser", place(0, 0, 0, math.Pi, 0, 0))
	r.expect(sighted, list(seen("7", 2, -0.5)))
	r.fix("laser", bodyFromOptical) // a bearing is still measured from the optical axis
	r.expect(sighted, list(seen("7", 2, 0.5)))
	r.fix("laser", place(0, 0, 0, 0, -0.3, 0)) // tilted up, and mrpt's pitch is downwards
	r.expect(sighted.with(values{"sensed_data[0].yaw": 0, "sensed_data[0].pitch": 0.3}), planar(localization.Mount{}, seen("7", 2, 0)))
}

func TestSensorOptions(t *testing.T) {
	for name, c := range map[string]struct {
		configure func(*adapter.Config)
		want      []localization.Sighting
	}{
		"units":        {func(c *adapter.Config) { c.LengthUnit, c.AngleUnit, c.Clockwise = "cm", "deg", true }, []localization.Sighting{seen("7", 0.02, -math.Pi/360)}},
		"range only":   {func(c *adapter.Config) { c.Use = []string{"range"} }, []localization.Sighting{{ID: "7", HasRange: true, Range: 2}}},
		"bearing only": {func(c *adapter.Config) { c.Use, c.IgnoreIDs = []string{"bearing"}, true }, []localization.Sighting{{HasBearing: true, Bearing: 0.5}}},
		"too far":      {func(c *adapter.Config) { c.MaxRange = 1.5 }, nil},
		"other frame":  {func(c *adapter.Config) { c.OnlyFrame = "rear" }, nil},
	} {
		t.Run(name, func(t *testing.T) {
			var want []localization.Reading
			if c.want != nil {
				want = append(want, &localization.Sightings{List: c.want})
			}
			newRig(t, newEnvironment(), adapter.Landmarks, rangeBearing, c.configure).expect(sighted.with(header("base")), want...)
		})
	}
}

func TestBeaconsGiveSlantRanges(t *testing.T) {
	newRig(t, newEnvironment(), adapter.Landmarks, "mrpt_msgs/ObservationRangeBeacon").expect(
		header("base").with(values{"sensed_data[0].id": 0, "sensed_data[0].range": 30, "sensor_std_range": 0.5}),
		&localization.Sightings{Range: localization.RangeSlant, List: []localization.Sighting{{ID: "0", HasRange: true, Range: 30, RangeVariance: 0.25}}})
}

func TestTheBestHypothesisWithItsCovariance(t *testing.T) {
	r := newRig(t, newEnvironment(), adapter.Landmarks, "vision_msgs/Detection3DArray")
	r.fix("lens", bodyFromOptical)
	want := seen("door", 2, 0)
	want.RangeVariance, want.BearingVariance = 0.09, 0.01
	r.expect(header("lens").with(values{
		"detections[0].id": "track 4", "detections[0].bbox.center.position": tf.Vector{X: 9, Y: 9, Z: 9},
		"detections[0].results[0].hypothesis.class_id": "window", "detections[0].results[0].hypothesis.score": 0.2,
		"detections[0].results[1].hypothesis.class_id": "door", "detections[0].results[1].hypothesis.score": 0.7,
		"detections[0].results[1].pose.pose.position.z": 2, "detections[0].results[1].pose.covariance[0]": 0.04,
		"detections[0].results[1].pose.covariance[7]": 1e6, "detections[0].results[1].pose.covariance[14]": 0.09,
		"detections[1].id": "5", "detections[1].bbox.center.position.z": 3,
	}), planar(localization.Mount{}, want, seen("5", 3, 0)))
}

func TestTagFramesAmongOtherTransforms(t *testing.T) {
	ahead := tf.Vector{X: 2}
	message := values{}
	for i, child := range []string{"wheel_1", "tag_3", "/marker_4", "tagStandard41h12:5", "36h11:06", "dock", "landmark_8", "tag_holder"} {
		message = message.with(transform(i, "base", child, ahead))
	}
	message = message.with(transform(8, "map", "dock", ahead))
	env := newEnvironment()
	env.Landmarks, _ = localization.NewMap([]localization.Landmark{{ID: "dock"}})
	r := newRig(t, env, adapter.Landmarks, "tf2_msgs/TFMessage")
	r.expect(message, planar(localization.Mount{}, seen("3", 2, 0), seen("4", 2, 0), seen("5", 2, 0), seen("6", 2, 0), seen("dock", 2, 0)))
	r.expect(transform(0, "odom", "base", ahead))
	newRig(t, env, adapter.Landmarks, "tf2_msgs/TFMessage", func(c *adapter.Config) { c.IDPrefix = "landmark_" }).
		expect(message, planar(localization.Mount{}, seen("8", 2, 0)))
}

func TestTwoCamerasInOneMessage(t *testing.T) {
	r := newRig(t, newEnvironment(), adapter.Landmarks, "tf2_msgs/TFMessage")
	message := transform(0, "front", "tag_1", tf.Vector{Z: 2}).with(transform(1, "rear", "tag_2", tf.Vector{Z: 3})).with(values{"transforms[1].header.stamp": 11 * second})
	r.fix("front", bodyFromOptical)
	r.refuse(message, adapter.ErrNoMount) // and the front camera's tag is not given twice
	r.fix("rear", place(-1, 0, 0, 0, 0, 3).Compose(bodyFromOptical))
	r.expect(message, planar(localization.Mount{}, seen("1", 2, 0)), planar(localization.Mount{Pose: localization.Pose{X: -1, Yaw: 3}}, seen("2", 3, 0)))
	if !slices.Equal(r.stamps, []localization.Time{10 * second, 11 * second}) {
		t.Errorf("stamps are %v", r.stamps)
	}
}
