package node_test

import (
	"slices"
	"testing"
	"time"

	"landmark_ekf/internal/node"
	"landmark_ekf/localization"
)

func (r *rig) retune(change func(*node.Setup)) {
	r.setup.Sensors = slices.Clone(r.setup.Sensors)
	change(&r.setup)
	r.Retune(r.setup)
}

func (r *rig) useMap(landmarks []localization.Landmark) {
	r.retune(func(s *node.Setup) { s.Estimator.Map = must(localization.NewMap(landmarks)) })
}

func TestThePoseAndTheCalibrationStayInAMapThatBearsThemOut(t *testing.T) {
	r := newRig(t, watched)
	r.run(10 * time.Second)
	before, poses := calibrationOf(r.Estimator().Calibration(), "speed_scale"), len(r.poses)
	r.useMap(surveyed()[:4])
	r.run(time.Second, r.expectHonest)
	r.expectOnTrack()
	r.expectRisingStamps()
	if after := calibrationOf(r.Estimator().Calibration(), "speed_scale"); after.Sigma > 1.1*before.Sigma || len(r.poses) != poses+50 {
		t.Errorf("%+v became %+v, with %d poses in a second", before, after, len(r.poses)-poses)
	}
	if got := r.expectStatus("map", node.Info).value("landmarks"); got != "4" {
		t.Errorf("the diagnostics count %s landmarks", got)
	}
}

func TestOnAnotherFloorTheOldPoseIsNeverTrusted(t *testing.T) {
	r := newRig(t)
	r.run(10 * time.Second)
	upstairs := surveyed()
	for i := range upstairs {
		upstairs[i].X += 6
	}
	r.useMap(upstairs)
	from := len(r.poses)
	r.run(10*time.Second, func() {
		if last := r.lastPose(); len(r.poses) > from && last.Covariance[0] < 1 && last.Pose.Position.X < r.truth().X+5.5 {
			t.Fatalf("after %v the pose is %+v", r.driven, last)
		}
	})
	if last := r.lastPose(); last.Covariance[0] > 1 {
		t.Errorf("the robot was not found: %+v", last)
	}
}

func TestSensorsAndTheMapTransformAreSwitchedWhileRunning(t *testing.T) {
	const landmarks = 2
	r := newRig(t)
	r.run(2 * time.Second)
	switchTo := func(on bool) (messages, transforms int) {
		r.retune(func(s *node.Setup) { s.Sensors[landmarks].Disabled, s.Node.PublishMapTF = !on, on })
		messages, transforms = r.Stats()[landmarks].Messages, len(r.transforms["odom"])
		r.run(5 * time.Second)
		return r.Stats()[landmarks].Messages - messages, len(r.transforms["odom"]) - transforms
	}
	if messages, transforms := switchTo(false); messages != 0 || transforms != 0 {
		t.Errorf("off, it read %d messages and sent %d transforms", messages, transforms)
	}
	r.expectStatus("sensor landmarks", node.Info, "disabled")
	if messages, transforms := switchTo(true); messages != 25 || transforms != 250 {
		t.Errorf("on, it read %d messages and sent %d transforms", messages, transforms)
	}
	r.expectOnTrack()
	r.expectRisingStamps()
}
