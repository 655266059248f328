package adapter

import (
	"fmt"
	"slices"
	"strings"

	"landmark_ekf/msgs"
)

// Types lists the types that a sensor is known to read, best first, as msgs.Canonical names them.
func Types(kind Kind, config Config) []string {
	if config.Type != "" {
		return []string{msgs.Canonical(config.Type)}
	}
	return kind.spec().types
}

// Fits reports whether a sensor reads a type. One whose fields are named reads any type that has them.
func Fits(kind Kind, config Config, typeName string) bool {
	if kind.Role() == RoleSightings && config.Type == "" && (config.Fields != Fields{} || config.Definition != "") {
		return true
	}
	return slices.Contains(Types(kind, config), msgs.Canonical(typeName))
}

// Guessable reports whether a topic may be taken for a sensor by its type alone. Some types that fit more often
// carry something else: commanded velocities, a particle cloud, moving objects, the robot's own links, obstacles.
func Guessable(kind Kind, config Config, typeName string) bool {
	switch name := msgs.Canonical(typeName); {
	case config.Type != "":
	case kind == Heading && slices.Contains(orientedTypes, name):
		return false
	case name == "geometry_msgs/TwistStamped", name == "geometry_msgs/PoseArray", name == "vision_msgs/Detection3DArray", OnTF(name), name == laserScan:
		return false
	}
	return slices.Contains(Types(kind, config), msgs.Canonical(typeName))
}

func misfit(kind Kind, config Config, t *msgs.Type) error {
	switch {
	case config.Type != "":
		return fmt.Errorf("the topic has type %s, but the sensor's type is set to %s", t.Name, config.Type)
	case kind.Role() == RoleSightings:
		return errUnnamedFields(t)
	}
	return fmt.Errorf("a sensor of kind %s reads %s, not %s", kind, strings.Join(Types(kind, config), " or "), t.Name)
}
