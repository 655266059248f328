package ros2

import (
	"fmt"
	"slices"
	"strings"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/ros2/rcl"
	"landmark_ekf/msgs"
)

// A topic is one subscription in the graph, for all the node's readers of that name.
type topic struct {
	name    string // resolved
	readers []node.Subscription

	typeName     string            // the last one tried
	subscription *rcl.Subscription // nil while no reader takes the type
	inputs       []*node.Input

	next    rcl.Message // taken, and waiting for older messages on other topics
	holding bool
}

// subscribe adds the readers that are new. It starts with each topic's likeliest type. The topic then shows in the graph,
// as in any node, and a publisher of that type loses no message to discovery.
func (d *driver) subscribe() error {
	var grown []*topic
	for _, reader := range d.node.Subscriptions() {
		name, err := d.resolveInput(reader.Topic)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(d.topics, func(t *topic) bool { return t.name == name })
		if i < 0 {
			i, d.topics = len(d.topics), append(d.topics, &topic{name: name})
		}
		t := d.topics[i]
		switch {
		case slices.ContainsFunc(t.readers, reader.Is):
			continue
		case t.subscription != nil: // its other readers go on undisturbed
			d.connectReader(t, reader)
		case !slices.Contains(grown, t):
			grown = append(grown, t)
		}
		t.readers = append(t.readers, reader)
	}
	for _, t := range grown {
		types := t.readers[0].Types
		if i := slices.IndexFunc(types, func(name string) bool { return d.ros.Installed(wireName(name)) }); i >= 0 {
			d.connect(t, wireName(types[i]))
		}
	}
	return nil
}

// resolveInput gives a topic its full name. It refuses a remap by which the filter would take its own estimate for a measurement, and grow sure of it.
func (d *driver) resolveInput(topic string) (string, error) {
	name, err := d.ros.Resolve(topic)
	if err != nil {
		return "", err
	}
	for _, output := range []node.Output{node.OutputPose, node.OutputOdometry, node.OutputLocalOdometry, node.OutputFix} {
		own := publications[output].Topic
		if resolved, _ := d.ros.Resolve(own); resolved == name {
			return "", fmt.Errorf("%s and %s are both %s, so the node would read its own output: remap one of them", topic, own, name)
		}
	}
	return name, nil
}

// discover follows the publishers' types.
func (d *driver) discover() {
	for _, t := range d.topics {
		if t.holding || t.subscription != nil && t.subscription.Connected() {
			continue
		}
		published, err := d.ros.PublishedType(t.name)
		d.report(t.name, err)
		if published != "" && published != t.typeName {
			d.connect(t, published)
		}
	}
}

// connect subscribes with another type, for the readers that take it. The node tells the user of those that don't.
func (d *driver) connect(t *topic, typeName string) {
	if t.subscription != nil {
		t.subscription.Close()
	}
	t.typeName, t.subscription, t.inputs, d.resubscribed = typeName, nil, nil, true
	for _, reader := range t.readers {
		d.connectReader(t, reader)
	}
	if len(t.inputs) == 0 {
		return
	}
	// The name goes to rcl unresolved, or a remap would apply twice.
	subscription, err := d.ros.Subscribe(t.readers[0].Topic, typeName, qos(t.readers[0].QoS))
	if err != nil {
		for _, reader := range t.readers {
			d.node.Refuse(reader, err)
		}
		return
	}
	t.subscription = subscription
}

func (d *driver) connectReader(t *topic, reader node.Subscription) {
	definition, err := d.definition(reader, t.typeName)
	if err != nil {
		d.node.Refuse(reader, err)
	} else if input, err := d.node.Connect(reader, definition); err == nil {
		t.inputs = append(t.inputs, input)
	}
}

// definition prefers the installed definition, by which the middleware lays out the bytes.
func (d *driver) definition(reader node.Subscription, typeName string) (*msgs.Type, error) {
	if reader.Sensor == node.NoSensor {
		return msgs.Installed(typeName, msgs.CDR)
	}
	return d.parameters.Setup.Sensors[reader.Sensor].Adapter.Resolve(typeName, "", msgs.CDR)
}

// take holds the topic's oldest message, unless it holds one already.
func (d *driver) take(t *topic) {
	if t.holding {
		return
	}
	var err error
	t.next, t.holding, err = t.subscription.Take()
	d.report(t.name, err)
}

// oldest returns the topic whose held message was sent first, or nil.
func (d *driver) oldest() (oldest *topic) {
	for _, t := range d.topics {
		if t.holding && (oldest == nil || t.next.Sent < oldest.next.Sent) {
			oldest = t
		}
	}
	return oldest
}

func (t *topic) deliver(arrival node.Time) {
	t.holding = false
	for _, input := range t.inputs {
		input.Receive(t.next.Data, arrival)
	}
}

func (d *driver) sensorTopics() string {
	var names []string
	for _, t := range d.topics {
		if slices.ContainsFunc(t.readers, func(r node.Subscription) bool { return r.Sensor != node.NoSensor }) {
			names = append(names, t.name)
		}
	}
	return strings.Join(names, ", ")
}
