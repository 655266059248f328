package localization

import (
	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/integrity"
	"landmark_ekf/localization/landmark"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/offline/recording"
	"landmark_ekf/localization/offline/survey"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

// Geometry.
type (
	// Time is a message stamp in nanoseconds.
	Time = geometry.Time
	// Pose is a rigid transform in the plane.
	Pose = geometry.Pose
	// Covariance is that of a Pose, in the order x, y, yaw.
	Covariance = geometry.Covariance
	// Twist is a velocity in the base frame.
	Twist = geometry.Twist
)

// The robot.
type (
	// Config describes a robot.
	Config = filter.Config
	// Sensor is one source of readings.
	Sensor = filter.Sensor
	// SensorConfig is a pointer to a sensor's settings, such as *OdometryConfig.
	SensorConfig = reading.Model
	// Prior is what is known of a calibration value before driving.
	Prior = belief.Prior
	// OdometryConfig describes wheel or visual odometry.
	OdometryConfig = motion.OdometryConfig
	// IMUConfig describes an inertial unit.
	IMUConfig = motion.IMUConfig
	// LandmarkConfig describes a sensor of range, bearing or both.
	LandmarkConfig = sensor.LandmarkConfig
	// FixConfig describes the errors of a source of fixes.
	FixConfig = sensor.FixConfig
	// PoseConfig describes a source of absolute poses.
	PoseConfig = sensor.PoseConfig
	// GNSSConfig describes a satellite receiver.
	GNSSConfig = sensor.GNSSConfig
	// HeadingConfig describes a source of absolute headings.
	HeadingConfig = sensor.HeadingConfig
	// Map is an immutable set of landmarks.
	Map = landmark.Map
	// Landmark is a surveyed point.
	Landmark = landmark.Landmark
)

// What goes in.
type (
	// Measurement is a reading with its source and its stamp.
	Measurement = reading.Measurement
	// Reading is what one message says: a pointer to one of the types below.
	Reading = reading.Reading
	// Odometry is the base's own account of its motion.
	Odometry = motion.Odometry
	// IMU is an inertial reading in the base frame.
	IMU = motion.IMU
	// Sightings are the landmarks seen at one instant from one mount.
	Sightings = sensor.Sightings
	// Sighting is one of them.
	Sighting = sensor.Sighting
	// Mount is the place of a levelled sensor frame in the base frame.
	Mount = sensor.Mount
	// Attitude is how a tag is placed, as its sighting shows.
	Attitude = sensor.Attitude
	// RangeKind says whether a range includes the landmark's height.
	RangeKind = sensor.RangeKind
	// PoseFix is an absolute pose of the base in the map.
	PoseFix = sensor.PoseFix
	// PositionFix is an absolute position of an antenna in the map.
	PositionFix = sensor.PositionFix
	// Heading is the base's absolute heading in the map.
	Heading = sensor.Heading
)

// What comes out.
type (
	// Estimate is the estimator's belief at one instant.
	Estimate = integrity.Estimate
	// State says how far an Estimate can be trusted.
	State = integrity.State
	// Update reports one verdict.
	Update = filter.Update
	// Verdict is what became of a reading, or of one sighting in it.
	Verdict = reading.Verdict
	// Event is a conclusion that a user should hear of, such as a slip.
	Event = reading.Event
	// EventKind is what the estimator has concluded.
	EventKind = reading.EventKind
	// Learnt is a calibration or noise value as it stands.
	Learnt = belief.Learnt
	// Suspect is a landmark that is steadily seen away from its place in the map.
	Suspect = integrity.Suspect
	// Surveyed is a landmark as a drive placed it.
	Surveyed = survey.Surveyed
	// GivenPose is a reading for Smooth alone. It stands for a call of SetPose at its stamp.
	GivenPose = recording.GivenPose
	// SurveyResult is a surveyed map, and what went into it.
	SurveyResult = survey.Result
	// Omission is an id that a survey sighted, and did not place.
	Omission = survey.Omission
	// DriveError is a fault of one drive of a survey.
	DriveError = survey.DriveError
)

// The states of the estimator.
const (
	Waiting       = integrity.Waiting
	Tracking      = integrity.Tracking
	DeadReckoning = integrity.DeadReckoning
	Lost          = integrity.Lost
)

// The verdicts. Used and Searching are the good ones.
const (
	Used         = reading.Used
	Searching    = reading.Searching
	Outlier      = reading.Outlier
	NotInMap     = reading.NotInMap
	Unmatched    = reading.Unmatched
	Ambiguous    = reading.Ambiguous
	Suspected    = reading.Suspected
	Repeated     = reading.Repeated
	TooLate      = reading.TooLate
	TooEarly     = reading.TooEarly
	Invalid      = reading.Invalid
	Restarted    = reading.Restarted
	Withheld     = reading.Withheld
	Disputed     = reading.Disputed
	VerdictCount = reading.VerdictCount
)

// The kinds of event.
const (
	Slipped        = reading.Slipped
	Moved          = reading.Moved
	FoundElsewhere = reading.FoundElsewhere
	PoseLost       = reading.PoseLost
	SetAside       = reading.SetAside
	TakenBack      = reading.TakenBack
	YawsIgnored    = reading.YawsIgnored
)

// The attitudes of a tag.
const (
	NoAttitude = sensor.NoAttitude
	Upright    = sensor.Upright
	Flat       = sensor.Flat
)

// The kinds of range.
const (
	RangeUnstated = sensor.RangeUnstated
	RangePlanar   = sensor.RangePlanar
	RangeSlant    = sensor.RangeSlant
)

const (
	// UnusedVariance is the least variance that marks a component of a twist that the driver does not measure.
	UnusedVariance = motion.UnusedVariance
	// MaxSightings is the most that one reading may hold.
	MaxSightings = sensor.MaxSightings
	// MaxSurveyed is the most landmarks that one survey places.
	MaxSurveyed = survey.MaxLandmarks
)

// NewMap indexes the landmarks, whose ids must differ.
func NewMap(landmarks []Landmark) (*Map, error) { return landmark.NewMap(landmarks) }

// DefaultConfig returns the settings that suit any robot, with no sensors.
func DefaultConfig() Config { return filter.DefaultConfig() }

// DefaultOdometry returns the settings that suit any odometry.
func DefaultOdometry() *OdometryConfig { return motion.DefaultOdometry() }

// DefaultIMU returns the settings that suit any IMU.
func DefaultIMU() *IMUConfig { return motion.DefaultIMU() }

// DefaultLandmarks returns the settings that suit any landmark sensor.
func DefaultLandmarks() *LandmarkConfig { return sensor.DefaultLandmarks() }

// DefaultPose returns the settings that suit any source of poses.
func DefaultPose() *PoseConfig { return sensor.DefaultPose() }

// DefaultGNSS returns the settings that suit any receiver.
func DefaultGNSS() *GNSSConfig { return sensor.DefaultGNSS() }

// DefaultHeading returns the settings that suit any source of headings.
func DefaultHeading() *HeadingConfig { return sensor.DefaultHeading() }
