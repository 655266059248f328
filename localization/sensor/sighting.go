package sensor

import (
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/reading"
)

// MaxSightings is the most that one reading may hold.
const MaxSightings = 4096

// Mount is the place of a levelled sensor frame in the base frame.
type Mount struct {
	geometry.Pose
	Z float64 // m above the map plane
	// Unstated marks a mount that nothing gave, so that its place and its yaw are only a guess.
	Unstated bool
	// Relevelled is the running sum of the squared steps, in rad², by which the levelling of the readings has changed
	// while the ground has not, as when a slope turns out to be a tilt of the IMU.
	Relevelled float64
}

// RangeKind says whether a range includes the landmark's height above the sensor.
type RangeKind uint8

// The kinds of range.
const (
	RangeUnstated RangeKind = iota // the estimator learns which
	RangePlanar                    // projected onto the plane
	RangeSlant                     // the straight line, as a radio measures it
)

// Sighting is one landmark as one sensor saw it.
type Sighting struct {
	ID                       string // as in the map; empty where the sensor cannot tell landmarks apart
	HasRange, HasBearing     bool
	Attitude                 Attitude
	Range, RangeVariance     float64 // m
	Bearing, BearingVariance float64 // rad, counter-clockwise from the mount's x axis
	// Height is how far above the sensor the landmark was seen, in m. It is 0 from a sensor that sees only the plane.
	Height float64
	// Yaw is a tag's direction as the map defines it, in rad from the mount's x axis. Attitude says which direction that is.
	Yaw float64
}

// Attitude is how a tag is placed, as its sighting shows.
type Attitude uint8

// The attitudes.
const (
	NoAttitude Attitude = iota // the sighting has no orientation
	Upright                    // on a wall: its yaw is the way that it faces, which a camera measures poorly and sometimes mirrors
	Flat                       // on the floor or the ceiling: its yaw is that of its x axis
)

// Sightings are the landmarks seen at one instant from one mount. An empty list says that the sensor looked and saw none.
type Sightings struct {
	Mount Mount
	Range RangeKind
	List  []Sighting
}

// Clone implements reading.Reading.
func (r *Sightings) Clone() reading.Reading {
	c := *r
	c.List = append([]Sighting(nil), r.List...)
	return &c
}

// Valid reports whether the reading is within its limits. Each sighting has its own Valid.
func (r *Sightings) Valid() bool {
	return len(r.List) <= MaxSightings && num.Within(reading.MaxRange, r.Mount.X, r.Mount.Y, r.Mount.Yaw, r.Mount.Z, r.Mount.Relevelled)
}

// Valid reports whether the sighting has a range or a bearing, and only numbers that a sensor can report.
func (s *Sighting) Valid() bool {
	return (s.HasRange || s.HasBearing) && num.Within(reading.MaxRange, s.Height, s.Yaw) &&
		(!s.HasRange || s.Range > 0 && s.Range <= reading.MaxRange && reading.ValidVariances(s.RangeVariance)) &&
		(!s.HasBearing || num.Within(1e3, s.Bearing) && reading.ValidVariances(s.BearingVariance))
}

// IsPoint reports whether the sighting has both range and bearing.
func (s *Sighting) IsPoint() bool { return s.HasRange && s.HasBearing }

// Rows returns the number of values that the sighting measures.
func (s *Sighting) Rows() int {
	if s.IsPoint() {
		return 2
	}
	return 1
}
