package ros1

import (
	"fmt"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/ros1/graph"
	"landmark_ekf/msgs"
)

// maxRemembered bounds the tables below, which publishers that come and go would otherwise grow for ever.
const maxRemembered = 256

// inputs gives each publisher's messages to the node under the definition that the publisher itself sent.
type inputs struct {
	node    *node.Node
	sensors []node.Sensor

	subscriptions map[string][]node.Subscription // by absolute topic
	byLink        map[*graph.Link][]*node.Input
	byType        map[typedTopic][]*node.Input // so that a restarted publisher carries on where it left off
}

type typedTopic struct{ topic, name, md5 string }

func newInputs(n *node.Node, sensors []node.Sensor) *inputs {
	return &inputs{
		node: n, sensors: sensors, subscriptions: map[string][]node.Subscription{},
		byLink: map[*graph.Link][]*node.Input{}, byType: map[typedTopic][]*node.Input{},
	}
}

func (in *inputs) subscribe(g *graph.Node, resolve func(string) string) error {
	for _, s := range in.node.Subscriptions() {
		topic := resolve(s.Topic)
		in.subscriptions[topic] = append(in.subscriptions[topic], s)
	}
	for name, subscriptions := range in.subscriptions {
		first := subscriptions[0]
		topic := graph.Topic{Name: name, Irreplaceable: first.QoS.Reliable}
		if first.Sensor == node.NoSensor { // a sensor's type is its publisher's to state
			topic.Type = first.Types[0]
		}
		if err := g.Subscribe(topic); err != nil {
			return err
		}
	}
	return nil
}

func (in *inputs) of(link *graph.Link) []*node.Input {
	if connected, known := in.byLink[link]; known {
		return connected
	}
	key := typedTopic{link.Topic(), link.Type.Name, link.Type.MD5}
	connected, known := in.byType[key]
	if !known {
		connected = in.connect(link)
		remember(in.byType, key, connected)
	}
	remember(in.byLink, link, connected)
	return connected
}

func remember[Key comparable](table map[Key][]*node.Input, key Key, connected []*node.Input) {
	if len(table) >= maxRemembered {
		clear(table)
	}
	table[key] = connected
}

func (in *inputs) connect(link *graph.Link) (connected []*node.Input) {
	for _, s := range in.subscriptions[link.Topic()] {
		resolve := msgs.Resolve
		if s.Sensor != node.NoSensor {
			resolve = in.sensors[s.Sensor].Adapter.Resolve
		}
		messageType, err := resolve(link.Type.Name, link.Type.Definition, msgs.ROS1)
		if err != nil {
			in.node.Refuse(s, fmt.Errorf("as %s publishes it: %w", link.Publisher, err))
		} else if input, err := in.node.Connect(s, messageType); err == nil { // the node reports a type that does not fit
			connected = append(connected, input)
		}
	}
	return connected
}
