package params

import (
	"errors"
	"fmt"
	"slices"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node"
	"landmark_ekf/localization"
)

// GoLive prepares a set-up for a node that runs and may be changed. Its list of sensors is fixed from now on, and also has
// those that are disabled but could be enabled.
func (s *Set) GoLive() {
	config := s.Setup.EstimatorConfig()
	for _, sensor := range s.disabled {
		if config.Global() || !needsMapFrame(&sensor) {
			s.Setup.Sensors = append(s.Setup.Sensors, sensor)
		}
	}
}

// needsMapFrame reports whether a sensor's mere presence would change what the poses of a node with no map mean.
func needsMapFrame(sensor *node.Sensor) bool {
	imu, isIMU := sensor.Model.(*localization.IMUConfig)
	role := sensor.Kind.Role()
	return role == adapter.RolePosition || role == adapter.RoleHeading || isIMU && imu.AbsoluteYaw
}

// Changed returns the set-up of a running node after all the changes, or an error. Only live parameters may take a new value.
// If the changes name landmark_map it reads that file, even the same again, which may take long.
func (s *Set) Changed(changes []Change) (*Set, error) {
	changed, err := s.With("set_parameters", changes...)
	if err != nil {
		return nil, err
	}
	for _, c := range changes {
		before, _ := s.Get(c.Name)
		if after, _ := changed.Get(c.Name); !before.Live && after.Value.YAML() != before.Value.YAML() {
			return nil, fmt.Errorf("%s cannot change while running. Set it at start-up", c.Name)
		}
	}
	if err := changed.keepSensorsOf(s); err != nil {
		return nil, err
	}
	if NamesMap(changes) {
		return changed, changed.replaceMap()
	}
	return changed, nil
}

// NamesMap reports whether changes would have a map read.
func NamesMap(changes []Change) bool {
	return slices.ContainsFunc(changes, func(c Change) bool { return c.Name == LandmarkMap })
}

// keepSensorsOf lists the sensors as a running node has them, since it knows each by its index.
func (s *Set) keepSensorsOf(running *Set) error {
	fresh, kept := slices.Concat(s.Setup.Sensors, s.disabled), slices.Clone(running.Setup.Sensors)
	for i := range kept {
		kept[i].Disabled = true // unless it is found below: a default sensor may have given way
	}
	for _, sensor := range fresh {
		enabled, _ := running.Get(SensorParameter(sensor.Name, "enabled"))
		if i := slices.IndexFunc(kept, func(other node.Sensor) bool { return other.Name == sensor.Name }); i >= 0 {
			kept[i] = sensor
		} else if !sensor.Disabled && !enabled.Value.Bool {
			return fmt.Errorf("sensor %s cannot be enabled while running, since the node started with no map frame to put its readings in. Enable it at start-up", sensor.Name)
		}
	}
	s.Setup.Sensors = kept
	return nil
}

func (s *Set) replaceMap() error {
	p, _ := s.Get(LandmarkMap)
	switch has, wants := s.Setup.Estimator.Map != nil, p.Value.String != ""; {
	case has && !wants:
		return errors.New(LandmarkMap + " cannot be emptied while running: disable the landmark sensors instead")
	case !has && wants:
		return errors.New(LandmarkMap + " can change only in a node that started with a map. Set it at start-up")
	case !has:
		return nil
	}
	if err := s.loadMap(p.Value.String); err != nil {
		return fmt.Errorf("%w (the old map stays in use)", err)
	}
	return nil
}

// Reloaded is Changed for a node without parameter services: it reads all the sources and the map again.
func (s *Set) Reloaded(args Arguments) (*Set, error) {
	wanted, err := loadParameters(args)
	if err != nil {
		return nil, err
	}
	var changes []Change
	for _, p := range wanted.List() {
		if present, _ := s.Get(p.Name); p.Name == LandmarkMap || present.Value.YAML() != p.Value.YAML() {
			changes = append(changes, Change{Name: p.Name, Value: p.Value})
		}
	}
	return s.Changed(changes)
}
