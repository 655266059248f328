package ros1

import (
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/ros1/graph"
	"landmark_ekf/msgs"
)

// WireType describes a built-in message type to ROS 1 peers.
func WireType(name string) graph.Type {
	t := msgs.MustBuiltin(name, msgs.ROS1)
	return graph.Type{Name: t.WireName(), MD5: t.MD5(), Definition: t.Definition()}
}

// outputs implements node.Publisher.
type outputs [node.OutputCount]*graph.Publisher

func advertise(g *graph.Node, resolve func(string) string) (o *outputs, err error) {
	o = new(outputs)
	for output, p := range node.Publications() {
		if o[output], err = g.Advertise(resolve(p.Topic), WireType(p.Type), p.QoS.Latched); err != nil {
			return nil, err
		}
	}
	return o, nil
}

func (o *outputs) Wants(output node.Output) bool {
	return o[output].Latched() || o[output].Subscribers() > 0
}

func (o *outputs) Publish(output node.Output, data []byte) { o[output].Publish(data) }
