package node

import (
	"errors"
	"fmt"
	"time"

	"landmark_ekf/internal/tf"
)

// Config holds the parameters of the node itself: frames, rates and transforms.
type Config struct {
	MapFrame  string `param:"map_frame" help:"Frame of the landmark map and of absolute fixes."`
	OdomFrame string `param:"odom_frame" help:"Frame of the odometry. Empty: as in the odometry messages, else odom."`
	BaseFrame string `param:"base_frame" help:"Frame of the robot. Empty: as in the odometry messages, else base_link."`

	PublishMapTF       bool    `param:"publish_map_tf" live:"true" help:"Publish the transform from the map frame to the odometry frame, where there is a global sensor."`
	PublishOdomTF      bool    `param:"publish_odom_tf" help:"Publish the transform from the odometry frame to the base. Most base drivers do that themselves."`
	TransformTolerance float64 `param:"transform_tolerance" unit:"s" range:"0,10" help:"How far the map transform is post-dated, so that lookups at the present time succeed."`

	MaxRate       float64 `param:"max_rate" unit:"Hz" range:"0.1,100000" infinite:"true" help:"Most poses published in a second. Below it, each odometry message gives one."`
	SensorTimeout float64 `param:"sensor_timeout" unit:"s" range:"0.01,3600" infinite:"true" help:"Silence after which odometry stops driving the output. A slow sensor gets three of its own periods."`
	MountTimeout  float64 `param:"mount_timeout" unit:"s" range:"0,30" help:"How long a sensor waits for its mount on TF before it does without."`
}

// DefaultConfig returns the settings that suit any robot.
func DefaultConfig() Config {
	return Config{MapFrame: "map", PublishMapTF: true, TransformTolerance: 0.2, MaxRate: 1000, SensorTimeout: 0.5, MountTimeout: 2}
}

func (c *Config) validate() error {
	world, odom, base := tf.Name(c.MapFrame), tf.Name(c.OdomFrame), tf.Name(c.BaseFrame)
	switch {
	case world == "":
		return errors.New("map_frame is empty: give the map's frame a name, such as map")
	case world == odom, world == base, odom == base && odom != "":
		return fmt.Errorf("map_frame (%q), odom_frame (%q) and base_frame (%q) must name different frames", world, odom, base)
	}
	return nil
}

func (c *Config) frames() Frames {
	return Frames{Map: tf.Name(c.MapFrame), Odom: tf.Name(c.OdomFrame), Base: tf.Name(c.BaseFrame)}
}

func (c *Config) posePeriod() time.Duration { return seconds(1 / c.MaxRate) }

// postDating is the transform tolerance, widened where max_rate would leave a time that no transform covers.
func (c *Config) postDating() time.Duration {
	if c.TransformTolerance == 0 {
		return 0
	}
	return max(seconds(c.TransformTolerance), 2*c.posePeriod())
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
