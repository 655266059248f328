package tune_test

import (
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"landmark_ekf/internal/params"
	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/truth"
	"landmark_ekf/internal/tune"
	"landmark_ekf/localization"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func load(t testing.TB, assignments ...string) *params.Set {
	t.Helper()
	var args params.Arguments
	for _, assignment := range assignments {
		args.Sources = append(args.Sources, params.Source{Assignment: assignment})
	}
	set, err := params.Load(args)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func run(t testing.TB, given *params.Set, drives ...tune.Drive) *tune.Result {
	t.Helper()
	result, err := tune.Run(given, drives, nil)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// score replays measurements from their true start.
func score(set *params.Set, measurements []localization.Measurement, track truth.Track) truth.Score {
	config, scorer := set.Setup.EstimatorConfig(), truth.NewScorer(track)
	start, known := track.At(measurements[0].Stamp)
	if config.InitialPose = &start; !known {
		config.InitialPose = &track[0].Pose
	}
	estimator := must(localization.New(config))
	for _, m := range measurements {
		estimator.Add(m)
		if _, wheels := m.Reading.(*localization.Odometry); wheels {
			if estimate := estimator.Estimate(); estimate.State.HasPose() {
				scorer.Add(estimate)
			}
		}
	}
	return scorer.Score()
}

// simulate records a scenario whose sensors are odometry, an IMU and then perhaps one detector, and gives the set-up for it.
func simulate(t testing.TB, scenario sim.Scenario, assignments ...string) (*params.Set, tune.Drive, truth.Track) {
	t.Helper()
	simulation := must(sim.New(scenario))
	set := load(t, append(assignments, fmt.Sprintf("initial_pose:=[%g, %g, %g]", scenario.Start.X, scenario.Start.Y, scenario.Start.Yaw))...)
	set.Setup.Estimator.Map = simulation.Config().Map
	measurements, track := simulation.Record()
	return set, measurements, track
}

// room returns a scenario whose landmarks stay where they are when its seed changes.
func room() sim.Scenario {
	scenario := sim.Named("room")
	for i, l := range must(sim.New(scenario)).Config().Map.Landmarks() {
		scenario.Landmarks.List = append(scenario.Landmarks.List, sim.Landmark{ID: i, X: l.X, Y: l.Y})
	}
	scenario.Landmarks.Scatter, scenario.Duration = 0, 60
	return scenario
}

func number(set *params.Set, name string) float64 {
	p, _ := set.Get("sensors." + name)
	return p.Value.Double
}

func TestLearnsASimulatedRobot(t *testing.T) {
	scenario := room()
	scenario.Duration, scenario.Drive.Moves[0].For = 90, 12
	scenario.Odometry.SpeedScale, scenario.Detectors[0].RangeScale = 1.08, 0.94
	given, drive, _ := simulate(t, scenario)
	result := run(t, given, drive)
	for name, want := range map[string][2]float64{
		"odom.speed_scale": {1.08, 0.015}, "odom.turn_scale": {0.96, 0.015}, "landmarks.range_scale": {0.94, 0.01}, "imu.gyro_bias": {0.01, 0.001},
	} {
		if got := number(result.Set, name); math.Abs(got-want[0]) > want[1] {
			t.Errorf("%s is %g, want %g", name, got, want[0])
		}
	}
	if number(result.Set, "imu.gyro_bias_sigma") != number(given, "imu.gyro_bias_sigma") {
		t.Error("the gyro's bias was trusted to survive a power cycle")
	}

	var before, after float64
	scenario.Duration, scenario.Drive.Moves[0].For = 40, 0
	for range 8 { // the gain on one drive is mostly chance
		scenario.Seed++
		_, another, track := simulate(t, scenario)
		tuned := score(result.Set, another, track)
		if tuned.In95 < 0.88 {
			t.Errorf("on drive %d: %+v", scenario.Seed, tuned)
		}
		before, after = before+score(given, another, track).Position, after+tuned.Position
	}
	if after > 0.9*before {
		t.Errorf("the errors of other drives add up to %g m, and with tuning to %g m", before, after)
	}

	if again := run(t, result.Set, drive); len(again.Changes) > 0 {
		t.Errorf("tuning a tuned robot changed %+v", again.Changes)
	}
}

func TestLeavesFrozenValuesAloneAndLearnsForARobotThatWillNot(t *testing.T) {
	given, drive, _ := simulate(t, room(), "self_calibration:=false", "sensors.odom.curvature_sigma:=0")
	tuned := run(t, given, drive).Set
	if tuned.Setup.Estimator.SelfCalibration || tuned.Where("sensors.odom.curvature") != "default" || math.Abs(number(tuned, "odom.speed_scale")-1.03) > 0.015 {
		t.Errorf("got %+v", tuned.Setup.Sensors[0].Model)
	}
}

func TestSeveralDrivesGiveOneResultOnAnyNumberOfCores(t *testing.T) {
	scenario := room()
	scenario.Duration = 40
	given, first, _ := simulate(t, scenario)
	scenario.Seed, scenario.Start = 2, sim.Pose{X: 3, Y: -2, Yaw: 2} // far from initial_pose
	_, second, _ := simulate(t, scenario)
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	alone := run(t, given, first, nil, second)
	runtime.GOMAXPROCS(4)
	if diff := cmp.Diff(alone.Changes, run(t, given, first, second).Changes); diff != "" {
		t.Error(diff)
	}
	if got := number(alone.Set, "odom.speed_scale"); math.Abs(got-1.03) > 0.015 {
		t.Errorf("speed_scale is %g", got)
	}
}

func TestARestMeasuresAnIMUWithoutAMap(t *testing.T) {
	scenario := room()
	scenario.Duration, scenario.Drive.Moves[0].For, scenario.Detectors = 60, 40, nil
	given, drive, _ := simulate(t, scenario)
	given.Setup.Estimator.Map = nil
	for _, m := range drive { // a hum that jitter does not show, and a push
		if imu, ok := m.Reading.(*localization.IMU); ok {
			seconds := sim.Seconds(m.Stamp)
			if imu.YawRate += 0.006 * math.Sin(2*seconds); seconds > 10 && seconds < 11 {
				imu.YawRate++
			}
		}
	}
	result := run(t, given, drive)
	if bias, noise := number(result.Set, "imu.gyro_bias"), number(result.Set, "imu.gyro_noise"); math.Abs(bias-0.01) > 0.001 || noise < 0.003 || noise > 0.006 {
		t.Errorf("bias %g, noise %g", bias, noise)
	}
	if rest := result.Rest.Seconds(); rest < 38 || rest > 42 {
		t.Errorf("%g s at rest", rest)
	}
}

func TestAStuckGyroIsNoBias(t *testing.T) {
	scenario := room()
	scenario.Drive.Moves[0].For, scenario.Detectors = 60, nil
	given, drive, _ := simulate(t, scenario)
	given.Setup.Estimator.Map = nil
	for _, m := range drive {
		if imu, ok := m.Reading.(*localization.IMU); ok {
			imu.YawRate = 0.02
		}
	}
	if got := number(run(t, given, drive).Set, "imu.gyro_bias"); got != 0 {
		t.Errorf("gyro_bias is %g", got)
	}
}

func TestARestMeasuresANoisySensor(t *testing.T) {
	scenario := room()
	scenario.Duration, scenario.Drive.Moves[0].For, scenario.Detectors[0].RangeNoise = 60, 10, 0.1
	// Learning cannot climb from so far below.
	given, drive, _ := simulate(t, scenario, "sensors.landmarks:={range_noise: 0.0005, range_noise_share: 0.00001}")
	result := run(t, given, drive)
	measured := slices.ContainsFunc(result.Changes, func(c tune.Change) bool { return c.Name == "sensors.landmarks.range_noise" && c.AtRest })
	if got := number(result.Set, "landmarks.range_noise"); !measured || got < 0.07 || got > 0.14 {
		t.Errorf("range_noise is %g, in %+v", got, result.Changes)
	}
}

func TestSaysWhenThereIsNothingToLearnFrom(t *testing.T) {
	scenario := room()
	scenario.Drive.Moves, scenario.IMU, scenario.Detectors = nil, nil, nil
	given, drive, _ := simulate(t, scenario)
	given.Setup.Estimator.Map = nil
	for want, drive := range map[string]tune.Drive{"too little to tune on": drive[:100], "nothing to learn from": drive} {
		if _, err := tune.Run(given, []tune.Drive{drive}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
