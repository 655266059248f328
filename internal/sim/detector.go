package sim

import (
	"math"
	"math/cmplx"
	"slices"

	"landmark_ekf/localization"
)

// What a Detector measures.
const (
	RangeAndBearing = "range_bearing"
	RangeOnly       = "range"
	BearingOnly     = "bearing"
)

// What a Detector calls a range.
const (
	Planar = "planar"
	Slant  = "slant" // includes the landmark's height above the sensor
	Depth  = "depth" // along the sensor's axis, as some cameras report
)

// The message type in which a bag holds a Detector's sightings.
const (
	MRPT          = "mrpt"           // mrpt_msgs/ObservationRangeBearing, or ObservationRangeBeacon for ranges alone
	LandmarkArray = "landmark_array" // of landmark_msgs
	LandmarkList  = "landmark_list"  // of cartographer_ros_msgs: positions
	PoseArray     = "pose_array"     // of geometry_msgs: positions without ids
	ArUco         = "aruco"          // aruco_opencv_msgs/ArucoDetection: positions
)

// Detector describes a sensor of landmarks.
type Detector struct {
	Name        string `yaml:"name"`
	Timing      `yaml:",inline"`
	Measures    string  `yaml:"measures" choices:"range_bearing,range,bearing"`
	RangeIs     string  `yaml:"range_is" choices:"planar,slant,depth"`
	NoIDs       bool    `yaml:"no_ids"`
	Mount       Pose    `yaml:"mount"`       // as it is declared
	MountError  Pose    `yaml:"mount_error"` // the true mount minus the declared one
	MinRange    float64 `yaml:"min_range" range:"0,1e5"`
	MaxRange    float64 `yaml:"max_range" range:"0.01,1e5"`
	FieldOfView float64 `yaml:"field_of_view" range:"0.01,6.3"` // rad, from edge to edge

	RangeNoise      float64 `yaml:"range_noise" range:"0,100"`     // m
	RangeNoiseShare float64 `yaml:"range_noise_share" range:"0,1"` // m more for each metre of range
	BearingNoise    float64 `yaml:"bearing_noise" range:"0,3.2"`   // rad
	// PositionNoise is a white error on each axis of the plane, in m. Right under the sensor it leaves nothing of the bearing.
	PositionNoise float64 `yaml:"position_noise" range:"0,100"`
	// Each landmark has its own correlated errors of these sizes, which fade over DriftTime or DriftDistance driven.
	RangeDrift     float64 `yaml:"range_drift" range:"0,100"`
	BearingDrift   float64 `yaml:"bearing_drift" range:"0,3.2"`
	DriftTime      float64 `yaml:"drift_time" range:"0.001,1e9"`
	DriftDistance  float64 `yaml:"drift_distance" range:"0.001,1e9"`
	StatesVariance bool    `yaml:"states_variance"` // of the white noise

	RangeScale    float64 `yaml:"range_scale" range:"1e-4,1e4"` // reported over true
	RangeOffset   float64 `yaml:"range_offset"`                 // m
	BearingScale  float64 `yaml:"bearing_scale"`                // reported over true: -1 flips, and 57.3 gives degrees
	BearingOffset float64 `yaml:"bearing_offset"`               // rad

	Misses     float64  `yaml:"misses" range:"0,1"`      // share of landmarks in view that go unseen
	SwappedIDs float64  `yaml:"swapped_ids" range:"0,1"` // share of sightings with another landmark's id
	Outliers   float64  `yaml:"outliers" range:"0,1"`    // share of sightings anywhere in view
	Clutter    float64  `yaml:"clutter" range:"0,1000"`  // false sightings without id in each scan, on average
	Repeats    float64  `yaml:"repeats" range:"0,1"`     // share of scans that copy the one before
	Detours    []Detour `yaml:"detours"`
	Covered    []Window `yaml:"covered"` // it goes on reporting, and sees no landmark
	Screens    []Screen `yaml:"screens"`

	Camera      *Camera `yaml:"camera,omitempty"`
	NoTransform bool    `yaml:"no_transform"` // its mount is stated nowhere

	// The rest matters only in a bag.
	Laser       *Laser `yaml:"laser,omitempty"`
	Message     string `yaml:"message" choices:"mrpt,landmark_array,landmark_list,pose_array,aruco"`
	OpticalAxes bool   `yaml:"optical_axes"` // its positions have z forward, although its frame has x forward
}

// Detour is a time in which a landmark is hidden, so that its signal comes by a longer way.
type Detour struct {
	Window `yaml:",inline"`
	ID     int     `yaml:"id"`
	Excess float64 `yaml:"excess" range:"0,1e5"` // m
}

// Screen is a wall or a rack between two points, which hides the landmarks behind it. The robot can drive through it.
type Screen struct {
	From Point `yaml:"from"`
	To   Point `yaml:"to"`
}

// hidden reports whether a cover or a screen keeps the sensor from seeing a landmark.
func (d *Detector) hidden(t float64, sensor, landmark complex128) bool {
	apart := func(p, q, from, to complex128) bool { // p and q lie on either side of the line through the other two
		across := cmplx.Conj(to - from)
		return imag((p-from)*across)*imag((q-from)*across) < 0
	}
	return during(d.Covered, t) || slices.ContainsFunc(d.Screens, func(s Screen) bool {
		from, to := s.From.complex(), s.To.complex()
		return apart(sensor, landmark, from, to) && apart(from, to, sensor, landmark)
	})
}

// DefaultDetector returns a calibrated sensor that sees all round.
func DefaultDetector() Detector {
	return Detector{
		Timing: Timing{Rate: 5}, Measures: RangeAndBearing, RangeIs: Planar, MinRange: 0.3, MaxRange: 6, FieldOfView: 2 * math.Pi,
		RangeNoise: 0.03, BearingNoise: 0.01, DriftTime: 30, DriftDistance: 2, RangeScale: 1, BearingScale: 1, Message: MRPT,
	}
}

type scanner struct {
	Detector
	posts []post
	// near holds the posts that can be in range while the sensor stays within MaxRange of centre.
	near    []int
	centre  complex128
	drifts  map[int]*drift
	reading localization.Sightings
}

func newScanner(d Detector, posts []post) *scanner {
	s := &scanner{Detector: d, posts: posts, centre: cmplx.Inf(), drifts: map[int]*drift{}}
	if s.reading.Mount = d.Mount.mount(); d.NoTransform {
		s.reading.Mount = localization.Mount{Unstated: true}
	}
	s.NoIDs = s.NoIDs || d.Laser != nil
	return s
}

// trulyAt returns the sensor's true place, given the robot's.
func (d *Detector) trulyAt(robot place) place {
	return robot.then(place{d.Mount.place().at + d.MountError.place().at, d.Mount.Yaw + d.MountError.Yaw})
}

func (s *scanner) measure(r random, t float64, robot moment) localization.Reading {
	if r.chance(s.Repeats) {
		return &s.reading
	}
	sensor := s.trulyAt(robot.place)
	s.gather(sensor.at)
	s.reading.List = s.reading.List[:0]
	for _, i := range s.near {
		at := s.posts[i].position(t)
		distance, bearing := cmplx.Polar(sensor.sees(at))
		if distance < s.MinRange || distance > s.MaxRange || math.Abs(bearing) > s.FieldOfView/2 || s.hidden(t, sensor.at, at) || r.chance(s.Misses) {
			continue
		}
		if s.PositionNoise > 0 {
			distance, bearing = cmplx.Polar(cmplx.Rect(distance, bearing) + r.normalPoint(s.PositionNoise))
		}
		switch s.RangeIs {
		case Slant:
			distance = math.Hypot(distance, s.posts[i].z-s.Mount.Z-s.MountError.Z)
		case Depth:
			distance *= math.Cos(bearing)
		}
		for _, detour := range s.Detours {
			if detour.ID == s.posts[i].number && detour.holds(t) {
				distance += detour.Excess
			}
		}
		if s.drifts[i] == nil {
			s.drifts[i] = &drift{}
		}
		slow := s.drifts[i].advance(r, t/s.DriftTime+robot.distance/s.DriftDistance)
		distance, bearing = distance+s.RangeDrift*real(slow), bearing+s.BearingDrift*imag(slow)
		if anyDistance, anyBearing := s.anywhere(r); r.chance(s.Outliers) {
			distance, bearing = anyDistance, anyBearing
		}
		if other := i + 1 + r.IntN(max(1, len(s.posts)-1)); r.chance(s.SwappedIDs) {
			i = other % len(s.posts)
		}
		s.report(r, s.posts[i].id, distance, bearing)
	}
	for wait := r.ExpFloat64(); wait < s.Clutter; wait += r.ExpFloat64() {
		distance, bearing := s.anywhere(r)
		s.report(r, "", distance, bearing)
	}
	if list := s.reading.List; s.NoIDs { // or the order would give the ids away
		r.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	}
	return &s.reading
}

func (s *scanner) gather(sensor complex128) {
	if cmplx.Abs(sensor-s.centre) < s.MaxRange {
		return
	}
	s.near, s.centre = s.near[:0], sensor
	for i := range s.posts {
		if off := s.posts[i].at - sensor; max(math.Abs(real(off)), math.Abs(imag(off))) < 2*s.MaxRange || s.posts[i].moves != nil {
			s.near = append(s.near, i)
		}
	}
}

// anywhere draws a point evenly from the area in view.
func (s *scanner) anywhere(r random) (distance, bearing float64) {
	return math.Sqrt(r.between(s.MinRange*s.MinRange, s.MaxRange*s.MaxRange)), r.within(s.FieldOfView / 2)
}

func (s *scanner) report(r random, id string, distance, bearing float64) {
	sighting := localization.Sighting{HasRange: s.Measures != BearingOnly, HasBearing: s.Measures != RangeOnly}
	if !s.NoIDs {
		sighting.ID = id
	}
	rangeNoise := s.RangeNoise + s.RangeNoiseShare*distance
	if sighting.HasRange {
		sighting.Range = math.Abs(s.RangeScale*distance + s.RangeOffset + r.normal(rangeNoise))
	}
	if sighting.HasBearing {
		sighting.Bearing = s.BearingScale * wrap(bearing+s.BearingOffset+r.normal(s.BearingNoise))
	}
	if s.StatesVariance {
		sighting.RangeVariance, sighting.BearingVariance = rangeNoise*rangeNoise, s.BearingNoise*s.BearingNoise
	}
	s.reading.List = append(s.reading.List, sighting)
}
