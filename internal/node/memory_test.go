package node_test

import (
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

// store keeps a memory in memory.
type store struct {
	kept    node.Memory
	failure error
}

func (s *store) Recall() node.Memory { return s.kept }

func (s *store) Keep(m node.Memory) error {
	s.kept = m
	return s.failure
}

func (s *store) attach(r *rig) { r.options.Store = s }

// restart returns the same robot with a new node, after a gap in which it drove on. initial_pose is out of date by then.
func (r *rig) restart(gap time.Duration, changes ...func(*rig)) *rig {
	return newRig(r.TB, append([]func(*rig){func(next *rig) {
		next.options.Store, next.mapFromOdom = r.options.Store, r.mapFromOdom
		next.now, next.robot, next.driven = r.now.Add(gap), r.robot.Add(gap), r.driven+gap
	}}, changes...)...)
}

func seeingOnly(count int) func(*rig) { return func(r *rig) { r.landmarks = r.landmarks[:count] } }

// expectHonest fails if the truth is outside the last pose's 99.9 % ellipsoid, taken along the axes.
func (r *rig) expectHonest() {
	r.Helper()
	if len(r.poses) == 0 {
		return
	}
	last := r.lastPose()
	pose, truth := planar(last.Pose), r.truthAfter(r.driven-r.robot.Sub(node.Time(last.Header.Stamp)))
	for axis, miss := range map[int]float64{0: pose.X - truth.X, 7: pose.Y - truth.Y, 35: truth.Between(pose).Yaw} {
		if miss*miss > 16.3*last.Covariance[axis] {
			r.Fatalf("after %v the pose %+v is off by %.3f with a sigma of %.3f; the log has %v", r.driven, pose, miss, math.Sqrt(last.Covariance[axis]), r.log)
		}
	}
}

func TestARestartedNodeGoesOnFromItsPose(t *testing.T) {
	for name, c := range map[string]struct {
		gap    time.Duration
		change func(*rig)
		how    string
	}{
		"the odometry ran on":    {3 * time.Second, func(*rig) {}, "carried forward"},
		"the odometry restarted": {0, func(r *rig) { r.mapFromOdom = r.truth() }, "has restarted"},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, new(store).attach)
			r.run(10 * time.Second)
			r.Remember()
			r = r.restart(c.gap, c.change, seeingOnly(1))
			r.run(2 * beat)
			if miss := gap(transformOf(r.poses[0].Pose), tf.FromPose(r.truth())); miss > 0.1 || r.poses[0].Covariance[0] < 100 {
				t.Fatalf("the first pose is off by %.3f, with the variance %g", miss, r.poses[0].Covariance[0])
			}
			r.run(time.Second-2*beat, r.expectHonest)
			r.expectOnTrack()
			r.expectState("tracking")
			r.expectLoggedOnce("restored", c.how)
		})
	}
}

func TestARobotThatWasMovedWhileOffIsNeverSureOfAWrongPose(t *testing.T) {
	for _, seen := range []int{0, 1, 2, 7} {
		for _, moved := range []time.Duration{time.Second, 4 * time.Second, 12 * time.Second} {
			r := newRig(t, new(store).attach)
			r.run(10 * time.Second)
			odomFromBase := r.odomFromBase().Planar()
			r = r.restart(moved, seeingOnly(seen), func(r *rig) { r.mapFromOdom = r.truth().Compose(odomFromBase.Inverse()) })
			r.run(20*time.Second, r.expectHonest)
			if seen > 1 {
				r.expectOnTrack()
			}
			r = r.restart(0, seeingOnly(seen), withoutStart) // a second restart must not launder the pose
			r.run(2*time.Second, r.expectHonest)
		}
	}
}

func calibrationOf(list []localization.Learnt, name string) localization.Learnt {
	return list[slices.IndexFunc(list, func(l localization.Learnt) bool { return l.Name == name })]
}

func TestTheCalibrationIsBackAtOnceUntilAReset(t *testing.T) {
	s := &store{kept: node.Memory{Calibration: []localization.Learnt{
		{Sensor: 0, Name: "speed_scale", Value: 1.01, Sigma: 0.002}, {Sensor: 1, Name: "gyro_scale", Value: 0.99, Sigma: 0.002},
	}}}
	r := newRig(t, s.attach, without("imu", "landmarks"))
	expect := func(speedScale float64) {
		t.Helper()
		r.run(10 * beat)
		if r.Remember(); math.Abs(calibrationOf(s.kept.Calibration, "speed_scale").Value-speedScale) > 1e-3 {
			t.Errorf("got %+v, want a speed_scale of %g", s.kept.Calibration, speedScale)
		}
	}
	expect(1.01)
	if silent := calibrationOf(s.kept.Calibration, "gyro_scale"); silent.Value != 0.99 {
		t.Errorf("a silent sensor has %+v", silent)
	}
	r.call("~/reset")
	expect(1)
}

func TestAPoseIsKeptUntilItIsUsedOrGivenUp(t *testing.T) {
	s := new(store)
	r := newRig(t, s.attach)
	r.run(5 * time.Second)
	before := *s.kept.Pose
	r = r.restart(0)
	if r.pause(10 * time.Second); s.kept.Pose == nil || *s.kept.Pose != before {
		t.Fatalf("without odometry, %+v became %+v", before, s.kept.Pose)
	}
	r.call("~/relocalize")
	if r.Remember(); s.kept.Pose != nil {
		t.Errorf("a pose that was given up is kept: %+v", s.kept.Pose)
	}
}

func TestTheDatumOfTheFirstFixOutlastsARestart(t *testing.T) {
	r := newRig(t, new(store).attach, withoutMap, withReceiver())
	r.run(10*time.Second, r.sendFix)
	point := adapter.GeoPoint{Latitude: 45.001, Longitude: 7}
	before := must(r.fromLL(point))
	r = r.restart(3*time.Second, withoutMap, withReceiver())
	r.run(2*time.Second, r.sendFix)
	if after := must(r.fromLL(point)); after != before {
		t.Errorf("the point at %+v is now at %+v", before, after)
	}
	if c := r.lastPose().Covariance; c[0] > 1 || c[35] < 1 {
		t.Errorf("fixes over one metre show the position and not the heading, but the variances are %g and %g", c[0], c[35])
	}
	if r.run(6*time.Second, r.sendFix); r.lastPose().Covariance[35] > 1 {
		t.Error("the heading is still in doubt")
	}
}

func TestAFailingStoreIsAStandingProblem(t *testing.T) {
	s := &store{failure: errors.New("no space left")}
	r := newRig(t, s.attach)
	r.run(7 * time.Second)
	r.expectOnTrack()
	r.expectStatus("localization", node.Warning, "no space left")
	r.expectLoggedOnce("no space left")
	s.failure = nil
	r.run(3 * time.Second)
	r.expectStatus("localization", node.Info)
}
