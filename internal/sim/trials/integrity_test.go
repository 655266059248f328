package trials

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"
	"testing"

	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
)

// Most faults begin at onset. A run goes on for long enough after it to show what was learnt.
const onset, runEnd = 45.0, 100.0 // s

func lasting(seconds float64) sim.Window { return sim.Window{From: onset, To: onset + seconds} }

func windows(w sim.Window) []sim.Window { return []sim.Window{w} }

// mishap is one kind of fault, and what the estimator may lose by it.
type mishap struct {
	name  string
	rigs  string // each a name in rigs, with +imu or +vo for more motion sensors
	plant func(s *sim.Scenario)
	// mislead changes the set-up. Side is 1 or -1, by the seed.
	mislead func(c *localization.Config, side float64)

	unseen   bool    // no motion sensor feels it, so time counts only while landmarks or fixes could show it
	outside  float64 // s that an excursion may last, where that is more than the rig's
	growth   float64 // of the rig's median error; a fault that is unseen may cost unseenGrowth
	heading  float64 // rad of median error, where that is the point
	coverage float64 // where it is less than 0.9
	teaches  string  // the sensors of which something new is rightly learnt
}

// unseenGrowth allows for the time in which a filter places the robot afresh.
const unseenGrowth = 1.3

const (
	everyRig  = "tags laser uwb pose rtk gnss"
	exactRigs = "tags laser uwb pose rtk"
)

var mishaps = []mishap{
	{name: "none", rigs: everyRig + " tags+imu tags+vo rtk+imu gnss+imu"},
	{name: "no start", rigs: everyRig, coverage: 0.6, teaches: "all", mislead: func(c *localization.Config, _ float64) { c.InitialPose = nil }},

	// Nothing is broken.
	{name: "no odometry", rigs: "tags uwb pose rtk", growth: 3, teaches: "all", plant: func(s *sim.Scenario) { s.Odometry = nil }},
	{name: "no odometry and no start", rigs: "tags uwb rtk gnss", growth: 3, teaches: "all", plant: func(s *sim.Scenario) { s.Odometry = nil },
		mislead: func(c *localization.Config, _ float64) { c.InitialPose = nil }},
	{name: "late odometry and no start", rigs: "uwb rtk", growth: 1.3, coverage: 0.8, teaches: "all",
		plant:   func(s *sim.Scenario) { s.Odometry.Dropouts = windows(sim.Window{To: 12}) },
		mislead: func(c *localization.Config, _ float64) { c.InitialPose = nil }},
	{name: "payload", rigs: "tags uwb rtk", growth: 1.5, teaches: "odom", plant: func(s *sim.Scenario) {
		s.Odometry.Slips = []sim.Slip{{Window: lasting(runEnd), Share: 0.03}}
		globalTiming(s).Dropouts = windows(sim.Window{From: onset + 25, To: onset + 40})
	}},
	{name: "warming gyro", rigs: "tags+imu gnss+imu", teaches: "imu", plant: func(s *sim.Scenario) {
		s.IMU.GyroBiasRamp, globalTiming(s).Dropouts = 2e-5, windows(lasting(20))
	}},
	{name: "batches", rigs: "tags+imu laser", growth: 1.5, teaches: "odom imu", plant: func(s *sim.Scenario) {
		if s.Odometry.Batch = 0.2; s.IMU != nil {
			s.IMU.Batch = 0.2
		}
	}},
	{name: "stamped on arrival", rigs: "tags rtk", growth: 1.5, teaches: "all", plant: func(s *sim.Scenario) { s.Odometry.StampJitter = 0.04 }},
	{name: "odometry stamped late", rigs: "laser rtk", growth: 2.5, teaches: "all", plant: func(s *sim.Scenario) { s.Odometry.TimeOffset = 0.06 }},
	{name: "coarse ticks", rigs: "tags uwb", teaches: "odom", plant: func(s *sim.Scenario) { s.Odometry.Tick = 0.005 }},
	{name: "long parking", rigs: "gnss+imu", plant: func(s *sim.Scenario) {
		const stay = 2 * 3600 // s. The run ends before more driving could mend what was learnt.
		s.Duration, s.Step, s.Drive.Parked = onset+stay+5, 0.1, windows(lasting(stay))
		s.Odometry.Rate, s.IMU.Rate, s.GNSS.Rate = 10, 10, 1
	}},
	{name: "askew", rigs: "tags", heading: 0.01, teaches: "landmarks", plant: func(s *sim.Scenario) { s.Detectors[0].MountError.Yaw = 0.05 }},
	{name: "over a code", rigs: "tags+imu", teaches: "all", plant: func(s *sim.Scenario) {
		s.Landmarks.List, s.Drive.Parked = nil, windows(sim.Window{To: 10})
		for i := range 26 * 16 {
			s.Landmarks.List = append(s.Landmarks.List, sim.Landmark{ID: i, X: float64(i%26)/2 + 0.008, Y: float64(i/26)/2 - 0.004})
		}
		d := &s.Detectors[0]
		d.Rate, d.MinRange, d.MaxRange, d.FieldOfView, d.RangeNoise, d.BearingNoise, d.PositionNoise = 15, 0, 0.15, 2*math.Pi, 0, 0, 0.001
	}, mislead: func(c *localization.Config, _ float64) { // the start is given as the code's place
		c.InitialPose.X, c.InitialPose.Y = c.InitialPose.X+0.008, c.InitialPose.Y-0.004
	}},
	{name: "biased anchors", rigs: "uwb", growth: 1.5, outside: 5, teaches: "landmarks", plant: func(s *sim.Scenario) {
		d := &s.Detectors[0]
		d.RangeDrift, d.DriftTime, d.DriftDistance = 0.1, 1e9, 1e9
	}},
	{name: "float for a while", rigs: "rtk+imu", growth: 1.5, plant: func(s *sim.Scenario) { s.GNSS.Spells = []sim.Spell{{Window: lasting(20), Scale: 20}} }},
	{name: "plain fixes, then RTK", rigs: "rtk+imu", plant: func(s *sim.Scenario) { s.GNSS.Spells = []sim.Spell{{Window: sim.Window{To: 15}, Scale: 75}} }},
	{name: "two antennas", rigs: "rtk", heading: 0.006, teaches: "odom", plant: func(s *sim.Scenario) {
		s.Heading = sim.DefaultHeadings()
		s.Heading.Noise = 0.004
	}},

	// The robot does not move as a motion sensor says.
	{name: "wall", rigs: exactRigs + " tags+imu uwb+imu", unseen: true, plant: func(s *sim.Scenario) { s.Stuck = windows(lasting(6)) }},
	{name: "wall", rigs: "gnss", unseen: true, outside: 45, growth: 1.5, plant: func(s *sim.Scenario) { s.Stuck = windows(lasting(6)) }},
	{name: "door sill", rigs: "tags laser uwb", unseen: true, plant: func(s *sim.Scenario) { s.Stuck = windows(lasting(1.5)) }},
	{name: "creeping slip", rigs: "tags laser uwb", unseen: true, plant: func(s *sim.Scenario) {
		s.Odometry.Slips = []sim.Slip{{Window: lasting(6), Forward: 0.25}}
	}},
	{name: "pushed", rigs: exactRigs, unseen: true, plant: func(s *sim.Scenario) {
		s.Drive.Parked = windows(sim.Window{From: onset - 8, To: onset + 8})
		s.Pushes = []sim.Push{{Window: lasting(1), Forward: -0.3, Sideways: 0.4 * side(s.Seed), Turn: 0.3}}
	}},
	{name: "carried", rigs: exactRigs, unseen: true, coverage: 0.75, plant: func(s *sim.Scenario) {
		s.Drive.Parked = windows(sim.Window{From: onset - 3, To: onset + 12})
		s.Pushes = []sim.Push{{Window: lasting(5), Sideways: 0.6, Turn: 0.4 * side(s.Seed)}}
	}},
	{name: "bumped", rigs: "tags laser uwb rtk", unseen: true, plant: func(s *sim.Scenario) {
		s.Pushes = []sim.Push{{Window: lasting(0.5), Turn: side(s.Seed)}}
	}},
	{name: "flat tyre", rigs: "laser uwb rtk", growth: 1.5, teaches: "odom", plant: flattenTyre},
	{name: "flat tyre", rigs: "tags", growth: 1.5, teaches: "odom landmarks", plant: flattenTyre}, // a part passes for noise of the bearings
	{name: "frozen vo", rigs: "tags+vo uwb+vo", plant: func(s *sim.Scenario) { s.VisualOdometry.Freezes = windows(lasting(6)) }},
	{name: "frozen vo that says so, blind", rigs: "tags+vo", plant: func(s *sim.Scenario) {
		s.VisualOdometry.Freezes, s.VisualOdometry.FrozenVariance = windows(lasting(6)), 1
		globalTiming(s).Dropouts = windows(sim.Window{From: onset - 5, To: onset + 12})
	}},
	{name: "dead gyro", rigs: "tags+imu uwb+imu rtk+imu", teaches: "odom imu", plant: func(s *sim.Scenario) { s.IMU.DeadGyro = windows(sim.Window{To: runEnd}) }},
	{name: "gyro dies for a while", rigs: "tags+imu rtk+imu", plant: func(s *sim.Scenario) { s.IMU.DeadGyro = windows(lasting(25)) }},
	{name: "flipped gyro", rigs: "tags+imu uwb+imu", teaches: "odom imu", plant: func(s *sim.Scenario) { s.IMU.GyroScale = -1 }},
	{name: "heading as an IMU", rigs: "rtk+imu", heading: 0.006, plant: func(s *sim.Scenario) {
		s.Heading = sim.DefaultHeadings()
		s.Heading.Noise, s.Heading.AsIMU, s.Heading.StatesVariance = 0.004, true, true
	}},

	// A global sensor, the map or the set-up is wrong.
	{name: "wrong start", rigs: everyRig, unseen: true, coverage: 0.7, mislead: func(c *localization.Config, side float64) {
		*c.InitialPose = c.InitialPose.Compose(localization.Pose{X: 2.4, Y: 1.8, Yaw: 2 * side})
	}},
	// Nothing can show it in the 7 s for which the robot may stand at first.
	{name: "wrong first heading", rigs: "uwb rtk", outside: 7 + 3, coverage: 0.8, mislead: func(c *localization.Config, side float64) {
		c.InitialPose.Yaw += side * math.Pi / 2
	}},
	{name: "wrong compass", rigs: "rtk+imu gnss+imu", outside: 10, teaches: "imu", plant: func(s *sim.Scenario) {
		s.IMU.AbsoluteYaw, s.IMU.YawOffset = true, 1.2*side(s.Seed)
	}},
	{name: "disturbed compass", rigs: "tags rtk", teaches: "odom", plant: func(s *sim.Scenario) {
		s.Heading = sim.DefaultHeadings()
		s.Heading.Jumps = []sim.Jump{{Window: lasting(15), By: sim.Pose{Yaw: 0.6}}}
	}},
	{name: "moved shelf", rigs: "tags laser", outside: 8, plant: func(s *sim.Scenario) {
		for _, id := range eastWall {
			s.Landmarks.Moved = append(s.Landmarks.Moved, sim.Moved{ID: id, At: onset, By: sim.Point{X: -0.25, Y: 0.3 * side(s.Seed)}})
		}
	}},
	{name: "printed twice", rigs: "tags", growth: 1.3, coverage: 0.8, plant: func(s *sim.Scenario) {
		for _, id := range eastWall {
			s.Landmarks.Misprints = append(s.Landmarks.Misprints, sim.Misprint{ID: id, Shows: id + len(eastWall)})
		}
	}},
	{name: "heights left out", rigs: "uwb", growth: 2.5, outside: 10, teaches: "landmarks", plant: func(s *sim.Scenario) { s.Landmarks.FlatMap = true }},
	{name: "hidden anchor", rigs: "uwb", growth: 1.3, plant: func(s *sim.Scenario) {
		for i, excess := range []float64{0.4, 1.2, 0.7} {
			from := 25 * float64(i+1)
			s.Detectors[0].Detours = append(s.Detectors[0].Detours, sim.Detour{Window: sim.Window{From: from, To: from + 7}, ID: (i + int(s.Seed)) % 4, Excess: excess})
		}
	}},
	{name: "moved anchor", rigs: "uwb uwb+imu", growth: 1.3, plant: moveAnchor},
	{name: "multipath", rigs: "gnss+imu", plant: func(s *sim.Scenario) { s.GNSS.Jumps = []sim.Jump{{Window: lasting(10), By: sim.Pose{X: 5, Y: -6}}} }},
	{name: "street canyon", rigs: "gnss", teaches: "gnss", plant: func(s *sim.Scenario) {
		s.GNSS.StatedScale = 0.4 // every second another set of satellites, with its own claim and its own error
		for at := 0.0; at < runEnd; at++ {
			second := sim.Window{From: at, To: at + 1}
			s.GNSS.Spells = append(s.GNSS.Spells, sim.Spell{Window: second, Scale: 3 + math.Sin(at*at)})
			s.GNSS.Jumps = append(s.GNSS.Jumps, sim.Jump{Window: second, By: sim.Pose{X: 2 * math.Sin(3*at*at), Y: 2 * math.Cos(5*at*at)}})
		}
	}},
	{name: "jumping poses", rigs: "pose", plant: func(s *sim.Scenario) {
		s.Pose.Jumps = []sim.Jump{{Window: lasting(5), By: sim.Pose{X: 0.8, Y: -0.6, Yaw: 0.2}}}
	}},
	{name: "optimist", rigs: "gnss+imu", teaches: "gnss", plant: func(s *sim.Scenario) { s.GNSS.StatedScale = 0.33 }},
	{name: "pessimist", rigs: "gnss+imu", growth: 2, teaches: "gnss", plant: func(s *sim.Scenario) { s.GNSS.StatedScale = 6 }},
	{name: "positions only", rigs: "pose", growth: 1.2, teaches: "all", plant: func(s *sim.Scenario) { s.Pose.NoYaw = true }},
}

func flattenTyre(s *sim.Scenario) {
	s.Odometry.Slips = []sim.Slip{{Window: lasting(runEnd), Share: 0.12, Turn: 0.03 * side(s.Seed)}}
}

func TestNoMishapGivesAConfidentlyWrongPose(t *testing.T) {
	t.Parallel()
	healthy := map[string]func() ([]outcome, error){}
	for _, m := range mishaps {
		for rigName := range strings.FieldsSeq(m.rigs) {
			if healthy[rigName] == nil {
				healthy[rigName] = sync.OnceValues(func() ([]outcome, error) { return new(mishap).trySeeds(rigName) })
			}
			baseline := healthy[rigName]
			t.Run(m.name+"/"+rigName, func(t *testing.T) {
				t.Parallel()
				faulty, err := m.trySeeds(rigName)
				sound, soundErr := baseline()
				if err := cmp.Or(err, soundErr); err != nil {
					t.Fatal(err)
				}
				site, _, _ := strings.Cut(rigName, "+")
				m.judgePoses(t, rigs[site], faulty)
				m.judgeLearning(t, faulty, sound)
			})
		}
	}
}

func (m *mishap) judgePoses(t *testing.T, r rig, outcomes []outcome) {
	typical := func(of func(outcome) float64) float64 { return median(figures(outcomes, of)) }
	outside := figures(outcomes, func(o outcome) float64 { return o.outside })
	within(t, "seconds on end outside the 99.9 % ellipsoid, the worst seed aside", outside[len(outside)-2], 0, max(r.outside, m.outside))
	growth := cmp.Or(m.growth, 1)
	if m.unseen {
		growth = max(growth, unseenGrowth)
	}
	within(t, "error", typical(func(o outcome) float64 { return o.error }), 0, r.error*growth)
	within(t, "heading error", typical(func(o outcome) float64 { return o.heading }), 0, cmp.Or(m.heading, math.Pi))
	// Going lost, or claiming nothing, is no way out. A true covariance has a median NEES of 2.4.
	within(t, "coverage", typical(func(o outcome) float64 { return o.coverage }), cmp.Or(m.coverage, 0.9), math.Inf(1))
	within(t, "NEES", typical(func(o outcome) float64 { return o.nees }), 0.12, 8)
}

// judgeLearning holds what was learnt by the end to what the same robots learnt with no fault.
func (m *mishap) judgeLearning(t *testing.T, faulty, sound []outcome) {
	const mostSigmas, mostGrowth = 3, 2
	for key, first := range faulty[0].learnt {
		if m.teaches == "all" || slices.Contains(strings.Fields(m.teaches), key[0]) {
			continue
		}
		var changes []float64
		for seed := range faulty {
			got, has := faulty[seed].learnt[key]
			switch want, had := sound[seed].learnt[key]; {
			case !has || !had:
			case got.IsNoise:
				changes = append(changes, got.Value/want.Value)
			case got.Value != want.Value:
				changes = append(changes, math.Abs(got.Value-want.Value)/math.Hypot(got.Sigma, want.Sigma))
			default:
				changes = append(changes, 0)
			}
		}
		switch change := median(changes); {
		case len(changes) == 0: // the healthy robot has no such sensor
		case first.IsNoise && !(change <= mostGrowth):
			t.Errorf("%s of %s is %.1f times that of a healthy run", key[1], key[0], change)
		case !first.IsNoise && !(change <= mostSigmas):
			t.Errorf("%s of %s is %.1f sigmas from that of a healthy run", key[1], key[0], change)
		}
	}
}
