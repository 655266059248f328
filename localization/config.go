package localization

import (
	"errors"
	"fmt"
)

// Prior is what is known of a calibration value before driving. A Sigma of 0 freezes it.
type Prior struct{ Value, Sigma float64 }

// Config describes a robot. Each tagged field is a parameter of ekf_node; a Prior is two, name and name_sigma.
// Fields tagged live may change while running.
type Config struct {
	Map         *Map  // nil: sightings are not used
	InitialPose *Pose // nil: the robot finds itself
	Sensors     []Sensor
	// Observe, if set, hears each verdict once. The update is valid only during the call.
	Observe func(*Update)

	Filter          string  `param:"filter_type" choices:"ekf,ukf" help:"Linearize with analytic Jacobians (ekf) or with sigma points (ukf)."`
	SelfCalibration bool    `param:"self_calibration" help:"Learn each sensor's calibration while driving."`
	AdaptiveNoise   bool    `param:"adaptive_noise" help:"Learn each sensor's noise while driving."`
	InitialSigmaXY  float64 `param:"initial_position_sigma" unit:"m" range:"0.0001,1000" live:"true" help:"Doubt in a given pose's position, where none is stated."`
	InitialSigmaYaw float64 `param:"initial_yaw_sigma" unit:"rad" range:"0.0001,3.2" live:"true" help:"Doubt in a given pose's heading, where none is stated."`
	MapSigma        float64 `param:"map_sigma" unit:"m" range:"0,100" live:"true" help:"Error of a landmark's place, on each axis, where the map states none."`
	History         float64 `param:"history" unit:"s" range:"0.1,60" help:"How late a message may be and still be fused at its stamp."`
}

// Sensor is one source of readings.
type Sensor struct {
	Name  string
	Model SensorConfig
}

// SensorConfig is *OdometryConfig, *IMUConfig, *LandmarkConfig, *PoseConfig or *GNSSConfig.
type SensorConfig interface {
	// newSensor attaches a sensor with its own copy of the settings to the filter.
	newSensor(f *filter, index int) sensor
}

// DefaultConfig returns the settings that suit any robot, with no sensors.
func DefaultConfig() Config {
	return Config{Filter: "ekf", SelfCalibration: true, AdaptiveNoise: true, InitialSigmaXY: 0.2, InitialSigmaYaw: 0.15, MapSigma: 0.004, History: 6}
}

func (c *Config) validate() error {
	switch {
	case c.Filter != "ekf" && c.Filter != "ukf":
		return fmt.Errorf("the filter is %q: choose ekf or ukf", c.Filter)
	case !(c.History > 0 && c.InitialSigmaXY > 0 && c.InitialSigmaYaw > 0):
		return errors.New("the history and the initial sigmas must be positive: start from DefaultConfig")
	case c.InitialPose != nil && !c.InitialPose.valid():
		return fmt.Errorf("the initial pose %v is not a place on Earth", *c.InitialPose)
	}
	for _, s := range c.Sensors {
		if s.Model == nil {
			return fmt.Errorf("sensor %q has no model", s.Name)
		}
	}
	return nil
}
