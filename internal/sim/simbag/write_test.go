package simbag_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"landmark_ekf/internal/bag"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/replay"
	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/sim/simbag"
	"landmark_ekf/internal/testenv"
	"landmark_ekf/localization"
)

func write(t *testing.T, scenario sim.Scenario) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "run")
	if err := simbag.Write(dir, scenario); err != nil {
		t.Fatal(err)
	}
	return dir
}

// contents lists a bag's messages, so that a new version of its compressor changes nothing.
func contents(t *testing.T, dir string) (messages []string) {
	t.Helper()
	reader, err := bag.Open(filepath.Join(dir, simbag.BagFolder))
	if err == nil {
		err = reader.Read(reader.Topics(), func(m bag.Message) error {
			messages = append(messages, fmt.Sprint(m.Topic.Name, m.Topic.Type, m.Time, string(m.Data)))
			return nil
		})
	}
	if err != nil {
		t.Fatal(err)
	}
	return messages
}

func TestTheShippedBagsAreWhatSimulateWrites(t *testing.T) {
	for _, name := range []string{"warehouse", "reflectors"} {
		shipped, fresh := testenv.Root("bags", name), write(t, sim.Named(name))
		same := slices.Equal(contents(t, shipped), contents(t, fresh))
		for _, file := range []string{simbag.MapFile, simbag.TruthFile, simbag.ParamsFile} {
			a, _ := os.ReadFile(filepath.Join(shipped, file))
			b, _ := os.ReadFile(filepath.Join(fresh, file))
			same = same && len(a) > 0 && bytes.Equal(a, b)
		}
		if !same {
			t.Errorf("bags/%s is out of date: go run ./cmd/ekf_node simulate %[1]s -o bags/%[1]s", name)
		}
	}
}

// numbers flattens what a reading measures.
func numbers(reading localization.Reading) (all []float64) {
	switch r := reading.(type) {
	case *localization.Odometry:
		return []float64{r.Pose.X, r.Pose.Y, r.Pose.Yaw, r.Twist.Forward, r.Twist.Sideways, r.Twist.Turn, r.TwistVariance.Forward, r.TwistVariance.Turn}
	case *localization.Heading:
		return []float64{r.Yaw}
	case *localization.IMU:
		return []float64{r.YawRate, r.Yaw, r.Acceleration}
	case *localization.PoseFix:
		return []float64{r.Pose.X, r.Pose.Y, r.Pose.Yaw, r.Covariance[0][0], r.Covariance[2][2]}
	case *localization.PositionFix:
		return []float64{r.X, r.Y, r.Covariance[1][1], r.Antenna.X}
	case *localization.Sightings:
		for _, s := range r.List {
			if s.Attitude == localization.Flat { // a vertical camera looks no way in the plane, so only directions on the base compare
				all = append(all, s.Range, s.Height, math.Cos(r.Mount.Yaw+s.Bearing), math.Sin(r.Mount.Yaw+s.Bearing), math.Cos(r.Mount.Yaw+s.Yaw), math.Sin(r.Mount.Yaw+s.Yaw))
				continue
			}
			all = append(all, r.Mount.X, r.Mount.Yaw, s.Range, s.Bearing, float64(len(s.ID)), float64(s.Attitude), math.Cos(s.Yaw), math.Sin(s.Yaw))
		}
	}
	return all
}

func TestTheNodeReadsBackWhatWasSimulated(t *testing.T) {
	readBack(t, `
duration: 10
origin: {x: 3000, y: -2000}
drive: {holonomic: true, wander: {min: {x: -3, y: -3}, max: {x: 3, y: 3}}}
landmarks: {scatter: 12, height: 1, area: {min: {x: -4, y: -4}, max: {x: 4, y: 4}}}
odometry: {}
imu: {absolute_yaw: true}
detectors:
  - {mount: {x: 0.2, yaw: 1}, states_variance: true}
  - {measures: range}
  - {measures: bearing}
  - {message: landmark_array}
  - {message: landmark_list, mount: {x: 0.1, z: 0.4, yaw: -2}}
  - {message: aruco, optical_axes: true, field_of_view: 1.2, mount: {z: 0.8}}
  - {name: laser, message: pose_array, no_ids: true}
pose: {}
heading: {}
visual_odometry: {variance: 0.01, frozen_variance: 2, freezes: [{from: 3, to: 5}]}
gnss: {antenna: {x: 0.5, z: 1}}`)
}

func TestTheNodeReadsBackWholeTagPoses(t *testing.T) {
	for _, c := range [][2]string{
		{"on: wall, height: 0.8", "pitch: -0.1, z_inwards: true"},
		{"on: floor, height: -2", "pitch: 1.5708, roll_error: 0.02, tilt_noise: 0.01"},
		{"on: ceiling, height: 4", "pitch: -1.5, pitch_error: 0.03, tilt_noise: 0.005, mirrors: 0.5, z_inwards: true"},
	} {
		readBack(t, fmt.Sprintf(`
duration: 10
drive: {wander: {min: {x: -3, y: -3}, max: {x: 3, y: 3}}}
landmarks: {scatter: 40, %s, area: {min: {x: -4, y: -4}, max: {x: 4, y: 4}}}
odometry: {}
detectors: [{mount: {x: 0.2, z: 0.5, yaw: 1}, field_of_view: 0.9, camera: {%s}}]`, c[0], c[1]))
	}
}

func TestTheNodeReadsBackFieldsThatNobodyFilledIn(t *testing.T) {
	readBack(t, `
duration: 5
start: {x: 1, yaw: 1}
landmarks: {flat_map: true, list: [{id: 1, x: 3, y: 1, z: 2}]}
odometry: {}
detectors: [{message: landmark_list}]
pose: {no_yaw: true}
heading: {as_imu: true, states_variance: true}`)
}

func readBack(t *testing.T, text string) {
	t.Helper()
	scenario, err := sim.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	dir := write(t, scenario)
	set, err := params.Load(params.Arguments{Sources: []params.Source{{File: filepath.Join(dir, simbag.ParamsFile)}}, Offline: true})
	if err != nil {
		t.Fatal(err)
	}
	read, _, err := replay.Measurements(filepath.Join(dir, simbag.BagFolder), set.Setup, replay.Options{})
	if err != nil {
		t.Fatal(err)
	}
	got := map[string][]float64{}
	for _, m := range read {
		got[fmt.Sprint(set.Setup.Sensors[m.Sensor].Name, " at ", m.Stamp)] = numbers(m.Reading)
	}

	simulation, _ := sim.New(scenario)
	sensors := simulation.Config().Sensors
	for event := range simulation.Events() {
		key, want := fmt.Sprint(sensors[event.Sensor].Name, " at ", event.Stamp), numbers(event.Reading)
		if !slices.EqualFunc(got[key], want, func(a, b float64) bool { return math.Abs(a-b) < 2e-4 }) {
			t.Fatalf("%s: read %v, want %v", key, got[key], want)
		}
	}
}
