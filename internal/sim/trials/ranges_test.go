package trials

import (
	"math"
	"math/rand/v2"
	"testing"

	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
)

// Ranges and positions show no heading, and a filter can bend its calibration to them.

// moveAnchor moves one anchor at the onset, by 0.4 to 1.2 m.
func moveAnchor(s *sim.Scenario) {
	random := rand.New(rand.NewPCG(s.Seed, 2))
	sin, cos := math.Sincos(2 * math.Pi * random.Float64())
	distance := 0.4 + 0.8*random.Float64()
	s.Landmarks.Moved = []sim.Moved{{ID: int(s.Seed % 4), At: onset, By: sim.Point{X: distance * cos, Y: distance * sin}}}
}

// early starts the drive at once, whatever the seed, so that the onset finds the robot under way.
func early(plant func(*sim.Scenario)) mishap {
	return mishap{plant: func(s *sim.Scenario) {
		s.Drive.Moves = []sim.Move{{For: 2 + 0.4*float64(s.Seed)}}
		plant(s)
	}}
}

func TestAMovedAnchorDoesNotDrawThePoseAfterIt(t *testing.T) {
	t.Parallel()
	within(t, "runs of 50 that are outside for over 3 s", longExcursions(t, early(moveAnchor), "uwb", 50), 0, 1)
}

func TestAnchorsThatAreHiddenInTurnAreNotTakenToHaveMoved(t *testing.T) {
	t.Parallel()
	m := early(func(s *sim.Scenario) {
		random, d := rand.New(rand.NewPCG(s.Seed, 3)), &s.Detectors[0]
		for end := 20.0; end < 200; end += 20 {
			hidden := sim.Window{From: end - 3 - 7*random.Float64(), To: end}
			s.Duration, d.Detours = end+20, append(d.Detours, sim.Detour{Window: hidden, ID: random.IntN(4), Excess: 0.15 + random.Float64()})
		}
	})
	within(t, "seconds outside", longestExcursion(t, m, "uwb", 20), 0, 3)
}

func TestAMovedAnchorIsNamedWithItsNewPlace(t *testing.T) {
	t.Parallel()
	for seed := range uint64(8) {
		s := healthyRobot("uwb", seed)
		if found := run(t, s, sim.Trial{}).Estimator.Suspects(); len(found) > 0 {
			t.Errorf("a healthy run has suspects: %+v", found)
		}
		moveAnchor(&s)
		moved, found := s.Landmarks.Moved[0], run(t, s, sim.Trial{}).Estimator.Suspects()
		if len(found) != 1 || found[0].Landmark != moved.ID {
			t.Fatalf("anchor %d has moved, and the suspects are %+v", moved.ID, found)
		}
		mapped := s.Landmarks.List[moved.ID]
		within(t, "metres from its new place", math.Hypot(found[0].X-mapped.X-moved.By.X, found[0].Y-mapped.Y-moved.By.Y), 0, 0.2)
	}
}

func TestAFlatTyreDoesNotLeaveTheHeadingWrong(t *testing.T) {
	t.Parallel()
	m := early(func(s *sim.Scenario) {
		seed := float64(s.Seed)
		s.Odometry.Slips = []sim.Slip{{Window: lasting(runEnd), Share: 0.15 * math.Sin(seed*seed), Turn: 0.03 * math.Cos(3*seed*seed)}}
	})
	for _, rigName := range []string{"uwb", "rtk"} {
		within(t, rigName+": runs of 50 that are outside for over 3 s", longExcursions(t, m, rigName, 50), 0, 1)
	}
}

func TestWheelsThatSpinBeforeTheFirstPoseGiveNoWrongOne(t *testing.T) {
	t.Parallel()
	m := mishap{
		plant: func(s *sim.Scenario) {
			from := 2 + 0.05*float64(s.Seed)
			s.Duration, s.Drive.Moves, s.Stuck = 25, []sim.Move{{For: 2}}, windows(sim.Window{From: from, To: from + 2 + float64(s.Seed%4)})
		},
		mislead: func(c *localization.Config, _ float64) { c.InitialPose = nil },
	}
	within(t, "seconds outside", longestExcursion(t, m, "uwb", 50), 0, 3)
	o, err := m.try("uwb", 0)
	if err != nil {
		t.Fatal(err)
	}
	within(t, "coverage", o.coverage, 0.5, 1)
}

func TestRangesFindARobotWhoseWheelScaleIsSaidToBeUnknown(t *testing.T) {
	t.Parallel()
	m := mishap{
		plant: func(s *sim.Scenario) { s.Odometry.SpeedScale = 0.6 },
		mislead: func(c *localization.Config, _ float64) {
			c.InitialPose = nil
			for _, sensor := range c.Sensors {
				if wheels, ok := sensor.Model.(*localization.OdometryConfig); ok {
					wheels.SpeedScale.Sigma = 0.5
				}
			}
		},
	}
	outcomes, err := m.trySeeds("uwb")
	if err != nil {
		t.Fatal(err)
	}
	within(t, "coverage", median(figures(outcomes, func(o outcome) float64 { return o.coverage })), 0.7, 1)
}

func TestFastFixesShowNoHeadingWhileWheelsSpinInATurn(t *testing.T) {
	t.Parallel()
	m := mishap{plant: func(s *sim.Scenario) {
		s.Drive.Route, s.Drive.Moves = nil, []sim.Move{{For: 2}, {For: runEnd, Forward: 1.2, Turn: 0.3}}
		s.Duration, s.Stuck, s.GNSS.Rate = onset+20, windows(lasting(12)), 30
	}}
	within(t, "seconds outside", longestExcursion(t, m, "rtk", 8), 0, 3)
}
