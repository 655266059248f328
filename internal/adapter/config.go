package adapter

import (
	"errors"
	"fmt"
	"math"

	"landmark_ekf/msgs"
)

// Config says how to read one sensor's messages. The table in kinds.go says which kinds have which parameter.
type Config struct {
	Type       string `param:"type" help:"Message type, such as my_msgs/msg/Tags. Empty: that of the topic."`
	Definition string `param:"definition" path:"true" help:"A .msg file for the type, where neither the bag nor the ROS installation has it."`

	Frame string    `param:"frame" help:"The sensor's frame, where its messages name none or a wrong one."`
	Mount []float64 `param:"mount" length:"3,6" unit:"m, rad" help:"The sensor's place on the base: [x, y, z] or [x, y, z, roll, pitch, yaw]. Empty: from TF, else from the message."`
	Use   []string  `param:"use" help:"The parts of its messages to fuse."`

	Fields     Fields  `param:"fields"`
	Axes       string  `param:"axes" choices:"auto,body,optical" help:"Axes of x, y and z: body (those of the frame or mount) or optical (z forward, y down, even if the frame has body axes). auto decides from the sightings."`
	LengthUnit string  `param:"length_unit" choices:"m,cm,mm" help:"Unit of the sightings' ranges and positions."`
	AngleUnit  string  `param:"angle_unit" choices:"rad,deg" help:"Unit of bearings, or of the gyro's angles."`
	Clockwise  bool    `param:"clockwise" help:"Bearings, headings, or the gyro's yaw rate, grow to the right."`
	MaxRange   float64 `param:"max_range" unit:"m" range:"0,100000" infinite:"true" help:"Leave out sightings from farther away. 0: no limit."`
	OnlyFrame  string  `param:"only_frame" help:"Read only the sightings in this frame, where cameras share a topic."`
	IDPrefix   string  `param:"id_prefix" help:"Text before the id in a tag's frame or name. Empty: those of apriltag_ros and aruco_opencv."`
	Find       string  `param:"find" choices:"auto,reflectors,poles" help:"What to look for in a LaserScan. auto: reflectors where the intensities show some, else poles."`
	IgnoreIDs  bool    `param:"ignore_ids" help:"Match sightings to the map by position alone."`

	YawOffset float64 `param:"yaw_offset" unit:"rad" range:"-6.3,6.3" help:"Added to the sensor's absolute yaw to give the heading in the map."`

	Datum    []float64 `param:"datum" length:"2,3" unit:"degrees, m" help:"The map's origin: [latitude, longitude], and optionally altitude. Empty: the first fix."`
	DatumYaw float64   `param:"datum_yaw" unit:"rad" range:"-6.3,6.3" help:"Direction of the map's x axis, counter-clockwise from east."`
}

// DefaultConfig returns the settings for a sensor that follows the ROS conventions.
func DefaultConfig() Config {
	return Config{Use: []Part{All}, Axes: "auto", Find: "auto", LengthUnit: "m", AngleUnit: "rad"}
}

// maxMountOffset is larger than any robot, so it catches a mount in millimetres.
const maxMountOffset = 50 // m

// Validate checks what the tags of the fields cannot say. Its errors start with the parameter's name.
func (c *Config) Validate(kind Kind) error {
	if !kind.Known() {
		return fmt.Errorf("kind %q is not one of %v", kind, Kinds())
	}
	if err := c.validateUse(kind); err != nil {
		return err
	}
	if n := len(c.Mount); n != 0 && n != 3 && n != 6 {
		return errors.New("mount must be [x, y, z] or [x, y, z, roll, pitch, yaw]")
	}
	for i, v := range c.Mount {
		if i < 3 && !(math.Abs(v) <= maxMountOffset) {
			return fmt.Errorf("mount has an offset of %g m: give it in metres", v)
		}
		if i >= 3 && !(math.Abs(v) <= 2*math.Pi+0.01) {
			return fmt.Errorf("mount has an angle of %g: give it in radians (%g° is %.4f)", v, v, v*degree)
		}
	}
	if n := len(c.Datum); n != 0 && (n < 2 || n > 3 || !onEarth(c.Datum[0], c.Datum[1]) || !finite(c.Datum...)) {
		return errors.New("datum must be [latitude, longitude] in degrees, with the latitude from -90 to 90")
	}
	if f := &c.Fields; f.isPolar() && f.isCartesian() {
		return errors.New("fields names both a range or bearing and a position: keep one of the two")
	} else if f.isCartesian() && (f.Position == "") == (f.X == "" || f.Y == "" && f.Z == "") {
		return errors.New("fields must name either position, or x with y, z or both")
	}
	if c.Definition != "" {
		// Where the types in it are to be found depends on the topic's type and ROS version, which are not known yet.
		if _, err := c.Resolve(c.Type, "", msgs.CDR); err != nil && !errors.Is(err, msgs.ErrUnknownType) {
			return fmt.Errorf("definition: %w", err)
		}
	}
	return nil
}

// Resolve returns the definition of a topic's type: the text that its bag or publisher gives, which describes
// the very bytes, else the definition parameter, else the ROS installation, else the built-in one.
func (c *Config) Resolve(typeName, text string, encoding msgs.Encoding) (*msgs.Type, error) {
	if c.Definition == "" || text != "" {
		t, err := msgs.Resolve(typeName, text, encoding)
		if err == nil {
			return t, nil
		}
		if c.Definition == "" && text != "" {
			return nil, fmt.Errorf("%w: set the sensor's definition to a .msg file for the type", err)
		}
		if c.Definition == "" {
			return nil, fmt.Errorf("%w: source the workspace that has the type, or set the sensor's definition to its .msg file", err)
		}
	}
	return msgs.ParseFile(c.Definition, typeName, encoding)
}

const degree = math.Pi / 180

// metres returns the length of the sensor's unit.
func (c *Config) metres() float64 {
	switch c.LengthUnit {
	case "cm":
		return 0.01
	case "mm":
		return 0.001
	}
	return 1
}

// radians returns the size of the sensor's unit of angle.
func (c *Config) radians() float64 {
	if c.AngleUnit == "deg" {
		return degree
	}
	return 1
}

// leftward returns the factor that makes the sensor's angles about the vertical counter-clockwise.
func (c *Config) leftward() float64 {
	if c.Clockwise {
		return -1
	}
	return 1
}

func errNothingToUse(part string) error {
	return fmt.Errorf("use names %s, but these messages have no %s: name it as fields.%s, or leave use out", part, part, part)
}
