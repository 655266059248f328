package trials

import (
	"math"
	"math/rand/v2"
	"testing"

	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
)

// These faults leave a part of the pose that no reading shows. Every seed must keep the promise.

// onAGrid puts the landmarks 4 m apart, farther in every direction than the sensor sees.
func onAGrid(s *sim.Scenario) {
	s.Landmarks.List, s.Detectors[0].MaxRange = nil, 10
	for i := range 11 * 9 {
		s.Landmarks.List = append(s.Landmarks.List, sim.Landmark{ID: i, X: 4*float64(i%11) - 13.1, Y: 4*float64(i/11) - 12.7})
	}
}

func TestChanceMatchesDoNotLeadAWrongStartOnToAGrid(t *testing.T) {
	t.Parallel()
	var seed float64
	m := mishap{
		plant: func(s *sim.Scenario) { onAGrid(s); s.Duration, s.Drive.Moves, seed = 12, nil, float64(s.Seed) },
		mislead: func(c *localization.Config, _ float64) { // every pose that fits is far from it
			*c.InitialPose = c.InitialPose.Compose(localization.Pose{X: 2, Y: 1.8 + 0.4*math.Sin(seed*seed), Yaw: 0.6 + 0.01*seed})
		},
	}
	within(t, "seconds outside", longestExcursion(t, m, "laser", 40), 0, 3)
}

func TestCalibrationDoesNotAbsorbAStartThatIsAMetreOrTwoWrong(t *testing.T) {
	t.Parallel()
	var random *rand.Rand
	m := mishap{
		unseen: true,
		plant: func(s *sim.Scenario) {
			s.Duration, s.Drive.Moves, random = 25, []sim.Move{{For: 2}}, rand.New(rand.NewPCG(s.Seed, 0))
		},
		mislead: func(c *localization.Config, _ float64) {
			upTo := func(most float64) float64 { return most * (2*random.Float64() - 1) }
			*c.InitialPose = c.InitialPose.Compose(localization.Pose{X: upTo(2), Y: upTo(2), Yaw: upTo(0.5)})
		},
	}
	for _, rigName := range []string{"tags", "laser", "uwb"} {
		within(t, rigName+": runs of 300 that are outside for over 3 s", longExcursions(t, m, rigName, 300), 0, 3)
	}
}

func TestAStartThatClaimsTooSureAHeadingIsOverturnedByRanges(t *testing.T) {
	t.Parallel()
	m := mishap{
		plant: func(s *sim.Scenario) { s.Duration, s.Drive.Moves = 20, nil },
		mislead: func(c *localization.Config, side float64) {
			c.InitialPose.Yaw, c.InitialSigmaXY, c.InitialSigmaYaw = c.InitialPose.Yaw+0.15*side, 0.03, 0.01
		},
	}
	within(t, "seconds outside, in the median run", median(excursions(t, m, "uwb", 21)), 0, 10) // ranges show it only after some metres
}

func TestWheelsThatSpinInATurnLeaveTheHeadingOpenUnderRanges(t *testing.T) {
	t.Parallel()
	m := mishap{plant: func(s *sim.Scenario) {
		s.Start, s.Drive.Route, s.Drive.Moves = sim.Pose{X: 6, Y: 3}, nil, []sim.Move{{For: 2}, {For: runEnd, Forward: 0.3, Turn: 0.5}}
		s.Duration, s.Stuck = onset+20, windows(lasting(6))
	}}
	within(t, "seconds outside", longestExcursion(t, m, "uwb", 8), 0, 3)
}

func TestARobotThatIsCarriedMayGoRoundTheOnlyTagInView(t *testing.T) {
	t.Parallel()
	m := mishap{plant: func(s *sim.Scenario) {
		s.Duration, s.Start, s.Drive.Route, s.Drive.Moves = 25, sim.Pose{}, nil, []sim.Move{{For: 25}}
		s.Landmarks.List = []sim.Landmark{{X: 3}}
		s.Pushes = []sim.Push{{Window: sim.Window{From: 10, To: 15}, Forward: -0.3, Sideways: 0.4, Turn: -0.11}}
	}}
	within(t, "seconds outside", longestExcursion(t, m, "tags", 8), 0, 3)
}

func TestACloseRowOfLandmarksDoesNotTrapThePoseOnePitchOff(t *testing.T) {
	t.Parallel()
	var seed float64
	m := mishap{
		plant: func(s *sim.Scenario) {
			s.Duration, s.Landmarks.List, s.Detectors[0].MaxRange, seed = 30, nil, 3, float64(s.Seed)
			for i := range 2 * 42 {
				s.Landmarks.List = append(s.Landmarks.List, sim.Landmark{ID: i, X: 0.45*float64(i/2) - 3, Y: 8 * float64(i%2)})
			}
		},
		mislead: func(c *localization.Config, _ float64) { c.InitialPose.X += 0.4 * math.Sin(seed*seed+1) },
	}
	within(t, "seconds outside", longestExcursion(t, m, "laser", 10), 0, 3)
}
