package ros2

import (
	"strings"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/ros2/rcl"
	"landmark_ekf/msgs"
)

var publications = node.Publications()

func (d *driver) advertise() (err error) {
	for output, p := range publications {
		if d.outputs[output], err = d.ros.Advertise(p.Topic, wireName(p.Type), qos(p.QoS)); err != nil {
			return err
		}
	}
	return nil
}

// advertiseOwn starts a topic of the driver's own, whose messages come from the variables that bind names.
func (d *driver) advertiseOwn(topic, typeName string, q rcl.QoS, bind func(*msgs.Binder)) (*rcl.Publisher, *msgs.Plan, error) {
	publisher, err := d.ros.Advertise(topic, typeName, q)
	if err != nil {
		return nil, nil, err
	}
	definition, err := msgs.Installed(typeName, msgs.CDR)
	if err != nil {
		return nil, nil, err
	}
	plan, err := msgs.Compile(definition, bind)
	return publisher, plan, err
}

// Wants implements node.Publisher.
func (d *driver) Wants(output node.Output) bool {
	return publications[output].QoS.Latched || d.outputs[output].Heard()
}

// Publish implements node.Publisher.
func (d *driver) Publish(output node.Output, data []byte) {
	d.report(publications[output].Topic, d.outputs[output].Publish(data))
}

func qos(q node.QoS) rcl.QoS {
	return rcl.QoS{Depth: q.Depth, BestEffort: !q.Reliable, Latched: q.Latched}
}

// wireName spells a message type as the graph does: nav_msgs/msg/Odometry.
func wireName(name string) string { return strings.Replace(msgs.Canonical(name), "/", "/msg/", 1) }
