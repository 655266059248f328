package node_test

import (
	"slices"
	"testing"
	"time"

	"landmark_ekf/internal/node"
	"landmark_ekf/localization"
)

func TestASlipReachesTheHookTheLogAndTheDiagnostics(t *testing.T) {
	var events []localization.Event
	r := newRig(t, func(r *rig) { r.options.Event = func(e localization.Event) { events = append(events, e) } })
	r.run(20 * time.Second)
	r.expectStatus("events", node.Info, "none")
	r.run(2*time.Second, func() { // the wheels report a metre more than the robot drives
		odomFromBase := r.odomFromBase().Planar().Compose(localization.Pose{X: speed * beat.Seconds()})
		r.mapFromOdom = r.truth().Compose(odomFromBase.Inverse())
	})
	r.run(5 * time.Second)
	r.expectOnTrack()
	if !slices.ContainsFunc(events, func(e localization.Event) bool { return e.Kind == localization.Slipped }) {
		t.Fatalf("the events are %+v", events)
	}
	last := r.setup.DescribeEvent(events[len(events)-1], 0)
	r.expectLoggedOnce(last)
	if s := r.expectStatus("events", node.Warning, last); s.value("slipped") == "" {
		t.Errorf("the status has %v", s.values)
	}
	r.run(15 * time.Second)
	r.expectStatus("events", node.Info, last)
}

func TestASensorThatIsSetAsideIsAProblemUntilItIsTakenBack(t *testing.T) {
	r := newRig(t)
	r.run(20 * time.Second)
	r.silent["imu"] = true
	r.run(20*time.Second, func() { // the gyro turns the wrong way
		r.imu.Header, r.imu.AngularVelocity.Z = r.header("imu", ""), -0.3+0.002*r.noise.NormFloat64()
		r.send("imu")
	})
	r.expectStatus("sensor imu", node.Warning, "sensor imu was set aside")
	r.expectLoggedOnce("sensor imu was set aside")
	r.silent["imu"] = false
	r.run(40 * time.Second)
	r.expectLoggedOnce("sensor imu was taken back")
	r.expectStatus("sensor imu", node.Info)
}
