package params

import (
	"fmt"
	"slices"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/table"
)

// Set is a loaded set-up, with every parameter's value and origin.
type Set struct {
	Setup      node.Setup // its topics are as given; Names.Resolve applies the namespace and the remaps
	Names      Names
	UseSimTime bool
	Autostart  bool
	Warnings   []string // for the user to see
	Files      []string // the parameter files and the map

	disabled   []node.Sensor // the sensors that are not in use, but could be
	offline    bool
	entries    []entry
	parameters []Parameter
	index      map[string]int
}

// Change is a new value for a parameter.
type Change struct {
	Name  string
	Value Value
}

// List returns every parameter, those of disabled sensors too. The caller must not change them.
func (s *Set) List() []Parameter { return s.parameters }

// Get returns a parameter by its dotted name.
func (s *Set) Get(name string) (Parameter, bool) {
	if i, found := s.index[name]; found {
		return s.parameters[i], true
	}
	return Parameter{}, false
}

// Where says where a parameter was set: "robot.yaml:12", "-p history" or "default".
func (s *Set) Where(name string) string {
	p, _ := s.Get(name)
	return p.Origin.String()
}

// With returns a copy with these values, live or not, whose origin is the source named. It keeps the map that was loaded.
func (s *Set) With(source string, changes ...Change) (*Set, error) {
	changed := &Set{Names: s.Names, Files: s.Files, offline: s.offline, entries: slices.Clone(s.entries)}
	for _, c := range changes {
		p, found := s.Get(c.Name)
		given := c.Value.Type
		switch {
		case !found:
			nearest, _ := nearestName(c.Name, s.names())
			return nil, fmt.Errorf("unknown parameter %s; did you mean %s?", table.Excerpt(c.Name), nearest)
		case given == NotSet:
			return nil, fmt.Errorf("%s cannot be unset", c.Name)
		case given != p.Value.Type && (given != Integer || p.Value.Type != Double) && (given != IntegerArray || p.Value.Type != DoubleArray):
			return nil, fmt.Errorf("%s must be %s", c.Name, p.Value.Type)
		}
		changed.entries = slices.DeleteFunc(changed.entries, func(e entry) bool { return e.name == c.Name && e.origin.Source == source })
		changed.entries = append(changed.entries, entry{name: c.Name, value: c.Value.node(), origin: Origin{Source: source}})
	}
	if err := changed.build(); err != nil {
		return nil, err
	}
	changed.Warnings, changed.Setup.Estimator.Map, changed.Setup.MapWarnings = s.Warnings, s.Setup.Estimator.Map, s.Setup.MapWarnings
	return changed, nil
}

func (s *Set) names() []string {
	names := make([]string, len(s.parameters))
	for i, p := range s.parameters {
		names[i] = p.Name
	}
	return names
}
