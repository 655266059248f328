package node

import (
	"fmt"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/localization"
)

// Setup is everything that the parameters say.
type Setup struct {
	Estimator localization.Config // without Sensors and Observe, which come from EstimatorConfig and the node
	Node      Config
	Sensors   []Sensor // the enabled ones. Every sensor index refers to this list.
}

// Sensor is one source of readings.
type Sensor struct {
	Name    string
	Kind    adapter.Kind
	Topic   string // before remapping
	Default bool   // the user never mentioned it, so its silence is no fault
	Adapter adapter.Config
	Model   localization.SensorConfig
}

// NewSensor returns a sensor with the defaults of its kind, on a topic of its own name.
func NewSensor(name string, kind adapter.Kind) (Sensor, error) {
	sensor := Sensor{Name: name, Kind: kind, Topic: name, Adapter: adapter.DefaultConfig()}
	switch kind {
	case adapter.Odometry:
		sensor.Model = localization.DefaultOdometry()
	case adapter.IMU:
		sensor.Model = localization.DefaultIMU()
	case adapter.Landmarks:
		sensor.Model = localization.DefaultLandmarks()
	case adapter.Pose:
		sensor.Model = localization.DefaultPose()
	case adapter.GNSS:
		sensor.Model = localization.DefaultGNSS()
	default:
		return Sensor{}, fmt.Errorf("sensor %s has the kind %q: use odometry, imu, landmarks, pose or gnss", name, kind)
	}
	return sensor, nil
}

// DefaultSetup returns the set-up of a node that was given no parameters.
func DefaultSetup() Setup {
	standard := func(name string, kind adapter.Kind) Sensor {
		sensor, _ := NewSensor(name, kind) // the kinds are known
		sensor.Default = true
		return sensor
	}
	return Setup{
		Estimator: localization.DefaultConfig(),
		Node:      DefaultConfig(),
		Sensors:   []Sensor{standard("odom", adapter.Odometry), standard("imu", adapter.IMU), standard("landmarks", adapter.Landmarks)},
	}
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
