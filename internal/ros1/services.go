package ros1

import (
	"context"

	"landmark_ekf/internal/ros1/graph"
	"landmark_ekf/msgs"
)

const typeTrigger = "std_srvs/Trigger"

type trigger func() (success bool, message string)

func (d *driver) offerServices(loaded Loaded) error {
	// ROS 1 has no parameter services, so this stands in for set_parameters.
	if err := d.offer("~/retune", func() (bool, string) { return d.retune(loaded) }); err != nil {
		return err
	}
	for _, service := range d.node.Services() {
		if err := d.offer(service.Name, func() (bool, string) { return d.onNode(service.Call) }); err != nil {
			return err
		}
	}
	return nil
}

func (d *driver) offer(name string, call trigger) error {
	request, response := msgs.MustBuiltin(typeTrigger+"_Request", msgs.ROS1), msgs.MustBuiltin(typeTrigger+"_Response", msgs.ROS1)
	return d.graph.Serve(graph.Service{
		Name: d.Resolve(name),
		Type: graph.Type{Name: typeTrigger, MD5: msgs.ServiceMD5(request, response)},
		Handle: func([]byte) ([]byte, error) {
			success, message := call()
			plan, err := msgs.Compile(response, func(b *msgs.Binder) {
				b.Bool("success", &success)
				b.String("message", &message)
			})
			if err != nil {
				return nil, err
			}
			return plan.Append(nil), nil
		},
	})
}

// onNode runs a call on the node's goroutine, between two messages.
func (d *driver) onNode(call trigger) (success bool, message string) {
	done := make(chan struct{})
	select {
	case d.jobs <- func() { success, message = call(); close(done) }:
		<-done
		return success, message
	case <-d.graph.Context().Done():
		return false, context.Cause(d.graph.Context()).Error()
	}
}

// retune reads the parameters again on the client's goroutine, since poses must not wait for the master or a disk.
func (d *driver) retune(loaded Loaded) (success bool, message string) {
	d.retuning.Lock()
	defer d.retuning.Unlock()
	private, err := d.privateParameters(d.graph.Context())
	if err != nil {
		return false, err.Error()
	}
	setup, err := loaded.Retune(private)
	if err != nil {
		return false, err.Error()
	}
	return d.onNode(func() (bool, string) {
		d.node.Retune(setup)
		return true, "The parameters are in force."
	})
}
