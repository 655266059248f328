package node

import (
	"fmt"

	"landmark_ekf/msgs"
)

// compileOutputs ties each output's plan to the message that the node fills in.
func (n *Node) compileOutputs() error {
	if n.options.Publisher == nil {
		return nil
	}
	types := n.options.Types
	if types == nil {
		types = msgs.Builtin
	}
	binders := [OutputCount]func(*msgs.Binder){
		OutputPose:        n.poses.bindPose,
		OutputOdometry:    n.poses.message.Bind,
		OutputTF:          n.transforms.message.Bind,
		OutputDiagnostics: n.diagnostics.bind,
		OutputMarkers:     n.view.bindMarkers,
		OutputPath:        n.view.path.bind,
	}
	for output, publication := range Publications() {
		t, err := types(publication.Type, n.options.Encoding)
		if err == nil {
			n.plans[output], err = msgs.Compile(t, binders[output])
		}
		if err != nil {
			return fmt.Errorf("cannot publish %s: %w", publication.Topic, err)
		}
	}
	return nil
}

func (n *Node) wants(output Output) bool {
	return n.options.Publisher != nil && n.options.Publisher.Wants(output)
}

// send publishes an output's message as it stands.
func (n *Node) send(output Output) {
	n.encoded = n.plans[output].Append(n.encoded[:0])
	n.options.Publisher.Publish(output, n.encoded)
}
