package ros2

import (
	"errors"
	"slices"
	"strings"

	"landmark_ekf/internal/params"
	"landmark_ekf/internal/ros2/rcl"
	"landmark_ekf/msgs"
)

const (
	parameterServices = "rcl_interfaces/srv/"
	parameterEvent    = "rcl_interfaces/msg/ParameterEvent"
)

// A parameterServer gives the parameters the services and the topic that every ROS 2 node has.
type parameterServer struct {
	*driver
	events *rcl.Publisher
	event  event
	plan   *msgs.Plan
}

func (d *driver) serveParameters() (err error) {
	s := &parameterServer{driver: d}
	if s.events, s.plan, err = d.advertiseOwn("/parameter_events", parameterEvent, rcl.QoS{Depth: 1000}, s.event.bind); err != nil {
		return err
	}
	var declared []parameter
	for _, p := range d.parameters.List() {
		declared = append(declared, parameter{p.Name, newValue(p.Value)})
	}
	s.announce(event{declared: declared})
	return errors.Join(
		s.serveList(),
		serveLookUp(s, "~/get_parameters", "GetParameters", "values",
			func(b *msgs.Binder, v *value) { v.bind(b) }, func(p params.Parameter) value { return newValue(p.Value) }),
		serveLookUp(s, "~/get_parameter_types", "GetParameterTypes", "types",
			bindInteger, func(p params.Parameter) int64 { return int64(p.Value.Type) }),
		serveLookUp(s, "~/describe_parameters", "DescribeParameters", "descriptors", bindDescriptor, describe),
		s.serveSet(),
	)
}

func (s *parameterServer) announce(e event) {
	s.event = e
	s.event.stamp, s.event.node = int64(now()), s.ros.Name()
	s.report("/parameter_events", s.events.Publish(s.plan.Append(nil)))
}

// serveLookUp offers a service that gives one fact for each name. An unknown name has the type NotSet.
func serveLookUp[T any](s *parameterServer, name, service, field string, bind func(*msgs.Binder, *T), fact func(params.Parameter) T) error {
	var names []string
	var facts []T
	return s.serve(name, parameterServices+service,
		func(b *msgs.Binder) { b.Strings("names", &names) },
		func(b *msgs.Binder) { msgs.List(b, field, &facts, bind) },
		func() {
			facts = nil
			for _, name := range names {
				p, _ := s.parameters.Get(name)
				p.Name = name
				facts = append(facts, fact(p))
			}
		})
}

func (s *parameterServer) serveList() error {
	var wanted, names, groups []string
	var depth int64
	return s.serve("~/list_parameters", parameterServices+"ListParameters",
		func(b *msgs.Binder) { b.Strings("prefixes", &wanted); b.Int("depth", &depth) },
		func(b *msgs.Binder) { b.Strings("result.names", &names); b.Strings("result.prefixes", &groups) },
		func() {
			names, groups = nil, nil
			for _, p := range s.parameters.List() {
				if !listed(p.Name, wanted, uint64(depth)) {
					continue
				}
				names = append(names, p.Name)
				if dot := strings.LastIndexByte(p.Name, '.'); dot >= 0 && !slices.Contains(groups, p.Name[:dot]) {
					groups = append(groups, p.Name[:dot])
				}
			}
		})
}

// listed reports whether a name lies at most depth levels below one of the prefixes.
// No prefixes means the top, and depth 0 means any depth.
func listed(name string, prefixes []string, depth uint64) bool {
	within := func(rest string) bool { return depth == 0 || uint64(strings.Count(rest, ".")) < depth }
	if len(prefixes) == 0 {
		return within(name)
	}
	return slices.ContainsFunc(prefixes, func(prefix string) bool {
		rest, below := strings.CutPrefix(name, prefix+".")
		return name == prefix || below && within(rest)
	})
}

func (s *parameterServer) serveSet() error {
	var asked []parameter
	var each []result
	var all result
	request := func(b *msgs.Binder) { msgs.List(b, "parameters", &asked, bindParameter) }
	return errors.Join(
		s.serve("~/set_parameters", parameterServices+"SetParameters", request,
			func(b *msgs.Binder) { msgs.List(b, "results", &each, bindResult) },
			func() {
				each = nil
				for _, p := range asked {
					each = append(each, s.set(p))
				}
			}),
		s.serve("~/set_parameters_atomically", parameterServices+"SetParametersAtomically", request,
			func(b *msgs.Binder) { bindResult(b.At("result"), &all) },
			func() { all = s.set(asked...) }),
	)
}

// set changes all the parameters or none.
func (s *parameterServer) set(asked ...parameter) result {
	var changes []params.Change
	for _, p := range asked {
		v := p.value.Value
		v.Type = params.Type(p.value.kind)
		v.Doubles, v.Strings = slices.Clone(v.Doubles), slices.Clone(v.Strings) // The next request reuses them.
		changes = append(changes, params.Change{Name: p.name, Value: v})
	}
	next, err := s.prepare(changes)
	if err != nil {
		return result{reason: err.Error()}
	}
	s.parameters = next
	s.node.Retune(next.Setup)
	s.report("subscribing", s.subscribe())
	var changed []parameter
	for _, change := range changes {
		p, _ := s.parameters.Get(change.Name) // as stored: 1 has become 1.0
		changed = append(changed, parameter{p.Name, newValue(p.Value)})
	}
	s.announce(event{changed: changed})
	return result{granted: true}
}

// prepare returns the set-up after some changes, unless they are refused. Poses go on while a map is read.
func (s *parameterServer) prepare(changes []params.Change) (*params.Set, error) {
	var next *params.Set
	var refusal error
	present := s.parameters
	change := func() { next, refusal = present.Changed(changes) }
	if !params.NamesMap(changes) {
		change()
	} else if err := s.spinDuring(change); err != nil {
		return nil, err
	}
	if refusal != nil {
		return nil, refusal
	}
	for _, sensor := range next.Setup.Sensors {
		if _, err := s.resolveInput(sensor.Topic); err != nil && !sensor.Disabled {
			return nil, err
		}
	}
	return next, nil
}
