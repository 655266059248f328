package ros1

import (
	"context"
	"errors"
	"sync"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/ros1/graph"
	"landmark_ekf/msgs"
)

func (d *driver) offerServices() error {
	// ROS 1 has no parameter services, so this stands in for set_parameters.
	retune := node.Trigger("~/retune", func() (bool, string) {
		if err := d.retune(); err != nil {
			return false, err.Error()
		}
		return true, "The parameters are in force."
	})
	if err := d.offer(retune); err != nil {
		return err
	}
	for _, service := range d.node.Services() {
		call := service.Call
		service.Call = func() error { return d.onNode(call) }
		if err := d.offer(service); err != nil {
			return err
		}
	}
	return nil
}

func (d *driver) offer(service node.Service) error {
	request, response := msgs.MustBuiltin(service.Type+"_Request", msgs.ROS1), msgs.MustBuiltin(service.Type+"_Response", msgs.ROS1)
	in, err := msgs.Compile(request, service.Request)
	if err != nil {
		return err
	}
	out, err := msgs.Compile(response, service.Response)
	if err != nil {
		return err
	}
	var variables sync.Mutex // each client has a goroutine of its own
	return d.graph.Serve(graph.Service{
		Name: d.Resolve(service.Name),
		Type: graph.Type{Name: service.Type, MD5: msgs.ServiceMD5(request, response)},
		Handle: func(data []byte) ([]byte, error) {
			variables.Lock()
			defer variables.Unlock()
			if err := in.Read(data); err != nil {
				return nil, err
			}
			if err := service.Call(); err != nil {
				return nil, err
			}
			return out.Append(nil), nil
		},
	})
}

// onNode runs a call on the node's goroutine, between two messages.
func (d *driver) onNode(call func() error) error {
	done := make(chan error, 1)
	select {
	case d.jobs <- func() { done <- call() }:
		return <-done
	case <-d.graph.Context().Done():
		return context.Cause(d.graph.Context())
	}
}

// retune reads the parameters again on the client's goroutine, since poses must not wait for the master or a disk.
func (d *driver) retune() (err error) {
	args := d.Arguments
	if args.Private, err = d.privateParameters(d.graph.Context()); err != nil {
		return err
	}
	next, err := d.parameters.Reloaded(args)
	if err != nil {
		return err
	}
	d.parameters = next
	var topics []graph.Topic
	err = d.onNode(func() error {
		d.node.Retune(next.Setup)
		topics = d.inputs.addReaders(d.Resolve)
		return nil
	})
	return errors.Join(err, subscribe(d.graph, topics))
}
