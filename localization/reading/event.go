package reading

import "landmark_ekf/localization/geometry"

// EventKind is what the estimator has concluded.
type EventKind uint8

// The kinds of event.
const (
	Slipped        EventKind = iota // the robot did not move as its motion sensors said
	Moved                           // it was pushed or carried while they said that it stood
	FoundElsewhere                  // the pose was wrong, and the right one has been found
	PoseLost                        // nothing explains the readings, or several poses far apart do, or a sensor misses every landmark
	SetAside                        // the other sensors contradict this one, and it is no longer used
	TakenBack                       // it agrees with them again
	YawsIgnored                     // the tags that this sensor sees contradict the yaws in the map, which are no longer used
)

// Event is a conclusion that a user should hear of.
type Event struct {
	Kind EventKind
	// Since is when it began, as far as the readings show, and Stamp when it ended or was noticed.
	Since, Stamp geometry.Time
	Sensor       int // that it is about, or -1
	// Distance and Turn are its size, in m and rad: how far the pose was corrected, or how far the sensor was from the others.
	Distance, Turn float64
}
