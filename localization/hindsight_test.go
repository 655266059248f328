package localization_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
	"landmark_ekf/localization/reading"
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

// smoothAndFilter scores both at each tenth of a second from an instant on.
func smoothAndFilter(t *testing.T, d drive, from float64) (smoothed, filtered truth.Score) {
	t.Helper()
	live, hindsight, e := truth.NewScorer(d.truth), truth.NewScorer(d.truth), start(t, d.config)
	var stamps []localization.Time
	for _, m := range d.measurements {
		if given, ok := m.Reading.(*localization.GivenPose); ok {
			e.SetPose(given.Pose, given.Covariance)
			continue
		}
		if e.Add(m); !d.config.Has(reading.Motion) {
			e.Coast(m.Stamp)
		}
		if now := e.Estimate(); now.State.HasPose() && now.Stamp > sim.Stamp(from) && (stamps == nil || now.Stamp.Sub(stamps[len(stamps)-1]) >= 100*time.Millisecond) {
			stamps = append(stamps, now.Stamp)
			live.Add(now)
		}
	}
	estimates, err := localization.Smooth(d.config, d.measurements, stamps)
	if err != nil {
		t.Fatal(err)
	}
	for _, estimate := range estimates {
		if !estimate.State.HasPose() {
			t.Fatalf("no pose at %.2f s", sim.Seconds(estimate.Stamp))
		}
		hindsight.Add(estimate)
	}
	return hindsight.Score(), live.Score()
}

func TestTheSmootherIsBetterThanTheFilterAndHonest(t *testing.T) {
	const tour = "duration: 60\nstep: 0.05\ndrive: {route: [{x: 6, y: 0}, {x: 6, y: 4}, {x: 0, y: 4}, {x: 0, y: 0}]%s}\n" +
		"landmarks: {list: [{id: 1, x: -2, y: -2}, {id: 2, x: 8, y: -2}, {id: 3, x: 8, y: 6}, {id: 4, x: -2, y: 6}]}\n" +
		"detectors: [{measures: range, max_range: 20, range_noise: 0.08}]\n"
	for name, text := range map[string]string{
		"no odometry":          fmt.Sprintf(tour, ""),
		"turned while parked":  fmt.Sprintf(tour, ", parked: [{from: 25, to: 40}]") + "odometry: {}\npushes: [{from: 30, to: 31, sideways: 0.5, turn: 0.3}]",
		"bumped while driving": fmt.Sprintf(tour, "") + "odometry: {}\npushes: [{from: 33, to: 33.5, turn: 1}]",
	} {
		t.Run(name, func(t *testing.T) {
			scenario, err := sim.Parse([]byte(text))
			if err != nil {
				t.Fatal(err)
			}
			smoothed, filtered := smoothAndFilter(t, simulate(t, scenario), 1)
			if t.Logf("smoothed %+v, filtered %+v", smoothed, filtered); smoothed.Position > 0.75*filtered.Position || smoothed.In95 < 0.9 || smoothed.Poses < 250 {
				t.Fail()
			}
		})
	}
}

// In a regular grid without ids, only a given pose can place the robot.
func TestTheSmootherTakesAPoseThatIsGivenOnTheWay(t *testing.T) {
	scenario := sim.Named("reflectors")
	scenario.Duration, scenario.Landmarks = 20, sim.Landmarks{}
	for i := range 225 {
		scenario.Landmarks.List = append(scenario.Landmarks.List, sim.Landmark{ID: i, X: float64(i%15*4 - 27), Y: float64(i/15*4 - 27)})
	}
	d := simulate(t, scenario)
	d.config.InitialPose = nil
	i := slices.IndexFunc(d.measurements, func(m localization.Measurement) bool { return m.Sensor == 0 && m.Stamp > sim.Stamp(5) })
	stamp := d.measurements[i].Stamp
	pose, _ := d.truth.At(stamp)
	d.measurements = slices.Insert(d.measurements, i+1, localization.Measurement{Stamp: stamp, Reading: &localization.GivenPose{Pose: pose}})
	if smoothed, filtered := smoothAndFilter(t, d, 5); !(smoothed.Position < filtered.Position) || smoothed.Poses < 100 {
		t.Errorf("smoothed %+v, filtered %+v", smoothed, filtered)
	}
	early, _ := localization.Smooth(d.config, d.measurements, []localization.Time{sim.Stamp(2)})
	if want, _ := d.truth.At(sim.Stamp(2)); !early[0].State.HasPose() || distance(early[0].Pose, want) > 0.05 {
		t.Errorf("before the pose was given, the estimate is %+v, want %+v", early[0], want)
	}
}

func TestTheSmootherDoesNotKeepAStaleStart(t *testing.T) {
	scenario, err := sim.Parse([]byte("duration: 30\nodometry: {}\ndrive: {moves: [{for: 30}]}\ndetectors: [{}]\nlandmarks: {list: [{id: 1, x: 4, y: 0.3}]}"))
	if err != nil {
		t.Fatal(err)
	}
	d := simulate(t, scenario)
	d.config.InitialPose.X -= 1.5 // one tag alone cannot prove that wrong
	if smoothed, filtered := smoothAndFilter(t, d, 5); !(smoothed.Position < 0.3) || smoothed.In95 < 0.9 {
		t.Errorf("smoothed %+v, filtered %+v", smoothed, filtered)
	}
}
