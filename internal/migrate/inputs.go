package migrate

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/params"
)

// input is one of a filter's odomN, twistN, imuN and poseN.
type input struct {
	filter      *program
	key, config *key
	class       string // odom, twist, imu or pose
	topic       string
	fused       [stateCount]bool
	absolute    bool // its pose is fused as it is: neither differential nor relative
}

// inputs lists a filter's inputs by name, so that odom0 comes before odom1 and any twist.
func (p *program) inputs() (list []*input) {
	for _, k := range p.keys {
		if parts := inputKey.FindStringSubmatch(k.Name); parts != nil {
			list = append(list, p.readInput(k.Name, parts[1]))
		}
	}
	slices.SortStableFunc(list, func(a, b *input) int { return strings.Compare(a.key.Name, b.key.Name) })
	return list
}

func (p *program) readInput(name, class string) *input {
	in := &input{filter: p, class: class}
	in.topic, in.key = p.text(name, "")
	faults := len(p.robot.faults)
	mask, from := p.take(name+"_config", params.Value{Type: params.BoolArray})
	if len(mask.Bools) != stateCount && !from.isDefault && len(p.robot.faults) == faults {
		p.robot.faults = append(p.robot.faults, fmt.Errorf("%s: %s needs %d entries, not %d: one for each of x, y, z, roll, pitch, yaw, their rates and three accelerations",
			from.Origin, from.Name, stateCount, len(mask.Bools)))
	}
	copy(in.fused[:], mask.Bools)
	differential, _ := p.truth(name+"_differential", false)
	relative, _ := p.truth(name+"_relative", false)
	in.config, in.absolute = from, !differential && !relative
	return in
}

func (in *input) fusesAny(states ...int) bool {
	return slices.ContainsFunc(states, func(state int) bool { return in.fused[state] })
}

func (in *input) fusesPosition() bool { return in.absolute && in.fusesAny(stateX, stateY) }

// The files do not say who publishes a topic, so these go by the names that robot_localization's examples use.
var (
	navsatOutput = regexp.MustCompile(`(?i)gps|gnss|navsat`)
	filterOutput = regexp.MustCompile(`odometry/(filtered|local)`)
)

// kind returns the kind of our sensor for an input, or the reason why there is none.
func (in *input) kind() (kind adapter.Kind, whyNot string) {
	r := in.filter.robot
	isPositionOnly := in.fusesPosition() && !in.fusesAny(stateForward, stateSideways, stateTurn)
	switch {
	case in.topic == "":
		return "", "it names no topic"
	case !in.fusesAny(stateX, stateY, stateYaw, stateForward, stateSideways, stateTurn, stateAcceleration):
		return "", "its _config fuses nothing that moves the robot in the plane"
	case in.class == "imu":
		return adapter.IMU, ""
	case in.class == "pose" && !in.absolute:
		return "", "a pose that is differential or relative is motion, which this node reads from nav_msgs/Odometry or a twist"
	case in.class == "pose" && !in.fusesPosition():
		return "", "it gives no position; for a heading alone, publish a QuaternionStamped to a sensor of kind heading"
	case in.class == "pose":
		return adapter.Pose, ""
	case in.class == "twist":
		return adapter.Odometry, ""
	case strings.HasSuffix(in.topic, "odometry/gps"), r.navsat != nil && isPositionOnly && navsatOutput.MatchString(in.topic):
		return adapter.GNSS, ""
	case in.filter == r.global && r.local != nil && filterOutput.MatchString(in.topic):
		return "", "it is the output of the other filter, whose sensors this node reads itself"
	case in.filter == r.global && isPositionOnly:
		return adapter.Pose, ""
	}
	return adapter.Odometry, ""
}

// leaveOut gives a reason to the input and to all its keys.
func (in *input) leaveOut(reason string) {
	if in.key.reason != "" {
		reason = in.key.reason
	}
	for _, k := range in.filter.keys {
		if k == in.key || strings.HasPrefix(k.Name, in.key.Name+"_") {
			k.reason = reason
		}
	}
}
