package trials

import (
	"math"
	"testing"

	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

// recovery watches a robot that was lost at a known time, in a room where several landmarks are always in view.
type recovery struct {
	lostAt, foundAt float64
	first           truth.Miss // of the first pose that is near the truth
	strayed         bool       // after that
}

func (r *recovery) watch(step sim.Step) {
	const near = 1 // m, where the robot was lost by 3 or more
	found := step.Estimate.State.HasPose() && step.Miss().Position < near
	switch {
	case step.Seconds <= r.lostAt:
	case r.foundAt == 0 && found:
		r.foundAt, r.first = step.Seconds, step.Miss()
	case r.foundAt > 0 && !found:
		r.strayed = true
	}
}

// requireRecovery compares a robot that must find itself with one that is told where it is.
func requireRecovery(t *testing.T, scenario func(seed uint64) sim.Scenario, lostAt float64, mislead func(*localization.Config)) {
	const seeds = 6
	var found, told pool
	outside := 0
	for seed := range uint64(seeds) {
		r, later := recovery{lostAt: lostAt}, sim.Window{From: lostAt + 40}
		found.add(run(t, scenario(seed), sim.Trial{Configure: mislead, Scored: later, Each: r.watch}).Score)
		if r.foundAt == 0 || r.strayed {
			t.Fatalf("seed %d: not found for good: %+v", seed, r)
		}
		within(t, "seconds to find the pose", r.foundAt-lostAt, 0, 10)
		if r.first.NEES > truth.NEES99 {
			t.Logf("seed %d: the first pose's 99 %% ellipsoid misses the truth: %+v", seed, r.first)
			outside++
		}

		informed := lostAt == 0
		told.add(run(t, scenario(seed), sim.Trial{Scored: later, Each: func(step sim.Step) {
			if !informed && step.Seconds > lostAt {
				step.Estimator.SetPose(step.Truth, localization.Covariance{})
				informed = true
			}
		}}).Score)
	}
	within(t, "first poses outside their 99 % ellipsoid", float64(outside), 0, 1) // two of six would happen once in 700
	within(t, "later error over that of a robot that was told", found.positionRMSE()/told.positionRMSE(), 0, 1.2)
}

func room(seed uint64) sim.Scenario {
	scenario := seeded("room", seed)
	scenario.Duration, scenario.Start = 80, sim.Pose{X: 2, Y: -1, Yaw: float64(seed)}
	return scenario
}

func TestARobotWithNoStartFindsItself(t *testing.T) {
	t.Parallel()
	requireRecovery(t, room, 0, noStart)
}

func TestARobotWithNoStartAndNoIDsFindsItself(t *testing.T) {
	t.Parallel()
	requireRecovery(t, func(seed uint64) sim.Scenario { return seeded("reflectors", seed) }, 0, noStart)
}

func TestAWrongStartIsOverturned(t *testing.T) {
	t.Parallel()
	requireRecovery(t, room, 0, func(config *localization.Config) {
		*config.InitialPose = config.InitialPose.Compose(localization.Pose{X: 1.8, Y: -2.4, Yaw: math.Pi / 2})
	})
}

func TestAKidnappedRobotFindsItself(t *testing.T) {
	t.Parallel()
	requireRecovery(t, func(seed uint64) sim.Scenario { return seeded("kidnap", seed) }, sim.Named("kidnap").Kidnaps[0].At, nil)
}

// The two tags that it then sees might have been moved instead, and some ids are misread. A controller ignores the covariance.
func TestARobotThatIsPutDownFarAwayDoesNotDriveOn(t *testing.T) {
	t.Parallel()
	scenario := parse(t, `
duration: 30
drive: {moves: [{for: 2}, {for: 4, forward: 0.5}]}
kidnaps: [{at: 15, to: {x: 12, y: 3}}]
landmarks: {list: [{id: 1, x: 2, y: 1.5}, {id: 2, x: 6, y: 1.5}, {id: 3, x: 3, y: -1.8}, {id: 4, x: 14, y: 1.5}, {id: 5, x: 14, y: 4.5}]}
odometry: {}
detectors: [{max_range: 4.5, field_of_view: 4.2, misses: 0.1, swapped_ids: 0.01}]`)
	for scenario.Seed = range 5 {
		var lastWrong, firstRight float64
		run(t, scenario, sim.Trial{Each: func(step sim.Step) {
			switch {
			case step.Seconds < 15 || !step.Estimate.State.HasPose():
			case step.Miss().Position > 0.5:
				lastWrong = step.Seconds - 15
			case firstRight == 0:
				firstRight = step.Seconds - 15
			}
		}})
		within(t, "seconds until the last wrong pose", lastWrong, 0, 1.5)
		within(t, "seconds until the first right one", firstRight, 1e-9, 5)
	}
}

func TestRangesOrBearingsAloneFindTheRobot(t *testing.T) {
	t.Parallel()
	for seed := range uint64(3) {
		bearings := room(seed)
		bearings.Detectors[0].Measures = sim.BearingOnly
		ranges := seeded("beacons", seed)
		ranges.Duration = 80
		for name, scenario := range map[string]sim.Scenario{"bearings": bearings, "ranges": ranges} {
			result := run(t, scenario, sim.Trial{Configure: noStart, Scored: sim.Window{From: 30}})
			within(t, name+": coverage from 30 s", result.Coverage, 0.98, 1)
			within(t, name+": position from 30 s", result.Position, 0, 0.3)
		}
	}
}

func TestASymmetricMapIsNeverCommittedTo(t *testing.T) {
	t.Parallel()
	const wandering = "drive: {wander: {min: {x: -2, y: -2}, max: {x: 2, y: 2}}}\n"
	const corners = "{id: 1, x: 4, y: 3}, {id: 2, x: -4, y: 3}, {id: 3, x: -4, y: -3}, {id: 4, x: 4, y: -3}"
	for name, text := range map[string]string{
		"a rectangle without ids": wandering + "landmarks: {survey_error: 0.005, list: [" + corners + "]}\ndetectors: [{no_ids: true, max_range: 10}]",
		"one landmark":            wandering + "landmarks: {list: [{id: 1, x: 3, y: 0}]}\ndetectors: [{}]",
		"two ranges, on a line": "drive: {moves: [{for: 60, forward: 0.2}]}\n" +
			"landmarks: {list: [{id: 1, x: 0, y: 4}, {id: 2, x: 9, y: 5}]}\ndetectors: [{measures: range, max_range: 30}]",
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(3) {
				scenario := parse(t, "odometry: {}\nstart: {x: 1, y: 0.5, yaw: 0.3}\n"+text)
				scenario.Seed = seed
				result := run(t, scenario, sim.Trial{Configure: noStart})
				if result.Poses > 0 || result.Estimator.Awaiting() == "" {
					t.Errorf("seed %d: %d poses, %.2f m off; awaiting %q", seed, result.Poses, result.Position, result.Estimator.Awaiting())
				}
			}
		})
	}
	t.Run("one more landmark settles it", func(t *testing.T) {
		scenario := parse(t, "odometry: {}\n"+wandering+"landmarks: {list: ["+corners+", {id: 5, x: 1, y: 3.5}]}\ndetectors: [{no_ids: true, max_range: 10}]")
		result := run(t, scenario, sim.Trial{Configure: noStart})
		within(t, "coverage", result.Coverage, 0.8, 1)
		within(t, "position", result.Position, 0, 0.1)
	})
}
