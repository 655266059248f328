package localization

// A Reading is what one message says: *Odometry, *IMU, *Sightings, *PoseFix or *PositionFix.
// The estimator copies it, so a caller may reuse one value for every message.
// Every variance is optional: zero means unknown.
type Reading interface {
	// Clone returns a copy that shares no memory with the reading.
	Clone() Reading
}

// Measurement is a reading with its source and its stamp.
type Measurement struct {
	Sensor  int // index into Config.Sensors
	Stamp   Time
	Reading Reading
	// Withheld sightings and fixes are predicted and reported, but not fused. They test the estimator on what it has not used.
	Withheld bool
}

// UnusedVariance is the least variance that marks a component of a twist that the driver does not measure.
const UnusedVariance = 999

// Odometry is the base's own account of its motion. The estimator uses whichever part is alive.
type Odometry struct {
	HasPose, HasTwist bool
	Pose              Pose  // odomFromBase
	Twist             Twist // in the base frame
	TwistVariance     Twist
}

// IMU is an inertial reading, already rotated into the base frame.
type IMU struct {
	HasYawRate, HasYaw, HasAcceleration bool
	YawRate, YawRateVariance            float64 // rad/s
	Yaw, YawVariance                    float64 // rad: the base's absolute heading in the map
	Acceleration                        float64 // m/s², forward, without gravity
}

// Mount is the place of a levelled sensor frame in the base frame.
type Mount struct {
	Pose
	Z float64 // m above the map plane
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
	Range, RangeVariance     float64 // m
	Bearing, BearingVariance float64 // rad, counter-clockwise from the mount's x axis
}

// Sightings are the landmarks seen at one instant from one mount.
type Sightings struct {
	Mount Mount
	Range RangeKind
	List  []Sighting
}

// PoseFix is an absolute pose of the base in the map.
type PoseFix struct {
	Pose       Pose
	Covariance Covariance
	NoYaw      bool // the source gives a position only
}

// PositionFix is an absolute position of an antenna in the map.
type PositionFix struct {
	X, Y       float64 // m
	Covariance [2][2]float64
	Antenna    Mount
}

// Clone implements Reading.
func (r *Odometry) Clone() Reading { c := *r; return &c }

// Clone implements Reading.
func (r *IMU) Clone() Reading { c := *r; return &c }

// Clone implements Reading.
func (r *Sightings) Clone() Reading { c := *r; c.List = append([]Sighting(nil), r.List...); return &c }

// Clone implements Reading.
func (r *PoseFix) Clone() Reading { c := *r; return &c }

// Clone implements Reading.
func (r *PositionFix) Clone() Reading { c := *r; return &c }
