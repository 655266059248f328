// Package reading has what every kind of sensor shares: its readings, its role, and the verdicts on them.
package reading

import (
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
)

// A Reading is what one message says. The estimator copies it, so a caller may reuse one value for every message.
// Every variance is optional: zero means unknown.
type Reading interface {
	// Clone returns a copy that shares no memory with the reading.
	Clone() Reading
}

// Measurement is a reading with its source and its stamp.
type Measurement struct {
	Sensor  int // index into the configured sensors
	Stamp   geometry.Time
	Reading Reading
	// Withheld sightings and fixes are predicted and reported, but not fused. They test the estimator on what it has not used.
	Withheld bool
}

// Role is what a sensor tells the filter.
type Role uint8

// The roles.
const (
	Motion    Role = iota // how the robot moves
	Landmarks             // where landmarks are, as seen from the robot
	Position              // where the robot is in the map
	Heading               // which way it faces in the map
)

// Model is a pointer to a sensor's settings: a struct whose tagged fields are its parameters.
type Model interface{ Role() Role }

// Readings beyond these sizes are refused, so that their squares and products stay finite and precise.
const (
	MaxCoordinate = 1e8 // m: beyond any projection of the Earth
	MaxRange      = 1e5 // m
	MaxRate       = 1e3 // m/s, rad/s or m/s²
	MaxVariance   = 1e12
)

// ValidPose reports whether a pose is finite and on Earth.
func ValidPose(p geometry.Pose) bool { return num.Within(MaxCoordinate, p.X, p.Y, p.Yaw) }

// ValidVariances reports whether every value can be a variance.
func ValidVariances(values ...float64) bool {
	for _, v := range values {
		if !(v >= 0 && v <= MaxVariance) {
			return false
		}
	}
	return true
}
