package trials

import (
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
			config.Filter, config.SelfCalibration, config.AdaptiveNoise, config.MapSigma = filter, false, false, 0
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
