package node_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node"
)

func TestDiagnosticsOfAHealthyRun(t *testing.T) {
	r := newRig(t, without("imu"))
	r.restamp["landmarks"] = shiftedBy(-5 * time.Millisecond)
	r.run(20 * time.Second)
	if s := r.expectStatus("localization", node.Info, "tracking"); s.value("state") != "tracking" {
		t.Errorf("the state is %q", s.value("state"))
	}
	if s := r.expectStatus("sensor odom", node.Info); s.value("rate (Hz)") != "50.0" || !strings.Contains(s.value("speed_scale"), "±") {
		t.Errorf("odometry has %v", s.values)
	}
	if s := r.expectStatus("sensor landmarks", node.Info); s.value("rate (Hz)") != "5.0" || s.value("delay (s)") != "0.005" {
		t.Errorf("the landmarks have %v", s.values)
	}
	r.expectStatus("sensor imu", node.Info, "nothing received")
	r.expectNoWarning()
	if reports := r.counts[node.OutputDiagnostics]; reports < 20 || reports > 23 || len(r.log) != 1 {
		t.Errorf("%d reports in 20 s, and the log %v", reports, r.log)
	}
}

func TestANodeThatCannotStartSaysWhatItWaitsFor(t *testing.T) {
	r := newRig(t, withoutStart, without("odom", "imu", "landmarks"))
	r.run(30 * time.Second)
	r.expectStatus("localization", node.Warning, "waiting for", "topic odom")
	r.expectLoggedOnce("topic odom")

	r.silent["odom"] = false
	r.run(15 * time.Second)
	if s := r.expectStatus("localization", node.Warning, r.Estimator().Awaiting()); s.value("state") != "waiting" || len(r.poses)+len(r.transforms) > 0 {
		t.Errorf("the state is %q, with %d poses", s.value("state"), len(r.poses))
	}
	r.expectLoggedOnce(r.Estimator().Awaiting())
	r.expectLoggedOnce("nothing has come on the topic landmarks")

	r.silent["landmarks"] = false
	r.run(5 * time.Second)
	r.expectOnTrack()
}

func TestDeadReckoningIsShown(t *testing.T) {
	r := newRig(t)
	r.run(2 * time.Second)
	r.silent["landmarks"] = true
	r.run(20 * time.Second)
	r.expectStatus("localization", node.Warning, "dead reckoning")
	r.expectStatus("sensor landmarks", node.Info)
}

func TestAConfiguredSensorThatNeverSpeaksIsReported(t *testing.T) {
	r := newRig(t, func(r *rig) {
		r.setup.Sensors = append(r.setup.Sensors, must(node.NewSensor("gps", adapter.GNSS)))
		r.options.Resolve = func(topic string) string { return "/robot1/" + topic }
	})
	r.run(10 * time.Second)
	r.expectLoggedOnce("sensor gps", "nothing has come on the topic /robot1/gps", "sensors.gps.enabled")
	r.expectStatus("sensor gps", node.Warning, "nothing has come")
}

func TestAnIMUAsTheOnlyGuideIsReported(t *testing.T) {
	r := newRig(t, withoutMap, without("odom"))
	r.run(15 * time.Second)
	r.expectLoggedOnce("nothing has come on the topic odom")
}

func TestATopicThatCannotBeReadIsReportedUntilItCan(t *testing.T) {
	r := newRig(t, without("imu"))
	var imu node.Subscription
	for _, s := range r.Subscriptions() {
		if s.Topic == "imu" {
			imu = s
		}
	}
	if _, err := r.Connect(imu, r.builtin(typeOdom)); err == nil {
		t.Fatal("an IMU was connected to odometry")
	}
	r.run(2 * time.Second)
	r.expectStatus("sensor imu", node.Error, "sensor_msgs/Imu", typeOdom)
	r.Refuse(imu, errors.New("its package is not installed"))
	r.run(2 * time.Second)
	r.expectStatus("sensor imu", node.Error, "not installed")
	must(r.Connect(imu, r.builtin("sensor_msgs/Imu")))
	r.run(2 * time.Second)
	r.expectStatus("sensor imu", node.Info)
	r.expectLoggedOnce("cannot read imu")
}

func TestNaNIsRefusedCountedAndSaidOnce(t *testing.T) {
	r := newRig(t)
	r.run(time.Second)
	for range 3 { // a fault that comes and goes
		r.imu.AngularVelocityCovariance[8] = math.NaN()
		r.run(7 * time.Second)
		r.expectStatus("sensor imu", node.Warning, "not finite")
		r.imu.AngularVelocityCovariance[8] = 0
		r.run(7 * time.Second)
	}
	if s := r.expectStatus("sensor imu", node.Info); s.value("refused: not finite") != "2100" {
		t.Errorf("the IMU has %v", s.values)
	}
	r.expectLoggedOnce("sensor imu", "not finite")
	r.expectOnTrack()
}

func TestZeroAbsentAndHugeCovariancesDoNoHarm(t *testing.T) {
	for _, variance := range []float64{0, -1, 1e12, math.MaxFloat64} {
		r := newRig(t)
		for i := range 3 {
			r.imu.AngularVelocityCovariance[4*i], r.imu.OrientationCovariance[4*i] = variance, variance
			r.odometry.TwistCovariance[7*i], r.odometry.TwistCovariance[7*(i+3)] = variance, variance
		}
		r.run(4 * time.Second)
		r.expectOnTrack()
	}
}

func TestAMovedLandmarkIsNamed(t *testing.T) {
	r := newRig(t, watched)
	r.landmarks[2].X += 0.8
	r.run(25 * time.Second)
	if s := r.expectStatus("map", node.Warning, "landmark 3 disagrees"); s.value("suspect landmarks") != "3" {
		t.Errorf("the map has %v", s.values)
	}
	r.expectLoggedOnce("landmark 3 disagrees")
	r.expectOnTrack()
}
