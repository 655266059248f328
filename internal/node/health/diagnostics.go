package health

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"landmark_ekf/internal/node/events"
	"landmark_ekf/internal/node/intake"
	"landmark_ekf/internal/node/notice"
	"landmark_ekf/internal/node/ownership"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// diagnosticArray is diagnostic_msgs/DiagnosticArray.
type diagnosticArray struct {
	header   msgs.Header
	statuses []status
}

type status struct {
	level                   int64
	name, message, hardware string
	values                  []keyValue
}

type keyValue struct{ key, value string }

// Bind ties the message to a diagnostic_msgs/DiagnosticArray.
func (m *Monitor) Bind(b *msgs.Binder) {
	d := &m.message
	d.header.Bind(b.At("header"))
	msgs.List(b, "status", &d.statuses, func(b *msgs.Binder, s *status) {
		b.Int("level", &s.level)
		b.String("name", &s.name)
		b.String("message", &s.message)
		b.String("hardware_id", &s.hardware)
		msgs.List(b, "values", &s.values, func(b *msgs.Binder, v *keyValue) {
			b.String("key", &v.key)
			b.String("value", &v.value)
		})
	})
}

func (s *status) add(key, format string, args ...any) {
	s.values = append(s.values, keyValue{key, fmt.Sprintf(format, args...)})
}

func (m *Monitor) publishDiagnostics(list problems, covariance *localization.Covariance) {
	d := &m.message
	d.header.Stamp = 0
	if m.node.Clock.KnowsROS() {
		d.header.Stamp = int64(m.node.Clock.ROS())
	}
	d.statuses = append(d.statuses[:0], m.localizationStatus(list, covariance), m.eventStatus(), m.transformStatus(list))
	if m.node.Landmarks != nil {
		d.statuses = append(d.statuses, m.mapStatus(list))
	}
	calibration := m.node.Estimator.Calibration()
	for _, s := range m.node.Intake.Sensors() {
		if !s.Spec().Disabled || s.Counter().Messages() > 0 {
			d.statuses = append(d.statuses, m.sensorStatus(s, list, calibration))
		}
	}
	m.topic.Send()
}

// newStatus takes its level and message from the problems that belong to it, if there are any.
func (m *Monitor) newStatus(name, healthy string, list problems, belongs func(*problem) bool) status {
	s := status{name: m.node.Name + ": " + name, message: healthy, hardware: m.node.HardwareID}
	var texts []string
	for i := range list {
		if p := &list[i]; belongs(p) {
			s.level, texts = max(s.level, int64(p.Level)), append(texts, p.Text)
		}
	}
	if texts != nil {
		s.message = strings.Join(texts, "; ")
	}
	return s
}

func (m *Monitor) localizationStatus(list problems, covariance *localization.Covariance) status {
	state := m.node.Poses.State()
	s := m.newStatus("localization", state.String(), list, func(p *problem) bool {
		return p.Sensor == notice.NoSensor && !isAboutEdges(p) && p.Code != notice.CodeSuspect
	})
	s.add("state", "%v", state)
	if !state.HasPose() {
		s.add("awaiting", "%s", m.awaited())
		return s
	}
	if state == localization.DeadReckoning && m.node.Estimator.Global() {
		s.level = max(s.level, int64(notice.Warning))
	}
	pose, _ := m.node.Poses.Pose()
	s.add("frame", "%s", m.node.Frames.PoseFrame())
	s.add("pose", "%s", notice.Pose(pose))
	s.add("position sigma (m)", "%.3f", math.Sqrt(covariance[0][0]+covariance[1][1]))
	s.add("yaw sigma (rad)", "%.4f", math.Sqrt(covariance[2][2]))
	if master := m.master(); master != nil {
		s.add("timed by", "%s", master.Spec().Name)
	}
	return s
}

// eventWarning is how long an event keeps its status at the level of a warning, so that a slow monitor sees it.
const eventWarning = 10 * time.Second

// eventStatus has the latest event as its message, and the count and the last of each kind as its values.
func (m *Monitor) eventStatus() status {
	s := m.newStatus("events", "none", nil, nil)
	for _, tally := range m.node.Events.Tallies() {
		key := events.Name(tally.Last.Kind)
		if sensor := tally.Last.Sensor; sensor != notice.NoSensor {
			key += ": " + m.node.Intake.Sensors()[sensor].Spec().Name
		}
		s.message, s.level = m.node.Events.Describe(tally.Last), int64(notice.Info)
		if tally.Last.Kind != localization.TakenBack && m.node.Clock.Uptime()-tally.Heard < eventWarning {
			s.level = int64(notice.Warning)
		}
		s.add(key, "%d", tally.Count)
		s.add("last "+key, "%s", s.message)
	}
	return s
}

func (m *Monitor) transformStatus(list problems) status {
	s := m.newStatus("transforms", "no conflict", list, isAboutEdges)
	for _, edge := range [...]ownership.Edge{ownership.MapToOdom, ownership.OdomToBase} {
		publisher := "nobody"
		hasValue := edge == ownership.OdomToBase || m.node.Poses.State().HasPose()
		if _, conflict := m.node.Owners.Conflict(edge); conflict {
			publisher = "another node"
		} else if hasValue && m.node.Active() && m.node.Broadcaster.Enabled(edge) && m.node.Owners.Owns(edge) {
			publisher = "this node"
		}
		parent, child := m.node.Owners.Frames(edge)
		s.add(parent+" to "+child, "%s", publisher)
	}
	return s
}

func (m *Monitor) mapStatus(list problems) status {
	s := m.newStatus("map", "no landmark is suspect", list, func(p *problem) bool { return p.Code == notice.CodeSuspect })
	var ids []string
	for _, p := range list {
		if p.Code == notice.CodeSuspect && p.detail != "" {
			ids = append(ids, p.detail)
		}
	}
	s.add("landmarks", "%d", len(m.node.Landmarks))
	s.add("suspect landmarks", "%s", strings.Join(ids, ", "))
	return s
}

func (m *Monitor) sensorStatus(of *intake.Sensor, list problems, calibration []localization.Learnt) status {
	counter, healthy := of.Counter(), "ok"
	switch {
	case of.Spec().Disabled:
		healthy = "disabled"
	case of.IsWaiting() && counter.Messages() == 0 && m.node.Intake.AwaitsOdometry(of):
		healthy = "waiting for the first odometry"
	case of.IsWaiting() && counter.Messages() == 0:
		frame, _ := of.Mount()
		healthy = fmt.Sprintf("waiting for the transform from %.80q to %.80q", m.node.Frames.Base(), frame)
	case counter.Messages() == 0:
		healthy = "nothing received"
	}
	s := m.newStatus("sensor "+of.Spec().Name, healthy, list, func(p *problem) bool { return p.Sensor == of.Index() })
	s.add("topic", "%s", m.node.TopicName(of.Spec().Topic))
	s.add("messages", "%d", counter.Messages())
	if counter.Messages() == 0 {
		return s
	}
	s.add("type", "%s", counter.Type())
	s.add("rate (Hz)", "%.1f", counter.Recent().Rate)
	s.add("delay (s)", "%.3f", counter.Recent().Delay.Seconds())
	s.add("used", "%d", counter.Used())
	for _, refusal := range counter.Summary().Refused {
		s.add("refused: "+refusal.Reason, "%d", refusal.Count)
	}
	for _, learnt := range calibration {
		if learnt.Sensor != of.Index() {
			continue
		}
		key, value := learnt.Name, strconv.FormatFloat(learnt.Value, 'g', 5, 64)
		if learnt.Unit != "" {
			key += " (" + learnt.Unit + ")"
		}
		if learnt.Sigma > 0 {
			value += " ± " + strconv.FormatFloat(learnt.Sigma, 'g', 2, 64)
		}
		s.add(key, "%s", value)
	}
	for i, note := range of.Notes() {
		s.add("note "+strconv.Itoa(i+1), "%s", note.Text)
	}
	return s
}
