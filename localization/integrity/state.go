package integrity

import (
	"landmark_ekf/localization/geometry"
)

// State says how far an Estimate can be trusted.
type State uint8

// The states of the estimator.
const (
	Waiting       State = iota // no pose yet
	Tracking                   // corrected recently by a global sensor
	DeadReckoning              // no recent correction; the covariance grows
	Lost                       // the pose was contradicted, and a new one is being sought
)

func (s State) String() string {
	return [...]string{"waiting", "tracking", "dead reckoning", "lost"}[s]
}

// HasPose reports whether an estimate in this state has a pose to drive on.
func (s State) HasPose() bool { return s == Tracking || s == DeadReckoning }

// Estimate is the estimator's belief at one instant.
type Estimate struct {
	Stamp geometry.Time
	State State
	// Pose is mapFromBase, or odomFromBase where there is no global sensor. It is valid where State.HasPose.
	Pose       geometry.Pose
	Covariance geometry.Covariance
	// Twist and Continuous are valid in every state, once a motion sensor has spoken.
	Twist, TwistVariance geometry.Twist
	// Continuous is odomFromBase from the motion sensors alone. No correction moves it.
	Continuous geometry.Pose
}

// Suspect is a landmark that is steadily seen away from its place in the map.
type Suspect struct {
	Landmark  int     // index into Map.Landmarks
	X, Y      float64 // where it seems to be, in the map
	Sightings int
}
