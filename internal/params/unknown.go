package params

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/table"
	"landmark_ekf/internal/yamlfile"
)

// isHarmless reports whether an undeclared entry is one that every ROS 2 node has, or a heading with nothing under it.
func (s *Set) isHarmless(e entry) bool {
	if e.name == "start_type_description_service" || strings.HasPrefix(e.name, "qos_overrides.") {
		return true
	}
	isEmpty := e.value.Kind == yaml.MappingNode || yamlfile.IsNull(e.value)
	heading := e.name + "."
	return isEmpty && slices.ContainsFunc(s.parameters, func(p Parameter) bool { return strings.HasPrefix(p.Name, heading) })
}

// explainUnknown says what is wrong with an undeclared entry, and whether it may be meant for another node.
func (s *Set) explainUnknown(e entry) (forOthers bool, err error) {
	if isRobotLocalization(e) {
		return e.isShared(), e.errorf("%s is ignored: %s", table.Excerpt(e.name), importAdvice(e))
	}
	var names []string
	for _, p := range s.parameters {
		switch {
		case strings.HasPrefix(e.name, p.Name+"."):
			return e.isShared() && !isOurs(e), e.errorf("%s must be %s, not a mapping. %s", p.Name, p.Value.Type, p.Help)
		case strings.HasPrefix(p.Name, e.name+"."):
			return e.isShared() && !isOurs(e), e.errorf("%s must hold name: value pairs, such as %s, not %s", e.name, p.Name, yamlfile.Describe(e.value))
		}
		names = append(names, p.Name)
	}
	if first, _, nested := strings.Cut(e.name, "."); e.section == "" && e.origin.Line > 0 && nested && (first == s.Names.Node || strings.HasPrefix(first, "/")) {
		return false, e.errorf("the line %s: is missing under %s:, or this key is not indented below it", sectionKey, first)
	}
	if rest, isSensor := strings.CutPrefix(e.name, sensorsPrefix); isSensor {
		sensor, _, _ := strings.Cut(rest, ".")
		names = slices.DeleteFunc(names, func(name string) bool {
			return !strings.HasPrefix(name, SensorParameter(sensor, "")) && strings.HasPrefix(name, sensorsPrefix)
		})
	}
	nearest, distance := nearestName(e.name, names)
	if e.isShared() && !isOurs(e) && !s.isTypingMistake(nearest, distance) {
		return true, e.errorf("%s is ignored, as it may be for another node; the nearest parameter of this one is %s", table.Excerpt(e.name), nearest)
	}
	return false, e.errorf("unknown parameter %s; did you mean %s?", table.Excerpt(e.name), nearest)
}

// isTypingMistake reports whether a key that other nodes get too is so near to one of ours that it was meant for it.
// Other nodes have names as near as max_range is to max_rate, so only a misspelt map stops a live node.
func (s *Set) isTypingMistake(nearest string, distance int) bool {
	return nearest == LandmarkMap && distance <= 2 || s.offline && distance <= 1
}

var robotLocalizationKey = regexp.MustCompile(`(^|\.)((odom|imu|pose|twist)\d+(_config)?|magnetic_declination_radians)$`)

func isRobotLocalization(e entry) bool { return !isOurs(e) && robotLocalizationKey.MatchString(e.name) }

func importAdvice(e entry) string {
	file := "FILE"
	if e.origin.Line > 0 {
		file = e.origin.Source
	}
	return fmt.Sprintf("these are parameters of robot_localization; to convert them, run: ekf_node import %s -o robot.yaml", file)
}

// refuseRobotLocalization gives one error for a set-up of robot_localization, in place of one for each of its keys.
// Where the keys go to every node they may be for a robot_localization that runs beside this node.
func (s *Set) refuseRobotLocalization() error {
	for _, e := range s.entries {
		if isRobotLocalization(e) && (!e.isShared() || s.offline && !slices.ContainsFunc(s.entries, isOurs)) {
			return e.errorf("%s", importAdvice(e))
		}
	}
	return nil
}
