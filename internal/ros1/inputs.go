package ros1

import (
	"fmt"
	"maps"
	"slices"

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

// addReaders takes those of the node's subscriptions that are new, and returns the topics that nothing read before.
func (in *inputs) addReaders(resolve func(string) string) (topics []graph.Topic) {
	for _, s := range in.node.Subscriptions() {
		name := resolve(s.Topic)
		readers := in.subscriptions[name]
		if slices.ContainsFunc(readers, s.Is) {
			continue
		}
		in.subscriptions[name] = append(readers, s)
		if readers == nil {
			topic := graph.Topic{Name: name, Irreplaceable: s.QoS.Reliable}
			if s.Sensor == node.NoSensor { // a sensor's type is its publisher's to state
				topic.Type = s.Types[0]
			}
			topics = append(topics, topic)
			continue
		}
		// Its publishers are connected again, for all the readers, at their next message.
		maps.DeleteFunc(in.byLink, func(link *graph.Link, _ []*node.Input) bool { return link.Topic() == name })
		maps.DeleteFunc(in.byType, func(key typedTopic, _ []*node.Input) bool { return key.topic == name })
	}
	return topics
}

func subscribe(g *graph.Node, topics []graph.Topic) error {
	for _, topic := range topics {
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
