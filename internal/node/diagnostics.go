package node

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// diagnostics is a diagnostic_msgs/DiagnosticArray, and when it is next due.
type diagnostics struct {
	due      moment // on clock.real
	header   msgs.Header
	statuses []status
}

type status struct {
	level                   int64
	name, message, hardware string
	values                  []keyValue
}

type keyValue struct{ key, value string }

func (d *diagnostics) bind(b *msgs.Binder) {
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

// report runs once a second.
func (n *Node) report() {
	for _, s := range n.sensors {
		s.tally.closeWindows(n.clock.now)
	}
	wanted := n.wants(OutputDiagnostics)
	if wanted || n.options.Log != nil {
		list := n.findProblems()
		n.logProblems(list)
		if wanted {
			n.publishDiagnostics(list)
		}
	}
	n.updateView()
}

func (n *Node) publishDiagnostics(list problems) {
	d := &n.diagnostics
	d.header.Stamp = 0
	if n.knowsClock() {
		d.header.Stamp = int64(n.clock.ros)
	}
	d.statuses = append(d.statuses[:0], n.localizationStatus(list), n.transformStatus(list))
	if n.landmarks != nil {
		d.statuses = append(d.statuses, n.mapStatus(list))
	}
	calibration := n.estimator.Calibration()
	for _, s := range n.sensors {
		d.statuses = append(d.statuses, n.sensorStatus(s, list, calibration))
	}
	n.send(OutputDiagnostics)
}

// newStatus takes its level and message from the problems that belong to it, if there are any.
func (n *Node) newStatus(name, healthy string, list problems, belongs func(*problem) bool) status {
	s := status{name: n.options.Name + ": " + name, message: healthy, hardware: n.options.Name}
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

func isAboutEdges(p *problem) bool { return p.Code == CodeEdgeConflict || p.Code == CodeEdgeMissing }

func (n *Node) localizationStatus(list problems) status {
	state, e := n.poses.state, &n.poses.estimate
	s := n.newStatus("localization", state.String(), list, func(p *problem) bool {
		return p.Sensor == NoSensor && !isAboutEdges(p) && p.Code != CodeSuspect
	})
	s.add("state", "%v", state)
	if !state.HasPose() {
		s.add("awaiting", "%s", n.awaited())
		return s
	}
	if state == localization.DeadReckoning && n.estimator.Global() {
		s.level = max(s.level, int64(Warning))
	}
	s.add("frame", "%s", n.poseFrame())
	s.add("pose", "%s", describePose(n.poses.pose))
	s.add("position sigma (m)", "%.3f", math.Sqrt(e.Covariance[0][0]+e.Covariance[1][1]))
	s.add("yaw sigma (rad)", "%.4f", math.Sqrt(e.Covariance[2][2]))
	if n.line.keeper != nil {
		s.add("timed by", "%s", n.line.keeper.Name)
	}
	return s
}

func (n *Node) transformStatus(list problems) status {
	t, g := &n.transforms, &n.naming
	s := n.newStatus("transforms", "no conflict", list, isAboutEdges)
	publisher := func(c *claim, ours bool) string {
		if _, foreign := n.rivalOf(c); foreign {
			return "another node"
		}
		if ours && n.owns(c) {
			return "this node"
		}
		return "nobody"
	}
	s.add(g.Map+" to "+g.Odom, "%s", publisher(&t.mapEdge, n.wishesMapEdge() && n.poses.state.HasPose()))
	s.add(g.Odom+" to "+t.robotRoot, "%s", publisher(&t.odomEdge, n.config.PublishOdomTF))
	return s
}

func (n *Node) mapStatus(list problems) status {
	s := n.newStatus("map", "no landmark is suspect", list, func(p *problem) bool { return p.Code == CodeSuspect })
	var ids []string
	for _, p := range list {
		if p.Code == CodeSuspect && p.detail != "" {
			ids = append(ids, p.detail)
		}
	}
	s.add("landmarks", "%d", len(n.landmarks))
	s.add("suspect landmarks", "%s", strings.Join(ids, ", "))
	return s
}

func (n *Node) sensorStatus(of *sensor, list problems, calibration []localization.Learnt) status {
	t, healthy := &of.tally, "ok"
	switch {
	case !of.backlog.isEmpty() && t.messages == 0 && n.awaitsOdometry(of):
		healthy = "waiting for the first odometry"
	case !of.backlog.isEmpty() && t.messages == 0:
		healthy = fmt.Sprintf("waiting for the transform from %.80q to %.80q", n.naming.Base, of.adapter.Frame())
	case t.messages == 0:
		healthy = "nothing received"
	}
	s := n.newStatus("sensor "+of.Name, healthy, list, func(p *problem) bool { return p.Sensor == of.index })
	s.add("topic", "%s", n.shown(of.Topic))
	s.add("messages", "%d", t.messages)
	if t.messages == 0 {
		return s
	}
	s.add("type", "%s", t.messageType)
	s.add("rate (Hz)", "%.1f", t.recent.rate)
	s.add("delay (s)", "%.3f", t.recent.delay.Seconds())
	s.add("used", "%d", t.used())
	for _, refusal := range t.stats().Refused {
		s.add("refused: "+refusal.Reason, "%d", refusal.Count)
	}
	for _, learnt := range calibration {
		if learnt.Sensor != of.index {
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
	for i, note := range of.notes {
		s.add("note "+strconv.Itoa(i+1), "%s", note.Text)
	}
	return s
}
