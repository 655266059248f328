package node

import (
	"errors"
	"fmt"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node/clock"
	"landmark_ekf/internal/node/notice"
	"landmark_ekf/internal/tf"
	"landmark_ekf/msgs"
)

// sensorDepth holds a quarter of a second of a 1 kHz IMU, for when the process is not scheduled.
const sensorDepth = 256

// Subscriptions lists the topics to read. A disabled sensor has none.
func (n *Node) Subscriptions() []Subscription {
	var list []Subscription
	if n.options.SimTime {
		list = append(list, Subscription{topicClock, []string{"rosgraph_msgs/Clock"}, QoS{Depth: 1}, NoSensor})
	}
	list = append(list,
		Subscription{topicTFStatic, []string{typeTF}, QoS{Reliable: true, Latched: true, Depth: 100}, NoSensor},
		Subscription{topicTF, []string{typeTF}, QoS{Depth: sensorDepth}, NoSensor},
		Subscription{topicInitialPose, []string{"geometry_msgs/PoseWithCovarianceStamped"}, QoS{Reliable: true, Depth: 1}, NoSensor},
	)
	for i, sensor := range n.intake.Sensors() {
		if s := sensor.Spec(); !s.Disabled {
			list = append(list, Subscription{s.Topic, adapter.Types(s.Kind, s.Adapter), QoS{Depth: sensorDepth}, i})
		}
	}
	return list
}

// Input is a connected subscription.
type Input struct {
	clock  *clock.Clock
	handle func(data []byte)
}

// Receive handles one message. Arrival is the driver's clock. The bytes are not kept.
func (in *Input) Receive(data []byte, arrival Time) {
	in.clock.Advance(arrival)
	in.handle(data)
}

// Connect prepares for messages of one type on a subscription. It may be called again with another type.
// The node reports an error itself, as Refuse does.
func (n *Node) Connect(subscription Subscription, messageType *msgs.Type) (*Input, error) {
	handle, err := n.handlerFor(subscription, messageType)
	if err != nil {
		n.Refuse(subscription, err)
		return nil, err
	}
	n.health.Readable(subscription.Sensor)
	return &Input{n.clock, handle}, nil
}

// Refuse tells the node why a driver cannot read a subscription. A sensor has that problem until Connect succeeds.
func (n *Node) Refuse(subscription Subscription, reason error) {
	n.health.Unreadable(subscription.Topic, subscription.Sensor, reason)
}

func (n *Node) handlerFor(subscription Subscription, t *msgs.Type) (func([]byte), error) {
	if subscription.Sensor != NoSensor {
		if n.setup.Node.PublishOdomTF && adapter.OnTF(t.Name) && n.setup.Sensors[subscription.Sensor].Kind.Role() == adapter.RoleOdometry {
			return nil, errors.New("with publish_odom_tf the node would read its own transform as odometry: set that to false")
		}
		return n.intake.Connect(subscription.Sensor, t)
	}
	switch subscription.Topic {
	case topicClock:
		var m msgs.Clock
		return n.decoder(topicClock, t, m.Bind, func() { n.receiveClock(Time(m.Now)) })
	case topicTF, topicTFStatic:
		var m msgs.TFMessage
		static := subscription.Topic == topicTFStatic
		return n.decoder(subscription.Topic, t, m.Bind, func() { n.receiveTransforms(m.Transforms, static) })
	case topicInitialPose:
		var m msgs.PoseWithCovarianceStamped
		return n.decoder(topicInitialPose, t, m.Bind, func() { n.receiveInitialPose(&m) })
	}
	return nil, fmt.Errorf("the node has no subscription to %s", subscription.Topic)
}

// decoder returns a handler that fills the bound variables and then calls use.
func (n *Node) decoder(topic string, t *msgs.Type, bind func(*msgs.Binder), use func()) (func([]byte), error) {
	plan, err := msgs.Compile(t, bind)
	return func(data []byte) {
		if err := plan.Read(data); err == nil {
			use()
		} else if n.log.Allows(notice.About(CodeRefused, topic), notice.Rarely) {
			n.log.Printf(Warning, CodeRefused, "a message on %s was refused: %v", n.options.Resolve(topic), err)
		}
	}, err
}

func (n *Node) receiveClock(ros Time) {
	if back := n.clock.Simulate(ros); back > 0 {
		n.clockJumpedBack(back)
	}
	n.runTimeouts()
}

func (n *Node) receiveTransforms(list []msgs.TransformStamped, static bool) {
	changed := false
	for i := range list {
		t := &list[i]
		stored, err := n.owners.Receive(t, static)
		if changed = changed || stored; err != nil && n.log.Allows(notice.About(CodeTransform, err.Error()), notice.Rarely) {
			n.log.Printf(Warning, CodeTransform, "the transform from %.80q to %.80q was refused: %v", tf.Name(t.Header.Frame), tf.Name(t.Child), err)
		}
	}
	if static {
		n.owners.Rescan()
	}
	if changed {
		n.broadcaster.TreeChanged()
		n.intake.Retry()
	}
}
