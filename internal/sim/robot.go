package sim

import (
	"math"
	"reflect"
	"slices"

	"landmark_ekf/internal/limits"
	"landmark_ekf/localization"
)

const (
	// Endless is the longest duration that a scenario may have, in seconds.
	Endless = 1e7
	// commandTimeout is that of ros2_control's drive controllers, so a robot whose controller has died stops.
	commandTimeout = 0.5 // s
	pushDuration   = 1   // s
)

// Robot is a simulation that is steered from outside, between calls of EventsUntil. The scenario's faults still come
// at their times, but its moves and its route are not driven. A method refuses what a scenario could not hold either.
type Robot struct {
	*Simulation
	// Floor holds the start, the landmarks and all places that the scenario names, in the map.
	Floor Area
}

// NewRobot returns a scenario's robot, standing at its start.
func NewRobot(scenario Scenario) (*Robot, error) {
	drive := scenario.Drive
	scenario.Drive = Drive{Speed: drive.Speed, TurnRate: drive.TurnRate, Acceleration: drive.Acceleration, Holonomic: scenario.holonomic()}
	s, err := New(scenario)
	if err != nil {
		return nil, err
	}
	s.world.pushes = append(slices.Clone(s.world.pushes), Push{}) // the last is that of Push
	return &Robot{s, s.floor(drive)}, nil
}

// Command has the wheels make a velocity, within the drive's acceleration. Only a holonomic base drives sideways.
func (r *Robot) Command(now localization.Time, velocity localization.Twist) error {
	move := Move{commandTimeout, velocity.Forward, velocity.Sideways, velocity.Turn}
	if !r.Scenario.Drive.Holonomic {
		move.Sideways = 0
	}
	if err := validateValue(reflect.ValueOf(move), "", limits.Limits{}); err != nil {
		return err
	}
	d := &r.catchUp(now).driver
	d.Moves, d.movesDone, d.moveStart = append(d.Moves[:0], move), 0, Seconds(now)
	return nil
}

// Push adds a velocity in the base frame for a second, unnoticed by the wheels.
func (r *Robot) Push(now localization.Time, velocity localization.Twist) error {
	push := Push{Window{Seconds(now), Seconds(now) + pushDuration}, velocity.Forward, velocity.Sideways, velocity.Turn}
	if err := validateValue(reflect.ValueOf(push), "", limits.Limits{}); err != nil {
		return err
	}
	w := r.catchUp(now)
	w.pushes[len(w.pushes)-1] = push
	return nil
}

// Kidnap puts the robot at a pose in the map, unnoticed by its motion sensors.
func (r *Robot) Kidnap(now localization.Time, to localization.Pose) error {
	pose := Pose{X: to.X - r.Scenario.Origin.X, Y: to.Y - r.Scenario.Origin.Y, Yaw: to.Yaw}
	if err := validateValue(reflect.ValueOf(pose), "", limits.Limits{}); err != nil {
		return err
	}
	w := r.catchUp(now)
	later := slices.IndexFunc(append(w.kidnaps, Kidnap{At: math.Inf(1)}), func(k Kidnap) bool { return k.At > Seconds(now) })
	w.kidnaps = slices.Insert(w.kidnaps, later, Kidnap{Seconds(now), pose})
	return nil
}

// catchUp drives on to now, so that a change leaves the past as it was.
func (r *Robot) catchUp(now localization.Time) *world {
	r.world.at(Seconds(now))
	return r.world
}

func (s *Simulation) floor(drive Drive) Area {
	start := s.inMap(s.Scenario.Start.place())
	floor := Area{Point{start.X, start.Y}, Point{start.X, start.Y}}
	add := func(x, y float64) {
		floor = Area{Point{min(floor.Min.X, x), min(floor.Min.Y, y)}, Point{max(floor.Max.X, x), max(floor.Max.Y, y)}}
	}
	origin := s.Scenario.Origin
	for _, waypoint := range drive.Route {
		add(origin.X+waypoint.X, origin.Y+waypoint.Y)
	}
	for _, kidnap := range s.Scenario.Kidnaps {
		add(origin.X+kidnap.To.X, origin.Y+kidnap.To.Y)
	}
	if area := drive.Wander; area != nil {
		add(origin.X+area.Min.X, origin.Y+area.Min.Y)
		add(origin.X+area.Max.X, origin.Y+area.Max.Y)
	}
	if s.Map != nil {
		for _, l := range s.Map.Landmarks() {
			add(l.X, l.Y)
		}
	}
	return floor
}
