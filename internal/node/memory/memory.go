// Package memory is what the node takes from one run to the next, and how far it trusts a pose that it did not find itself.
package memory

import (
	"landmark_ekf/internal/adapter"
	"landmark_ekf/localization"
)

// Memory is a node's state at one instant. It shares nothing that the node goes on changing.
type Memory struct {
	Calibration []localization.Learnt
	Map         *localization.Map // that the pose is in; nil where fixes alone give the frame
	Pose        *Pose             // nil where there is none
	Datum       *Datum            // likewise
}

// Datum is the map's place on Earth.
type Datum struct {
	Origin adapter.GeoPoint
	Yaw    float64 // rad, of the map's x axis from east
}

// Pose is where the robot was, with what is needed to follow it from there.
type Pose struct {
	Stamp       localization.Time
	MapFromBase localization.Pose
	Covariance  localization.Covariance
	Twist       localization.Twist

	HasOdometry  bool
	OdomFromBase localization.Pose // in the odometry message of that stamp
}

// Store keeps a node's memory between runs.
type Store interface {
	// Recall returns what the last run kept, as far as it fits this one.
	Recall() Memory
	// Keep must not block. It returns why the last memory could not be kept, if it could not.
	Keep(Memory) error
}
