package survey_test

import (
	"cmp"
	"errors"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"testing"

	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/stats"
	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
	"landmark_ekf/localization/offline/survey"
)

func TestEachFactorsSlopesAreItsDerivatives(t *testing.T) {
	kinds := map[int]bool{}
	for _, sensors := range []string{camera, "pose: {}\ndetectors: [{measures: range, range_is: slant, max_range: 12}]\n"} {
		s := must(sim.New(parse(room+wheels+sensors, 1)))
		measurements, _ := s.Record()
		for kind, miss := range must(survey.SlopeErrors(s.Config(), measurements)) {
			if kinds[kind] = true; !(miss < 1e-4) {
				t.Errorf("factors of kind %d are off by %.2g of their change", kind, miss)
			}
		}
	}
	within(t, "kinds of factor", float64(len(kinds)), 9, 9)
}

func TestLongLoopsClose(t *testing.T) {
	for name, c := range map[string]struct {
		scenario sim.Scenario
		limit    float64 // m RMS
	}{"1 km of tags": {ring(camera, 1000, 1), 1.5}, "200 m without ids": {ring(laser, 200, 1), 0.05}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := record(c.scenario)
			result := d.survey(t)
			pairs := d.pairs(result)
			within(t, "share placed", float64(len(pairs))/float64(len(d.truth.Landmarks())), 0.97, 1)
			within(t, "error", rms(pairs), 0, min(c.limit, 2*result.Bend))
			// The loop has closed if the landmarks on either side of the start lie rightly to each other.
			within(t, "error around the start", rms(slices.DeleteFunc(pairs, func(p pair) bool { return cmplx.Abs(p.actual) > 8 })), 0, 0.06)
		})
	}
}

// Each landmark is held against the truth once its eight nearest neighbours have been laid on theirs.
func TestSigmaIsTrueAmongNeighbours(t *testing.T) {
	drifting := "detectors: [{field_of_view: 1.2, max_range: 8, range_drift: 0.03, bearing_drift: 0.005}]\n"
	for name, sensor := range map[string]string{"camera": camera, "laser": laser, "errors that last": drifting} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var sum, inside, count float64
			for seed := range uint64(4) {
				d := record(ring(sensor, 80, seed))
				pairs := d.pairs(d.survey(t))
				for _, p := range slices.Clone(pairs) {
					slices.SortFunc(pairs, func(a, b pair) int { return cmp.Compare(cmplx.Abs(a.actual-p.actual), cmplx.Abs(b.actual-p.actual)) })
					nis := math.Pow(cmplx.Abs(alignment(pairs[1:9])(p.found)-p.actual)/p.Sigma, 2)
					if sum, count = sum+nis/2, count+1; nis < 5.991 {
						inside++
					}
				}
			}
			within(t, "error over sigma", math.Sqrt(sum/count), 0.7, 1.25)
			within(t, "share inside the 95 % circle", inside/count, 0.88, 1)
		})
	}
}

func TestHeightsAndYawsOfTags(t *testing.T) {
	codes := parse(wheels+"duration: 110\ndrive: {speed: 0.5, route: [{x: 6, y: 0, stop: 0.1}, {x: 6, y: 3, stop: 0.1}, {x: 0, y: 3, stop: 0.1}, {x: 0, y: 0, stop: 0.1}]}\n"+
		"landmarks: {on: floor}\ndetectors: [{rate: 20, min_range: 0, field_of_view: 1.1, mount: {z: 0.3}, range_noise: 0.001, bearing_noise: 0.002, camera: {pitch: 1.5708}}]", 1)
	for i, at := range [...]complex128{1, 2, 3, 4, 5, 6 + 1i, 6 + 2i, 5 + 3i, 4 + 3i, 3 + 3i, 2 + 3i, 1 + 3i, 2i, 1i} {
		codes.Landmarks.List = append(codes.Landmarks.List, sim.Landmark{ID: i + 1, X: real(at), Y: imag(at), Yaw: float64(i%6) - 3})
	}
	const tags = "detectors: [{rate: 10, field_of_view: 1.1, mount: {x: 0.2, z: 0.3}, range_noise: 0.01, bearing_noise: 0.002, camera: {tilt_noise: 0.05, mirrors: 0.15}}]\n"
	dock := parse(wheels+tags+"duration: 30\ndrive: {moves: [{for: 10, forward: 0.3}, {for: 10, forward: -0.3}, {for: 10, forward: 0.3}]}\n"+
		"landmarks: {on: wall, list: [{id: 1, x: 4.2, y: 0.5, z: 0.6, yaw: -2.8}]}", 1)
	anchors := parse(wheels+"detectors: [{measures: range, range_is: slant, max_range: 30, range_noise: 0.05}]\n"+room, 1)
	anchors.Landmarks = sim.Landmarks{List: []sim.Landmark{{ID: 1, X: -1, Y: -1, Z: 2}, {ID: 2, X: 13, Y: -1, Z: 3}, {ID: 3, X: 13, Y: 7, Z: 2.5}, {ID: 4, X: -1, Y: 7, Z: 3}}}
	for name, c := range map[string]struct {
		scenario              sim.Scenario
		position, height, yaw float64 // the largest errors, in the median run
	}{"floor codes": {codes, 0.15, 0.01, 0.04}, "a dock": {dock, 0.05, 0.02, 0.04}, "radio anchors": {anchors, 0.3, 0.2, 0}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const runs = 41
			var position, height, yaw [runs]float64
			for run := range runs {
				c.scenario.Seed = uint64(run)
				d := record(c.scenario)
				pairs := d.pairs(d.survey(t))
				for _, p := range pairs {
					position[run], height[run] = max(position[run], cmplx.Abs(p.found-p.actual)), max(height[run], math.Abs(p.Z-p.truth.Z))
					if yaw[run] = max(yaw[run], math.Abs(kalman.WrapAngle(p.Yaw-p.truth.Yaw))); p.HasYaw != p.truth.HasYaw {
						t.Errorf("landmark %s: HasYaw is %v", p.ID, p.HasYaw)
					}
				}
				if len(pairs) != len(d.truth.Landmarks()) {
					t.Errorf("run %d placed %d landmarks of %d", run, len(pairs), len(d.truth.Landmarks()))
				}
			}
			within(t, "position", stats.Median(position[:]), 0, c.position)
			within(t, "height", stats.Median(height[:]), 0, c.height)
			within(t, "yaw", stats.Median(yaw[:]), 0, c.yaw)
		})
	}
}

func TestOtherSensorsAndMishapsGiveTheRightMap(t *testing.T) {
	for name, c := range map[string]struct {
		text  string
		limit float64 // m RMS
	}{
		"bearings alone":      {"step: 0.05\nodometry: {}\ndetectors: [{measures: bearing, max_range: 8}]", 0.06},
		"misread ids":         {wheels + "detectors: [{max_range: 8, swapped_ids: 0.1}]", 0.02},
		"a late camera":       {wheels + "detectors: [{max_range: 8, time_offset: 0.15}]", 0.02},
		"spinning wheels":     {wheels + camera + "stuck: [{from: 40, to: 45}]", 0.04},
		"the same, no ids":    {wheels + laser + "stuck: [{from: 40, to: 45}]", 0.01},
		"a gyro and GNSS":     {wheels + camera + "imu: {gyro_bias: 0.01}\ngnss: {}", 0.1},
		"far from the origin": {wheels + camera + "origin: {x: 500000, y: 5000000}", 0.04},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := record(parse(room+c.text, 1))
			pairs := d.pairs(d.survey(t))
			within(t, "landmarks", float64(len(pairs)), 22, 24)
			within(t, "error", rms(pairs), 0, c.limit)
		})
	}
}

func TestALandmarkThatMovesIsLeftOut(t *testing.T) {
	scenario := parse(room+wheels+"detectors: [{max_range: 8}]", 1)
	scenario.Landmarks.List = []sim.Landmark{{ID: 1, X: 6, Y: 3}}
	scenario.Landmarks.Moved = []sim.Moved{{ID: 1, At: 40, By: sim.Point{X: 1}}, {ID: 1, At: 80, By: sim.Point{Y: 1}}}
	d := record(scenario)
	result := d.survey(t)
	if len(result.LeftOut) != 1 || result.LeftOut[0].ID != "1" || !result.LeftOut[0].Moved {
		t.Errorf("left out %d ids", len(result.LeftOut))
	}
	within(t, "error", rms(d.pairs(result)), 0, 0.02)
}

func TestSeveralDrivesMakeOneMap(t *testing.T) {
	for name, sensor := range map[string]string{"tags": camera, "no ids": laser} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			first, second := ring(sensor, 80, 1), ring(sensor, 80, 1)
			first.Duration, second.Duration, second.Seed = 55, 55, 2
			second.Start, second.Drive.Route = sim.Pose{X: 20, Y: 20, Yaw: math.Pi}, slices.Concat(first.Drive.Route[2:], first.Drive.Route[:2])
			d := record(first)
			pairs := d.pairs(d.survey(t, record(second).measurements))
			within(t, "landmarks", float64(len(pairs)), 72, 80)
			within(t, "error", rms(pairs), 0, 0.1)

			first.Duration, second.Duration = 10, 10
			var fault *localization.DriveError
			if _, err := localization.SurveyDrives(d.config, record(first).measurements, record(second).measurements); !errors.As(err, &fault) || fault.Drive != 1 {
				t.Errorf("drives that share nothing give %v", err)
			}
		})
	}
}

func TestAGivenMapKeepsItsFrameWithoutIDs(t *testing.T) {
	d := record(parse(room+wheels+laser+"start: {x: 0, y: 0, yaw: 0.5}\norigin: {x: 100, y: -40}", 1))
	given := slices.DeleteFunc(slices.Clone(d.truth.Landmarks()), func(l localization.Landmark) bool { return l.X > 109 })
	d.config.Map, d.config.InitialPose = must(localization.NewMap(given)), nil
	result := d.survey(t)
	within(t, "landmarks", float64(len(result.Landmarks)), 24, 24)
	for i, l := range result.Landmarks {
		near, _ := d.truth.Near(l.X, l.Y, 0.02, nil, 1)
		if len(near) != 1 || l.Added != (i >= len(given)) || !l.Added && l.Landmark != given[i] {
			t.Errorf("landmark %d is %+v", i, l)
		}
	}
}

func TestAMapThatCannotBeTrustedIsAnError(t *testing.T) {
	slipping := func(sensor string) sim.Scenario {
		scenario := ring(sensor, 80, 1)
		scenario.Duration, scenario.Detectors[0].Dropouts = 120, []sim.Window{{From: 25, To: 33}}
		scenario.Stuck = []sim.Window{{From: 27, To: 31}}
		return scenario
	}
	for name, c := range map[string]struct {
		scenario sim.Scenario
		says     string
	}{
		"an unseen slip":    {slipping(camera), "a loop does not close"},
		"the same, no ids":  {slipping(laser), "a loop does not close"},
		"a flipped gyro":    {parse(room+wheels+camera+"imu: {gyro_scale: -1}", 1), "the gyro turns against the wheels"},
		"mirrored bearings": {parse(room+wheels+"detectors: [{field_of_view: 1.2, bearing_scale: -1}]", 1), "ekf_node check"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := record(c.scenario)
			landmarks, err := localization.Survey(d.config, d.measurements)
			if t.Log(err); err == nil {
				t.Fatalf("got a map that is %.2f m off", rms(d.pairs(&localization.SurveyResult{Landmarks: landmarks})))
			}
			if !strings.Contains(err.Error(), c.says) {
				t.Errorf("want %q", c.says)
			}
		})
	}
}

func TestCalibrationStaysAsGivenWithSelfCalibrationOff(t *testing.T) {
	d := record(parse(room+wheels+"detectors: [{field_of_view: 1.2, max_range: 8, range_is: depth}]", 1))
	within(t, "error, learning", rms(d.pairs(d.survey(t))), 0, 0.03)
	d.config.SelfCalibration = false
	within(t, "error, with depths taken for ranges", rms(d.pairs(d.survey(t))), 0.1, 1)
}
