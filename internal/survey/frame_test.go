package survey_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/bag"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/sim/simbag"
	"landmark_ekf/internal/survey"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// hall is a drive whose odometry frame is far from the map frame, and whose sensors are all a little off.
func hall() sim.Scenario {
	scenario := sim.Named("room")
	scenario.Duration, scenario.Start, scenario.Origin = 60, sim.Pose{X: 2, Y: -1, Yaw: 1}, sim.Point{X: 100, Y: 50}
	return scenario
}

// localizer gives the transforms that another node publishes beside an odometry message.
type localizer func(at instant) []msgs.TransformStamped

type instant struct {
	stamp                     localization.Time
	count                     int
	mapFromBase, odomFromBase localization.Pose
}

func transform(parent, child string, stamp localization.Time, pose localization.Pose) msgs.TransformStamped {
	return msgs.TransformStamped{
		Header: msgs.Header{Stamp: int64(stamp), Frame: parent}, Child: child,
		Translation: msgs.Vector3{X: pose.X, Y: pose.Y}, Rotation: msgs.Quaternion(tf.FromYaw(pose.Yaw)),
	}
}

// amcl corrects map to odom after every so many messages, and repeats it, post-dated, in between.
func amcl(every int, withOdomTransform bool) localizer {
	var mapFromOdom localization.Pose
	return func(at instant) []msgs.TransformStamped {
		if at.count%every == 0 {
			mapFromOdom = at.mapFromBase.Compose(at.odomFromBase.Inverse())
		}
		transforms := []msgs.TransformStamped{transform("map", "odom", at.stamp.Add(time.Second), mapFromOdom)}
		if withOdomTransform {
			transforms = append(transforms, transform("odom", "base_link", at.stamp, at.odomFromBase))
		}
		return transforms
	}
}

func motionCapture(at instant) []msgs.TransformStamped {
	return []msgs.TransformStamped{transform("map", "base_link", at.stamp, at.mapFromBase)}
}

// record writes a scenario as a bag whose /tf is the localizer's alone, and returns its path and the true map.
func record(t *testing.T, scenario sim.Scenario, publish localizer) (string, *localization.Map) {
	t.Helper()
	path, simulation := filepath.Join(t.TempDir(), "drive.mcap"), must(sim.New(scenario))
	stream, writer := must(simbag.NewStream(simulation, msgs.CDR)), must(bag.Create(path))
	defer writer.Discard()
	add := func(name string, t *msgs.Type) int {
		return writer.AddTopic(bag.Topic{Name: name, Type: t.WireName(), Definition: t.Definition()})
	}
	write := func(id int, arrival localization.Time, data []byte) {
		if err := writer.Write(id, arrival, data); err != nil {
			t.Fatal(err)
		}
	}
	var (
		odometry   msgs.Odometry
		transforms msgs.TFMessage
		at         instant
	)
	tfType := msgs.MustBuiltin("tf2_msgs/TFMessage", msgs.CDR)
	odometryPlan, tfPlan := must(msgs.Compile(msgs.MustBuiltin("nav_msgs/Odometry", msgs.CDR), odometry.Bind)), must(msgs.Compile(tfType, transforms.Bind))
	ids := map[string]int{"/tf": add("/tf", tfType)}
	for _, topic := range stream.Topics {
		if topic.Name != "/tf" {
			ids[topic.Name] = add(topic.Name, topic.Type)
		}
	}
	for m := range stream.Messages() {
		name := stream.Topics[m.Topic].Name
		if name != "/tf" {
			write(ids[name], m.Arrival, m.Data)
		}
		if name == "/odom" && publish != nil && odometryPlan.Read(m.Data) == nil {
			at.stamp = localization.Time(odometry.Header.Stamp)
			at.mapFromBase = simulation.Truth(at.stamp)
			at.odomFromBase = localization.Pose{X: odometry.Pose.Position.X, Y: odometry.Pose.Position.Y, Yaw: tf.Rotation(odometry.Pose.Orientation).Yaw()}
			transforms.Transforms = publish(at)
			write(ids["/tf"], m.Arrival, tfPlan.Append(nil))
			at.count++
		}
	}
	if err := writer.Commit(); err != nil {
		t.Fatal(err)
	}
	return path, simulation.Map
}

func TestTheMapIsInTheFrameOfWhatLocalizedTheRobot(t *testing.T) {
	withFixes, withPoseSensor := hall(), node.DefaultSetup()
	withFixes.Pose = sim.DefaultPoseFixes()
	withPoseSensor.Sensors = append(withPoseSensor.Sensors, must(node.NewSensor("pose", adapter.Pose)))
	for name, c := range map[string]struct {
		scenario sim.Scenario
		setup    node.Setup
		publish  localizer
		frame    string
		limit    float64 // m RMS, with no alignment
	}{
		"pose sensor":             {withFixes, withPoseSensor, nil, "sensor pose", 0.05},
		"AMCL":                    {hall(), node.DefaultSetup(), amcl(20, true), "map, by the transform", 0.05},
		"AMCL without odom on TF": {hall(), node.DefaultSetup(), amcl(20, false), "map, by the transform", 0.05},
		"motion capture":          {hall(), node.DefaultSetup(), motionCapture, "map, by the transform", 0.05},
		// Nothing but the sensors sets the scale here, and their ranges are 2 % long.
		"constant transform": {hall(), node.DefaultSetup(), amcl(1e6, true), "map, by the fixed transform", 0.25},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			path, truth := record(t, c.scenario, c.publish)
			result := must(must(survey.Open([]string{path}, c.setup, survey.Options{})).Run())
			found, actual := pairs(result.Map(), truth)
			miss := rms(found, actual)
			if t.Logf("%.3f m RMS", miss); !(miss < c.limit) || len(found) < 12 || !strings.Contains(result.Frame, c.frame) {
				t.Errorf("%d landmarks, in the frame %s", len(found), result.Frame)
			}
		})
	}
}

func TestAGivenMapInAnotherFrameIsNeverMixedWithIt(t *testing.T) {
	scenario := hall()
	scenario.Pose = sim.DefaultPoseFixes()
	path, truth := record(t, scenario, amcl(20, true))
	given := slices.Clone(truth.Landmarks()[:8])
	for i := range given {
		given[i].X += 3
	}
	setup := node.DefaultSetup()
	setup.Estimator.Map = must(localization.NewMap(given))
	result := must(must(survey.Open([]string{path}, setup, survey.Options{})).Run())
	if found, actual := pairs(result.Map(), truth); result.Frame != "that of the given map" || math.Abs(real(mean(found)-mean(actual))-3) > 0.05 {
		t.Errorf("the frame is %s, and the map is off by %v", result.Frame, mean(found)-mean(actual))
	}
	setup.Sensors = append(setup.Sensors, must(node.NewSensor("pose", adapter.Pose)))
	if _, err := must(survey.Open([]string{path}, setup, survey.Options{})).Run(); err == nil || !strings.Contains(err.Error(), "their frames differ") {
		t.Errorf("got %v", err)
	}
}

func TestAFaultyPartialMapKeepsItsFrameAndIsMended(t *testing.T) {
	path, truth := record(t, hall(), func(at instant) []msgs.TransformStamped { return motionCapture(instant{stamp: at.stamp}) })
	given := append([]localization.Landmark{{ID: "unseen", X: 500, Z: 2}}, truth.Landmarks()[:8]...)
	given[3].X += 0.6
	setup := node.DefaultSetup()
	setup.Estimator.Map = must(localization.NewMap(given))
	result := must(must(survey.Open([]string{path}, setup, survey.Options{IgnoreTransform: true})).Run())

	found, actual := pairs(result.Map(), truth)
	if miss := rms(found, actual); !(miss < 0.05) || len(found) < 12 {
		t.Errorf("%d landmarks, %.3f m RMS", len(found), miss)
	}
	for i, l := range result.Landmarks {
		if l.Corrected != (i == 3) || l.Added != (i >= len(given)) || i < len(given) && i != 3 && l.Landmark != given[i] {
			t.Errorf("landmark %d is %+v", i, l)
		}
	}
}
