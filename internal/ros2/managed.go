package ros2

import (
	"errors"
	"fmt"
	"log/slog"

	"landmark_ekf/internal/ros2/lifecycle"
	"landmark_ekf/internal/ros2/rcl"
	"landmark_ekf/msgs"
)

const (
	lifecycleServices = "lifecycle_msgs/srv/"
	transitionEvent   = "lifecycle_msgs/msg/TransitionEvent"
)

// A lifecycleServer gives the node the services and the topic of a managed node.
type lifecycleServer struct {
	*driver
	state lifecycle.Label

	events *rcl.Publisher
	plan   *msgs.Plan
	stamp  int64
	event  lifecycle.Edge
}

func (d *driver) serveLifecycle() (err error) {
	if d.parameters.Autostart && !d.ros.Installed(transitionEvent) {
		d.node.SetActive(true) // nobody can ask for anything else
		return nil
	}
	s := &lifecycleServer{driver: d, state: lifecycle.Unconfigured}
	if s.events, s.plan, err = d.advertiseOwn("~/transition_event", transitionEvent, rcl.QoS{Depth: 10}, s.bindEvent); err != nil {
		return err
	}
	if d.parameters.Autostart {
		s.change(lifecycle.Configure)
		s.change(lifecycle.Activate)
	}
	var request lifecycle.Label
	var success bool
	states := lifecycle.States()
	return errors.Join(
		s.serve("~/change_state", lifecycleServices+"ChangeState",
			func(b *msgs.Binder) { bindLabel(b.At("transition"), &request) },
			func(b *msgs.Binder) { b.Bool("success", &success) },
			func() { success = s.answerChange(request) }),
		s.serve("~/get_state", lifecycleServices+"GetState", func(*msgs.Binder) {},
			func(b *msgs.Binder) { bindLabel(b.At("current_state"), &s.state) }, func() {}),
		s.serve("~/get_available_states", lifecycleServices+"GetAvailableStates", func(*msgs.Binder) {},
			func(b *msgs.Binder) { msgs.List(b, "available_states", &states, bindLabel) }, func() {}),
		s.serveEdges("~/get_available_transitions", func() []lifecycle.Edge { return lifecycle.From(s.state) }),
		s.serveEdges("~/get_transition_graph", lifecycle.Graph),
	)
}

func (s *lifecycleServer) serveEdges(name string, list func() []lifecycle.Edge) error {
	var edges []lifecycle.Edge
	return s.serve(name, lifecycleServices+"GetAvailableTransitions", func(*msgs.Binder) {},
		func(b *msgs.Binder) { msgs.List(b, "available_transitions", &edges, bindEdge) }, func() { edges = list() })
}

// answerChange makes a transition that another node asked for. That may be a manager, which then expects a bond.
func (s *lifecycleServer) answerChange(request lifecycle.Label) bool {
	if !s.change(request) {
		text := fmt.Sprintf("the transition %d %.40q is not possible while the node is %s", request.ID, request.Name, s.state.Name)
		if _, _, wouldStart := lifecycle.Route(lifecycle.Unconfigured, request); wouldStart && s.parameters.Autostart {
			text += ": under a lifecycle manager, set autostart to false"
		}
		s.ros.Log(slog.LevelWarn, text)
		return false
	}
	s.ros.Log(slog.LevelInfo, "The node is now "+s.state.Name+".")
	s.bond.hold(s.state == lifecycle.Active)
	return true
}

func (s *lifecycleServer) change(request lifecycle.Label) bool {
	begin, end, allowed := lifecycle.Route(s.state, request)
	if allowed {
		s.announce(begin)
		s.state = end.Goal
		s.node.SetActive(s.state == lifecycle.Active)
		s.announce(end)
	}
	return allowed
}

func (s *lifecycleServer) announce(e lifecycle.Edge) {
	s.stamp, s.event = int64(now()), e
	s.report("~/transition_event", s.events.Publish(s.plan.Append(nil)))
}

func (s *lifecycleServer) bindEvent(b *msgs.Binder) {
	if b.Has("timestamp") {
		b.Int("timestamp", &s.stamp)
	} else if b.Has("stamp") {
		b.Time("stamp", &s.stamp)
	}
	bindEdge(b, &s.event)
}

func bindLabel(b *msgs.Binder, l *lifecycle.Label) {
	b.Int("id", &l.ID)
	b.String("label", &l.Name)
}

func bindEdge(b *msgs.Binder, e *lifecycle.Edge) {
	bindLabel(b.At("transition"), &e.Transition)
	bindLabel(b.At("start_state"), &e.Start)
	bindLabel(b.At("goal_state"), &e.Goal)
}
