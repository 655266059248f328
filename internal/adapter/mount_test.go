package adapter_test

import (
	"math"
	"testing"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

const rangeBearing = "mrpt_msgs/ObservationRangeBearing"

var sighted = header("laser").with(values{"sensed_data[0].id": 7, "sensed_data[0].range": 2, "sensed_data[0].yaw": 0.5})

var sightedFromNowhere = &localization.Sightings{Mount: localization.Mount{Unstated: true}, List: []localization.Sighting{seen("7", 2, 0.5)}}

func sightedFrom(x, z, yaw float64) *localization.Sightings {
	return &localization.Sightings{
		Mount: localization.Mount{Pose: localization.Pose{X: x, Yaw: yaw}, Z: z},
		List:  []localization.Sighting{{ID: "7", HasRange: true, HasBearing: true, Range: 2, Bearing: 0.5}},
	}
}

func TestMountFromParameterThenTFThenMessage(t *testing.T) {
	stating := sighted.with(values{"sensor_pose_on_robot": place(3, 0, 0, 0, 0, 0)})
	r := newRig(t, newEnvironment(), adapter.Landmarks, rangeBearing)
	r.expect(stating, sightedFrom(3, 0, 0))
	r.fix("laser", place(2, 0, 0.5, 0, 0, 1))
	r.expect(stating, sightedFrom(2, 0.5, 1))
	r.expect(stating.with(header("base")), sightedFrom(3, 0, 0))
	r.fix("body", place(0, 0, 0.1, 0, 0, 0))
	r.expect(stating.with(header("body")), sightedFrom(3, 0.1, 0))
	r.heard("")

	newRig(t, r.env, adapter.Landmarks, rangeBearing, func(c *adapter.Config) { c.Mount = []float64{1, 0, 0} }).expect(stating, sightedFrom(1, 0, 0))
	newRig(t, r.env, adapter.Landmarks, rangeBearing, func(c *adapter.Config) { c.Frame = "laser" }).expect(sighted.with(header("base")), sightedFrom(2, 0.5, 1))
}

func TestAMissingMountIsAwaitedThenAssumed(t *testing.T) {
	r := newRig(t, newEnvironment(), adapter.Landmarks, rangeBearing)
	r.refuse(sighted.with(values{"sensor_pose_on_robot": tf.Identity}), adapter.ErrNoMount)
	if r.Frame() != "laser" {
		t.Errorf("awaits %q", r.Frame())
	}
	r.AssumeOnBase()
	r.expect(sighted, sightedFromNowhere)
	r.expect(sighted, sightedFromNowhere)
	r.heard(`TF does not join "laser" to "base"`)
	r.fix("laser", place(2, 0, 0, 0, 0, 0))
	r.expect(sighted, sightedFrom(2, 0, 0))
}

func TestOnlyAMovingMountIsAwaited(t *testing.T) {
	r := newRig(t, newEnvironment(), adapter.Landmarks, rangeBearing)
	pan := func(seconds, yaw float64) {
		if err := r.env.Tree.Set("base", "laser", localization.Time(seconds*second), place(0, 0, 0, 0, 0, yaw)); err != nil {
			t.Fatal(err)
		}
	}
	at := func(seconds float64) values { return sighted.with(values{"header.stamp": int(seconds * second)}) }
	pan(1, 0)
	r.expect(at(1.5), sightedFrom(0, 0, 0))
	pan(2, 0.2)
	r.refuse(at(2.5), adapter.ErrNoMount)
	pan(3, 0.4)
	r.expect(at(2.5), sightedFrom(0, 0, 0.3))
	r.AssumeOnBase()
	r.expect(at(3.5), sightedFrom(0, 0, 0.4))
	r.refuse(at(9), adapter.ErrStaleMount)
	pan(9, 1)
	r.expect(at(9), sightedFrom(0, 0, 1))
	r.refuse(at(9.5), adapter.ErrNoMount)
}

func TestFramesFixedToTheWorld(t *testing.T) {
	env := newEnvironment()
	if err := env.Tree.Set("odom", "base", 10*second, place(5, 5, 0, 0, 0, math.Pi/2)); err != nil {
		t.Fatal(err)
	}
	r := newRig(t, env, adapter.Landmarks, rangeBearing)
	r.expect(sighted.with(header("odom")), sightedFrom(0, 0, 0))
	r.heard("not on the robot")

	r = newRig(t, env, adapter.Landmarks, "geometry_msgs/PoseArray")
	pole := header("odom").with(values{"poses[0].position": tf.Vector{X: 5, Y: 7}})
	r.expect(pole, planar(localization.Mount{}, seen("", 2, 0)))
	r.refuse(pole.with(header("map")), adapter.ErrInMapFrame)
	r.refuse(pole.with(values{"header.stamp": 11 * second}), adapter.ErrNoMount)
	r.AssumeOnBase()
	r.refuse(pole.with(values{"header.stamp": 11 * second}), adapter.ErrInWorldFrame)
}
