package params

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/table"
	"landmark_ekf/localization"
)

// The names of the parameters that hold the paths of the map and of the state file.
const (
	LandmarkMap = "landmark_map"
	StateFile   = "state_file"
)

const (
	sensorsPrefix = "sensors."
	maxSensors    = 64
)

// SensorParameter returns the full name of a sensor's parameter.
func SensorParameter(sensor, name string) string { return sensorsPrefix + sensor + "." + name }

// general holds the parameters that no other package declares.
type general struct {
	LandmarkMap string    `param:"landmark_map" path:"true" live:"true" help:"CSV, YAML or JSON file of landmark positions. Without it, sightings are not used."`
	InitialPose []float64 `param:"initial_pose" unit:"m, m, rad" length:"3" range:"-100000000,100000000" help:"Where the robot starts in the map, as x, y, yaw. Without it, the robot finds itself."`
	StateFile   string    `param:"state_file" path:"true" help:"File in which a live node keeps its pose and calibration between runs. Empty: each run starts afresh."`
	UseSimTime  bool      `param:"use_sim_time" help:"Take the time from /clock."`
	Autostart   bool      `param:"autostart" help:"Start publishing at once. With false, a ROS 2 node waits for a lifecycle manager to activate it."`
}

// identity holds the parameters that every sensor has. Kind comes first, and gets its choices from the table of kinds.
type identity struct {
	Kind    string `param:"kind" help:"What the sensor measures."`
	Topic   string `param:"topic" help:"Topic to subscribe to, before remaps."`
	Enabled bool   `param:"enabled" live:"true" help:"Use this sensor."`
}

// draftSensor is a sensor whose parameters are being filled in.
type draftSensor struct {
	node.Sensor
	identity identity
	origin   Origin // of its first mention
}

func (d *draftSensor) declare() []Parameter {
	prefix := SensorParameter(d.Name, "")
	d.identity = identity{Kind: string(d.Kind), Topic: d.Topic, Enabled: true}
	common := declare(prefix, &d.identity)
	for _, choice := range adapter.Kinds() {
		common[0].Choices = append(common[0].Choices, string(choice))
	}
	reading := slices.DeleteFunc(declare(prefix, &d.Adapter), func(p Parameter) bool {
		return !d.Kind.HasParameter(strings.TrimPrefix(p.Name, prefix))
	})
	for i := range reading {
		if reading[i].Name == prefix+"use" {
			reading[i].Choices = d.Kind.Parts()
		}
	}
	return slices.Concat(common, reading, declare(prefix, d.Model))
}

// build makes the Setup, all but its map, from the entries.
func (s *Set) build() error {
	if err := s.refuseRobotLocalization(); err != nil {
		return err
	}
	setup, top := node.DefaultSetup(), general{Autostart: true}
	sensors, err := s.draftSensors(setup.Sensors)
	if err != nil {
		return err
	}
	s.parameters = slices.Concat(declare("", &top), declare("", &setup.Node), declare("", &setup.Estimator))
	for _, sensor := range sensors {
		s.parameters = append(s.parameters, sensor.declare()...)
	}
	s.index = make(map[string]int, len(s.parameters))
	for i, p := range s.parameters {
		s.index[p.Name] = i
	}
	if err := s.applyEntries(); err != nil {
		return err
	}
	if setup.Sensors, err = s.finishSensors(sensors); err != nil {
		return err
	}
	if pose := top.InitialPose; pose != nil {
		if yaw := pose[2]; yaw < -maxYaw || yaw > maxYaw {
			return fmt.Errorf("%s: the yaw of initial_pose is %g, more than a full turn; give it in radians, not degrees", s.Where("initial_pose"), yaw)
		}
		setup.Estimator.InitialPose = &localization.Pose{X: pose[0], Y: pose[1], Yaw: pose[2]}
	}
	s.Setup, s.UseSimTime, s.Autostart = setup, top.UseSimTime, top.Autostart
	return nil
}

// maxYaw is a full turn, rounded up as people type it.
const maxYaw = 6.3

var validSensor = regexp.MustCompile(`^[\pL\d_-]+$`)

// draftSensors lists the default sensors, then the user's in the order of their first mention.
func (s *Set) draftSensors(defaults []node.Sensor) ([]*draftSensor, error) {
	var sensors []*draftSensor
	byName, kinds := map[string]*draftSensor{}, map[string]entry{}
	for _, sensor := range defaults {
		byName[sensor.Name] = &draftSensor{Sensor: sensor}
		sensors = append(sensors, byName[sensor.Name])
	}
	for _, e := range s.entries {
		rest, isSensor := strings.CutPrefix(e.name, sensorsPrefix)
		name, key, _ := strings.Cut(rest, ".")
		switch {
		case !isSensor:
			continue
		case !validSensor.MatchString(name):
			return nil, e.errorf("the sensor name %s may hold only letters, digits, hyphens and underscores", table.Excerpt(name))
		case byName[name] == nil && len(sensors) == maxSensors:
			return nil, e.errorf("more than the limit of %d sensors", maxSensors)
		case byName[name] == nil:
			byName[name] = &draftSensor{Sensor: node.Sensor{Name: name}}
			sensors = append(sensors, byName[name])
		}
		if !byName[name].origin.Given() {
			byName[name].origin = e.origin
		}
		if key == "kind" {
			kinds[name] = e
		}
	}
	for _, sensor := range sensors {
		if err := sensor.takeKind(kinds[sensor.Name], defaults); err != nil {
			return nil, err
		}
	}
	return sensors, nil
}

// takeKind gives the sensor the defaults of the kind in an entry, if there is one.
func (d *draftSensor) takeKind(given entry, defaults []node.Sensor) (err error) {
	kind, origin := d.Kind, d.origin
	switch named := adapter.Kind(d.Name); {
	case given.value != nil:
		kind, origin = adapter.Kind(strings.ToLower(given.value.Value)), given.origin
	case kind == "" && named.Known() && named.DefaultSensor() == "":
		kind = named
	case kind == "":
		var names []string
		for _, sensor := range defaults {
			names = append(names, sensor.Name)
		}
		return fmt.Errorf("%s: the sensor %s needs a kind: %s. Or did you mean the default sensor %s?",
			origin, d.Name, adapter.Alternatives(adapter.Kinds()), Nearest(d.Name, names))
	}
	if kind == d.Kind && kind != "" {
		return nil
	}
	if d.Sensor, err = node.NewSensor(d.Name, kind); err != nil {
		return fmt.Errorf("%s: %w", origin, err)
	}
	return nil
}

// maxFaults bounds the mistakes that are reported at once.
const maxFaults = 10

func (s *Set) applyEntries() error {
	var faults []error
	ignored := 0
	for _, e := range s.entries {
		var err error
		if i, known := s.index[e.name]; known {
			err = s.parameters[i].apply(e)
		} else if !s.isHarmless(e) && (!e.isShared() || ignored < maxIgnored) {
			var forOthers bool
			if forOthers, err = s.explainUnknown(e); forOthers {
				s.Warnings, err = append(s.Warnings, err.Error()), nil
				ignored++
			}
		}
		if err != nil {
			if faults = append(faults, err); len(faults) == maxFaults {
				break
			}
		}
	}
	return errors.Join(faults...)
}

// maxIgnored bounds the warnings of keys that are meant for other nodes.
const maxIgnored = 200

func (p *Parameter) apply(e entry) error {
	if e.repeats > 0 {
		return e.repetition()
	}
	value, err := decodeValue(p.Value.Type, e.value)
	if p.mayBeInfinite && math.IsInf(value.Double, 1) {
		value.Double = p.Max
	}
	if lower := strings.ToLower(value.String); slices.Contains(p.Choices, lower) {
		value.String = lower
	}
	if p.Choices != nil && value.Type == StringArray { // also as people type it: Forward, turn
		value.Strings = strings.FieldsFunc(strings.ToLower(strings.Join(value.Strings, ",")), func(r rune) bool { return r == ',' || r == ' ' })
	}
	if err == nil {
		err = p.check(value)
	}
	if err != nil {
		return e.errorf("%s %w", p.Name, err)
	}
	if p.IsPath && value.String != "" {
		value.String = locate(value.String, e.folder)
	}
	value.store(p.field)
	p.Value, p.Origin = value, e.origin
	return nil
}

func locate(path, folder string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) || folder == "" || folder == "." {
		return path
	}
	// filepath.Join would cancel a leading .. against a folder that is a symbolic link.
	return folder + string(filepath.Separator) + path
}

// finishSensors returns the sensors that are in use.
func (s *Set) finishSensors(drafts []*draftSensor) ([]node.Sensor, error) {
	var sensors []node.Sensor
	for _, d := range drafts {
		d.Topic, d.Disabled = d.identity.Topic, !d.identity.Enabled
		err := s.checkSensor(d)
		d.Kind, d.Model = d.Adapter.Narrow(d.Kind, d.Model)
		switch {
		case d.Disabled && err == nil:
			d.Default = false
			s.disabled = append(s.disabled, d.Sensor)
			continue
		case d.Disabled:
			continue
		case err != nil:
			return nil, err
		}
		defaultTopic := d.Default && s.Names.Resolve(d.Topic) == s.Names.expand(d.Name)
		d.Default = defaultTopic && !slices.ContainsFunc(s.parameters, func(p Parameter) bool {
			return strings.HasPrefix(p.Name, SensorParameter(d.Name, "")) && p.IsChanged()
		})
		sensors = append(sensors, d.Sensor)
	}
	// A default sensor gives way to the user's on the same topic, which would otherwise count twice.
	return slices.DeleteFunc(slices.Clone(sensors), func(sensor node.Sensor) bool {
		return sensor.Default && slices.ContainsFunc(sensors, func(other node.Sensor) bool {
			return other.Name != sensor.Name && s.Names.Resolve(other.Topic) == s.Names.Resolve(sensor.Topic)
		})
	}), nil
}

func (s *Set) checkSensor(d *draftSensor) error {
	if d.Topic == "" || strings.ContainsAny(d.Topic, " \t") {
		return fmt.Errorf("%s: the topic of sensor %s must be a name without spaces", s.Where(SensorParameter(d.Name, "topic")), d.Name)
	}
	if err := d.Adapter.Validate(d.Kind); err != nil {
		return fmt.Errorf("%s: sensor %s: %w", d.origin, d.Name, err)
	}
	return nil
}
