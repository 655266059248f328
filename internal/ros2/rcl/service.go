package rcl

import (
	"fmt"

	"github.com/ebitengine/purego"
)

var (
	serviceInit  = require("rcl_service_init")
	serviceFini  = require("rcl_service_fini")
	takeRequest  = require("rcl_take_request")
	sendResponse = require("rcl_send_response")
	serialize    = require("rmw_serialize")
	deserialize  = require("rmw_deserialize")
)

// serviceDepth is what rclcpp gives its parameter services.
const serviceDepth = 1000

// A Service answers requests.
type Service struct {
	endpoint
	request, response half
	id                address // rmw_request_id_t
	answer            func(request, response address) error
}

// A half is the request or the response type of a service.
type half struct {
	support         address
	create, destroy function
}

func (n *Node) half(typeName string) (h half, err error) {
	if h.support, err = n.typeSupport("message", typeName); err != nil {
		return h, err
	}
	if h.create, err = typeFunction(typeName, "rosidl_generator_c", "", "__create"); err != nil {
		return h, err
	}
	h.destroy, err = typeFunction(typeName, "rosidl_generator_c", "", "__destroy")
	return h, err
}

func (n *Node) newService(typeName string) (s *Service, err error) {
	s = &Service{id: n.handle()}
	if s.request, err = n.half(typeName + "_Request"); err != nil {
		return nil, err
	}
	s.response, err = n.half(typeName + "_Response")
	return s, err
}

// Serve offers a service of a type such as std_srvs/srv/Trigger. Respond turns a serialized request
// into a serialized response, during Answer.
func (n *Node) Serve(name, typeName string, respond func(request []byte) ([]byte, error)) (*Service, error) {
	s, err := n.newService(typeName)
	if err != nil {
		return nil, err
	}
	wire, err := n.buffer()
	if err != nil {
		return nil, err
	}
	s.answer = func(request, response address) error {
		if err := n.c.check(serialize, request, s.request.support, wire.array); err != nil {
			return err
		}
		data, err := respond(wire.bytes())
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := wire.set(data); err != nil {
			return err
		}
		return n.c.check(deserialize, wire.array, s.response.support, response)
	}
	return s, s.start(n, endpointKind{"service", serviceDefaults, serviceInit, serviceFini}, name, typeName, QoS{Depth: serviceDepth})
}

// ServeTypeDescriptions offers ~/get_type_description, as nodes do from Jazzy on. Before that it returns nil.
func (n *Node) ServeTypeDescriptions() (*Service, error) {
	find := func(step string) function {
		name := "rcl_node_type_description_service_" + step
		entry, _ := purego.Dlsym(librcl, name) // Zero says that it is missing.
		return &symbol{name, entry}
	}
	// Only Iron has the fini function, and its init takes other arguments.
	start, handle := find("init"), find("handle_request")
	if start.entry == 0 || find("fini").entry != 0 {
		return nil, nil
	}
	s, err := n.newService("type_description_interfaces/srv/GetTypeDescription")
	if err != nil {
		return nil, err
	}
	s.reserve(n)
	if err := n.c.check(start, s.self, n.node); err != nil {
		return nil, err
	}
	s.finalize(serviceFini, s.self, n.node)
	s.answer = func(request, response address) error {
		n.c.call(handle, n.node, s.id, request, response)
		return nil
	}
	return s, nil
}

// Answer responds to the oldest queued request, if there is one.
func (s *Service) Answer() error {
	request, response := s.c.call(s.request.create), s.c.call(s.response.create)
	defer s.c.call(s.request.destroy, request)
	defer s.c.call(s.response.destroy, response)
	code := s.c.code(takeRequest, s.self, s.id, request)
	if code == codeNoRequest {
		return nil
	}
	if err := s.c.failure(code); err != nil {
		return err
	}
	if err := s.answer(request, response); err != nil {
		return err
	}
	return s.c.check(sendResponse, s.self, s.id, response)
}
