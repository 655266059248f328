package check

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/bag"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/replay"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

// This file turns what the node and the replay said into findings.

func (x *examination) notices() {
	passed := map[node.Code]int{}
	for _, n := range x.playback.Notices {
		f := Finding{Severity: Warning, Evidence: Sentence(n.Text)}
		switch n.Code {
		case replay.CodeTopicTaken, replay.CodeTopicMissing, replay.CodeTopicType:
			f = x.topicFinding(n)
		case replay.CodeDamage:
			f.Fault, f.Title = DamagedBag, "The bag is damaged"
			if n.Level == node.Error {
				f.Severity = Error
			}
		case node.CodeTransform:
			f.Fault, f.Title = BadTransform, "A transform is refused"
		case node.CodeClock:
			f.Fault, f.Title = ClockOffset, "Time does not run steadily"
		case node.CodeStamps:
			if c := x.clocks[n.Sensor]; c.apart || len(x.faults[n.Sensor]) > 0 || x.givenTimeOffset(n.Sensor) != 0 {
				continue
			}
			f.Fault, f.Title = ClockOffset, fmt.Sprintf("The stamps of sensor %s are wrong for a time", x.name(n.Sensor))
		case node.CodeSensor:
			if aboutMount.MatchString(n.Text) || x.broken[n.Sensor] && slices.Contains(x.faults[n.Sensor], MostlyRefused) {
				continue
			}
			f = x.adapterFinding(n)
		default:
			continue
		}
		if passed[n.Code]++; passed[n.Code] <= maxListed {
			x.add(f)
		}
	}
	for _, n := range x.playback.Node.Problems() {
		x.edgeNotice(n)
	}
}

func (x *examination) adapterFinding(n node.Notice) Finding {
	name := x.name(n.Sensor)
	f := Finding{Severity: Warning, Fault: BadSensor, Title: fmt.Sprintf("Sensor %s is not read in full", name), Evidence: Sentence(n.Text)}
	if axes := aboutAxes.FindStringSubmatch(n.Text); axes != nil {
		f.Fault, f.Title = OpticalAxes, fmt.Sprintf("Sensor %s has other axes than its set-up says", name)
		f.Remedy = "The node found that out from the sightings, and must do so again at each start."
		f.Changes = x.changeSensor(n.Sensor, "axes", params.Text(cmp.Or(axes[1], "auto")))
	} else if aboutDatum.MatchString(n.Text) {
		f.Severity, f.Title = Note, fmt.Sprintf("Sensor %s has no datum", name)
	}
	return f
}

// An adapter speaks in plain text. These pick out what it says of mounts, axes and datums.
var (
	aboutAxes    = regexp.MustCompile(`(?:set axes to (optical|body)|leave axes out)$`)
	aboutMount   = regexp.MustCompile(`taken to be on the base|mount is unknown|: gravity is`)
	aboutGravity = regexp.MustCompile(`gravity is .* roll (\S+) and pitch (\S+)`)
	aboutDatum   = regexp.MustCompile(`origin is this fix`)
	// A sensor that names the robot's body, or the world, has no mount to lose.
	aboutNoPlace = regexp.MustCompile(`join "([^"]*/)?(base_link|base_footprint|world|map|odom)" to|not on the robot`)
)

func (x *examination) mountNotices(sensor int) {
	var assumed, gravity string
	for _, n := range x.playback.Notices {
		switch {
		case n.Code != node.CodeSensor || n.Sensor != sensor:
		case aboutGravity.MatchString(n.Text):
			gravity = n.Text
		case aboutMount.MatchString(n.Text):
			assumed = n.Text
		}
	}
	stats, name := x.stats[sensor], x.name(sensor)
	if gravity != "" && slices.ContainsFunc(stats.Refused, func(r node.Refusal) bool {
		return r.Reason == adapter.ErrGravity.Error() && r.Count > stats.Messages/2
	}) {
		lean := aboutGravity.FindStringSubmatch(gravity)
		roll, _ := strconv.ParseFloat(lean[1], 64) // the adapter wrote both as numbers
		pitch, _ := strconv.ParseFloat(lean[2], 64)
		x.blame(sensor, Finding{Error, BadTransform, fmt.Sprintf("The mount of sensor %s is missing or wrong", name), Sentence(gravity),
			"Publish its transform, or state its mount. Gravity tells only the roll and the pitch, so fill in the position and the yaw.",
			x.changeSensor(sensor, "mount", numbers(0, 0, 0, roll, pitch, 0))})
		return
	}
	// A transform that came late is no fault.
	if !slices.ContainsFunc(x.playback.Node.Problems(), func(n node.Notice) bool { return n.Code == node.CodeMount && n.Sensor == sensor }) {
		return
	}
	said, _, _ := strings.Cut(strings.TrimPrefix(assumed, "sensor "+name+": "), ": ")
	f := Finding{Warning, BadTransform, fmt.Sprintf("Sensor %s has no transform to the base", name), Sentence(said),
		"Publish the transform and record /tf_static, or state where the sensor is, as [x, y, z, roll, pitch, yaw]. These zeros put it at the origin of the base, so fill in what you measure.",
		x.changeSensor(sensor, "mount", numbers(0, 0, 0, 0, 0, 0))}
	if aboutNoPlace.MatchString(assumed) {
		f.Remedy = "That is right if its readings are relative to the base, and it can be told so. If not, name the sensor's own frame, or state its mount."
		f.Changes = x.changeSensor(sensor, "frame", params.Text(x.playback.Node.Frames().Base))
	} else if mount, sigma := x.learntMount(sensor); sigma < wellLearnt {
		f.Evidence += fmt.Sprintf(" The drive then shows where it is, to %.2f m, but each run must learn that anew.", sigma)
		f.Remedy = "Publish the transform and record /tf_static, or state what was learnt, and fill in the height."
		f.Changes = x.changeSensor(sensor, "mount", numbers(mount.X, mount.Y, 0, 0, 0, mount.Yaw))
	} else if x.set.Setup.Sensors[sensor].Kind.Role() == adapter.RoleSightings {
		f.Severity = Error
	}
	x.blame(sensor, f)
}

// wellLearnt is the sigma, in m, below which a mount that was learnt is worth stating.
const wellLearnt = 0.05

// learntMount returns where the estimator puts a sensor whose mount nobody stated, and the larger sigma of its x and y.
func (x *examination) learntMount(sensor int) (mount localization.Pose, sigma float64) {
	for _, learnt := range x.playback.Node.Estimator().Calibration() {
		switch {
		case learnt.Sensor != sensor:
		case learnt.Name == "mount_error_x":
			mount.X, sigma = learnt.Value, max(sigma, learnt.Sigma)
		case learnt.Name == "mount_error_y":
			mount.Y, sigma = learnt.Value, max(sigma, learnt.Sigma)
		case learnt.Name == "bearing_offset":
			mount.Yaw = x.given(sensor, learnt.Name) - learnt.Value
		}
	}
	return mount, cmp.Or(sigma, math.Inf(1))
}

// movingEdge returns the first transform above the base that is not static.
func (x *examination) movingEdge() (moving tf.Edge, joined bool) {
	tree := x.playback.Node.Transforms()
	moving, joined = tree.Parent(x.playback.Node.Frames().Base)
	for joined && moving.Static {
		moving, joined = tree.Parent(moving.Parent)
	}
	return moving, joined
}

func (x *examination) hasOdometryOnTF() bool {
	moving, joined := x.movingEdge()
	return joined && moving.Parent == x.playback.Node.Frames().Odom
}

// examineMissingOdometry finds a robot whose odometry is only on /tf. The default sensor is silent about an absent topic.
func (x *examination) examineMissingOdometry() {
	for i, s := range x.set.Setup.Sensors {
		if x.leader == nil && s.Default && s.Kind.Role() == adapter.RoleOdometry && x.playback.Sources[i] == nil && x.hasOdometryOnTF() {
			x.add(Finding{Error, MissingTopic, "The odometry is only on /tf", "The bag has no odometry topic, but it has the transform.",
				"Read that.", x.changeSensor(i, "topic", params.Text("/tf"))})
		}
	}
}

func (x *examination) edgeNotice(n node.Notice) {
	frames := x.playback.Node.Frames()
	moving, joined := x.movingEdge()
	switch {
	case n.Code == node.CodeEdgeConflict:
		x.add(Finding{Severity: Warning, Fault: BadTransform, Title: "The node cannot publish its transform", Evidence: Sentence(n.Text),
			Remedy: "A bag does not say who published a transform. If this node was running during the recording, nothing is wrong."})
	case n.Code != node.CodeEdgeMissing:
	case replay.FindTopic(x.playback.Bag, x.set.Names.Resolve("/tf")) == nil:
		x.add(Finding{Severity: Note, Fault: BadTransform,
			Title: fmt.Sprintf("The bag has no /tf. If nothing on the robot publishes %s to %s, set publish_odom_tf: true", frames.Odom, frames.Base)})
	case joined && moving.Parent != frames.Odom && moving.Parent != frames.Map:
		x.add(Finding{Warning, BadTransform, fmt.Sprintf("The odometry frame is %s on /tf, not %s", moving.Parent, frames.Odom),
			fmt.Sprintf("Nobody publishes the transform from %s to %s, so the robot cannot be looked up in the map.", frames.Odom, frames.Base),
			"Name the frame as the base's driver does.", x.change("odom_frame", params.Text(moving.Parent))})
	default:
		x.add(Finding{Warning, BadTransform, fmt.Sprintf("Nobody publishes the transform from %s to %s", frames.Odom, frames.Base),
			"The bag has /tf without it, so the robot cannot be looked up in the map.", "Have the base's driver publish it, or this node.", x.change("publish_odom_tf", params.Truth(true))})
	}
}

func (x *examination) topicFinding(n node.Notice) Finding {
	f := Finding{Severity: Warning, Fault: MissingTopic, Title: "A topic cannot be read", Evidence: n.Text}
	if n.Sensor == node.NoSensor {
		return f
	}
	sensor := x.set.Setup.Sensors[n.Sensor]
	if source := x.playback.Sources[n.Sensor]; n.Code == replay.CodeTopicTaken && source != nil {
		return Finding{Severity: Note, Fault: MissingTopic, Title: fmt.Sprintf("Sensor %s reads %s here, which a live node must be told", sensor.Name, source.Name),
			Changes: x.changeSensor(n.Sensor, "topic", params.Text(source.Name))}
	}
	if f.Title = fmt.Sprintf("Sensor %s has no topic that it can read", sensor.Name); !sensor.Default || sensor.Kind.Role() != adapter.RoleInertial {
		f.Severity = Error
	}
	topics := x.playback.Bag.Topics()
	if i := slices.IndexFunc(topics, func(t *bag.Topic) bool {
		return t.Count > 0 && !slices.Contains(x.playback.Sources, t) && adapter.Guessable(sensor.Kind, sensor.Adapter, t.Type)
	}); i >= 0 {
		f.Changes = x.changeSensor(n.Sensor, "topic", params.Text(topics[i].Name))
	} else if sensor.Kind.Role() == adapter.RoleOdometry && x.hasOdometryOnTF() {
		f.Changes = x.changeSensor(n.Sensor, "topic", params.Text("/tf"))
	}
	return f
}
