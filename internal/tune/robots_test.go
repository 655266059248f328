package tune_test

import (
	"math"
	"testing"

	"landmark_ekf/internal/sim"
)

// Each robot is tuned on one drive, and scored on a minute's drive among other landmarks.
func TestTunedRobotsAreMoreAccurateAndStayHonest(t *testing.T) {
	t.Parallel()
	const robots = 6
	var logRatio, in95 float64
	for seed := range uint64(robots) {
		scenario := sim.RandomRobot(seed)
		var sensors []string
		if scenario.IMU == nil {
			sensors = append(sensors, "sensors.imu.enabled:=false")
		}
		given, drive, _ := simulate(t, scenario, sensors...)
		tuned := run(t, given, drive).Set
		scenario.Seed, scenario.Duration = scenario.Seed+1000, 60
		given, drive, track := simulate(t, scenario, sensors...)
		tuned.Setup.Estimator.Map = given.Setup.Estimator.Map
		before, after := score(given, drive, track), score(tuned, drive, track)
		logRatio, in95 = logRatio+math.Log(after.Position/before.Position)/robots, in95+after.In95/robots
	}
	if t.Logf("error after over before %.2f, in95 %.2f", math.Exp(logRatio), in95); logRatio >= 0 || in95 < 0.9 {
		t.Error("want a smaller error, and in95 of at least 0.9")
	}
}
