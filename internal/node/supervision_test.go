package node_test

import (
	"slices"
	"testing"
	"time"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

func (r *rig) expectState(want string) {
	r.Helper()
	if len(r.states) == 0 || r.states[len(r.states)-1] != want {
		r.Fatalf("the states are %q, and should end with %q; the log has %v", r.states, want, r.log)
	}
}

func TestTheStateIsPublishedWhenItChanges(t *testing.T) {
	r := newRig(t)
	r.expectState("waiting")
	r.run(2 * time.Second)
	r.expectState("tracking")
	r.pause(10 * time.Second)
	r.expectState("waiting") // poses have stopped
	r.run(2 * time.Second)
	r.expectState("tracking")
	r.silent["landmarks"] = true
	r.run(10 * time.Second)
	r.expectState("dead reckoning")
	if len(slices.Compact(slices.Clone(r.states))) != len(r.states) {
		t.Errorf("a state is repeated in %q", r.states)
	}
}

func TestAnInactiveNodePublishesNoPoseButKeepsTrack(t *testing.T) {
	r := newRig(t, withOdomTF, watched, withReceiver(45, 7), func(r *rig) { r.options.Inactive = true })
	expectSilence := func() {
		t.Helper()
		before := r.counts
		r.run(4 * time.Second)
		before[node.OutputDiagnostics] = r.counts[node.OutputDiagnostics]
		if r.counts != before {
			t.Fatalf("the counts of the outputs went from %v to %v", before, r.counts)
		}
		r.expectState("waiting")
		r.expectStatus("localization", node.Warning, "not active")
	}
	expectSilence()
	r.SetActive(true)
	r.run(2 * beat)
	r.expectOnTrack()
	r.expectState("tracking")
	r.SetActive(false)
	if variance := r.lastPose().Covariance[0]; variance < 1e6 {
		t.Errorf("the latched pose has the variance %g", variance)
	}
	expectSilence()
	r.SetActive(true)
	r.run(time.Second)
	r.expectOnTrack()
	r.expectRisingStamps()
}

func TestTheLocalEstimateNeverJumps(t *testing.T) {
	r := newRig(t, withoutStart, without("landmarks"))
	r.run(time.Second)
	if len(r.poses) > 0 || len(r.local) != 50 {
		t.Fatalf("a waiting node gave %d poses and %d local ones", len(r.poses), len(r.local))
	}
	r.silent["landmarks"] = false
	r.run(2 * time.Second)
	r.sendPose("initialpose", "map", localization.Pose{X: 30})
	r.run(time.Second)
	r.call("~/reset")
	r.run(time.Second)
	for i, m := range r.local[1:] {
		if step := gap(transformOf(r.local[i].Pose), transformOf(m.Pose)); step > 0.03 || m.Header.Stamp <= r.local[i].Header.Stamp || m.Header.Frame != "odom" {
			t.Fatalf("message %d moved by %.3f: %+v", i+1, step, m.Header)
		}
	}
	if last := r.local[len(r.local)-1]; gap(transformOf(last.Pose), tf.FromPose(r.odomFromBase().Planar())) > 0.1 || last.Twist.Linear.X < 0.9*speed {
		t.Errorf("the local estimate ended at %+v, moving at %+v", last.Pose, last.Twist)
	}
}

func TestAMCLsServiceRelocalizes(t *testing.T) {
	nothing := func(*msgs.Binder) {}
	r := newRig(t)
	r.run(time.Second)
	if err := r.ask("reinitialize_global_localization", nothing, nothing); err != nil || r.lastPose().Covariance[0] < 1e6 {
		t.Fatalf("got %v, and the pose %+v", err, r.lastPose())
	}
	r.run(3 * time.Second)
	r.expectOnTrack()
}
