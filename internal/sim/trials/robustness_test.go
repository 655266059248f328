package trials

import (
	"math"
	"testing"

	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
)

func TestFaultsDoNotPullThePoseAway(t *testing.T) {
	t.Parallel()
	const seeds = 3
	score := func(t *testing.T, plant func(*sim.Scenario)) (all pool) {
		for seed := range uint64(seeds) {
			scenario := seeded("room", seed)
			plant(&scenario)
			result := run(t, scenario, sim.Trial{})
			all.add(result.Score)
			if result.Coverage < 0.95 {
				t.Errorf("seed %d: coverage %.3f", seed, result.Coverage)
			}
		}
		return all
	}
	healthy := score(t, func(*sim.Scenario) {})
	for name, c := range map[string]struct {
		plant  func(*sim.Scenario)
		growth float64
	}{
		"a tenth of the ids swapped": {func(s *sim.Scenario) { s.Detectors[0].SwappedIDs = 0.1 }, 1.25},
		"a tenth outliers":           {func(s *sim.Scenario) { s.Detectors[0].Outliers = 0.1 }, 1.25},
		"sightings 0.5 s late":       {func(s *sim.Scenario) { s.Detectors[0].Latency = 0.5 }, 1.25},
		"no ids, and clutter":        {func(s *sim.Scenario) { s.Detectors[0].NoIDs, s.Detectors[0].Clutter = true, 1 }, 1.25},
		"a dead twist":               {func(s *sim.Scenario) { s.Odometry.DeadTwist = true }, 1.25},
		"spikes":                     {func(s *sim.Scenario) { s.Odometry.Spikes = 0.01 }, 1.25},
		"odometry resets":            {func(s *sim.Scenario) { s.Odometry.Resets = []float64{30, 75} }, 1.25},
		"wheel slip":                 {func(s *sim.Scenario) { s.Odometry.SlipEvery = 15 }, 2},
		"odometry drops out":         {func(s *sim.Scenario) { s.Odometry.Dropouts = []sim.Window{{From: 40, To: 44}} }, 2},
		"the network stalls": {func(s *sim.Scenario) {
			stalls := []sim.Window{{From: 40, To: 44}}
			s.Odometry.Stalls, s.IMU.Stalls, s.Detectors[0].Stalls = stalls, stalls, stalls
		}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			faulty := score(t, c.plant)
			within(t, "error over that of a healthy run", faulty.positionRMSE()/healthy.positionRMSE(), 0, c.growth)
			within(t, "in95", faulty.in95(), 0.9, 1)
		})
	}
}

func TestAMovedLandmarkIsNamedAndPlaced(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		scenario := seeded("room", seed)
		scenario.Landmarks.List = []sim.Landmark{{ID: 3, X: 1, Y: 1}}
		healthy := run(t, scenario, sim.Trial{})
		scenario.Landmarks.Moved = []sim.Moved{{ID: 3, At: 30 * float64(seed%2), By: sim.Point{X: 0.4, Y: -0.3}}}
		moved := run(t, scenario, sim.Trial{})
		within(t, "error over that of a healthy run", moved.Position/healthy.Position, 0, 1.25)
		if suspects := healthy.Estimator.Suspects(); len(suspects) > 0 {
			t.Errorf("seed %d: a sound map has suspects %+v", seed, suspects)
		}
		if s := moved.Estimator.Suspects(); len(s) != 1 || s[0].Landmark != 0 || math.Hypot(s[0].X-1.4, s[0].Y-0.7) > 0.1 {
			t.Errorf("seed %d: suspects %+v, want the first landmark at 1.4, 0.7", seed, s)
		}
	}
}

func TestAScannerAtRestDoesNotSeemFreeOfNoise(t *testing.T) {
	t.Parallel()
	const beam = 0.01 // rad
	scenario := parse(t, "duration: 60\nodometry: {}\ndrive: {moves: [{for: 60}]}\ndetectors: [{range_noise: 0.01, bearing_noise: 0}]\n"+
		"landmarks: {list: [{id: 1, x: 4, y: 1}, {id: 2, x: 3, y: -2}]}")
	result := run(t, scenario, sim.Trial{Heard: func(event sim.Event) {
		if scan, ok := event.Reading.(*localization.Sightings); ok {
			for i := range scan.List {
				scan.List[i].Bearing = beam * math.Round(scan.List[i].Bearing/beam)
			}
		}
	}})
	within(t, "bearing_noise", learnt(t, result, "bearing_noise").Value, beam/math.Sqrt(12), 1)
}

func TestWornWheelsThatHaveStoodDoNotTeachTheirJitterAsTurning(t *testing.T) {
	t.Parallel()
	const runs = 60
	squares := 0.0
	for seed := range uint64(runs) {
		s := healthyRobot("laser", seed)
		s.Duration, s.Drive.Moves = 20, []sim.Move{{For: 2}}
		o := s.Odometry
		o.DistanceNoise, o.HeadingNoise, o.TurnNoise, o.TurnScale = 0.03, 0.04, 0.04, 1
		for _, learnt := range run(t, s, sim.Trial{}).Estimator.Calibration() {
			if learnt.Name == "turn_scale" {
				squares += (learnt.Value - 1) * (learnt.Value - 1)
			}
		}
	}
	within(t, "RMS error of turn_scale", math.Sqrt(squares/runs), 0.01, 0.06)
}

func TestTheMisreadIDsOfAFastCameraDoNotAddUpToALostRobot(t *testing.T) {
	t.Parallel()
	m := mishap{plant: func(s *sim.Scenario) {
		d := &s.Detectors[0]
		s.Duration, d.Rate, d.MaxRange, d.SwappedIDs = 60, 30, 4, 0.05
	}}
	outcomes, err := m.trySeeds("tags")
	if err != nil {
		t.Fatal(err)
	}
	within(t, "least coverage", figures(outcomes, func(o outcome) float64 { return o.coverage })[0], 0.95, math.Inf(1))
}

func TestAGyroThatDiesInATurnIsSetAsideUnderFixesOfPosition(t *testing.T) {
	t.Parallel()
	for at := 20.0; at < 50; at++ {
		s := healthyRobot("rtk+imu", 0)
		s.Duration, s.IMU.DeadGyro = at+15, windows(sim.Window{From: at, To: runEnd})
		wrong := 0.0
		_, err := sim.Run(s, sim.Trial{Each: func(step sim.Step) {
			if miss := step.Miss(); step.Estimate.State.HasPose() && math.Abs(miss.Heading) > 0.3 && miss.NEES > nees999 {
				wrong += 1 / s.Odometry.Rate
			}
		}})
		if err != nil || wrong > 3 {
			t.Errorf("dead from %g s: the heading is confidently wrong for %.1f s: %v", at, wrong, err)
		}
	}
}

func TestLandmarksTooCloseToTellApartStillPlaceTheRobot(t *testing.T) {
	t.Parallel()
	m := mishap{plant: func(s *sim.Scenario) {
		d := &s.Detectors[0]
		d.FieldOfView, d.RangeNoise, d.BearingNoise, d.Misses, d.Clutter = 1.2, 0.15, 0.03, 0.7, 0.3
		for _, l := range s.Landmarks.List {
			s.Landmarks.List = append(s.Landmarks.List, sim.Landmark{ID: 100 + l.ID, X: l.X + 0.15, Y: l.Y + 0.1})
		}
	}}
	outcomes, err := m.trySeeds("laser")
	if err != nil {
		t.Fatal(err)
	}
	for _, o := range outcomes {
		within(t, "median error", o.error, 0, 0.1)
		within(t, "seconds outside", o.outside, 0, 3)
	}
	// Some pairs stand too near the next to be used, so a rare run is lost for a while.
	within(t, "coverage, the worst seed aside", figures(outcomes, func(o outcome) float64 { return o.coverage })[1], 0.95, 1.01)
}

func TestOneUnmappedThingInViewDoesNotBlurTheStartAgainAndAgain(t *testing.T) {
	t.Parallel()
	s := healthyRobot("laser", 1)
	s.Duration, s.Drive.Route, s.Detectors[0].MaxRange = 30, nil, 1.2
	s.Landmarks.List = append(s.Landmarks.List, sim.Landmark{ID: 99, X: s.Start.X + 0.5, Y: s.Start.Y + 1, Unmapped: true})
	result := run(t, s, sim.Trial{})
	estimate := result.Estimator.Estimate()
	if !estimate.State.HasPose() {
		t.Fatalf("the robot is %v", estimate.State)
	}
	within(t, "sigma of x", math.Sqrt(estimate.Covariance[0][0]), 0.1, 0.4)
}

func TestARangeThatReadsLongPullsLessThanOneThatReadsShort(t *testing.T) {
	t.Parallel()
	pull := func(excess float64) float64 {
		config := localization.DefaultConfig()
		config.Map, _ = localization.NewMap([]localization.Landmark{{ID: "1", X: 5}})
		config.Sensors = []localization.Sensor{{Name: "odom", Model: localization.DefaultOdometry()}, {Name: "radio", Model: localization.DefaultLandmarks()}}
		config.InitialPose = &localization.Pose{}
		estimator, err := localization.New(config)
		if err != nil {
			t.Fatal(err)
		}
		estimator.Add(localization.Measurement{Stamp: 1e9, Reading: &localization.Odometry{HasPose: true}})
		estimator.Add(localization.Measurement{Sensor: 1, Stamp: 1e9, Reading: &localization.Sightings{List: []localization.Sighting{{ID: "1", HasRange: true, Range: 5 + excess}}}})
		return math.Abs(estimator.Estimate().Pose.X)
	}
	within(t, "the ratio of the pulls", pull(0.5)/pull(-0.5), 0.5, 0.8)
}
