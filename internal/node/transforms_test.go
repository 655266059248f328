package node_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

func onARamp(r *rig) {
	r.tilt = tf.Transform{Translation: tf.Vector{Z: 0.4}, Rotation: tf.FromRPY(0.03, -5*math.Pi/180, 0)}
}

// expectChain fails unless the last map to odom is planar, post-dated, and leads through odomFromBase to the last pose.
func (r *rig) expectChain(odomFromBase tf.Transform) {
	r.Helper()
	pose := r.lastPose()
	header, mapFromOdom := r.lastTransform(r.Frames().Odom)
	if q := mapFromOdom.Rotation; header != (msgs.Header{Stamp: pose.Header.Stamp + int64(tolerance), Frame: "map"}) || q.X != 0 || q.Y != 0 || mapFromOdom.Translation.Z != 0 {
		r.Fatalf("map to odom is %+v %+v, for a pose at %d", header, mapFromOdom, pose.Header.Stamp)
	}
	if miss := gap(mapFromOdom.Compose(odomFromBase), transformOf(pose.Pose)); miss > 1e-9 {
		r.Fatalf("the chain misses the pose by %g", miss)
	}
}

func (r *rig) eachOdometry(f func()) func() {
	return func() {
		if r.driven%(2*beat) == 0 {
			f()
		}
	}
}

func TestChainLandsOnThePose(t *testing.T) {
	for name, changes := range map[string][]func(*rig){
		"TF after odometry": nil, "on a ramp": {onARamp}, "no TF": {without("/tf")}, "no TF on a ramp": {without("/tf"), onARamp},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, changes...)
			r.run(3*time.Second, r.eachOdometry(func() { r.expectChain(r.odomFromBase()) }))
			r.expectRisingStamps()
		})
	}
}

func TestChainHoldsWhenTheBaseRestartsAfterAGap(t *testing.T) {
	r := newRig(t, without("/tf"))
	r.run(2 * time.Second)
	r.pause(19 * time.Second)
	r.tilt = tf.FromPose(localization.Pose{X: 1.5}) // odometry has a new origin, and the IMU is back first
	r.run(time.Second, r.eachOdometry(func() { r.expectChain(r.odomFromBase()) }))
}

func TestTFOutranksOdometryEvenWhenItIsSlowAndLate(t *testing.T) {
	// Another filter publishes odom to base at 10 Hz, 60 ms late, and is far from the wheels' own pose.
	r := newRig(t, without("/tf"))
	drift := tf.FromPose(localization.Pose{X: 2, Yaw: -0.4})
	r.restamp["/tf"] = shiftedBy(-6 * beat)
	r.run(6*time.Second, func() {
		if r.driven%(10*beat) == 0 {
			r.sendTransform("/tf", "odom", "base_link", drift.Compose(tf.FromPose(mapFromOdom.Between(r.truthAfter(r.driven-6*beat)))))
		}
		if r.driven > time.Second {
			header, got := r.lastTransform("odom")
			if miss := gap(got.Compose(drift), tf.FromPose(mapFromOdom)); miss > 0.08 || header.Stamp < int64(r.robot) {
				t.Fatalf("map to odom is off by %.3f, and ends at %v", miss, node.Time(header.Stamp).Sub(r.robot))
			}
		}
	})
	// When that filter stalls, the transform is repeated and does not leap to the wheels'.
	_, before := r.lastTransform("odom")
	r.run(2 * time.Second)
	if header, after := r.lastTransform("odom"); before != after || header.Stamp < int64(r.robot) {
		t.Errorf("map to odom moved by %g, and ends at %v", gap(before, after), node.Time(header.Stamp).Sub(r.robot))
	}
	r.expectRisingStamps()
}

func TestOdomTFIsContinuousThroughEveryCorrection(t *testing.T) {
	r := newRig(t, withOdomTF, onARamp)
	var previous tf.Transform
	check := r.eachOdometry(func() {
		header, odomFromBase := r.lastTransform("base_link")
		if header != (msgs.Header{Stamp: int64(r.robot), Frame: "odom"}) || r.driven > 2*beat && gap(previous, odomFromBase) > 0.03 {
			t.Fatalf("at %v, odom to base is %+v and moved by %g", r.driven, header, gap(previous, odomFromBase))
		}
		if previous = odomFromBase; r.lastPose().Header.Stamp == int64(r.robot) && r.lastPose().Covariance[0] < 1e5 {
			r.expectChain(odomFromBase)
		}
	})
	r.run(2*time.Second, check)
	r.sendPose("initialpose", "map", localization.Pose{X: -3, Yaw: 2})
	r.run(2*time.Second, check)
	r.call("~/relocalize")
	r.run(2*time.Second, check)
	r.call("~/reset")
	r.run(2*time.Second, check)
	if previous.Translation.Z != 0.4 {
		t.Errorf("the base's height is %g", previous.Translation.Z)
	}
}

func TestOdomTFDoesNotLeapWhenOdometryStartsLate(t *testing.T) {
	r := newRig(t, withOdomTF, without("odom"))
	r.run(4 * time.Second)
	_, before := r.lastTransform("base_link")
	r.silent["odom"] = false
	r.run(100 * time.Millisecond)
	if _, after := r.lastTransform("base_link"); gap(before, after) > 0.3 {
		t.Errorf("odom to base moved by %.2f", gap(before, after))
	}
}

func TestOdomTFGoesToTheTopOfTheRobotSoNoFrameGetsTwoParents(t *testing.T) {
	r := newRig(t, withOdomTF)
	footprintFromBase := tf.Transform{Translation: tf.Vector{X: 0.1, Z: 0.2}, Rotation: tf.NoRotation}
	r.sendTransform("/tf_static", "base_footprint", "base_link", footprintFromBase)
	r.run(time.Second)
	if len(r.transforms["base_link"]) > 0 {
		t.Fatal("base_link was given a second parent")
	}
	_, odomFromFootprint := r.lastTransform("base_footprint")
	r.expectChain(odomFromFootprint.Compose(footprintFromBase))
}

func TestOurOwnEchoIsNoRival(t *testing.T) {
	for _, delay := range []time.Duration{beat, 3 * time.Second} {
		r := newRig(t, withOdomTF, withSimTime)
		echo := func() {
			if r.driven%delay == 0 {
				for _, data := range r.echoes {
					r.receive("/tf", data)
				}
				r.echoes = nil
			}
		}
		r.run(7*time.Second, echo)
		r.robot, r.driven = r.robot.Add(-7*time.Second), 0 // some are still on their way as the recording loops
		r.run(4*time.Second, echo)
		if len(r.transforms["odom"]) != 550 || len(r.transforms["base_link"]) != 550 {
			t.Errorf("%d and %d transforms for 550 messages", len(r.transforms["odom"]), len(r.transforms["base_link"]))
		}
		r.expectStatus("transforms", node.Info)
	}
}

func TestARivalGetsTheEdgeUntilItStops(t *testing.T) {
	for _, c := range []struct{ parent, child, ours, parameter string }{
		{"map", "odom", "odom", "publish_map_tf"},
		{"/world", "/odom", "odom", "publish_map_tf"},
		{"odom", "map", "odom", "publish_map_tf"},
		{"odom", "base_link", "base_link", "publish_odom_tf"},
	} {
		r := newRig(t, withOdomTF)
		r.run(time.Second)
		rival := func() { r.sendTransform("/tf", c.parent, c.child, r.odomFromBase()) }
		rival()
		r.run(3*time.Second, rival)
		if got := len(r.transforms[c.ours]); got != 50 {
			t.Errorf("%d transforms to %s were published beside the rival's", got-50, c.ours)
		}
		r.expectOnTrack()
		r.expectStatus("transforms", node.Warning, "another node publishes", tf.Name(c.parent), c.parameter)
		r.expectLoggedOnce("another node publishes")
		if c.ours == "base_link" {
			r.expectChain(r.odomFromBase())
		}

		r.run(7 * time.Second)
		r.expectStatus("transforms", node.Info)
		_, odomFromBase := r.lastTransform("base_link")
		r.expectChain(odomFromBase)
	}
}

func TestAStaticRivalKeepsTheEdge(t *testing.T) {
	r := newRig(t)
	r.sendTransform("/tf_static", "map", "odom", tf.Identity)
	r.run(8 * time.Second)
	if len(r.transforms) > 0 {
		t.Error("a transform was published")
	}
	r.expectLoggedOnce("another node publishes", `"map" to "odom"`)
}

func TestAMissingOdomEdgeIsReported(t *testing.T) {
	r := newRig(t, without("/tf"))
	r.run(6 * time.Second)
	r.expectLoggedOnce("nobody publishes", "publish_odom_tf")
	r.expectStatus("transforms", node.Warning, "nobody publishes")
}

func TestFramesComeFromOdometryUnlessGiven(t *testing.T) {
	r := newRig(t, without("odom"))
	r.odometry.Child = "/robot1/base"
	r.run(2500 * time.Millisecond) // the others run on an assumed base first
	r.silent["odom"] = false
	r.run(4 * time.Second)
	if want := (node.Frames{Map: "map", Odom: "odom", Base: "robot1/base"}); r.Frames() != want {
		t.Errorf("the frames are %+v", r.Frames())
	}
	r.expectNoWarning()

	r = newRig(t, func(r *rig) { r.setup.Node.BaseFrame, r.landmarks = "axle", nil }, without("imu"))
	baseFromAxle := tf.FromPose(localization.Pose{X: -0.3})
	r.sendTransform("/tf_static", "base_link", "axle", baseFromAxle)
	r.run(time.Second)
	if r.twists[0].Child != "axle" {
		t.Errorf("the pose is that of %s", r.twists[0].Child)
	}
	r.expectChain(r.odomFromBase().Compose(baseFromAxle))
}

func TestFramesThatCannotFormAChain(t *testing.T) {
	setup := node.DefaultSetup()
	setup.Node.OdomFrame = "/map"
	if _, err := node.New(setup, node.Options{}); err == nil || !strings.Contains(err.Error(), "odom_frame") {
		t.Errorf("the error is %v", err)
	}
	r := newRig(t, func(r *rig) { r.setup.Node.MapFrame = "odom" })
	r.run(2 * time.Second)
	r.expectOnTrack()
	r.expectStatus("transforms", node.Error, "make them differ")
}

func TestASensorWaitsForItsMount(t *testing.T) {
	mount := localization.Pose{X: 0.4, Y: -0.2, Yaw: 1}
	r := newRig(t, without("landmarks"))
	r.scan.header.Frame = "camera"
	scan := func() {
		if r.driven%(20*beat) == 0 {
			r.sendScan(mount)
		}
	}
	r.run(1500*time.Millisecond, scan)
	r.expectStatus("sensor landmarks", node.Info, "waiting for the transform", "camera")
	r.sendTransform("/tf_static", "base_link", "camera", tf.FromPose(mount))
	if stats := r.Stats()[2]; stats.Messages != 7 || stats.Used < 45 {
		t.Errorf("of what waited: %+v", stats)
	}
	r.run(3*time.Second, scan)
	r.expectOnTrack()
	r.expectNoWarning()
}

func TestWithoutAMountTheSensorIsTakenToBeOnTheBase(t *testing.T) {
	r := newRig(t)
	r.scan.header.Frame = "camera"
	r.run(6 * time.Second)
	if stats := r.Stats()[2]; stats.Messages != 30 || stats.Used < 200 {
		t.Errorf("the sensor has %+v", stats)
	}
	r.expectOnTrack()
	r.expectLoggedOnce("sensor landmarks", "camera", "mount is unknown")
	r.expectStatus("sensor landmarks", node.Warning, "sensors.landmarks.mount")
}

func TestAnIMUOnItsSide(t *testing.T) {
	baseFromIMU := tf.FromRPY(math.Pi/2, 0, -math.Pi/2)
	for _, mountIsKnown := range []bool{true, false} {
		r := newRig(t, without("imu", "landmarks"), withoutMap)
		if r.imu.Header.Frame = "imu_link"; mountIsKnown {
			r.sendTransform("/tf_static", "base_link", "imu_link", tf.Transform{Rotation: baseFromIMU})
		}
		r.run(8*time.Second, func() { r.sendIMU(baseFromIMU) })
		if miss := gap(transformOf(r.lastPose().Pose), r.odomFromBase()); miss > 0.1 {
			t.Errorf("the pose is off by %.2f", miss)
		}
		if !mountIsKnown {
			r.expectLoggedOnce("gravity")
			r.expectStatus("sensor imu", node.Warning, "gravity contradicts the mount")
		} else if r.expectNoWarning(); r.Stats()[1].Used < 790 {
			t.Errorf("the IMU has %+v", r.Stats()[1])
		}
	}
}
