package trials

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
)

// seeds pools some runs of a scenario, and returns the least coverage.
func seeds(t *testing.T, text string, trial sim.Trial) (all pool, coverage float64) {
	t.Helper()
	scenario := parse(t, text)
	coverage = 1
	for scenario.Seed = range 4 {
		result := run(t, scenario, trial)
		all.add(result.Score)
		coverage = min(coverage, result.Coverage)
	}
	return all, coverage
}

const tour = "duration: 60\nodometry: {}\ndrive: {speed: 0.5, route: [{x: 3, y: 0}, {x: 3, y: 3}, {x: 0, y: 3}, {x: 0, y: 0}]}\n"

func TestOneTagIsEnough(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		scenario string
		error    float64 // m
	}{
		"a dock": {`
duration: 40
odometry: {}
drive: {moves: [{for: 10, forward: 0.3}, {for: 10, forward: -0.3}, {for: 10, forward: 0.3}, {for: 10}]}
landmarks: {on: wall, list: [{id: 1, x: 4, y: 0.6, z: 0.3, yaw: 3.1}]}
detectors: [{rate: 10, field_of_view: 1.4, range_noise: 0.01, bearing_noise: 0.002, camera: {mirrors: 0.2}}]`, 0.08},
		"floor codes": {`
duration: 30
odometry: {}
drive: {moves: [{for: 10}, {for: 20, forward: 0.3}]}
landmarks: {on: floor, list: [{id: 1, x: 0.01, y: 0, yaw: 2}, {id: 2, x: 2, y: 0, yaw: -1}, {id: 3, x: 4, y: 0, yaw: 0}]}
detectors: [{rate: 20, mount: {z: 0.3}, min_range: 0, field_of_view: 1.2, range_noise: 0.001, bearing_noise: 0.003, camera: {pitch: 1.5708}}]`, 0.02},
	} {
		all, coverage := seeds(t, c.scenario, sim.Trial{Configure: noStart})
		within(t, name+": coverage", coverage, 0.95, 1)
		within(t, name+": position", all.positionRMSE(), 0, c.error)
		within(t, name+": in95", all.in95(), 0.9, 1)
	}
}

func TestYawsThatTheTagsContradictDoNoHarm(t *testing.T) {
	t.Parallel()
	scenario := tour + "detectors: [{rate: 10, field_of_view: 1.3, max_range: 7, range_noise: 0.02, bearing_noise: 0.004, camera: {}}]\nlandmarks: {on: wall, list: ["
	for i := range 12 { // on a circle about the tour, and facing it
		sin, cos := math.Sincos(float64(i) * math.Pi / 6)
		scenario += fmt.Sprintf("{id: %d, x: %f, y: %f, yaw: %f}, ", i, 1.5+5*cos, 1.5+5*sin, math.Atan2(-sin, -cos))
	}
	for name, c := range map[string]struct {
		alter   func(l *localization.Landmark)
		ignored int // runs that say so
	}{
		"right":           {func(*localization.Landmark) {}, 0},
		"one hangs askew": {func(l *localization.Landmark) { l.Yaw += map[string]float64{"1": 0.6}[l.ID] }, 0},
		"all zero":        {func(l *localization.Landmark) { l.Yaw = 0 }, 4},
		"into the wall":   {func(l *localization.Landmark) { l.Yaw += math.Pi }, 4},
		"clockwise":       {func(l *localization.Landmark) { l.Yaw = -l.Yaw }, 4},
	} {
		for _, started := range []bool{true, false} {
			ignored := 0
			all, coverage := seeds(t, scenario+"]}", sim.Trial{Configure: func(config *localization.Config) {
				list := slices.Clone(config.Map.Landmarks())
				for i := range list {
					c.alter(&list[i])
				}
				if config.Map, _ = localization.NewMap(list); !started {
					noStart(config)
				}
				config.Announce = func(e localization.Event) {
					if e.Kind == localization.YawsIgnored {
						ignored++
					}
				}
			}})
			what := fmt.Sprintf("%s, with a start %t: ", name, started)
			within(t, what+"coverage", coverage, 0.95, 1)
			within(t, what+"position", all.positionRMSE(), 0, 0.07)
			within(t, what+"in95", all.in95(), 0.9, 1)
			within(t, what+"runs that ignore the yaws", float64(ignored), float64(c.ignored), float64(c.ignored))
		}
	}
}

func TestMountsAreLearntAndCoveredUntilThen(t *testing.T) {
	t.Parallel()
	const around = "landmarks: {scatter: 30, area: {min: {x: -4, y: -4}, max: {x: 7, y: 7}}"
	unstated := func(event sim.Event) {
		if fix, ok := event.Reading.(*localization.PositionFix); ok {
			fix.Antenna = localization.Mount{Unstated: true}
		}
	}
	for name, scenario := range map[string]string{
		"an unstated camera":  around + "}\ndetectors: [{mount: {x: 0.3, y: 0.15, yaw: 0.1}, no_transform: true, range_noise: 0.02, bearing_noise: 0.004}]",
		"a tilted camera":     around + ", height: 5}\ndetectors: [{max_range: 8, field_of_view: 1.2, range_noise: 0.02, bearing_noise: 0.002, camera: {pitch: -1.5708, pitch_error: 0.035}}]",
		"an unstated antenna": "gnss: {rate: 5, noise: 0.006, drift: 0.018, antenna: {x: -0.4, y: 0.2}}",
	} {
		whole, _ := seeds(t, tour+scenario, sim.Trial{Heard: unstated})
		later, _ := seeds(t, tour+scenario, sim.Trial{Heard: unstated, Scored: sim.Window{From: 30}})
		within(t, name+": in95", whole.in95(), 0.88, 1)
		within(t, name+": position from 30 s", later.positionRMSE(), 0, 0.07)
	}
}
