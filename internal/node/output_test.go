package node_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

func TestEachOdometryMessageGivesAPoseWithItsStamp(t *testing.T) {
	for _, encoding := range []msgs.Encoding{msgs.CDR, msgs.ROS1} {
		// The IMU is always ahead of the odometry, and must not lend the poses its stamps.
		r := newRig(t, func(r *rig) { r.options.Encoding, r.restamp["imu"] = encoding, shiftedBy(7*time.Millisecond) })
		r.run(12 * time.Second)
		if len(r.poses) != 600 || len(r.twists) != 600 || len(r.transforms["odom"]) != 600 {
			t.Fatalf("%d poses, %d twists and %d transforms for 600 messages", len(r.poses), len(r.twists), len(r.transforms["odom"]))
		}
		for i, pose := range r.poses {
			if want := (msgs.Header{Stamp: int64(epoch.Add(time.Duration(i+1) * 2 * beat)), Frame: "map"}); pose.Header != want {
				t.Fatalf("pose %d has %+v, want %+v", i, pose.Header, want)
			}
		}
		last := r.twists[599]
		if last.Pose != r.lastPose().Pose || last.Child != "base_link" || math.Abs(last.Twist.Linear.X-speed)+math.Abs(last.Twist.Angular.Z-speed/radius) > 0.03 {
			t.Errorf("ekf_odom has %+v", last)
		}
		r.expectOnTrack()
		r.expectNoWarning()
	}
}

func TestDefaultRateKeepsEveryPoseOfFastOdometryWithBunchedStamps(t *testing.T) {
	r := newRig(t)
	const messages = 2000
	for i := range messages {
		// 500 Hz, stamped on receipt from a serial port that delivers eight at a time.
		if r.pause(2 * time.Millisecond); i%8 == 0 {
			bunch := r.robot
			r.restamp["odom"] = func(node.Time) node.Time { bunch += 10_000; return bunch }
		}
		r.sendOdometry()
	}
	if len(r.poses) != messages {
		t.Errorf("%d poses for %d messages", len(r.poses), messages)
	}
}

func TestMaxRateThinsThePosesButLeavesNoTimeWithoutATransform(t *testing.T) {
	for _, rate := range []float64{2, 10, 30} {
		r := newRig(t, func(r *rig) { r.setup.Node.MaxRate = rate })
		r.run(10*time.Second, func() {
			if r.driven > 2*beat {
				if header, _ := r.lastTransform("odom"); header.Stamp < int64(r.robot) {
					t.Fatalf("at %g Hz, map to odom ends %v before the present", rate, r.robot.Sub(node.Time(header.Stamp)))
				}
			}
		})
		if got := float64(len(r.poses)); math.Abs(got-10*rate) > 2 {
			t.Errorf("%g poses in 10 s at %g Hz", got, rate)
		}
	}
}

func TestOutputStampsRiseWhenInputStampsRepeatOrRunBack(t *testing.T) {
	r := newRig(t, withOdomTF)
	r.restamp["odom"] = func(stamp node.Time) node.Time {
		return (stamp - stamp%node.Time(6*beat)).Add(-time.Duration(r.noise.IntN(2)) * 6 * beat)
	}
	r.run(5 * time.Second)
	if len(r.poses) < 60 {
		t.Errorf("only %d poses", len(r.poses))
	}
	r.expectRisingStamps()
}

func TestIMUDrivesWhileOdometryIsSilent(t *testing.T) {
	r := newRig(t)
	r.run(3 * time.Second)
	r.silent["odom"] = true
	r.run(5 * time.Second)
	if got := len(r.poses) - 150; got < 440 {
		t.Errorf("%d poses in 5 s from a 100 Hz IMU", got)
	}
	r.expectOnTrack()
	r.expectStatus("sensor odom", node.Warning, "nothing has come on the topic odom")
	if header, _ := r.lastTransform("odom"); header.Stamp < int64(r.robot) {
		t.Error("map to odom has stopped")
	}

	r.silent["odom"] = false
	r.run(time.Second)
	before := len(r.poses)
	r.run(2 * time.Second)
	if got := len(r.poses) - before; got != 100 {
		t.Errorf("%d poses for 100 odometry messages", got)
	}
	r.expectStatus("sensor odom", node.Info)
	r.expectLoggedOnce("sensor odom", "nothing has come")
	r.expectOnTrack()
	r.expectRisingStamps()
}

func TestSightingsAloneKeepThePosesComing(t *testing.T) {
	r := newRig(t, without("imu"))
	r.run(3 * time.Second)
	r.silent["odom"] = true
	r.run(20 * time.Second)
	if got := len(r.poses) - 150; got < 190 || got > 200 {
		t.Errorf("%d poses in 20 s, want about 10 a second", got)
	}
	r.expectOnTrack()
	r.expectRisingStamps()
}

func TestTotalSilenceCoastsWithGrowingDoubtAndThenStops(t *testing.T) {
	r := newRig(t)
	r.run(3 * time.Second)
	tracked := r.lastPose()
	r.pause(19 * time.Second)
	coasted := r.poses[150:]
	if lasted := time.Duration(r.lastPose().Header.Stamp - tracked.Header.Stamp); len(coasted) < 40 || lasted > 5*time.Second {
		t.Fatalf("%d poses over %v", len(coasted), lasted)
	}
	if doubt := func(p msgs.PoseWithCovarianceStamped) float64 { return p.Covariance[0] + p.Covariance[7] }; doubt(r.lastPose()) < 10*doubt(tracked) {
		t.Errorf("the variance went from %g to %g", doubt(tracked), doubt(r.lastPose()))
	}
	r.expectStatus("localization", node.Error, "no sensor has given anything")

	r.step()
	r.step()
	if r.lastPose().Header.Stamp != int64(r.robot) {
		t.Error("the first odometry after the gap gave no pose")
	}
	r.run(5 * time.Second)
	r.expectOnTrack()
	r.expectRisingStamps()
}

func TestASourceOfPosesAloneIsEnough(t *testing.T) {
	r := newRig(t, withoutMap, withOdomTF, without("odom", "imu"), func(r *rig) {
		r.setup.Sensors = append(r.setup.Sensors, must(node.NewSensor("fix", adapter.Pose)))
	})
	r.pose.Covariance[0], r.pose.Covariance[7], r.pose.Covariance[35] = 1e-4, 1e-4, 1e-4
	r.run(15*time.Second, func() {
		if r.driven%(5*beat) == 0 {
			r.sendPose("fix", "map", r.truth())
		}
	})
	r.expectOnTrack()
	r.expectNoWarning()
}

func TestSecondOdometryTakesOverButDoesNotNameTheFrames(t *testing.T) {
	r := newRig(t, without("imu"), func(r *rig) {
		r.setup.Sensors = append(r.setup.Sensors, must(node.NewSensor("visual", adapter.Odometry)))
	})
	visual := func() {
		r.odometry.Header, r.odometry.Child, r.odometry.Pose = r.header("visual", "visual_origin"), "base_link", asPose(tf.FromPose(r.truth()))
		r.send("visual")
	}
	r.run(2*time.Second, visual)
	if len(r.poses) != 100 {
		t.Errorf("%d poses for 100 messages of the first odometry", len(r.poses))
	}
	r.silent["odom"] = true
	r.run(2*time.Second, visual)
	if len(r.poses) < 240 || r.Frames().Odom != "odom" {
		t.Errorf("%d poses, and the frames %+v", len(r.poses), r.Frames())
	}
	r.expectOnTrack()
}

func TestWithoutAGlobalSensorPosesAreInTheOdometryFrame(t *testing.T) {
	r := newRig(t, withoutMap)
	r.run(12 * time.Second)
	pose := r.lastPose()
	if miss := gap(transformOf(pose.Pose), r.odomFromBase()); pose.Header.Frame != "odom" || miss > 0.1 || len(r.transforms) > 0 {
		t.Errorf("the pose is in %s and %.3f from the odometry, with transforms to %d frames", pose.Header.Frame, miss, len(r.transforms))
	}
	r.expectStatus("localization", node.Info, "dead reckoning")
	r.expectNoWarning()
}

func TestReviseSeesEveryStateAndDecidesWhatIsPublished(t *testing.T) {
	var tapped []localization.Estimate
	hindsight := localization.Pose{X: 5, Y: 6, Yaw: 1}
	r := newRig(t, withoutStart, without("landmarks"), func(r *rig) {
		r.options.Revise = func(e *localization.Estimate) { e.State, e.Pose = localization.Tracking, hindsight }
		r.options.Estimate = func(e *localization.Estimate) { tapped = append(tapped, *e) }
	})
	r.run(time.Second)
	if len(tapped) != 50 || tapped[0].Pose != hindsight || gap(transformOf(r.lastPose().Pose), tf.FromPose(hindsight)) > 1e-9 {
		t.Errorf("%d estimates were tapped, and the last pose is %+v", len(tapped), r.lastPose().Pose)
	}
}

func TestABrokenEstimateIsMendedOrWithheld(t *testing.T) {
	// The rig fails the test on any such number that gets out.
	for _, broken := range []localization.Covariance{
		{}, {{1, 1}, {1, 1}, {2: 1}}, {{1, 5, 0}, {5, 1, 0}, {2: -1}}, {{1e300, 1e300}, {1: 1e300}}, {{math.NaN()}}, {2: {2: math.Inf(1)}},
	} {
		breaking := true
		r := newRig(t, func(r *rig) {
			r.options.Revise = func(e *localization.Estimate) {
				if breaking {
					e.Covariance = broken
				}
			}
		})
		r.run(100 * time.Millisecond)
		breaking = false
		r.run(5 * time.Second)
		r.expectOnTrack()
	}
}

func TestTwoRunsGiveTheSameBytes(t *testing.T) {
	run := func() *rig {
		r := newRig(t, watched, withReceiver(45, 7), func(r *rig) { r.restamp["imu"] = shiftedBy(year) })
		r.run(5 * time.Second)
		return r
	}
	a, b := run(), run()
	for output := range node.OutputCount {
		if a.counts[output] == 0 || a.counts[output] != b.counts[output] || !slices.Equal(a.last[output], b.last[output]) {
			t.Errorf("%s differs", node.Publications()[output].Topic)
		}
	}
}

func TestQoS(t *testing.T) {
	r := newRig(t, withSimTime)
	for _, s := range r.Subscriptions() {
		if s.QoS.Reliable != (s.Topic == "initialpose" || s.Topic == "/tf_static") || s.QoS.Latched != (s.Topic == "/tf_static") {
			t.Errorf("%s is read with %+v", s.Topic, s.QoS)
		}
	}
	for _, p := range node.Publications() {
		if !p.QoS.Reliable || p.QoS.Latched != (p.Topic == "ekf_pose" || p.Topic == "~/state") {
			t.Errorf("%s is published with %+v", p.Topic, p.QoS)
		}
	}
}
