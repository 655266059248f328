package trials

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
)

// Told the true noise of a calibrated robot, the filter must be neither too sure nor too cautious.
func TestNEESAndNISAreChiSquare(t *testing.T) {
	t.Parallel()
	const runs, none = 200, 1e-6
	scenario := parse(t, `
duration: 20
step: 0.05
drive: {speed: 0.4, wander: {min: {x: -3, y: -3}, max: {x: 3, y: 3}}}
landmarks: {list: [{id: 1, x: 6, y: 1}, {id: 2, x: -4, y: 5}, {id: 3, x: -2, y: -6}]}
odometry: {distance_noise: 0.04, turn_noise: 0.05, heading_noise: 0.03}
detectors: [{rate: 1, max_range: 20, range_noise: 0.1, bearing_noise: 0.03}]`)
	for _, filter := range []string{"ekf", "ukf"} {
		var nees, nis float64
		var rows int
		told := func(config *localization.Config) {
			exactCalibration(config)
			config.Filter, config.AdaptiveNoise, config.MapSigma = filter, false, 0
			config.InitialSigmaXY, config.InitialSigmaYaw = 0.001, 0.001
			o, wheels := config.Sensors[0].Model.(*localization.OdometryConfig), scenario.Odometry
			o.DistanceNoise, o.HeadingNoise, o.HeadingNoiseInTurns = wheels.DistanceNoise, wheels.HeadingNoise, wheels.TurnNoise
			o.DistanceNoiseInTurns, o.SidewaysNoise, o.SidewaysNoiseInTurns, o.SpeedWander, o.SpeedWanderShare = none, none, none, none, none
			l, detector := config.Sensors[1].Model.(*localization.LandmarkConfig), scenario.Detectors[0]
			l.RangeNoise, l.BearingNoise, l.RangeNoiseShare, l.BearingNoiseAcross = detector.RangeNoise, detector.BearingNoise, none, none
			l.RangeWander, l.RangeWanderShare, l.BearingWander, l.BearingWanderAcross = none, none, none, none
			config.Observe = func(u *localization.Update) {
				if u.IsSighting {
					nis, rows = nis+u.NIS, rows+u.Rows
				}
			}
		}
		for seed := range uint64(runs) {
			scenario.Seed = seed
			var last sim.Step // one pose from each run, so that they are independent
			run(t, scenario, sim.Trial{Configure: told, Each: func(step sim.Step) { last = step }})
			nees += last.Miss().NEES
		}
		chiSquare := func(what string, sum float64, dof int) {
			n := float64(dof)
			within(t, filter+": "+what+" for each degree of freedom", sum/n, kalman.ChiSquareGate(0.005, dof)/n, kalman.ChiSquareGate(0.995, dof)/n)
		}
		chiSquare("NEES", nees, 3*runs)
		chiSquare("NIS", nis, rows)
	}
}

// drawnRobot returns a robot with a camera, whose calibration, mount, map and start err as the defaults expect, and that wrong start.
// Each sensor's noise is within a factor of three of the ordinary. Every other robot has an IMU.
func drawnRobot(seed uint64) (s sim.Scenario, startError localization.Pose) {
	random := rand.New(rand.NewPCG(seed, 0))
	draw := func(p localization.Prior) float64 { return p.Value + p.Sigma*random.NormFloat64() }
	noisiness := func() float64 { return math.Pow(3, 2*random.Float64()-1) }
	config, wheels, gyro, lens := localization.DefaultConfig(), localization.DefaultOdometry(), localization.DefaultIMU(), localization.DefaultLandmarks()

	s = sim.DefaultScenario()
	s.Seed, s.Duration, s.Step = seed, 60, 0.05
	s.Drive.Wander = &sim.Area{Min: sim.Point{X: -4, Y: -4}, Max: sim.Point{X: 4, Y: 4}}
	s.Landmarks = sim.Landmarks{Scatter: 36, Area: sim.Area{Min: sim.Point{X: -8, Y: -8}, Max: sim.Point{X: 8, Y: 8}}, SurveyError: config.MapSigma}

	o, noise := sim.DefaultOdometry(), noisiness()
	o.DistanceNoise, o.HeadingNoise, o.TurnNoise = noise*o.DistanceNoise, noise*o.HeadingNoise, noise*o.TurnNoise
	o.SpeedScale, o.TurnScale, o.Curvature = draw(wheels.SpeedScale), draw(wheels.TurnScale), draw(wheels.Curvature)
	o.SlipAngle, o.TimeOffset = draw(wheels.SlipAngle), -draw(wheels.Lead)
	s.Odometry = o

	u := sim.DefaultIMU()
	u.Rate, u.GyroNoise = 20, noisiness()*u.GyroNoise
	u.GyroBias, u.GyroScale, u.AccelerationBias = draw(gyro.GyroBias), 1/draw(gyro.GyroScale), draw(gyro.AccelerationBias)
	if seed%2 == 1 {
		s.IMU = u
	}

	d, noise := sim.DefaultDetector(), noisiness()
	d.FieldOfView, d.RangeNoise, d.BearingNoise = 1.4, noise*d.RangeNoise, noise*d.BearingNoise
	d.RangeDrift, d.BearingDrift, d.DriftTime, d.DriftDistance = lens.RangeWander, lens.BearingWander, 5, 0.5
	d.RangeScale, d.RangeOffset, d.BearingScale = draw(lens.RangeScale), draw(lens.RangeOffset), 1+draw(lens.BearingStretch)
	d.MountError = sim.Pose{X: draw(lens.MountErrorX), Y: draw(lens.MountErrorY), Yaw: -draw(lens.BearingOffset)}
	if d.TimeOffset, d.Latency = draw(lens.TimeOffset), 0.1; draw(lens.DepthShare) > 0.5 {
		d.RangeIs = sim.Depth
	}
	s.Detectors = []sim.Detector{d}
	position := localization.Prior{Sigma: config.InitialSigmaXY}
	return s, localization.Pose{X: draw(position), Y: draw(position), Yaw: draw(localization.Prior{Sigma: config.InitialSigmaYaw})}
}

// Told nothing, with calibration and noise learning on, the filter must still be neither too sure nor too cautious.
func TestTheCovarianceIsTrueUnderDefaults(t *testing.T) {
	t.Parallel()
	const runs = 300
	// The filter allows for some errors that these robots lack, so its variance may be up to twice the true one.
	const leastShare = 0.5
	// One pose from each run at each instant, so that they are independent: while it learns, and when it has.
	instants := []float64{10, 59}
	sums := make([]struct{ position, heading, outside float64 }, len(instants))
	gate := kalman.ChiSquareGate(0.999, 3)
	for seed := range uint64(runs) {
		scenario, startError := drawnRobot(seed)
		next := 0
		run(t, scenario, sim.Trial{
			Configure: func(config *localization.Config) { *config.InitialPose = config.InitialPose.Compose(startError) },
			Each: func(step sim.Step) {
				if next == len(instants) || step.Seconds < instants[next] {
					return
				}
				if !step.Estimate.State.HasPose() {
					t.Errorf("robot %d is %v at %.0f s", seed, step.Estimate.State, step.Seconds)
				} else {
					sum, miss := &sums[next], step.Miss()
					c, x, y := step.Estimate.Covariance, step.Estimate.Pose.X-step.Truth.X, step.Estimate.Pose.Y-step.Truth.Y
					sum.position += (c[1][1]*x*x - 2*c[0][1]*x*y + c[0][0]*y*y) / (c[0][0]*c[1][1] - c[0][1]*c[0][1])
					if sum.heading += miss.Heading * miss.Heading / c[2][2]; miss.NEES > gate {
						sum.outside++
					}
				}
				next++
			},
		})
	}
	for i, sum := range sums {
		bound := func(what string, total float64, dof int) {
			n := float64(dof)
			what = fmt.Sprintf("at %.0f s: NEES of %s for each degree of freedom", instants[i], what)
			within(t, what, total/n, leastShare*kalman.ChiSquareGate(0.001, dof)/n, kalman.ChiSquareGate(0.999, dof)/n)
		}
		bound("position", sum.position, 2*runs)
		bound("heading", sum.heading, runs)
		within(t, "poses outside their 99.9 % ellipsoid", sum.outside, 0, 3) // four would happen once in 3,800
	}
}

func TestCalibrationThatIsNotLearntStaysAndCountsAsDoubt(t *testing.T) {
	t.Parallel()
	var all pool
	for seed := range uint64(4) {
		scenario := seeded("room", seed)
		scenario.Duration, scenario.Odometry.SpeedScale, scenario.Detectors[0].RangeScale = 60, 1.04, 0.96
		result := run(t, scenario, sim.Trial{Configure: func(c *localization.Config) { c.SelfCalibration = false }})
		all.add(result.Score)
		for _, value := range result.Estimator.Calibration() {
			if !value.IsNoise && math.Abs(value.Value-value.Given.Value) > 1e-9 {
				t.Errorf("%s went from %g to %g", value.Name, value.Given.Value, value.Value)
			}
		}
	}
	within(t, "in95", all.in95(), 0.9, 1)
}
