package node

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/localization"
)

const (
	// startupGrace is how long others may take to start before their silence is a problem.
	startupGrace = 3 * time.Second
	// maxNamedSuspects bounds the landmarks that are named one by one.
	maxNamedSuspects = 20
)

// problem is a notice that holds for a while. Its text may change while its subject stays.
type problem struct {
	Notice
	detail string
	logged bool // in other words, when it began
}

func (p *problem) subject() subject { return subject{p.Code, p.Sensor, p.detail} }

type problems []problem

func (list *problems) add(level Level, code Code, detail, format string, args ...any) {
	*list = append(*list, problem{Notice: Notice{level, code, NoSensor, fmt.Sprintf(format, args...)}, detail: detail})
}

func (list problems) markLogged() { list[len(list)-1].logged = true }

// Problems lists the warnings and errors that hold now.
func (n *Node) Problems() []Notice {
	var notices []Notice
	for _, p := range n.findProblems() {
		notices = append(notices, p.Notice)
	}
	return notices
}

func (n *Node) findProblems() problems {
	var list problems
	n.findStateProblems(&list)
	for _, s := range n.sensors {
		n.findSensorProblems(s, &list)
	}
	n.findEdgeProblems(&list)
	n.findSuspects(&list)
	return list
}

// logProblems logs those that are new.
func (n *Node) logProblems(list problems) {
	j := &n.journal
	j.open, j.previous = j.previous[:0], j.open
	for _, p := range list {
		switch {
		case p.Code == CodeAwaiting && !n.isStarted():
			continue
		case slices.Contains(j.previous, p.subject()), p.logged:
		case isAboutEdges(&p) && !n.wants(OutputTF):
		default:
			n.logProblem(p)
		}
		j.open = append(j.open, p.subject())
	}
}

func (n *Node) logProblem(p problem) {
	pace := rarely
	if p.Code == CodeSilent { // each outage is news, up to a point
		pace = sometimes
	}
	if n.mayLog(p.subject(), pace) {
		n.log(p.Notice)
	}
}

func (n *Node) isStarted() bool { return time.Duration(n.clock.real) >= startupGrace }

func (n *Node) findStateProblems(list *problems) {
	if !n.knowsClock() && n.isStarted() {
		list.add(Warning, CodeClock, "missing", "use_sim_time is set, but nothing has come on /clock: play the recording with --clock, or unset use_sim_time")
	}
	switch state := n.poses.state; {
	case state == localization.Lost:
		list.add(Error, CodeState, "", "lost: %s", n.awaited())
		list.markLogged()
	case n.line.keeper == nil:
		list.add(Warning, CodeAwaiting, "time", "no pose yet: %s", n.awaited())
	case state == localization.Waiting:
		list.add(Warning, CodeAwaiting, "pose", "no pose yet: %s", n.awaited())
	case n.clock.since(n.line.at) > max(n.coastLimit(), n.patience(n.line.keeper)):
		list.add(Error, CodeSilent, "", "no sensor has given anything usable for %s, so no pose is published", span(n.clock.since(n.line.at)))
	}
}

// awaited says what must happen for there to be a pose.
func (n *Node) awaited() string {
	if n.line.keeper != nil {
		if reason := n.estimator.Awaiting(); reason != "" {
			return reason
		}
	}
	var topics []string
	for _, s := range n.ranked {
		if s.role == adapter.RoleOdometry || n.ranked[0].role != adapter.RoleOdometry {
			topics = append(topics, n.shown(s.Topic))
		}
	}
	if len(topics) == 0 {
		return "every sensor is disabled"
	}
	return "waiting for a usable message on the topic " + strings.Join(topics, " or ")
}

func (n *Node) findEdgeProblems(list *problems) {
	t, g := &n.transforms, &n.naming
	if n.line.keeper == nil {
		return
	}
	if !n.areFramesDistinct() {
		if n.wishesMapEdge() || n.config.PublishOdomTF {
			list.add(Error, CodeEdgeConflict, "names", "no transform is published, because the map, odometry and base frames are %.80q, %.80q and %.80q: set odom_frame and base_frame to make them differ", g.Map, g.Odom, g.Base)
		}
		return
	}
	conflict := func(c *claim, parent, child, parameter string) {
		if rival, contested := n.rivalOf(c); contested {
			list.add(Warning, CodeEdgeConflict, parameter, "another node publishes the transform from %q to %q, so this one does not publish %q to %q: stop that node, or set %s to false",
				rival.Parent, rival.Child, parent, child, parameter)
		}
	}
	if n.wishesMapEdge() {
		conflict(&t.mapEdge, g.Map, g.Odom, "publish_map_tf")
	}
	if n.config.PublishOdomTF {
		conflict(&t.odomEdge, g.Odom, t.robotRoot, "publish_odom_tf")
		return
	}
	if n.line.newest.Sub(n.line.first) < startupGrace {
		return
	}
	if found, ok := n.tree.Lookup(g.Odom, g.Base, n.line.newest); !ok || found.Gap.Abs() > rivalLife && n.line.keeper.role == adapter.RoleOdometry {
		list.add(Warning, CodeEdgeMissing, "", "nobody publishes the transform from %.80q to %.80q: have the base's driver do so, or set publish_odom_tf to true", g.Odom, g.Base)
	}
}

func (n *Node) findSuspects(list *problems) {
	suspects := n.estimator.Suspects()
	for _, suspect := range suspects[:min(len(suspects), maxNamedSuspects)] {
		landmark := &n.landmarks[suspect.Landmark]
		list.add(Warning, CodeSuspect, landmark.ID, "landmark %s disagrees with the map: it is mapped at (%.2f, %.2f), but %d sightings put it near (%.2f, %.2f)",
			landmark.ID, landmark.X, landmark.Y, suspect.Sightings, suspect.X, suspect.Y)
	}
	if more := len(suspects) - maxNamedSuspects; more > 0 {
		list.add(Warning, CodeSuspect, "", "%d more landmarks disagree with the map", more)
	}
}
