package node

import (
	"fmt"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node/events"
	"landmark_ekf/localization"
)

// Setup is everything that the parameters say.
type Setup struct {
	Estimator   localization.Config // without Sensors, Observe and Announce, which come from EstimatorConfig and the node
	Node        Config
	Sensors     []Sensor // the enabled ones; for a live node, also those that may be enabled later. Every sensor index refers to this list.
	MapWarnings []string // what the map's file has that is not used
}

// Sensor is one source of readings.
type Sensor struct {
	Name     string
	Kind     adapter.Kind
	Topic    string // before remapping
	Default  bool   // the user never mentioned it, so its silence is no fault
	Disabled bool   // it is listed only so that it can be enabled while running
	Adapter  adapter.Config
	Model    localization.SensorConfig
}

// NewSensor returns a sensor with the defaults of its kind, on a topic of its own name.
func NewSensor(name string, kind adapter.Kind) (Sensor, error) {
	if !kind.Known() {
		return Sensor{}, fmt.Errorf("sensor %s has the kind %q: use %s", name, kind, adapter.Alternatives(adapter.Kinds()))
	}
	return Sensor{Name: name, Kind: kind, Topic: name, Adapter: adapter.DefaultConfig(), Model: kind.DefaultModel()}, nil
}

// DefaultSetup returns the set-up of a node that was given no parameters.
func DefaultSetup() Setup {
	setup := Setup{Estimator: localization.DefaultConfig(), Node: DefaultConfig()}
	for _, kind := range adapter.Kinds() {
		if name := kind.DefaultSensor(); name != "" {
			sensor, _ := NewSensor(name, kind) // the kind is known
			sensor.Default = true
			setup.Sensors = append(setup.Sensors, sensor)
		}
	}
	return setup
}

// EstimatorConfig returns the estimator's configuration with the sensors filled in, as New, Smooth and Survey need it.
func (s *Setup) EstimatorConfig() localization.Config {
	config := s.Estimator
	config.Sensors = make([]localization.Sensor, len(s.Sensors))
	for i, sensor := range s.Sensors {
		config.Sensors[i] = localization.Sensor{Name: sensor.Name, Model: sensor.Model}
	}
	return config
}

func (s *Setup) sensorNames() []string {
	names := make([]string, len(s.Sensors))
	for i, sensor := range s.Sensors {
		names[i] = sensor.Name
	}
	return names
}

// DescribeEvent words an event as the log does, with its times in seconds from origin.
func (s *Setup) DescribeEvent(e localization.Event, origin Time) string {
	return events.Describe(e, s.sensorNames(), origin)
}

// EventName returns what users call a kind of event, such as "slipped".
func EventName(kind localization.EventKind) string { return events.Name(kind) }
