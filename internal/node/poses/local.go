package poses

import (
	"landmark_ekf/internal/node/frames"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// Local publishes the continuous estimate in the odometry frame, which no correction moves.
type Local struct {
	frames  *frames.Resolver
	topic   Topic
	message msgs.Odometry
}

// NewLocal returns a publisher on a topic.
func NewLocal(names *frames.Resolver, topic Topic) *Local { return &Local{frames: names, topic: topic} }

// Bind ties the message to a nav_msgs/Odometry.
func (l *Local) Bind(b *msgs.Binder) { l.message.Bind(b) }

// Send publishes an estimate in any state. The pose drifts without bound, so its covariance says that it is unknown.
func (l *Local) Send(e *localization.Estimate, odomFromBase tf.Transform) {
	if !l.topic.Wanted() {
		return
	}
	m := &l.message
	m.Header, m.Child = msgs.Header{Stamp: int64(e.Stamp), Frame: l.frames.Odom()}, l.frames.Base()
	setPose(m, odomFromBase, &unknownCovariance)
	setTwist(m, e)
	l.topic.Send()
}
