package node_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

func TestInitialPoseInAnyFrameThatLeadsToTheMap(t *testing.T) {
	given := localization.Pose{X: 1, Y: 2, Yaw: -2}
	mapFromDock := localization.Pose{X: 10, Y: 5, Yaw: math.Pi / 2}
	for frame, mapFromFrame := range map[string]localization.Pose{
		"map": {}, "/map": {}, "": {}, "dock": mapFromDock, "odom": mapFromOdom, "base_link": truthAfter(time.Second),
	} {
		r := newRig(t, without("landmarks"))
		r.sendTransform("/tf_static", "map", "dock", tf.FromPose(mapFromDock))
		r.run(time.Second)
		r.restamp["initialpose"] = func(node.Time) node.Time { return 0 }
		r.sendPose("initialpose", frame, given)
		r.run(2 * beat)
		pose := r.lastPose()
		if miss := gap(transformOf(pose.Pose), tf.FromPose(mapFromFrame.Compose(given))); miss > 0.08 {
			t.Errorf("in %q: the pose is off by %.2f", frame, miss)
		}
		// The estimator widens an ellipse to hold the arc that a doubt in heading makes of it.
		if sigma, want := math.Sqrt(pose.Covariance[0]), r.setup.Estimator.InitialSigmaXY; sigma < want || sigma > 1.5*want {
			t.Errorf("in %q: a zero covariance gave the sigma %.3f, want %g", frame, sigma, want)
		}
		r.expectChain(r.odomFromBase())
	}
}

func TestInitialPoseCovarianceTurnsWithItsFrame(t *testing.T) {
	r := newRig(t, withoutStart, without("landmarks"))
	r.sendTransform("/tf_static", "map", "dock", tf.FromPose(localization.Pose{Yaw: math.Pi / 2}))
	r.pose.Covariance[0], r.pose.Covariance[7], r.pose.Covariance[35] = 0.5, 0.04, 0.01
	r.sendPose("initialpose", "dock", localization.Pose{}) // before any odometry
	r.run(2 * beat)
	if c := r.lastPose().Covariance; math.Abs(c[0]-0.04)+math.Abs(c[7]-0.5)+math.Abs(c[35]-0.01) > 0.03 {
		t.Errorf("the variances are %g, %g and %g", c[0], c[7], c[35])
	}
}

func TestInitialPoseIsRefusedWithTheReason(t *testing.T) {
	r := newRig(t)
	r.run(time.Second)
	r.sendPose("initialpose", "moon", localization.Pose{X: 9})
	r.sendPose("initialpose", "map", localization.Pose{X: math.NaN()})
	r.run(2 * beat)
	r.expectOnTrack()
	r.expectLoggedOnce("refused", "moon", "fixed frame")
	r.expectLoggedOnce("refused", "not finite")

	r = newRig(t, withoutMap)
	r.sendPose("initialpose", "map", localization.Pose{})
	r.expectLoggedOnce("refused", "landmark_map")
	if success, message := r.call("~/relocalize"); success || !strings.Contains(message, "landmark_map") {
		t.Errorf("relocalize without a map gave %v, %q", success, message)
	}
}

// expectWithdrawn fails unless the last pose says that it is worthless, and neither poses nor map to odom follow it.
func (r *rig) expectWithdrawn() {
	r.Helper()
	poses, transforms := len(r.poses), len(r.transforms["odom"])
	r.silent["landmarks"] = true
	r.run(2 * time.Second)
	r.silent["landmarks"] = false
	if c := r.lastPose().Covariance; c[0] < 1e5 || c[35] < 3 || r.poses[poses-2].Covariance[0] > 1e5 || len(r.poses) != poses || len(r.transforms["odom"]) != transforms {
		r.Fatalf("the last variance is %g, and %d poses and %d transforms followed", c[0], len(r.poses)-poses, len(r.transforms["odom"])-transforms)
	}
}

func TestALostRobotSaysSoAndFindsItself(t *testing.T) {
	var states []localization.State
	r := newRig(t, func(r *rig) {
		r.options.State = func(_ node.Time, state localization.State) { states = append(states, state) }
	})
	r.run(3 * time.Second)
	for i := range r.landmarks { // it is in a room that no pose explains
		r.landmarks[i].X, r.landmarks[i].Y = 9, 2*float64(i*i%5)+float64(i)
	}
	for r.driven < time.Minute && states[len(states)-1] != localization.Lost {
		r.step()
	}
	r.expectWithdrawn()
	if s := r.expectStatus("localization", node.Error, "lost"); s.value("state") != "lost" || s.value("awaiting") == "" {
		t.Errorf("the status has %v", s.values)
	}
	r.expectLoggedOnce("lost: no pose is published")
	r.landmarks = surveyed()
	r.run(10 * time.Second)
	r.expectOnTrack()
	r.expectChain(r.odomFromBase())
	r.expectRisingStamps()
}

func TestRelocalize(t *testing.T) {
	r := newRig(t)
	r.run(3 * time.Second)
	if success, message := r.call("~/relocalize"); !success {
		t.Fatal(message)
	}
	r.expectWithdrawn()
	r.run(5 * time.Second)
	r.expectOnTrack()
	r.expectRisingStamps()
}

func TestResetReturnsToTheInitialPose(t *testing.T) {
	r := newRig(t, without("landmarks"))
	r.run(5 * time.Second)
	if success, message := r.call("~/reset"); !success {
		t.Fatal(message)
	}
	r.run(2 * beat)
	if miss := gap(transformOf(r.lastPose().Pose), tf.FromPose(*r.setup.Estimator.InitialPose)); miss > 0.02 {
		t.Errorf("the pose is %.2f from the start", miss)
	}
	r.expectRisingStamps()
}

func TestRetuneTakesEffectWhileRunning(t *testing.T) {
	r := newRig(t, func(r *rig) { r.setup.Estimator.InitialSigmaXY = 0.1 }, without("landmarks"))
	r.run(time.Second)
	r.setup.Estimator.InitialSigmaXY = 0.7
	r.Retune(r.setup)
	r.sendPose("initialpose", "map", r.truth())
	r.run(2 * beat)
	if sigma := math.Sqrt(r.lastPose().Covariance[0]); math.Abs(sigma-0.7) > 0.05 || r.Stats()[0].Used != 51 {
		t.Errorf("the sigma is %.2f, and odometry has %+v", sigma, r.Stats()[0])
	}
}
