package trials

import (
	"math"
	"strings"

	"landmark_ekf/internal/sim"
)

// rig is a site with one global sensor, and what a healthy robot reaches there.
type rig struct {
	equip   func(s *sim.Scenario)
	error   float64 // m: the median
	outside float64 // s on end with the truth outside the 99.9 % ellipsoid. A fix's error lasts, and so may an excursion.
}

var rigs = map[string]rig{
	"tags": {func(s *sim.Scenario) { onWalls(s).FieldOfView = 1.3 }, 0.025, 3},
	"laser": {func(s *sim.Scenario) {
		d := onWalls(s)
		d.NoIDs, d.MaxRange, d.RangeNoise, d.BearingNoise = true, 8, 0.02, 0.004
	}, 0.012, 3},
	"uwb": {func(s *sim.Scenario) {
		d := onWalls(s)
		d.Measures, d.RangeIs, d.MaxRange, d.RangeNoise = sim.RangeOnly, sim.Slant, 30, 0.08
		s.Landmarks.List = []sim.Landmark{{ID: 0, Z: 2.5}, {ID: 1, X: 13, Z: 2.5}, {ID: 2, X: 13, Y: 8, Z: 2.5}, {ID: 3, Y: 8, Z: 2.5}}
	}, 0.04, 3},
	"pose": {func(s *sim.Scenario) {
		s.Pose = sim.DefaultPoseFixes()
		s.Pose.Noise, s.Pose.Drift, s.Pose.DriftTime = 0.03, 0.04, 3
	}, 0.06, 5},
	"rtk":  {func(s *sim.Scenario) { outdoors(s, 0.02) }, 0.035, 3},
	"gnss": {func(s *sim.Scenario) { outdoors(s, 1.2) }, 1.8, 25},
}

// eastWall lists the ids on the wall that the robot first drives towards. The west wall's follow them.
var eastWall = []int{0, 1, 2, 3}

// onWalls puts landmarks unevenly round a room of 13 by 8 m, and returns the sensor that sees them.
func onWalls(s *sim.Scenario) *sim.Detector {
	add := func(count int, at func(along float64) (x, y float64)) {
		for i := range count {
			id := len(s.Landmarks.List)
			x, y := at((float64(i) + 0.5 + 0.3*math.Sin(float64(id*id))) / float64(count))
			s.Landmarks.List = append(s.Landmarks.List, sim.Landmark{ID: id, X: x, Y: y})
		}
	}
	add(len(eastWall), func(along float64) (x, y float64) { return 13, 8 * along })
	add(len(eastWall), func(along float64) (x, y float64) { return 0, 8 * along })
	add(7, func(along float64) (x, y float64) { return 13 * along, 0 })
	add(7, func(along float64) (x, y float64) { return 13 * along, 8 })
	s.Detectors = []sim.Detector{sim.DefaultDetector()}
	s.Detectors[0].Misses, s.Detectors[0].Latency = 0.1, 0.03
	return &s.Detectors[0]
}

// outdoors makes the tour larger and faster, and gives it a receiver with an error of sigma metres.
func outdoors(s *sim.Scenario, sigma float64) {
	s.Drive.Speed = 1.2
	for i := range s.Drive.Route {
		s.Drive.Route[i].X *= 2
		s.Drive.Route[i].Y *= 2
	}
	s.Start.X, s.Start.Y = 2*s.Start.X, 2*s.Start.Y
	s.GNSS = sim.DefaultGNSS()
	s.GNSS.Rate, s.GNSS.Noise, s.GNSS.Drift, s.GNSS.DriftTime = 5, 0.3*sigma, 0.95*sigma, 30
}

func globalTiming(s *sim.Scenario) *sim.Timing {
	if s.GNSS != nil {
		return &s.GNSS.Timing
	}
	return &s.Detectors[0].Timing
}

func side(seed uint64) float64 { return float64(2*int(seed%2) - 1) }

// healthyRobot tours a site with slightly wrong scales. Each seed meets the onset at another place.
func healthyRobot(rigName string, seed uint64) sim.Scenario {
	s := sim.DefaultScenario()
	s.Seed, s.Duration, s.Step, s.Start = seed, runEnd, 0.025, sim.Pose{X: 2, Y: 1.5}
	s.Drive.Moves = []sim.Move{{For: 2 + 1.7*float64(seed)}}
	s.Drive.Route = []sim.Waypoint{{X: 11, Y: 1.5}, {X: 11, Y: 6.5}, {X: 7, Y: 5}, {X: 2, Y: 6.5}, {X: 2, Y: 1.5}}
	s.Odometry = sim.DefaultOdometry()
	s.Odometry.SpeedScale, s.Odometry.TurnScale = 1+0.01*side(seed), 1-0.02*side(seed/2)
	site, more, _ := strings.Cut(rigName, "+")
	rigs[site].equip(&s)
	switch more {
	case "imu":
		s.IMU = sim.DefaultIMU()
		s.IMU.Rate, s.IMU.GyroNoise, s.IMU.GyroBias = 20, 0.002, 0.005
	case "vo":
		s.VisualOdometry = sim.DefaultOdometry()
		o := s.VisualOdometry
		o.DistanceNoise, o.HeadingNoise, o.TurnNoise, o.Variance = 0.004, 0.002, 0.004, 1e-4
	}
	return s
}
