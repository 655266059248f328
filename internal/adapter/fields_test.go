package adapter_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

const polesText = "Header header\nuint8 id\nPole[] poles\n===\nMSG: mine/Pole\nstring id\nfloat32 distance\nfloat32 angle\nint16 forward\nint16 left"

func named(fields adapter.Fields) func(*adapter.Config) {
	return func(c *adapter.Config) { c.Fields = fields }
}

func TestAListOfAnUnknownType(t *testing.T) {
	message := header("base").with(values{"id": 9, "poles[0].id": "north", "poles[0].distance": 2, "poles[0].angle": 0.5, "poles[0].left": -3, "poles[1].distance": 4, "poles[1].forward": 1})
	newRig(t, newEnvironment(), adapter.Landmarks, polesText, named(adapter.Fields{List: "poles", ID: "id", Range: "distance", Bearing: "angle"})).
		expect(message, &localization.Sightings{List: []localization.Sighting{seen("north", 2, 0.5), seen("", 4, 0)}})
	newRig(t, newEnvironment(), adapter.Landmarks, polesText, named(adapter.Fields{List: "poles", X: "forward", Y: "left"})).
		expect(message, planar(localization.Mount{}, seen("", 3, -math.Pi/2), seen("", 1, 0)))
}

// ranges are from a type that names no frame.
func ranges(list ...localization.Sighting) *localization.Sightings {
	for i := range list {
		list[i].HasRange = true
	}
	return &localization.Sightings{Range: localization.RangeSlant, List: list}
}

func TestParallelListsWithAStampInSeconds(t *testing.T) {
	r := newRig(t, newEnvironment(), adapter.Landmarks, "float64 t\nuint64[] anchors\nfloat32[] metres\nfloat32 sigma",
		named(adapter.Fields{ID: "anchors", Range: "metres", RangeSigma: "sigma", Stamp: "t"}))
	message := values{"t": 12.5, "sigma": 0.5, "anchors[0]": -1, "anchors[1]": 0, "metres[0]": 5, "metres[1]": 6}
	r.expect(message, ranges(localization.Sighting{ID: "18446744073709551615", Range: 5, RangeVariance: 0.25}, localization.Sighting{ID: "0", Range: 6, RangeVariance: 0.25}))
	if r.stamps[0] != 12.5*second {
		t.Errorf("stamped %v", r.stamps)
	}
	r.refuse(message.with(values{"metres[2]": 7}), adapter.ErrUnevenLists)
}

func TestOneUnstampedSightingToAMessage(t *testing.T) {
	env := newEnvironment()
	_, _ = newRig(t, env, adapter.Odometry, "nav_msgs/Odometry").send(driving)
	r := newRig(t, env, adapter.Landmarks, "string anchor\nfloat32 range", named(adapter.Fields{ID: "anchor", Range: "range"}))
	r.expect(values{"anchor": "0x1F", "range": 5}, ranges(localization.Sighting{ID: "31", Range: 5}))
	r.heard("no stamp")
	if r.stamps[0] != 10*second {
		t.Errorf("stamped %v", r.stamps)
	}
}

func TestOneFieldOfAPresetCanBeChanged(t *testing.T) {
	message := header("base").with(values{"detections[0].id": "4", "detections[0].results[0].hypothesis.class_id": "pole", "detections[0].bbox.center.position.x": 2})
	newRig(t, newEnvironment(), adapter.Landmarks, "vision_msgs/Detection3DArray", named(adapter.Fields{ID: "id"})).
		expect(message, planar(localization.Mount{}, seen("4", 2, 0)))
	newRig(t, newEnvironment(), adapter.Landmarks, "aruco_opencv_msgs/ArucoDetection", named(adapter.Fields{List: "boards", ID: "board_name"})).
		expect(header("base").with(values{"boards[0].board_name": "dock", "boards[0].pose.position.x": 2}), planar(localization.Mount{}, seen("dock", 2, 0)))
}

func TestMistakesAreExplained(t *testing.T) {
	for want, c := range map[string]struct {
		kind      adapter.Kind
		layout    string
		configure func(*adapter.Config)
	}{
		"each of poles has id, distance, angle":                             {adapter.Landmarks, polesText, func(*adapter.Config) {}},
		`fields.range: there is no field "range"; mine/Pole has id, distan`: {adapter.Landmarks, polesText, named(adapter.Fields{List: "poles", Range: "range"})},
		`no field "tags"; its fields are header.seq, header.stamp, header`:  {adapter.Landmarks, polesText, named(adapter.Fields{List: "tags", Range: "distance"})},
		"poles[].id is a string, where a number is needed":                  {adapter.Landmarks, polesText, named(adapter.Fields{List: "poles", Range: "id"})},
		"mine/Message.id is not a list":                                     {adapter.Landmarks, polesText, named(adapter.Fields{List: "id", Range: "distance"})},
		"leave fields.list out":                                             {adapter.Landmarks, "float32[] metres", named(adapter.Fields{List: "metres"})},
		"keep one of the two":                                               {adapter.Landmarks, polesText, named(adapter.Fields{Range: "a", Position: "b"})},
		"x with y, z or both":                                               {adapter.Landmarks, polesText, named(adapter.Fields{X: "a"})},
		"these messages have no bearing":                                    {adapter.Landmarks, "mrpt_msgs/ObservationRangeBeacon", func(c *adapter.Config) { c.Use = []string{"bearing"} }},
		"kind imu reads sensor_msgs/Imu, not nav_msgs/Odometry":             {adapter.IMU, "nav_msgs/Odometry", func(*adapter.Config) {}},
		"the sensor's type is set to a/msg/B":                               {adapter.IMU, "sensor_msgs/Imu", func(c *adapter.Config) { c.Type = "a/msg/B" }},
		"give it in radians (90° is 1.5708)":                                {adapter.IMU, "sensor_msgs/Imu", func(c *adapter.Config) { c.Mount = []float64{0, 0, 0, 90, 0, 0} }},
		"give it in metres":                                                 {adapter.IMU, "sensor_msgs/Imu", func(c *adapter.Config) { c.Mount = []float64{250, 0, 0} }},
		"latitude from -90 to 90":                                           {adapter.GNSS, "sensor_msgs/NavSatFix", func(c *adapter.Config) { c.Datum = []float64{139, 35} }},
		"definition: absent.msg: no such file":                              {adapter.Landmarks, polesText, func(c *adapter.Config) { c.Definition = "absent.msg" }},
	} {
		config := adapter.DefaultConfig()
		c.configure(&config)
		if _, err := adapter.New(c.kind, config, layoutOf(t, c.layout), newEnvironment(), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestWhereADefinitionComesFrom(t *testing.T) {
	config := adapter.DefaultConfig()
	if _, err := config.Resolve("mine/msg/Poles", "", msgs.CDR); err == nil || !strings.Contains(err.Error(), "set the sensor's definition") {
		t.Errorf("with none: %v", err)
	}
	config.Definition = filepath.Join(t.TempDir(), "my poles (1).msg")
	if err := os.WriteFile(config.Definition, []byte("float32 from_file"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := config.Validate(adapter.Landmarks); err != nil {
		t.Error(err)
	}
	for text, want := range map[string]string{"": "from_file", "float32 from_bag": "from_bag", "not a definition!\n?": "from_file"} {
		if layout, err := config.Resolve("mine/msg/Poles", text, msgs.CDR); err != nil || layout.Name != "mine/Poles" || layout.Fields[0].Name != want {
			t.Errorf("%q: got %+v, %v", text, layout, err)
		}
	}
}

func TestOnlyUnmistakableTypesAreGuessed(t *testing.T) {
	config := adapter.DefaultConfig()
	for name, want := range map[string]bool{"landmark_msgs/msg/LandmarkArray": true, "geometry_msgs/msg/PoseArray": false, "tf2_msgs/TFMessage": false} {
		if !adapter.Fits(adapter.Landmarks, config, name) || adapter.Guessable(adapter.Landmarks, config, name) != want {
			t.Errorf("%s", name)
		}
	}
}
