package adapter

// Role is what a sensor contributes to the estimate. The node and the offline tools treat kinds of one role alike.
type Role uint8

// The roles. Zero is that of an unknown kind.
const (
	RoleOdometry  Role = iota + 1 // the base's motion, as a localization.Odometry. It names the frames and times the output.
	RoleInertial                  // rates and accelerations, as a localization.IMU. It times the output while there is no odometry.
	RoleSightings                 // landmarks, as localization.Sightings, which need a map
	RolePosition                  // the position in the map, with or without the yaw
	RoleHeading                   // the yaw in the map alone
)

// IsMotion reports whether the readings drive the prediction. Those of the other roles correct it.
func (r Role) IsMotion() bool { return r == RoleOdometry || r == RoleInertial }
