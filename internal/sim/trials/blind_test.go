package trials

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
)

// A sensor that reports nothing may be covered, behind a wall, or on a robot that was carried to where no landmark is.

const blindAt = 10.0 // s

// downAnAisle drives at 1 m/s between two rows of landmarks, of which several are always in view.
func downAnAisle(rigName string, seed uint64) sim.Scenario {
	s := healthyRobot(rigName, seed)
	s.Duration, s.Start, s.Drive.Route, s.Drive.Moves = 30, sim.Pose{}, nil, []sim.Move{{For: 30, Forward: 1}}
	s.Detectors[0].MaxRange, s.Detectors[0].FieldOfView, s.Landmarks.List = 5, 3, nil
	for id := range 30 {
		s.Landmarks.List = append(s.Landmarks.List, sim.Landmark{ID: id, X: 1.3*float64(id) + 0.5*math.Sin(float64(id*id)), Y: 2 * side(uint64(id))})
	}
	return s
}

// blindness is what follows blindAt.
type blindness struct {
	driven float64 // m until the robot is first lost, or +Inf
	lastAt float64 // s: when it is last lost
	events []localization.Event
}

func watchBlindness(t *testing.T, s sim.Scenario, blindDistance float64) blindness {
	t.Helper()
	b := blindness{driven: math.Inf(1)}
	run(t, s, sim.Trial{
		Configure: func(c *localization.Config) {
			c.Announce = func(e localization.Event) { b.events = append(b.events, e) }
			for _, sensor := range c.Sensors {
				if model, ok := sensor.Model.(*localization.LandmarkConfig); ok && blindDistance > 0 {
					model.BlindDistance = blindDistance
				}
			}
		},
		Each: func(step sim.Step) {
			if step.Seconds > blindAt && step.Estimate.State == localization.Lost {
				b.driven, b.lastAt = min(b.driven, step.Seconds-blindAt), step.Seconds
			}
		},
	})
	return b
}

func TestARobotThatIsCarriedOutOfSightDoesNotDriveOn(t *testing.T) {
	t.Parallel()
	for _, rigName := range []string{"tags", "laser"} {
		for seed := range uint64(5) {
			s := downAnAisle(rigName, seed)
			s.Kidnaps = []sim.Kidnap{{At: blindAt, To: sim.Pose{Y: 30}}}
			b := watchBlindness(t, s, 0)
			within(t, rigName+": metres on the wrong pose", b.driven, 2, 6.6)
			if len(b.events) != 1 || b.events[0].Kind != localization.PoseLost || b.events[0].Sensor < 0 {
				t.Errorf("%s: want one loss that names the sensor, got %+v", rigName, b.events)
			}
		}
	}
}

func TestAPoseComesBackWhenACoverIsTakenOff(t *testing.T) {
	t.Parallel()
	for _, rigName := range []string{"tags", "laser"} {
		s := downAnAisle(rigName, 1)
		s.Detectors[0].Covered = windows(sim.Window{From: blindAt, To: blindAt + 10})
		within(t, rigName+": seconds until it is back", watchBlindness(t, s, 0).lastAt-blindAt-10, 0, 1)
	}
}

func TestBlindnessThatShowsNoKidnappingKeepsThePose(t *testing.T) {
	t.Parallel()
	long := windows(sim.Window{From: blindAt, To: blindAt + 15})
	for name, c := range map[string]struct {
		plant         func(s *sim.Scenario, d *sim.Detector)
		blindDistance float64
	}{
		"a short cover": {plant: func(_ *sim.Scenario, d *sim.Detector) {
			d.Covered = windows(sim.Window{From: blindAt, To: blindAt + 2.5})
		}},
		"a silent sensor":    {plant: func(_ *sim.Scenario, d *sim.Detector) { d.Dropouts = long }},
		"standing":           {plant: func(s *sim.Scenario, d *sim.Detector) { d.Covered, s.Drive.Parked = long, long }},
		"another sensor":     {plant: func(s *sim.Scenario, d *sim.Detector) { d.Covered, s.Pose = long, sim.DefaultPoseFixes() }},
		"the end of the map": {plant: func(s *sim.Scenario, _ *sim.Detector) { s.Landmarks.List = s.Landmarks.List[:10] }},
		"blind_distance":     {plant: func(_ *sim.Scenario, d *sim.Detector) { d.Covered = long }, blindDistance: 40},
		"a site that often blocks the view": {plant: func(_ *sim.Scenario, d *sim.Detector) {
			d.Covered = []sim.Window{{From: 3, To: 6}, {From: blindAt, To: blindAt + 7}}
		}},
	} {
		s := downAnAisle("tags", 1)
		c.plant(&s, &s.Detectors[0])
		if b := watchBlindness(t, s, c.blindDistance); b.lastAt > 0 {
			t.Errorf("%s: lost after %.1f s", name, b.driven)
		}
	}
}

func TestRacksThatHideLandmarksSeldomLoseThePose(t *testing.T) {
	t.Parallel()
	const runs, racks = 200, 16
	losses := 0.0
	for seed := range uint64(runs) {
		s, random := seeded("warehouse", seed), rand.New(rand.NewPCG(seed, 1))
		if d := &s.Detectors[0]; seed%2 == 1 {
			d.NoIDs, d.FieldOfView, d.Rate = true, 2*math.Pi, 10
		}
		s.Duration = 65
		for range racks { // beside the aisles
			x, y := 2+4*float64(random.IntN(5))+1.3*side(random.Uint64()), 0.7+2*random.Float64()
			s.Detectors[0].Screens = append(s.Detectors[0].Screens, sim.Screen{From: sim.Point{X: x, Y: y}, To: sim.Point{X: x, Y: y + 2.6}})
		}
		if slices.ContainsFunc(watchBlindness(t, s, 0).events, func(e localization.Event) bool { return e.Kind == localization.PoseLost && e.Sensor >= 0 }) {
			losses++
		}
	}
	within(t, "runs that are lost for seeing nothing", losses, 0, 1)
}

func TestARobotMayLeaveARoomAndDriveBehindItsWalls(t *testing.T) {
	t.Parallel()
	for seed := range uint64(20) {
		s := healthyRobot("tags", seed)
		s.Duration, s.Drive.Moves = 110, []sim.Move{{For: 2}}
		s.Drive.Route = []sim.Waypoint{{X: 11, Y: 1.5}, {X: 11, Y: 6.5}, {X: 1, Y: 6.5}, {X: 1, Y: 9.2}, {X: 14.2, Y: 9.2}, {X: 14.2, Stop: 100}}
		d, corner := &s.Detectors[0], sim.Point{X: 13.05, Y: 8.05}
		d.FieldOfView, d.Rate = []float64{1.3, 4.2}[seed%2], 10
		d.Screens = []sim.Screen{{From: sim.Point{X: 1.6, Y: corner.Y}, To: corner}, {From: corner, To: sim.Point{X: corner.X, Y: -1}}}
		if b := watchBlindness(t, s, 0); b.lastAt > 0 {
			t.Errorf("seed %d: lost after %.1f s", seed, blindAt+b.driven)
		}
	}
}
