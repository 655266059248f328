package adapter_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"landmark_ekf/internal/params"
	"landmark_ekf/internal/replay"
	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/sim/simbag"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

// score replays a scenario's bag with its own parameter file, and scores it from a time on.
func score(t *testing.T, scenario string, from float64, assignments ...string) (truth.Score, *replay.Playback) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "run")
	parsed, err := sim.Parse([]byte(scenario))
	if err == nil {
		err = simbag.Write(dir, parsed)
	}
	if err != nil {
		t.Fatal(err)
	}
	args := params.Arguments{Sources: []params.Source{{File: filepath.Join(dir, simbag.ParamsFile)}}, Offline: true}
	for _, assignment := range assignments {
		args.Sources = append(args.Sources, params.Source{Assignment: assignment})
	}
	set, err := params.Load(args)
	if err != nil {
		t.Fatal(err)
	}
	scorer := truth.NewScorer(readTrack(t, filepath.Join(dir, simbag.TruthFile)))
	options := replay.Options{Resolve: set.Names.Resolve}
	options.Estimate = func(e *localization.Estimate) {
		if sim.Seconds(e.Stamp) >= from {
			scorer.Add(*e)
		}
	}
	playback, err := replay.Run(filepath.Join(dir, simbag.BagFolder), set.Setup, options)
	if err != nil {
		t.Fatal(err)
	}
	return scorer.Score(), playback
}

const (
	lap     = "duration: 70\ndrive: {speed: 1, moves: [{for: 2}], route: [{x: 8, y: 0}, {x: 8, y: 12}, {x: 0, y: 12, stop: 1}, {x: 3, y: 6}, {x: 0, y: 0}]}\nodometry: {}\n"
	mast    = "gnss: {rate: 5, noise: 0.01, drift: 0.01, antenna: {x: -0.3, z: 2}}\n"
	ceiling = "landmarks: {on: ceiling, scatter: 60, height: 6, area: {min: {x: -2, y: -2}, max: {x: 10, y: 14}}}\n" +
		"detectors: [{mount: {z: 0.5}, max_range: 9, field_of_view: 1.1, range_noise: 0.02, bearing_noise: 0.001, camera: {pitch: -1.5708}}]\n"
)

func TestSlopesAreLevelledAndLevelFloorsLeftAlone(t *testing.T) {
	for _, c := range []struct {
		ground, imu string
		within      float64 // m
	}{
		{"", "", 0.03},
		{"", "acceleration_bias: 0.3, gyro_bias: 0.01, roll_error: 0.01, acceleration_noise: 0.3", 0.03},
		{"", "orientation: true, pitch_error: 0.035, tilt_noise: 0.003", 0.03},
		{"", "orientation: true, pitch_error: 0.08", 0.03},
		{"slope: 0.14", "orientation: true, tilt_noise: 0.002", 0.03},
		{"slope: 0.04", "orientation: true, tilt_noise: 0.002", 0.03},
		{"slope: -0.25", "orientation: true, roll_error: 0.02", 0.03},
		{"slope: 0.14, hills: 15", "orientation: true, tilt_noise: 0.002", 0.03},
		{"slope: 0.14", "gyro_bias: 0.005", 0.05},
		{"slope: 0.14", "gyro_bias: 0.005, acceleration_bias: 0.2", 0.05},
		{"slope: 0.14, hills: 15", "gyro_bias: 0.005", 0.05},
	} {
		for name, sensor := range map[string]string{"antenna": mast, "ceiling": ceiling, "true camera": ceiling} {
			// By default the camera's own tilt is learnt too, which costs something on a slope.
			within, told := c.within, []string(nil)
			switch name {
			case "true camera":
				told = []string{"sensors.landmarks.mount_lean_x_sigma:=0", "sensors.landmarks.mount_lean_y_sigma:=0"}
			case "ceiling":
				within = max(within, 0.04)
			}
			t.Run(fmt.Sprint(name, " ", c.ground, " ", c.imu), func(t *testing.T) {
				t.Parallel()
				got, playback := score(t, fmt.Sprintf("%s%sground: {%s}\nimu: {%s}", lap, sensor, c.ground, c.imu), 25, told...)
				seen := playback.Node.Stats()[1].Seen
				t.Logf("%.3f m, claims %.3f m, in95 %.2f; slope %.3f, askew %.3f", got.Position, got.Spread, got.In95, seen.Slope, seen.Askew)
				if got.Position > within || got.Position > 2*got.Spread || got.Coverage == 0 {
					t.Error("the pose or its covariance is off")
				}
				if name == "ceiling" && c.ground == "" && seen.Askew < 0.04 && seen.Slope > 0 {
					t.Error("a level floor is taken for a slope")
				}
			})
		}
	}
}
