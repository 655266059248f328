package trials

import (
	"math"
	"testing"

	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
)

var utm = sim.Point{X: 612345, Y: 9123456}

// reckonedMiss returns how far the raw odometer and gyro stray during a window, from a perfect start.
func reckonedMiss(t *testing.T, scenario sim.Scenario, outage sim.Window) float64 {
	scenario.Duration = outage.To
	s, err := sim.New(scenario)
	if err != nil {
		t.Fatal(err)
	}
	var pose localization.Pose
	for event := range s.Events() {
		switch reading := event.Reading.(type) {
		case *localization.Odometry:
			pose = pose.Compose(localization.Pose{X: reading.Twist.Forward / scenario.Odometry.Rate})
			if event.Stamp <= sim.Stamp(outage.From) {
				pose = s.Truth(event.Stamp)
			}
		case *localization.IMU:
			pose.Yaw += reading.YawRate / scenario.IMU.Rate
		}
	}
	off := pose.Between(s.Truth(sim.Stamp(outage.To)))
	return math.Hypot(off.X, off.Y)
}

func TestATunnel(t *testing.T) {
	t.Parallel()
	const seeds = 60
	var inside, poses float64
	gate := kalman.ChiSquareGate(0.95, 2)
	var ours, reckoned, before, after, entrySpread, exitSpread float64
	for seed := range uint64(seeds) {
		scenario := seeded("tunnel", seed)
		outage := scenario.GNSS.Dropouts[0]
		scenario.Duration = outage.To + 20
		var entry, exit, end sim.Step
		result := run(t, scenario, sim.Trial{Scored: outage, Each: func(step sim.Step) {
			if end = step; step.Seconds < outage.From {
				entry = step
			} else if step.Seconds < outage.To {
				exit, poses = step, poses+1
				c, x, y := step.Estimate.Covariance, step.Estimate.Pose.X-step.Truth.X, step.Estimate.Pose.Y-step.Truth.Y
				if (c[1][1]*x*x-2*c[0][1]*x*y+c[0][0]*y*y)/(c[0][0]*c[1][1]-c[0][1]*c[0][1]) < gate {
					inside++
				}
			}
		}})
		if result.Coverage < 1 || end.Estimate.State != localization.Tracking {
			t.Fatalf("seed %d: coverage %.2f in the tunnel, and %v after it", seed, result.Coverage, end.Estimate.State)
		}
		ours, reckoned = math.Hypot(ours, result.Final), math.Hypot(reckoned, reckonedMiss(t, scenario, outage))
		before, after = math.Hypot(before, entry.Miss().Position), math.Hypot(after, end.Miss().Position)
		entrySpread += entry.Estimate.Covariance[0][0] + entry.Estimate.Covariance[1][1]
		exitSpread += exit.Estimate.Covariance[0][0] + exit.Estimate.Covariance[1][1]
	}
	t.Logf("error at the exit %.2f m", ours/math.Sqrt(seeds))
	within(t, "share of the tunnel with the truth inside the 95 % ellipse", inside/poses, 0.90, 0.99)
	within(t, "spread at the exit over that at the entry", math.Sqrt(exitSpread/entrySpread), 1.5, math.Inf(1))
	within(t, "error at the exit over that of dead reckoning", ours/reckoned, 0, 0.5)
	within(t, "error 20 s after over that at the entry", after/before, 0, 1.5)
}

func TestUTMCoordinatesChangeNothing(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"kidnap", "reflectors", "tunnel"} {
		for _, filter := range []string{"ekf", "ukf"} {
			scenario, trial := sim.Named(name), sim.Trial{Configure: func(config *localization.Config) { config.Filter = filter }}
			near := run(t, scenario, trial)
			scenario.Origin = utm
			far := run(t, scenario, trial)
			within(t, name+", "+filter+": error far from the origin over near", far.Position/near.Position, 0.98, 1.02)
			within(t, name+", "+filter+": spread far from the origin over near", far.Spread/near.Spread, 0.98, 1.02)
		}
	}
}

// The robot is slow and its messages few, so that the week takes seconds.
func TestAWeekStaysConsistent(t *testing.T) {
	t.Parallel()
	const day = 24 * 3600
	scenario := parse(t, `
duration: 604800
step: 0.5
drive: {speed: 0.15, turn_rate: 0.2, wander: {min: {x: -6, y: -6}, max: {x: 6, y: 6}}}
landmarks: {scatter: 16, area: {min: {x: -8, y: -8}, max: {x: 8, y: 8}}}
odometry: {rate: 1, speed_scale: 1.03, turn_scale: 0.96, resets: [200000]}
detectors: [{rate: 0.05, range_scale: 1.02, range_drift: 0.02, bearing_drift: 0.005, dropouts: [{from: 300000, to: 300600}]}]`)
	scenario.Origin = utm
	var days [8]pool
	outage, heldInOutage := scenario.Detectors[0].Dropouts[0], true
	run(t, scenario, sim.Trial{Scored: sim.Window{To: 1}, Each: func(step sim.Step) {
		if !step.Estimate.State.HasPose() {
			return
		}
		miss, c := step.Miss(), step.Estimate.Covariance
		if math.IsNaN(miss.NEES) || math.IsInf(miss.NEES, 0) {
			t.Fatalf("at %.0f s the pose is %v with covariance %v", step.Seconds, step.Estimate.Pose, c)
		}
		// The one long outage is a single draw of a large error, which would swamp its day's mean.
		if outage.From <= step.Seconds && step.Seconds < outage.To+60 {
			heldInOutage = heldInOutage && miss.NEES < kalman.ChiSquareGate(0.999, 3)
			return
		}
		score := truth.Score{Poses: 1, Position: miss.Position, Heading: miss.Heading, Spread: math.Sqrt(c[0][0] + c[1][1])}
		if miss.NEES < truth.NEES95 {
			score.In95 = 1
		}
		days[int(step.Seconds/day)].add(score)
	}})
	if !heldInOutage {
		t.Error("the truth leaves the 99.9 % ellipsoid during the outage")
	}
	for _, today := range days[:7] {
		within(t, "a day's coverage", today.poses/day, 0.99, 1)
		within(t, "a day's in95", today.in95(), 0.90, 1)
		within(t, "a day's spread over position", today.spreadRatio(), 0.7, 2)
	}
	within(t, "position error on the last day over the first", days[6].positionRMSE()/days[0].positionRMSE(), 0, 1.2)
	within(t, "heading error on the last day over the first", days[6].headingRMSE()/days[0].headingRMSE(), 0, 1.2)
}
