package trials

import (
	"math"
	"testing"

	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
)

func TestAHundredOtherRobots(t *testing.T) {
	t.Parallel()
	var all pool
	for seed := range uint64(100) {
		scenario := sim.RandomRobot(seed)
		result := run(t, scenario, sim.Trial{})
		all.add(result.Score)
		// A robot has diverged if it loses its pose, is far more wrong than it claims, or is off by a tenth of its sensor's reach.
		if result.Coverage < 0.98 || result.Position > 3*result.Spread || result.Position > scenario.Detectors[0].MaxRange/10 {
			t.Errorf("robot %d diverges: %+v", seed, result.Score)
		}
	}
	t.Logf("position %.3f m, spread over position %.2f", all.positionRMSE(), all.spreadRatio())
	within(t, "in95", all.in95(), 0.90, 0.99)
}

// meanRatio returns the mean, over robots, of the position error with a change over that without it.
func meanRatio(t *testing.T, robot func(seed uint64) sim.Scenario, with, without func(*localization.Config)) float64 {
	const robots = 12
	sum := 0.0
	for seed := range uint64(robots) {
		sum += run(t, robot(seed), sim.Trial{Configure: with}).Position / run(t, robot(seed), sim.Trial{Configure: without}).Position
	}
	return sum / robots
}

func TestSelfCalibrationCostsACalibratedRobotLittle(t *testing.T) {
	t.Parallel()
	calibrated := func(seed uint64) sim.Scenario { return sim.RandomRobot(seed).Calibrated() }
	ratio := meanRatio(t, calibrated, nil, exactCalibration)
	within(t, "error with self-calibration over without", ratio, 0, 1.2)
}

func TestTheUKFIsAsGoodAsTheEKF(t *testing.T) {
	t.Parallel()
	ratio := meanRatio(t, sim.RandomRobot, func(config *localization.Config) { config.Filter = "ukf" }, nil)
	within(t, "error of the UKF over that of the EKF", ratio, 0, 1.1)
}

func TestTheIMUHalvesTheHeadingErrorOfSlippingWheels(t *testing.T) {
	t.Parallel()
	for seed := range uint64(5) {
		scenario := seeded("slip", seed)
		with, bias := run(t, scenario, sim.Trial{}), scenario.IMU.GyroBias
		scenario.IMU = nil
		within(t, "heading error with the IMU over without", with.Heading/run(t, scenario, sim.Trial{}).Heading, 0, 0.5)
		within(t, "gyro bias found over true", learnt(t, with, "gyro_bias").Value/bias, 0.9, 1.1)
	}
}

func TestAMecanumBaseLearnsItsSidewaysScale(t *testing.T) {
	t.Parallel()
	for seed := range uint64(5) {
		scenario := healthyRobot("tags", seed)
		scenario.Drive.Holonomic = true
		for i := range scenario.Drive.Route {
			scenario.Drive.Route[i].Slide = true
		}
		exact := run(t, scenario, sim.Trial{})
		scenario.Odometry.StrafeLoss = 0.15
		lossy := run(t, scenario, sim.Trial{})
		within(t, "error with the loss over without", lossy.Position/exact.Position, 0, 1.2)
		within(t, "sideways scale", learnt(t, lossy, "sideways_scale").Value, 0.83, 0.87)
		within(t, "speed scale found over true", learnt(t, lossy, "speed_scale").Value/scenario.Odometry.SpeedScale, 0.98, 1.02)
	}
}

func TestEveryKindOfSensorTracksHonestly(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, scenario string
		change         func(*sim.Scenario)
		position       float64 // m
	}{
		{"warehouse", "warehouse", nil, 0.15},
		{"camera", "camera", nil, 0.12},
		{"reflectors", "reflectors", nil, 0.03},
		{"ranges only", "beacons", nil, 0.25},
		{"bearings only", "room", func(s *sim.Scenario) { s.Detectors[0].Measures = sim.BearingOnly }, 0.06},
		{"pose fixes", "room", func(s *sim.Scenario) { s.Detectors, s.Pose = nil, sim.DefaultPoseFixes() }, 0.06},
		{"twist only", "room", func(s *sim.Scenario) { s.Odometry.NoPose = true }, 0.04},
	} {
		t.Run(c.name, func(t *testing.T) {
			var all pool
			for seed := range uint64(4) {
				scenario := seeded(c.scenario, seed)
				if c.change != nil {
					c.change(&scenario)
				}
				result := run(t, scenario, sim.Trial{})
				all.add(result.Score)
				if result.Coverage < 0.98 {
					t.Errorf("seed %d: coverage %.3f", seed, result.Coverage)
				}
			}
			within(t, "position", all.positionRMSE(), 0, c.position)
			within(t, "in95", all.in95(), 0.85, 1)
			// These robots have exact maps, mounts and clocks. The filter cannot know that, and must allow for errors in them.
			const unknowable = 0.015 // m
			within(t, "spread over position", all.spreadRatio(), 0.6, 2.5+unknowable/all.positionRMSE())
		})
	}
}

func TestCalibrationStaysPutWhenTheMotionRevealsNothing(t *testing.T) {
	t.Parallel()
	const robot = "duration: 300\nstep: 0.05\nodometry: {}\nimu: {rate: 20}\ndetectors: [{range_drift: 0.02, bearing_drift: 0.005}]\n"
	const circling = "drive: {moves: [{for: 300, forward: 0.4, turn: 0.2}]}\n"
	for name, text := range map[string]string{
		"standing":         "landmarks: {scatter: 6, area: {min: {x: -4, y: -4}, max: {x: 4, y: 4}}}",
		"driving straight": "drive: {moves: [{for: 300, forward: 0.5}]}\nlandmarks: {scatter: 80, area: {min: {x: -5, y: -4}, max: {x: 155, y: 4}}}",
		"one landmark":     circling + "landmarks: {list: [{id: 1, x: 0, y: 2}]}",
	} {
		t.Run(name, func(t *testing.T) {
			result := run(t, parse(t, robot+text), sim.Trial{})
			calibration := result.Estimator.Calibration()
			if len(calibration) == 0 {
				t.Fatal("no calibration is reported")
			}
			// The robot is calibrated, so each value starts at its truth.
			for _, value := range calibration {
				if moved := math.Abs(value.Value - value.Given.Value); !value.IsNoise && moved > min(value.Given.Sigma, 4*value.Sigma) {
					t.Errorf("%s wandered from %g ± %g to %.4g ± %.2g", value.Name, value.Given.Value, value.Given.Sigma, value.Value, value.Sigma)
				}
			}
			within(t, "in95", result.In95, 0.85, 1)
		})
	}
}
