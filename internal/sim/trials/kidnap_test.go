package trials

import (
	"math"
	"math/rand/v2"
	"testing"

	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
)

// A robot that stands sees the same few landmarks again and again, so it must judge a kidnapping by them alone.

const kidnapAt = 12.0 // s

// standsAmong parks the robot at the origin, with a sensor that sees all round as far as 3 m.
func standsAmong(s *sim.Scenario, places ...sim.Point) {
	s.Duration, s.Start, s.Drive.Route, s.Drive.Moves = 25, sim.Pose{}, nil, []sim.Move{{For: 25}}
	s.Detectors[0].MaxRange, s.Detectors[0].FieldOfView, s.Landmarks.List = 3, 2*math.Pi, nil
	for id, p := range places {
		s.Landmarks.List = append(s.Landmarks.List, sim.Landmark{ID: id, X: p.X, Y: p.Y})
	}
}

func TestOneTagIsEnoughToDoubtAPose(t *testing.T) {
	t.Parallel()
	for _, away := range []float64{1, 2, 3, 5, 12} {
		m := mishap{plant: func(s *sim.Scenario) {
			standsAmong(s, sim.Point{X: -2.5}, sim.Point{X: 2.5 + away})
			s.Kidnaps = []sim.Kidnap{{At: kidnapAt, To: sim.Pose{X: away + 0.5, Y: 0.5, Yaw: 0.3 * float64(s.Seed)}}}
		}}
		within(t, "seconds outside", longestExcursion(t, m, "tags", 8), 0, 3)
	}
}

func TestWhatWasSeenBeforeAKidnappingDoesNotVouchForThePose(t *testing.T) {
	t.Parallel()
	m := mishap{plant: func(s *sim.Scenario) {
		standsAmong(s, sim.Point{X: 2}, sim.Point{Y: 2}, sim.Point{X: -1.5, Y: -1}, sim.Point{X: 1, Y: -1.5}, sim.Point{X: 12}, sim.Point{X: 10, Y: 2})
		s.Pushes = []sim.Push{{Window: sim.Window{From: kidnapAt - 4, To: kidnapAt - 3}, Sideways: 0.5, Turn: 0.3}} // fills the search's memory
		s.Kidnaps = []sim.Kidnap{{At: kidnapAt, To: sim.Pose{X: 10}}}
	}}
	within(t, "seconds outside", longestExcursion(t, m, "tags", 8), 0, 1.5)
}

var reflectors = []sim.Point{{X: 2}, {Y: 2.4}, {X: -1.5, Y: -1}, {X: 1, Y: -1.7}}

func TestLandmarksWithoutIDsThatAllVanishTellOfAKidnapping(t *testing.T) {
	t.Parallel()
	m := mishap{plant: func(s *sim.Scenario) {
		standsAmong(s, append([]sim.Point{{X: 11.1, Y: 0.4}, {X: 8.6, Y: 1}, {X: 10, Y: -2.8}}, reflectors...)...)
		s.Kidnaps = []sim.Kidnap{{At: kidnapAt, To: sim.Pose{X: 10}}}
	}}
	within(t, "seconds outside", longestExcursion(t, m, "laser", 8), 0, 3)
}

func TestAPoseOutlastsAViewThatIsBlocked(t *testing.T) {
	t.Parallel()
	const cleared = kidnapAt + 5
	for _, things := range []int{1, 3} { // that stand in the way, and that the map lacks
		s := healthyRobot("laser", 1)
		standsAmong(&s, reflectors...)
		for id := range reflectors {
			by := sim.Point{X: 100}
			if id < things {
				by = sim.Point{X: -0.6 * reflectors[id].X, Y: 0.3 - 0.4*reflectors[id].Y}
			}
			s.Landmarks.Moved = append(s.Landmarks.Moved, sim.Moved{ID: id, At: kidnapAt, By: by}, sim.Moved{ID: id, At: cleared, By: sim.Point{X: -by.X, Y: -by.Y}})
		}
		wrong := 0
		_, err := sim.Run(s, sim.Trial{Each: func(step sim.Step) {
			switch state := step.Estimate.State; {
			case state.HasPose() && step.Miss().NEES > nees999, step.Seconds > cleared+1.5 && state != localization.Tracking:
				wrong++
			case things == 1 && step.Seconds > 1 && !state.HasPose():
				wrong++
			}
		}})
		if err != nil || wrong > 0 {
			t.Errorf("with %d things in the way, %d poses were wrong or missing: %v", things, wrong, err)
		}
	}
}

func TestTheCovarianceCoversFixesThatStayElsewhere(t *testing.T) {
	t.Parallel()
	m := mishap{plant: func(s *sim.Scenario) {
		s.Duration, s.Drive.Route, s.Drive.Moves = 25, nil, []sim.Move{{For: 25}}
		s.Kidnaps = []sim.Kidnap{{At: kidnapAt, To: sim.Pose{X: 10, Y: float64(s.Seed), Yaw: float64(s.Seed)}}}
	}}
	within(t, "seconds outside", longestExcursion(t, m, "rtk", 8), 0, 3)
}

func TestKidnappingsAllOverAWarehouseAreNoticed(t *testing.T) {
	t.Parallel()
	const runs = 100
	for _, c := range []struct {
		name    string
		noIDs   bool
		allowed float64
	}{{"tags", false, 2}, {"no ids", true, 5}} {
		m := mishap{unseen: true, plant: func(s *sim.Scenario) {
			seed, random := s.Seed, rand.New(rand.NewPCG(s.Seed, 0))
			*s = sim.Named("warehouse")
			s.Seed, s.Duration, s.Detectors[0].MaxRange, s.Detectors[0].NoIDs, s.Detectors[0].SwappedIDs = seed, 30, 5, c.noIDs, 0
			if seed%2 == 0 {
				s.Drive.Parked = windows(sim.Window{From: 6 + 10*random.Float64(), To: s.Duration})
			}
			s.Kidnaps = []sim.Kidnap{{At: 20, To: sim.Pose{X: 19 * random.Float64(), Y: 6 * random.Float64(), Yaw: 2 * math.Pi * random.Float64()}}}
		}}
		within(t, c.name+": runs that are outside for over 3 s", longExcursions(t, m, "tags", runs), 0, c.allowed)
	}
}

// Two bearings fit many a wrong pose after a turn, and three do on the circle through their landmarks.
func TestKidnappingsUnderBearingsAloneAreNoticed(t *testing.T) {
	t.Parallel()
	m := mishap{unseen: true, plant: func(s *sim.Scenario) {
		random := rand.New(rand.NewPCG(s.Seed, 0))
		at := 20 + 30*random.Float64()
		s.Duration, s.Drive.Moves, s.Detectors[0].Measures = at+15, nil, sim.BearingOnly
		s.Drive.Parked = windows(sim.Window{From: at - 4, To: s.Duration})
		s.Kidnaps = []sim.Kidnap{{At: at, To: sim.Pose{X: 1 + 11*random.Float64(), Y: 1 + 6*random.Float64(), Yaw: 2 * math.Pi * random.Float64()}}}
	}}
	within(t, "runs of 200 that are outside for over 3 s", longExcursions(t, m, "tags", 200), 0, 12)
}

// The wall bears the ids of the one opposite, so it fits a pose at the other end of the room.
func TestAMisprintedWallIsNoKidnappingOnceAnotherTagHasFittedBesideIt(t *testing.T) {
	t.Parallel()
	m := mishap{plant: func(s *sim.Scenario) {
		s.Duration, s.Drive.Moves, s.Detectors[0].MaxRange = 40, nil, 4+2*rand.New(rand.NewPCG(s.Seed, 0)).Float64()
		for _, id := range eastWall {
			s.Landmarks.Misprints = append(s.Landmarks.Misprints, sim.Misprint{ID: id, Shows: 2*len(eastWall) - 1 - id})
		}
	}}
	within(t, "seconds outside", longestExcursion(t, m, "tags", 40), 0, 3)
}

func TestAnIDThatIsMisreadForASecondDoesNotLoseThePose(t *testing.T) {
	t.Parallel()
	for seconds, want := range map[float64]bool{1: false, 4: true} {
		s := healthyRobot("tags", 1)
		standsAmong(&s, sim.Point{X: 2}, sim.Point{X: 12})
		s.Detectors[0].Rate = 30
		for id, by := range []float64{10, -10} { // the two change places
			s.Landmarks.Moved = append(s.Landmarks.Moved, sim.Moved{ID: id, At: kidnapAt, By: sim.Point{X: by}}, sim.Moved{ID: id, At: kidnapAt + seconds, By: sim.Point{X: -by}})
		}
		lost, last := false, localization.Waiting
		_, err := sim.Run(s, sim.Trial{Each: func(step sim.Step) {
			last = step.Estimate.State
			lost = lost || last == localization.Lost
		}})
		if err != nil || lost != want || last != localization.Tracking {
			t.Errorf("misread for %g s: lost is %v, and the state at the end %v: %v", seconds, lost, last, err)
		}
	}
}
