// Package intake takes a sensor's serialized message to a measurement. The message waits, if its mount or the first
// odometry is still to come; its adapter reads it; and the timeline judges its stamp.
package intake

import (
	"time"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node/clock"
	"landmark_ekf/internal/node/frames"
	"landmark_ekf/internal/node/notice"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// Config is what an Intake is built with.
type Config struct {
	Sensors      []Spec // in the timeline's order
	MountTimeout time.Duration
	Landmarks    *localization.Map // nil without a map

	Clock    *clock.Clock
	Timeline *clock.Timeline
	Frames   *frames.Resolver
	Tree     *tf.Tree
	Log      *notice.Log
}

// Handlers receive what comes of a message, in the order of their fields. Only Delivery may be nil.
type Handlers struct {
	Renamed     func()                                            // the frames' names were taken from an odometry message
	Jumped      func(*Sensor, clock.Decision)                     // time jumped at this sensor's stamp
	BasePose    func(stamp clock.Time, odomFromBase tf.Transform) // from the odometry that names the frames, with height and tilt
	Measurement func(*Sensor, localization.Measurement)           // its reading is valid only during the call
	Delivery    func(Delivery)
}

// Delivery is the arrival of one message of a sensor.
type Delivery struct {
	Sensor  int
	Stamp   clock.Time // 0 if it could not be read
	Arrival clock.Time // ROS time
	Refusal string     // why it never reached the estimator; empty if it did
}

// Intake reads the messages of every sensor.
type Intake struct {
	config          Config
	handlers        Handlers
	environment     adapter.Environment
	sensors, ranked []*Sensor

	started     bool // the wait for the first odometry is over
	justStarted bool // and the backlogs have not been retried since

	paused   bool // between two portions of a backlog
	pausedAt clock.Instant
}

// New returns an intake whose sensors are not connected yet.
func New(config Config, handlers Handlers) *Intake {
	in := &Intake{
		config: config, handlers: handlers, ranked: make([]*Sensor, len(config.Sensors)),
		environment: adapter.Environment{Tree: config.Tree, Map: config.Frames.Map(), Odom: config.Frames.ConfiguredOdom(), Base: config.Frames.Base(), Landmarks: config.Landmarks},
	}
	for i, spec := range config.Sensors {
		if !spec.Disabled {
			in.environment.ShareDatum(&spec.Adapter) // a driver may connect the sensor much later
		}
		s := &Sensor{spec: spec, index: i, rank: config.Timeline.Rank(i), role: spec.Kind.Role()}
		s.emit = func(stamp clock.Time, reading localization.Reading) { in.takeReading(s, stamp, reading) }
		in.sensors, in.ranked[s.rank] = append(in.sensors, s), s
	}
	return in
}

// ClassOf returns how well sensors of a role can time the output.
func ClassOf(role adapter.Role) clock.Class {
	switch role {
	case adapter.RoleOdometry:
		return clock.Odometry
	case adapter.RoleInertial:
		return clock.Inertial
	}
	return clock.Aiding
}

// Sensors lists the sensors as configured. The caller must not change the list.
func (in *Intake) Sensors() []*Sensor { return in.sensors }

// Environment returns what the sensors' adapters share.
func (in *Intake) Environment() *adapter.Environment { return &in.environment }

// Ranked lists the sensors in the timeline's order of preference. The caller must not change the list.
func (in *Intake) Ranked() []*Sensor { return in.ranked }

// Connect returns the function that receives a sensor's messages of one type.
func (in *Intake) Connect(sensor int, t *msgs.Type) (receive func(data []byte), err error) {
	s := in.sensors[sensor]
	a, err := adapter.New(s.spec.Kind, s.spec.Adapter, t, &in.environment, func(text string) { s.note(text, in.config.Log) })
	if err != nil {
		return nil, err
	}
	s.adapter, s.onTF = a, adapter.OnTF(t.Name)
	s.namesBase = s.role == adapter.RoleOdometry && (t.Name == "nav_msgs/Odometry" || s.onTF) && s.spec.Adapter.Mount == nil
	s.counter.SetType(t.Name)
	in.config.Timeline.Connect(sensor)
	return func(data []byte) { in.receive(s, a, data) }, nil
}

// SetDisabled stops or resumes reading a sensor's messages.
func (in *Intake) SetDisabled(sensor int, disabled bool) {
	s := in.sensors[sensor]
	if s.spec.Disabled = disabled; disabled {
		s.backlog.Clear()
	}
}
