package health

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node/intake"
	"landmark_ekf/internal/node/notice"
	"landmark_ekf/internal/node/ownership"
	"landmark_ekf/localization"
)

const (
	// startupGrace is how long other nodes may take to start before their silence is a problem.
	startupGrace = 3 * time.Second
	// playerGrace is the same for a bag's player or a simulator, which are slow to start.
	playerGrace = 15 * time.Second
	// maxNamedSuspects bounds the landmarks that are named one by one.
	maxNamedSuspects = 20
)

// problem is a notice that holds for a while. Its text may change while its subject stays.
type problem struct {
	notice.Notice
	detail string
	logged bool // another part of the node logged it when it began
}

func (p *problem) subject() notice.Subject {
	return notice.Subject{Code: p.Code, Sensor: p.Sensor, Detail: p.detail}
}

func isAboutEdges(p *problem) bool {
	return p.Code == notice.CodeEdgeConflict || p.Code == notice.CodeEdgeMissing
}

type problems []problem

func (list *problems) add(level notice.Level, code notice.Code, detail, format string, args ...any) {
	*list = append(*list, problem{Notice: notice.Notice{Level: level, Code: code, Sensor: notice.NoSensor, Text: fmt.Sprintf(format, args...)}, detail: detail})
}

func (list *problems) warn(s *intake.Sensor, code notice.Code, detail, format string, args ...any) {
	*list = append(*list, problem{Notice: s.Notice(notice.Warning, code, format, args...), detail: detail})
}

func (list problems) markLastLogged() { list[len(list)-1].logged = true }

func (m *Monitor) findProblems() problems {
	var list problems
	m.findStateProblems(&list)
	for _, s := range m.node.Intake.Sensors() {
		if !s.Spec().Disabled {
			m.findSensorProblems(s, &list)
		}
	}
	m.findEdgeProblems(&list)
	m.findSuspects(&list)
	return list
}

func (m *Monitor) isPastStartup() bool {
	if !m.node.Clock.KnowsROS() && m.master() == nil {
		return m.node.Clock.Uptime() >= playerGrace
	}
	return m.node.Clock.Uptime() >= startupGrace
}

// master returns the sensor that times the output, or nil before the first stamp.
func (m *Monitor) master() *intake.Sensor {
	if sensor, ok := m.node.Timeline.Master(); ok {
		return m.node.Intake.Sensors()[sensor]
	}
	return nil
}

func (m *Monitor) findStateProblems(list *problems) {
	if !m.node.Clock.KnowsROS() && m.isPastStartup() {
		list.add(notice.Warning, notice.CodeClock, "missing", "use_sim_time is set, but nothing has come on /clock: play the recording with --clock, or unset use_sim_time")
	}
	if m.storeError != nil {
		list.add(notice.Warning, notice.CodeMemory, "", "a restart would lose the pose and the calibration: %v", m.storeError)
	}
	if !m.node.Active() {
		list.add(notice.Warning, notice.CodeAwaiting, "inactive",
			"the node is not active, so it publishes no pose or transform: activate it through its lifecycle, or start it with autostart true")
	}
	switch state, master, timeline := m.node.Poses.State(), m.master(), m.node.Timeline; {
	case state == localization.Lost:
		list.add(notice.Error, notice.CodeState, "", "lost: %s", m.awaited())
		list.markLastLogged()
	case master == nil:
		list.add(notice.Warning, notice.CodeAwaiting, "time", "no pose yet: %s", m.awaited())
	case state == localization.Waiting:
		list.add(notice.Warning, notice.CodeAwaiting, "pose", "no pose yet: %s", m.awaited())
	case m.isStarved():
		list.add(notice.Error, notice.CodeSilent, "", "no sensor has given anything usable for %s, so no pose is published", notice.Span(timeline.Silence()))
	}
}

// awaited says what must happen for there to be a pose.
func (m *Monitor) awaited() string {
	if m.node.Timeline.Started() {
		if reason := m.node.Estimator.Awaiting(); reason != "" {
			return reason
		}
	}
	var topics []string // those of the odometry, or all where there is none
	ranked := slices.DeleteFunc(slices.Clone(m.node.Intake.Ranked()), func(s *intake.Sensor) bool { return s.Spec().Disabled })
	for _, s := range ranked {
		if s.Role() == adapter.RoleOdometry || ranked[0].Role() != adapter.RoleOdometry {
			topics = append(topics, m.node.TopicName(s.Spec().Topic))
		}
	}
	if len(topics) == 0 {
		return "every sensor is disabled"
	}
	return "waiting for a usable message on the topic " + strings.Join(topics, " or ")
}

func (m *Monitor) findEdgeProblems(list *problems) {
	master, names := m.master(), m.node.Frames.Names()
	if master == nil {
		return
	}
	mapEnabled, odomEnabled := m.node.Broadcaster.Enabled(ownership.MapToOdom), m.node.Broadcaster.Enabled(ownership.OdomToBase)
	if !m.node.Frames.AreDistinct() {
		if mapEnabled || odomEnabled {
			list.add(notice.Error, notice.CodeEdgeConflict, "names",
				"no transform is published, because the map, odometry and base frames are %.80q, %.80q and %.80q: set odom_frame and base_frame to make them differ",
				names.Map, names.Odom, names.Base)
		}
		return
	}
	if mapEnabled {
		m.findConflict(list, ownership.MapToOdom, "publish_map_tf")
	}
	if odomEnabled {
		m.findConflict(list, ownership.OdomToBase, "publish_odom_tf")
		return
	}
	if m.node.Timeline.Length() < startupGrace {
		return
	}
	// While the odometry is silent, its driver's transform is expected to be stale too.
	found, ok := m.node.Tree.Lookup(names.Odom, names.Base, m.node.Timeline.Newest())
	if !ok || found.Gap.Abs() > ownership.Timeout && master.Role() == adapter.RoleOdometry {
		list.add(notice.Warning, notice.CodeEdgeMissing, "",
			"nobody publishes the transform from %.80q to %.80q: have the base's driver do so, or set publish_odom_tf to true", names.Odom, names.Base)
	}
}

func (m *Monitor) findConflict(list *problems, edge ownership.Edge, parameter string) {
	if foreign, conflict := m.node.Owners.Conflict(edge); conflict {
		parent, child := m.node.Owners.Frames(edge)
		list.add(notice.Warning, notice.CodeEdgeConflict, parameter,
			"another node publishes the transform from %q to %q, so this one does not publish %q to %q: stop that node, or set %s to false",
			foreign.Parent, foreign.Child, parent, child, parameter)
	}
}

func (m *Monitor) findSuspects(list *problems) {
	suspects := m.node.Estimator.Suspects()
	for _, suspect := range suspects[:min(len(suspects), maxNamedSuspects)] {
		landmark := &m.node.Landmarks[suspect.Landmark]
		list.add(notice.Warning, notice.CodeSuspect, landmark.ID,
			"landmark %s disagrees with the map: it is mapped at (%.2f, %.2f), but %d sightings put it near (%.2f, %.2f)",
			landmark.ID, landmark.X, landmark.Y, suspect.Sightings, suspect.X, suspect.Y)
	}
	if more := len(suspects) - maxNamedSuspects; more > 0 {
		list.add(notice.Warning, notice.CodeSuspect, "", "%d more landmarks disagree with the map", more)
	}
}
