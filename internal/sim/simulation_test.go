package sim_test

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"gonum.org/v1/gonum/stat"
	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
)

func start(t testing.TB, scenario sim.Scenario) *sim.Simulation {
	t.Helper()
	s, err := sim.New(scenario)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func parse(t testing.TB, text string) sim.Scenario {
	t.Helper()
	scenario, err := sim.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return scenario
}

func apart(a, b localization.Pose) float64 {
	off := a.Between(b)
	return math.Hypot(off.X, off.Y) + math.Abs(off.Yaw)
}

func TestTheSeedFixesEveryReading(t *testing.T) {
	for _, name := range sim.Names() {
		scenario := sim.Named(name)
		scenario.Duration = 5
		first, _ := start(t, scenario).Record()
		again, _ := start(t, scenario).Record()
		scenario.Seed++
		other, _ := start(t, scenario).Record()
		if !cmp.Equal(first, again) || cmp.Equal(first, other) {
			t.Errorf("%s: the same seed must give the same run, and another seed another", name)
		}
	}
}

func TestRemovingASensorLeavesTheOthersAlone(t *testing.T) {
	odometry := func(scenario sim.Scenario) (last localization.Odometry) {
		for event := range start(t, scenario).Events() {
			if reading, ok := event.Reading.(*localization.Odometry); ok {
				last = *reading
			}
		}
		return last
	}
	scenario := sim.Named("room")
	with := odometry(scenario)
	scenario.IMU, scenario.Detectors = nil, nil
	if without := odometry(scenario); with != without {
		t.Errorf("odometry ends at %v with the other sensors and at %v without", with, without)
	}
}

func TestPerfectSensorsAgreeWithTheTruthHoweverLateTheyAre(t *testing.T) {
	s := start(t, parse(t, `
duration: 200
origin: {x: 500000, y: 5000000}
start: {x: 1, y: 2, yaw: 3}
drive: {holonomic: true, wander: {min: {x: -9, y: -9}, max: {x: 9, y: 9}}}
landmarks: {scatter: 200, area: {min: {x: -20, y: -20}, max: {x: 20, y: 20}}}
odometry: {distance_noise: 0, turn_noise: 0, heading_noise: 0, loss: 0.1}
imu: {gyro_noise: 0, yaw_noise: 0, absolute_yaw: true, stalls: [{from: 20, to: 25}]}
detectors: [{range_noise: 0, bearing_noise: 0, mount: {x: 0.3, y: -0.2, yaw: 1}, latency: 2, jitter: 1}]
pose: {noise: 0, yaw_noise: 0}
gnss: {noise: 0, drift: 0, antenna: {x: 1}, dropouts: [{from: 50, to: 150}]}`))
	config, turned, counts := s.Config(), 0.0, map[int]int{}
	var arrival localization.Time
	for event := range s.Events() {
		truth, off := s.Truth(event.Stamp), 0.0
		switch reading := event.Reading.(type) {
		case *localization.Odometry:
			off = apart(config.InitialPose.Compose(reading.Pose), truth)
		case *localization.IMU:
			turned += reading.YawRate / 50
			off = apart(localization.Pose{Yaw: 3 + turned}, localization.Pose{Yaw: truth.Yaw}) + math.Abs(reading.Yaw-truth.Yaw)
		case *localization.Sightings:
			sensor, inRange := truth.Compose(reading.Mount.Pose), 0
			for _, landmark := range s.Map.Landmarks() {
				if distance := math.Hypot(landmark.X-sensor.X, landmark.Y-sensor.Y); distance >= 0.3 && distance <= 6 {
					inRange++
				}
			}
			off = math.Abs(float64(inRange - len(reading.List)))
			for _, sighting := range reading.List {
				i, _ := s.Map.Find(sighting.ID)
				seen := sensor.Compose(localization.Pose{Yaw: sighting.Bearing}).Compose(localization.Pose{X: sighting.Range})
				off = max(off, math.Hypot(seen.X-s.Map.Landmarks()[i].X, seen.Y-s.Map.Landmarks()[i].Y))
			}
		case *localization.PoseFix:
			off = apart(reading.Pose, truth)
		case *localization.PositionFix:
			antenna := truth.Compose(reading.Antenna.Pose)
			off = math.Hypot(antenna.X-reading.X, antenna.Y-reading.Y)
		}
		if off > 1e-5 || event.Arrival < max(arrival, event.Stamp) {
			t.Fatalf("%s at %.2f s is %g off, and arrives at %.2f s", config.Sensors[event.Sensor].Name, sim.Seconds(event.Stamp), off, sim.Seconds(event.Arrival))
		}
		arrival = event.Arrival
		counts[event.Sensor]++
	}
	if counts[0] < 3500 || counts[0] > 3700 || counts[1] != 10000 || counts[2] != 1000 || counts[3] != 400 || counts[4] != 200 {
		t.Errorf("message counts %v", counts)
	}
}

func TestErrorsHaveTheStatedSizeAndCorrelation(t *testing.T) {
	s := start(t, parse(t, `
duration: 4000
step: 1
landmarks: {list: [{id: 1, x: 4, y: 0}]}
detectors: [{range_noise: 0.03, range_drift: 0.04, drift_time: 2, range_scale: 1.1, range_offset: 0.2}]`))
	var ranges []float64
	for event := range s.Events() {
		ranges = append(ranges, event.Reading.(*localization.Sightings).List[0].Range)
	}
	mean, variance := stat.MeanVariance(ranges, nil)
	const twoSeconds = 10
	covariance, slow := stat.Covariance(ranges[twoSeconds:], ranges[:len(ranges)-twoSeconds], nil), 1.1*0.04*1.1*0.04
	if math.Abs(mean-4.6) > 0.005 || math.Abs(variance/(0.03*0.03+slow)-1) > 0.1 || math.Abs(covariance/slow-1/math.E) > 0.06 {
		t.Errorf("mean %g, variance %g, covariance after 2 s %g", mean, variance, covariance)
	}
}

func TestOdometryErrsAsStated(t *testing.T) {
	s := start(t, parse(t, `
duration: 12
drive: {moves: [{for: 10, forward: 1}]}
odometry: {distance_noise: 0, turn_noise: 0, heading_noise: 0, speed_scale: 1.25, curvature: 0.01, resets: [11.9]}`))
	measurements, track := s.Record()
	driven := track[len(track)-1].Pose.X
	before := measurements[len(measurements)-10].Reading.(*localization.Odometry).Pose
	if math.Abs(math.Hypot(before.X, before.Y)*1.25/driven-1) > 1e-3 || math.Abs(before.Yaw+0.01*driven) > 1e-9 {
		t.Errorf("odometry reports %v after %g m", before, driven)
	}
	if end := measurements[len(measurements)-1].Reading.(*localization.Odometry).Pose; end != (localization.Pose{}) {
		t.Errorf("odometry reports %v after its reset", end)
	}
}

func TestRandomRobotsStopReversePivotAndStayInTheRoom(t *testing.T) {
	var stopped, reversed, pivoted, slid int
	for seed := range uint64(30) {
		scenario := sim.RandomRobot(seed)
		_, track := start(t, scenario).Record()
		distance := 0.0
		for i, sample := range track[1:] {
			step := track[i].Pose.Between(sample.Pose)
			length := math.Hypot(step.X, step.Y)
			distance += length
			switch {
			case length == 0 && step.Yaw == 0:
				stopped++
			case length == 0:
				pivoted++
			case math.Abs(step.Y) > math.Abs(step.X):
				slid++
			case step.X < 0:
				reversed++
			}
			if length > 0.02*scenario.Drive.Speed*1.001 || max(math.Abs(sample.Pose.X), math.Abs(sample.Pose.Y)) > scenario.Landmarks.Area.Max.X {
				t.Fatalf("robot %d jumps %g m or leaves the room at %v", seed, length, sample.Pose)
			}
		}
		if distance < 0.4*scenario.Drive.Speed*scenario.Duration {
			t.Errorf("robot %d drives only %.0f m at %.1f m/s", seed, distance, scenario.Drive.Speed)
		}
	}
	if min(stopped, reversed, pivoted, slid) < 500 {
		t.Errorf("steps stopped %d, reversed %d, pivoted %d, slid %d", stopped, reversed, pivoted, slid)
	}
}

func TestBadScenariosAreRefusedByName(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "no sensor",
		"odometry:\n  speed_scal: 1":            `scenario:2: odometry has no key "speed_scal"`,
		"imu:\ndetectors: {rate: 1}":            "scenario:2: detectors must be a list",
		"imu:\nduration: 1,5":                   `scenario:2: duration must be a number`,
		"&a {imu: *a}":                          "within its own anchor",
		"odometry: {rate: 0}":                   "odometry.rate: 0 is outside",
		"odometry: {}\nduration: .nan":          "duration must be a number",
		"detectors: [{measures: depth}]":        "detectors[0].measures",
		"detectors: [{min_range: 7}]":           "detectors[0]: min_range",
		"detectors: [{name: a b}]":              `name "a b"`,
		"imu: {dropouts: [{from: 2}]}":          "imu.dropouts[0]: to (0) is before from (2)",
		"imu: {stalls: [{to: 1000}]}":           "imu: stalls last 1000 s",
		"imu: {}\nlandmarks: {scatter: 3}":      "landmarks.area",
		"imu: {}\ndetectors: [{name: imu}]":     `two sensors are named "imu"`,
		"imu: {}\nlandmarks: {moved: [{}]}":     "no landmark has id 0",
		"imu: {}\nlandmarks: {misprints: [{}]}": "misprints: no landmark has id 0",
		"detectors: [{detours: [{id: 4}]}]":     "detours: no landmark has id 4",
		"imu: {}\npushes: [{from: 2}]":          "to (0) is before from (2)",
		"imu: {}\nlandmarks: {list: [{}, {}]}":  "id 0 appears twice",
	} {
		scenario, err := sim.Parse([]byte(text))
		if err == nil {
			_, err = sim.New(scenario)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestTooManyDetectorsAreRefusedBeforeTheyAreMade(t *testing.T) {
	_, err := sim.Parse([]byte("detectors: [" + strings.Repeat("{}, ", 32) + "{rate: fast}]"))
	if err == nil || !strings.Contains(err.Error(), "scenario:1: detectors: 33 are more than the limit of 32") {
		t.Errorf("got %v", err)
	}
}

func FuzzScenario(f *testing.F) {
	for _, name := range sim.Names() {
		text, _ := sim.Text(name)
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		scenario, err := sim.ParseFile("s.yaml", text)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "s.yaml:") {
				t.Errorf("the error does not name the file: %v", err)
			}
			return
		}
		written, errWritten := yaml.Marshal(scenario)
		again, errAgain := sim.Parse(written)
		if diff := cmp.Diff(scenario, again, cmpopts.EquateEmpty(), cmpopts.IgnoreFields(scenario, "Description")); diff != "" {
			t.Errorf("it is not read as it was written (%v, %v): %s", errWritten, errAgain, diff)
		}
		scenario.Landmarks.Scatter = min(scenario.Landmarks.Scatter, 1000)
		_, _ = sim.New(scenario) // it may refuse, but not panic
	})
}

func TestEachBuiltInScenarioStartsWithItsDescription(t *testing.T) {
	for _, name := range sim.Names() {
		if got, want := sim.Description(name), sim.Named(name).Description; got != want {
			t.Errorf("%s: %q, want %q", name, got, want)
		}
	}
}
