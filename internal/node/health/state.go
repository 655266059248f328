package health

import (
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// stateTopic is ~/state: latched, and sent when it changes.
type stateTopic struct {
	topic Topic
	text  string
}

// BindState ties ~/state to a std_msgs/String.
func (m *Monitor) BindState(b *msgs.Binder) { b.String("data", &m.state.text) }

// PublishState publishes the state if it has changed. It is waiting whenever no pose comes out though none was lost,
// so that a supervisor never reads tracking from a node that is inactive or hears no sensor.
func (m *Monitor) PublishState() {
	state := m.node.Poses.State()
	if !m.node.Active() || state.HasPose() && m.isStarved() {
		state = localization.Waiting
	}
	if text := state.String(); text != m.state.text && m.state.topic.Wanted() {
		m.state.text = text
		m.state.topic.Send()
	}
}

// isStarved reports whether every sensor has been silent for so long that poses have stopped.
func (m *Monitor) isStarved() bool {
	timeline := m.node.Timeline
	master, started := timeline.Master()
	return started && timeline.Silence() > max(timeline.ExtrapolationLimit(), timeline.Timeout(master))
}
