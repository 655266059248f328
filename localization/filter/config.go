package filter

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/landmark"
	"landmark_ekf/localization/reading"
)

// Config describes a robot. Each tagged field is a parameter of ekf_node; a Prior is two, name and name_sigma.
// Fields tagged live may change while running.
type Config struct {
	Map         *landmark.Map  // nil: sightings are not used
	InitialPose *geometry.Pose // nil: the robot finds itself
	Sensors     []Sensor
	// Learnt is what an earlier run had learnt, from Calibration. Learning goes on from there.
	Learnt []belief.Learnt
	// Observe, if set, hears each verdict once. The update is valid only during the call.
	Observe func(*Update)
	// Announce, if set, hears each event once.
	Announce func(reading.Event)

	Filter          string  `param:"filter_type" choices:"ekf,ukf" help:"Linearize with analytic Jacobians (ekf) or with sigma points (ukf)."`
	SelfCalibration bool    `param:"self_calibration" help:"Learn each sensor's calibration while driving. If not, each value stays as given, and the covariance allows for its sigma."`
	AdaptiveNoise   bool    `param:"adaptive_noise" help:"Learn each sensor's noise while driving."`
	InitialSigmaXY  float64 `param:"initial_position_sigma" unit:"m" range:"0.0001,1000" live:"true" help:"Doubt in a given pose's position, where none is stated."`
	InitialSigmaYaw float64 `param:"initial_yaw_sigma" unit:"rad" range:"0.0001,3.2" live:"true" help:"Doubt in a given pose's heading, where none is stated."`
	MapSigma        float64 `param:"map_sigma" unit:"m" range:"0,100" live:"true" help:"Error of a landmark's place, on each axis, where the map states none."`
	History         float64 `param:"history" unit:"s" range:"0.1,60" help:"How late a message may be and still be fused at its stamp."`
}

// Sensor is one source of readings.
type Sensor struct {
	Name  string
	Model reading.Model
}

// DefaultConfig returns the settings that suit any robot, with no sensors.
func DefaultConfig() Config {
	return Config{Filter: "ekf", SelfCalibration: true, AdaptiveNoise: true, InitialSigmaXY: 0.2, InitialSigmaYaw: 0.15, MapSigma: 0.004, History: 6}
}

// Validate checks what the estimator cannot run without.
func (c *Config) Validate() error {
	switch {
	case c.Filter != "ekf" && c.Filter != "ukf":
		return fmt.Errorf("the filter is %q: choose ekf or ukf", c.Filter)
	case !(c.History > 0 && c.InitialSigmaXY > 0 && c.InitialSigmaYaw > 0):
		return errors.New("the history and the initial sigmas must be positive: start from DefaultConfig")
	case c.InitialPose != nil && !reading.ValidPose(*c.InitialPose):
		return fmt.Errorf("the initial pose %v is not a place on Earth", *c.InitialPose)
	}
	for _, s := range c.Sensors {
		if s.Model == nil {
			return fmt.Errorf("sensor %q has no model", s.Name)
		}
	}
	return nil
}

// Has reports whether some sensor has a role.
func (c *Config) Has(role reading.Role) bool {
	return slices.ContainsFunc(c.Sensors, func(s Sensor) bool { return s.Model.Role() == role })
}

// Global reports whether poses are in the map frame, because there is a map or a source of positions.
func (c *Config) Global() bool { return c.Map != nil || c.Has(reading.Position) }

// Copy returns the config with its own copy of each sensor's settings.
func (c Config) Copy() Config {
	c.Sensors = slices.Clone(c.Sensors)
	for i, s := range c.Sensors {
		settings := reflect.ValueOf(s.Model).Elem()
		own := reflect.New(settings.Type())
		own.Elem().Set(settings)
		c.Sensors[i].Model, _ = reflect.TypeAssert[reading.Model](own)
	}
	return c
}

// Retune takes the fields tagged live, and the sensors' settings, from a config that lists the same sensors.
// It writes into the settings that c has, so that every filter which was built on c sees them.
func (c *Config) Retune(from *Config) {
	c.InitialSigmaXY, c.InitialSigmaYaw, c.MapSigma = from.InitialSigmaXY, from.InitialSigmaYaw, from.MapSigma
	for i, s := range c.Sensors {
		if own, fresh := reflect.ValueOf(s.Model), reflect.ValueOf(from.Sensors[i].Model); own.Type() == fresh.Type() {
			own.Elem().Set(fresh.Elem())
		}
	}
}
