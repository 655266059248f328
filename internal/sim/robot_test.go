package sim

import (
	"math"
	"reflect"
	"testing"

	"landmark_ekf/localization"
)

func TestARunInStepsIsTheWholeRun(t *testing.T) {
	scenario := Named("warehouse")
	scenario.Duration = 20
	whole, _ := New(scenario)
	want, _ := whole.Record()
	stepped, _ := New(scenario)
	var got []localization.Measurement
	for now := 0.0; now < 21; now += 0.007 {
		for event := range stepped.EventsUntil(Stamp(now)) {
			if event.Arrival > Stamp(now) {
				t.Fatalf("at %g s came an event of %g s", now, Seconds(event.Arrival))
			}
			event.Reading = event.Reading.Clone()
			got = append(got, event.Measurement)
		}
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %d measurements that differ from the %d of the whole run", len(got), len(want))
	}
}

func TestARobotObeysAtOnceAndStopsWhenCommandsDo(t *testing.T) {
	scenario := Named("warehouse")
	scenario.Origin, scenario.Drive.Acceleration = Point{X: 100}, 100
	scenario.Detectors[0].Rate = 0.1 // measuring ahead would fix the path for 10 s
	r, err := NewRobot(scenario)
	if err != nil {
		t.Fatal(err)
	}
	var odometry localization.Pose
	expect := func(seconds, x, y float64, after error) {
		t.Helper()
		for event := range r.EventsUntil(Stamp(seconds)) {
			if o, ok := event.Reading.(*localization.Odometry); ok {
				odometry = o.Pose
			}
		}
		if at := r.Truth(Stamp(seconds)); after != nil || math.Hypot(at.X-x, at.Y-y) > 0.015 {
			t.Fatalf("at %g s the robot is at %v, want %g, %g; error %v", seconds, at, x, y, after)
		}
	}
	expect(5, 100, 0, nil)
	expect(7, 100.5, 0, r.Command(Stamp(5), localization.Twist{Forward: 1, Sideways: 1}))
	driven := odometry
	expect(9, 100.5, 0.3, r.Push(Stamp(7), localization.Twist{Sideways: 0.3}))
	expect(10, 104, 3, r.Kidnap(Stamp(9), localization.Pose{X: 104, Y: 3}))
	if odometry != driven {
		t.Errorf("the wheels noticed: %v became %v", driven, odometry)
	}
	for _, bad := range []float64{math.NaN(), math.Inf(1), 1e300} {
		now := Stamp(10)
		if r.Command(now, localization.Twist{Turn: bad}) == nil || r.Push(now, localization.Twist{Forward: bad}) == nil || r.Kidnap(now, localization.Pose{Yaw: bad}) == nil {
			t.Errorf("%g was taken", bad)
		}
	}
	expect(12, 104, 3, nil)
}
