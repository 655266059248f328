// Package sim simulates a robot, its landmarks and its imperfect sensors.
//
// It uses the estimator's types but none of its models, so that a mistake cannot cancel itself. A scenario and its seed
// fix every reading. The path and each sensor draw from their own random streams, so changing one leaves the others
// as they were. A run of any length takes constant memory.
package sim

import "slices"

// Scenario describes one run. Its times are seconds from the start.
type Scenario struct {
	Description string  `yaml:"description"`
	Seed        uint64  `yaml:"seed"`
	Duration    float64 `yaml:"duration" range:"0.1,1e7"`
	// Step is how long the robot holds each velocity. A longer one makes a long run cheaper.
	Step float64 `yaml:"step" range:"0.001,1"`
	// Origin is added to every position in the map, the truth and the fixes.
	Origin Point `yaml:"origin"`
	Start  Pose  `yaml:"start"`
	Drive  Drive `yaml:"drive"`
	// Kidnaps move the robot without its motion sensors noticing.
	Kidnaps []Kidnap `yaml:"kidnaps"`
	// Pushes move it, and Stuck holds it, without its wheels noticing. An IMU and a visual odometry notice.
	Pushes    []Push    `yaml:"pushes"`
	Stuck     []Window  `yaml:"stuck"`
	Landmarks Landmarks `yaml:"landmarks"`
	// Ground tilts what a bag holds. The readings of events are not levelled, so a slope needs a bag.
	Ground Ground `yaml:"ground"`

	Odometry  *Odometry  `yaml:"odometry,omitempty"`
	IMU       *IMU       `yaml:"imu,omitempty"`
	Detectors []Detector `yaml:"detectors"`
	Pose      *PoseFixes `yaml:"pose,omitempty"`
	GNSS      *GNSS      `yaml:"gnss,omitempty"`
	Heading   *Headings  `yaml:"heading,omitempty"`
	// VisualOdometry follows the body where Odometry follows the wheels.
	VisualOdometry *Odometry `yaml:"visual_odometry,omitempty"`
}

// Point is a position or a displacement, in metres.
type Point struct {
	X float64 `yaml:"x"`
	Y float64 `yaml:"y"`
}

// Pose is a place in the plane, with a height where it is a sensor's.
type Pose struct {
	X   float64 `yaml:"x"`
	Y   float64 `yaml:"y"`
	Z   float64 `yaml:"z"`
	Yaw float64 `yaml:"yaw"`
}

// Area is a rectangle along the axes.
type Area struct {
	Min Point `yaml:"min"`
	Max Point `yaml:"max"`
}

// Window is the time from From up to To.
type Window struct {
	From float64 `yaml:"from" range:"0,1e7"`
	To   float64 `yaml:"to" range:"0,1e7"`
}

// Kidnap puts the robot somewhere else.
type Kidnap struct {
	At float64 `yaml:"at" range:"0,1e7"`
	To Pose    `yaml:"to"`
}

// Push is a velocity in the base frame on top of what the wheels make.
type Push struct {
	Window   `yaml:",inline"`
	Forward  float64 `yaml:"forward" range:"-100,100"`  // m/s
	Sideways float64 `yaml:"sideways" range:"-100,100"` // m/s
	Turn     float64 `yaml:"turn" range:"-20,20"`       // rad/s
}

// Drive describes the motion. The robot makes its Moves, then follows its Route round and round, or else wanders in Wander,
// or else stands.
type Drive struct {
	Speed        float64    `yaml:"speed" range:"0.01,100"`        // m/s
	TurnRate     float64    `yaml:"turn_rate" range:"0.01,20"`     // rad/s at most
	Acceleration float64    `yaml:"acceleration" range:"0.01,100"` // m/s² at most
	Holonomic    bool       `yaml:"holonomic"`                     // wandering includes legs driven sideways
	Moves        []Move     `yaml:"moves"`
	Route        []Waypoint `yaml:"route"`
	Wander       *Area      `yaml:"wander,omitempty"`
	Parked       []Window   `yaml:"parked"` // it brakes wherever it is, and stands
}

// Move is a velocity in the base frame, commanded for a time.
type Move struct {
	For      float64 `yaml:"for" range:"0,1e7"`
	Forward  float64 `yaml:"forward" range:"-100,100"`
	Sideways float64 `yaml:"sideways" range:"-100,100"`
	Turn     float64 `yaml:"turn" range:"-20,20"`
}

// Waypoint is the end of one leg. The robot rounds the corner unless it stops, and after a stop it turns in place.
type Waypoint struct {
	X       float64 `yaml:"x"`
	Y       float64 `yaml:"y"`
	Stop    float64 `yaml:"stop" range:"0,1e7"` // s to stand there
	Reverse bool    `yaml:"reverse"`            // drive there backwards
	Slide   bool    `yaml:"slide"`              // drive there without turning
}

// Landmarks describes the landmarks and what is wrong with their map.
type Landmarks struct {
	List []Landmark `yaml:"list"`
	// Scatter adds this many, evenly but irregularly over Area, numbered on from the list.
	Scatter     int        `yaml:"scatter" range:"0,1000000"`
	Area        Area       `yaml:"area"`
	Height      float64    `yaml:"height"`                     // m, of the scattered ones
	SurveyError float64    `yaml:"survey_error" range:"0,100"` // m on each axis; the map does not state it
	Moved       []Moved    `yaml:"moved"`
	Misprints   []Misprint `yaml:"misprints"`
	FlatMap     bool       `yaml:"flat_map"` // the map leaves the heights out
	// On makes every landmark a tag whose yaw the map states. The scattered ones are turned at random.
	On string `yaml:"on"`
}

// Where tags are.
const (
	Wall    = "wall"
	Floor   = "floor"
	Ceiling = "ceiling"
)

// Landmark is one landmark as the map has it.
type Landmark struct {
	ID       int     `yaml:"id" range:"0,2147483647"`
	X        float64 `yaml:"x"`
	Y        float64 `yaml:"y"`
	Z        float64 `yaml:"z"`
	Yaw      float64 `yaml:"yaw" range:"-6.3,6.3"` // rad: the way that it faces, or on a floor or a ceiling that of its x axis
	Unmapped bool    `yaml:"unmapped"`             // it is seen, but left out of the map
}

// Moved displaces a landmark from its place in the map, from a time on.
type Moved struct {
	ID int     `yaml:"id"`
	At float64 `yaml:"at" range:"0,1e7"`
	By Point   `yaml:"by"`
}

// Misprint makes a landmark show another id than the map gives it.
type Misprint struct {
	ID    int `yaml:"id"`
	Shows int `yaml:"shows" range:"0,2147483647"`
}

// Timing says when a sensor measures, what it stamps and when its messages arrive.
type Timing struct {
	Rate        float64  `yaml:"rate" range:"0.01,10000"`      // Hz
	TimeOffset  float64  `yaml:"time_offset" range:"-1e9,1e9"` // s: the stamp minus the instant of measuring
	Latency     float64  `yaml:"latency" range:"0,60"`         // s from measuring to arriving
	Jitter      float64  `yaml:"jitter" range:"0,60"`          // s: up to this much more latency
	Loss        float64  `yaml:"loss" range:"0,1"`             // share of messages lost at random
	Dropouts    []Window `yaml:"dropouts"`                     // all messages are lost
	Stalls      []Window `yaml:"stalls"`                       // messages are held, and arrive together at the end
	StampJitter float64  `yaml:"stamp_jitter" range:"0,60"`    // s: a driver gets each message up to this late, and stamps it then
	Batch       float64  `yaml:"batch" range:"0,60"`           // s: a driver gets its messages this often, and gives them one stamp
}

// Scenario defaults.
const (
	defaultDuration = 60
	defaultStep     = 0.01
)

// DefaultScenario returns a minute of a robot that stands, with no sensors.
func DefaultScenario() Scenario {
	return Scenario{Seed: 1, Duration: defaultDuration, Step: defaultStep, Drive: Drive{Speed: 0.6, TurnRate: 0.9, Acceleration: 0.8}}
}

func (w Window) holds(t float64) bool { return t >= w.From && t < w.To }

func during(windows []Window, t float64) bool {
	return slices.ContainsFunc(windows, func(w Window) bool { return w.holds(t) })
}
