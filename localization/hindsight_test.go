package localization_test

import (
	"math"
	"testing"

	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
)

// secondPass returns the updates on sightings that Smooth reports, which are those of its second run.
func secondPass(t *testing.T, d drive) (updates []localization.Update) {
	t.Helper()
	d.config.Observe = func(u *localization.Update) {
		if u.IsSighting {
			updates = append(updates, *u)
		}
	}
	if _, err := localization.Smooth(d.config, d.measurements, nil); err != nil {
		t.Fatal(err)
	}
	return updates
}

func TestTheSmootherLeavesOutASuspectFromTheStart(t *testing.T) {
	scenario := sim.Named("room")
	scenario.Duration = 60
	scenario.Landmarks.List = []sim.Landmark{{ID: 3, X: 1, Y: 1}}
	scenario.Landmarks.Moved = []sim.Moved{{ID: 3, By: sim.Point{X: 0.4, Y: -0.3}}}
	seen := 0
	for _, u := range secondPass(t, simulate(t, scenario)) {
		if u.Landmark != 0 {
			continue
		}
		if seen++; u.Verdict != localization.Suspected {
			t.Fatalf("at %.1f s the moved landmark is %v", sim.Seconds(u.Stamp), u.Verdict)
		}
	}
	if seen == 0 {
		t.Error("the moved landmark was never seen")
	}
}

// With the sensor's own terms frozen, only slip_angle explains its bearings, and only lead its timing.
func TestTheSmootherStartsFromTheSlipAngleAndLeadThatWereLearnt(t *testing.T) {
	const slip, lead = 0.1, 0.2
	config := localization.DefaultConfig()
	config.Map, _ = localization.NewMap([]localization.Landmark{{ID: "a", X: 30, Y: 5}, {ID: "b", X: 20, Y: -9}})
	wheels, camera := localization.DefaultOdometry(), localization.DefaultLandmarks()
	wheels.SlipAngle.Sigma, wheels.Lead.Sigma, camera.BearingOffset.Sigma, camera.TimeOffset.Sigma = 0.1, 0.2, 0, 0
	config.Sensors = []localization.Sensor{{Model: wheels}, {Model: camera}}
	config.InitialPose, config.InitialSigmaXY, config.InitialSigmaYaw = &localization.Pose{Yaw: -slip}, 0.001, 0.001
	x := func(seconds float64) float64 { return 0.5 * (seconds - math.Sin(seconds)) }
	d := drive{config: config}
	for step := range 300 {
		seconds, scan := float64(step)/10, new(localization.Sightings)
		for _, l := range config.Map.Landmarks() {
			scan.List = append(scan.List, localization.Sighting{
				ID: l.ID, HasRange: true, Range: math.Hypot(l.X-x(seconds), l.Y), HasBearing: true, Bearing: math.Atan2(l.Y, l.X-x(seconds)) + slip,
			})
		}
		odometry := &localization.Odometry{HasPose: true, Pose: localization.Pose{X: x(seconds + lead)}}
		d.measurements = append(d.measurements,
			localization.Measurement{Sensor: 0, Stamp: sim.Stamp(seconds), Reading: odometry}, localization.Measurement{Sensor: 1, Stamp: sim.Stamp(seconds), Reading: scan})
	}
	// By 3 s the robot is at full speed, and a filter that starts afresh has had no time to learn either.
	var sightings []localization.Measurement
	for _, m := range d.measurements {
		if m.Sensor == 0 || m.Stamp >= sim.Stamp(3) {
			sightings = append(sightings, m)
		}
	}
	d.measurements = sightings
	if first := secondPass(t, d)[0]; math.Abs(first.Innovation[0]) > lead/4 || math.Abs(first.Innovation[1]) > slip/10 {
		t.Errorf("the first sighting is off by %.3f m and %.3f rad", first.Innovation[0], first.Innovation[1])
	}
}
