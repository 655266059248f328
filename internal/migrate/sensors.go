package migrate

import (
	"path"
	"slices"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/params"
	"landmark_ekf/localization/kalman"
)

// fixTopic is what navsat_transform_node reads, unless its launch file remaps it.
const fixTopic = "gps/fix"

// sensor is one of ours, with the inputs that it stands for.
type sensor struct {
	name, topic string
	kind        adapter.Kind
	from        *key
	inputs      []*input
}

func (c *conversion) convertSensors() {
	for _, filter := range c.filters() {
		for _, in := range filter.inputs() {
			c.convertInput(in)
		}
	}
	if c.navsat != nil && c.first(adapter.GNSS) == nil {
		c.addSensor(adapter.GNSS, fixTopic, &key{Key: params.Key{Name: "navsat_transform_node", Origin: c.navsat.keys[0].Origin}})
		c.advise("No filter fused navsat_transform_node's output, but this node fuses the fixes. Remove the sensor gps if it should not.")
	}
	yawOffset, offsetFrom := c.convertNavsat()
	for _, s := range c.sensors {
		c.setSensor(s, "kind", params.Text(string(s.kind)), s.from)
		c.setSensor(s, "topic", params.Text(s.topic), s.from)
		switch s.kind {
		case adapter.IMU:
			c.convertIMU(s, yawOffset, offsetFrom)
		case adapter.Odometry:
			c.checkOdometry(s)
		case adapter.Pose:
			c.advise("Sensor %s is taken for absolute poses in the map frame. If they drift, as odometry does, give it kind: odometry.", s.name)
		}
	}
	// A default sensor would read a topic that the filters left alone.
	for _, kind := range []adapter.Kind{adapter.Odometry, adapter.IMU} {
		if c.first(kind) == nil {
			name := params.SensorParameter(kind.DefaultSensor(), "enabled")
			c.set(name, params.Truth(false), c.filters()[0].keys[0])
			c.notes[name] = "no filter had one"
		}
	}
	c.advise("Remaps are in the launch file, so give them again. Add -r ekf_odom:=odometry/filtered; the smooth estimate is ekf_odom_local.")
}

func (c *conversion) convertInput(in *input) {
	kind, whyNot := in.kind()
	topic := in.topic
	switch kind {
	case "":
		in.leaveOut(whyNot)
		return
	case adapter.GNSS:
		topic = fixTopic
	}
	// Both filters read the wheels and the IMU. The local filter comes first, and decides what a topic is.
	i := slices.IndexFunc(c.sensors, func(s *sensor) bool { return path.Join("/", s.topic) == path.Join("/", topic) })
	if i < 0 {
		i = len(c.sensors)
		c.addSensor(kind, topic, in.key)
	}
	c.sensors[i].inputs = append(c.sensors[i].inputs, in)
}

// addSensor names the first sensor of a kind as our defaults do, and the others after their keys.
func (c *conversion) addSensor(kind adapter.Kind, topic string, from *key) {
	name := from.Name
	if kind == adapter.GNSS {
		name = "gps"
	} else if c.first(kind) == nil && kind.DefaultSensor() != "" {
		name = kind.DefaultSensor()
	}
	if slices.ContainsFunc(c.sensors, func(s *sensor) bool { return s.name == name }) {
		name += "_map"
	}
	c.sensors = append(c.sensors, &sensor{name: name, topic: topic, kind: kind, from: from})
}

func (c *conversion) first(kind adapter.Kind) *sensor {
	if i := slices.IndexFunc(c.sensors, func(s *sensor) bool { return s.kind == kind }); i >= 0 {
		return c.sensors[i]
	}
	return nil
}

func (c *conversion) setSensor(s *sensor, name string, value params.Value, from *key) {
	c.set(params.SensorParameter(s.name, name), value, from)
}

// convertNavsat sets the datum, and returns what turns the IMU's yaw into a heading in the map, in rad.
func (c *conversion) convertNavsat() (yawOffset float64, from *key) {
	gps := c.first(adapter.GNSS)
	if gps == nil {
		return 0, nil
	}
	c.advise("Sensor gps reads %s, as navsat_transform_node does. If your launch file remaps that, put the receiver's topic there.", fixTopic)
	if c.navsat == nil {
		c.advise("The file of navsat_transform_node was not given. Import it too if it sets a datum or a yaw offset.")
		return 0, nil
	}
	declination, from := c.navsat.number("magnetic_declination_radians")
	offset, offsetKey := c.navsat.number("yaw_offset")
	if offset != 0 {
		from = offsetKey
	}
	toEast := declination + offset
	manual, _ := c.navsat.truth("wait_for_datum", false)
	datum, datumKey := c.navsat.numbers("datum")
	if !manual || len(datum) < 3 {
		datumKey.reason = "navsat_transform_node reads it only with wait_for_datum, as [latitude, longitude, yaw]"
		c.advise("The map's origin is the first fix, with x to the east. Set sensors.gps.datum to pin it.")
		return kalman.WrapAngle(toEast), from
	}
	// navsat_transform_node treats the datum's yaw as a reading of the IMU, so it adds the same corrections.
	c.setSensor(gps, "datum", params.Numbers(datum[0], datum[1]), datumKey)
	if yaw := kalman.WrapAngle(datum[2] + toEast); yaw != 0 {
		c.setSensor(gps, "datum_yaw", params.Number(yaw), datumKey)
	}
	return kalman.WrapAngle(-datum[2]), datumKey
}

func (c *conversion) convertIMU(s *sensor, yawOffset float64, offsetFrom *key) {
	i := slices.IndexFunc(s.inputs, func(in *input) bool { return in.absolute && in.fused[stateYaw] })
	if i < 0 {
		return
	}
	c.setSensor(s, "absolute_yaw", params.Truth(true), s.inputs[i].config)
	if yawOffset != 0 {
		c.setSensor(s, "yaw_offset", params.Number(yawOffset), offsetFrom)
	}
	c.advise("Sensor %s gives an absolute yaw. Remove absolute_yaw unless it has a compass that you trust, and before you add a landmark map.", s.name)
}

// checkOdometry tells of a part of the motion that the filters were told to ignore.
func (c *conversion) checkOdometry(s *sensor) {
	for _, part := range []struct {
		name   string
		states []int
	}{{"forward motion", []int{stateX, stateY, stateForward}}, {"turning", []int{stateYaw, stateTurn}}} {
		if !slices.ContainsFunc(s.inputs, func(in *input) bool { return in.fusesAny(part.states...) }) {
			c.advise("%s left out the %s of sensor %s. This node fuses it, and learns how far to trust it.", s.inputs[0].config.Name, part.name, s.name)
		}
	}
}
