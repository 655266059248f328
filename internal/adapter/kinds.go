package adapter

import (
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"landmark_ekf/localization"
)

// Kind is the name of a sensor kind, as users write it in a sensor's kind parameter.
// Code that treats sensors differently asks a kind for its [Role] and never compares names.
type Kind string

// Names for code that builds a sensor of a given kind. A new kind needs none.
const (
	Odometry  Kind = "odometry"
	IMU       Kind = "imu"
	Landmarks Kind = "landmarks"
	Pose      Kind = "pose"
	GNSS      Kind = "gnss"
	Heading   Kind = "heading"
)

// kinds has one line for each sensor kind, in the order in which users see them listed.
var kinds = []kindSpec{
	{name: Odometry, role: RoleOdometry, model: model(localization.DefaultOdometry), converter: newOdometry, types: odometryTypes, parts: odometryParts, defaultSensor: "odom"},
	{name: IMU, role: RoleInertial, model: model(localization.DefaultIMU), converter: newIMU, types: imuTypes, parts: imuParts, defaultSensor: "imu", parameters: imuParameters},
	{name: Landmarks, role: RoleSightings, model: model(localization.DefaultLandmarks), converter: newLandmarks, types: detectorTypes(), parts: detectorParts, defaultSensor: "landmarks", parameters: detectorParameters, intermittent: true},
	{name: Pose, role: RolePosition, model: model(localization.DefaultPose), converter: newPoseFix, types: poseTypes, parts: poseParts, intermittent: true},
	{name: GNSS, role: RolePosition, model: model(localization.DefaultGNSS), converter: newGNSS, types: gnssTypes, parts: []Part{Position}, parameters: gnssParameters},
	{name: Heading, role: RoleHeading, model: model(localization.DefaultHeading), converter: newHeading, types: headingTypes, parts: []Part{Yaw}, parameters: headingParameters},
}

// kindSpec is everything that the program outside the estimator knows about a kind.
type kindSpec struct {
	name      Kind
	role      Role
	model     func() localization.SensorConfig            // the estimator's model, with its defaults
	converter func(a *Adapter, typeName string) converter // makes readings from messages of one type
	types     []string                                    // the message types that it reads, best first
	parts     []Part                                      // of those, that use may pick

	defaultSensor string   // the name of the sensor of this kind that exists without being configured, if one does
	parameters    []string // its parameters in Config. One that no kind lists belongs to every kind.
	intermittent  bool     // a healthy sensor may be silent for long
}

func model[C localization.SensorConfig](defaults func() C) func() localization.SensorConfig {
	return func() localization.SensorConfig { return defaults() }
}

// Kinds lists every kind.
func Kinds() []Kind {
	names := make([]Kind, len(kinds))
	for i := range kinds {
		names[i] = kinds[i].name
	}
	return names
}

// KindsWith lists the kinds that have a role.
func KindsWith(role Role) []Kind {
	return slices.DeleteFunc(Kinds(), func(k Kind) bool { return k.Role() != role })
}

// Alternatives writes kinds for a message, as in "pose or gnss".
func Alternatives(list []Kind) string {
	names := make([]string, len(list))
	for i, kind := range list {
		names[i] = string(kind)
	}
	return english.WordSeries(names, "or")
}

// unknownKind answers for a name that is not in the table.
var unknownKind kindSpec

func (k Kind) spec() *kindSpec {
	for i := range kinds {
		if kinds[i].name == k {
			return &kinds[i]
		}
	}
	return &unknownKind
}

// Known reports whether there is such a kind.
func (k Kind) Known() bool { return k.spec() != &unknownKind }

// Role returns what sensors of this kind contribute to the estimate.
func (k Kind) Role() Role { return k.spec().role }

// DefaultModel returns a new estimator model with its defaults. The kind must be known.
func (k Kind) DefaultModel() localization.SensorConfig { return k.spec().model() }

// DefaultSensor returns the name of the sensor of this kind that exists without being configured, or "".
func (k Kind) DefaultSensor() string { return k.spec().defaultSensor }

// Intermittent reports whether silence is normal: landmarks go out of view, and AMCL publishes only while the robot moves.
func (k Kind) Intermittent() bool { return k.spec().intermittent }

// HasParameter reports whether a parameter of Config, such as "datum" or "fields.id", applies to this kind.
func (k Kind) HasParameter(name string) bool {
	group, _, _ := strings.Cut(name, ".")
	lists := func(spec kindSpec) bool { return slices.Contains(spec.parameters, group) }
	return lists(*k.spec()) || !slices.ContainsFunc(kinds, lists)
}
