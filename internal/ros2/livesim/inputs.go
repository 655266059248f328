package livesim

import (
	"errors"
	"fmt"
	"log/slog"
	"time"

	"landmark_ekf/internal/ros2/rcl"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// A form is a message type that an input takes, and the variables that it is read into.
type form struct {
	typeName string
	bind     func(*msgs.Binder)
}

// An input is a topic that acts on the simulation. It changes to the type that is published there,
// since cmd_vel is a Twist up to Jazzy and a TwistStamped from Kilted on.
type input struct {
	topic string
	forms []form
	qos   rcl.QoS
	act   func() error

	ros                *rcl.Node
	resolved, typeName string
	subscription       *rcl.Subscription
	plan               *msgs.Plan
	looked, warned     time.Time
}

func (s *simulator) subscribe(simTime bool) error {
	var twist msgs.Twist
	var place msgs.PoseStamped
	twists := []form{
		{"geometry_msgs/msg/Twist", twist.Bind},
		{"geometry_msgs/msg/TwistStamped", func(b *msgs.Binder) { twist.Bind(b.At("twist")) }},
	}
	velocity := func() localization.Twist {
		return localization.Twist{Forward: twist.Linear.X, Sideways: twist.Linear.Y, Turn: twist.Angular.Z}
	}
	newest, reliable := rcl.QoS{Depth: 1, BestEffort: true}, rcl.QoS{Depth: 1}
	s.inputs = []*input{
		{topic: "cmd_vel", forms: twists, qos: newest, act: func() error { return s.robot.Command(s.now, velocity()) }},
		{topic: "~/push", forms: twists, qos: reliable, act: func() error { return s.robot.Push(s.now, velocity()) }},
		{topic: "~/kidnap", forms: []form{{"geometry_msgs/msg/PoseStamped", place.Bind}}, qos: reliable, act: func() error { return s.kidnap(place) }},
	}
	if simTime {
		s.inputs = append(s.inputs, &input{topic: "/clock", forms: []form{{"rosgraph_msgs/msg/Clock", s.clock.Bind}}, qos: newest, act: func() error { return nil }})
	}
	for _, in := range s.inputs {
		var err error
		if in.resolved, err = s.ros.Resolve(in.topic); err != nil {
			return err
		}
		in.ros = s.ros
		if err := in.connect(in.forms[0]); err != nil {
			return err
		}
	}
	return nil
}

func (s *simulator) kidnap(to msgs.PoseStamped) error {
	if frame := to.Header.Frame; frame != "" && frame != "map" {
		return fmt.Errorf("its frame is %.40q, and must be map", frame)
	}
	pose, valid := tf.Transform{Translation: tf.Vector(to.Pose.Position), Rotation: tf.Rotation(to.Pose.Orientation)}.Normalized()
	if !valid {
		return errors.New("it needs a finite position and a unit quaternion")
	}
	return s.robot.Kidnap(s.now, pose.Planar())
}

func (in *input) connect(f form) (err error) {
	if in.subscription != nil {
		in.subscription.Close()
	}
	in.typeName = f.typeName
	if in.plan, err = msgs.Compile(msgs.MustBuiltin(f.typeName, msgs.CDR), f.bind); err == nil {
		in.subscription, err = in.ros.Subscribe(in.topic, f.typeName, in.qos)
	}
	return err
}

// poll acts on the newest message, if there is one. A bad message is a warning, and no error.
func (in *input) poll() error {
	m, taken, err := in.subscription.Take()
	if err == nil && !taken {
		return in.followType()
	}
	if err == nil {
		err = in.plan.Read(m.Data)
	}
	if err == nil {
		err = in.act()
	}
	if err != nil {
		in.warn(err.Error())
	}
	return nil
}

func (in *input) followType() error {
	const lookPeriod = 100 * time.Millisecond
	if time.Since(in.looked) < lookPeriod || in.subscription.Connected() {
		return nil
	}
	in.looked = time.Now()
	published, err := in.ros.PublishedType(in.resolved)
	if published == "" || published == in.typeName {
		return err
	}
	for _, f := range in.forms {
		if f.typeName == published {
			return in.connect(f)
		}
	}
	in.warn(fmt.Sprintf("its type is %s; send %s", published, in.forms[0].typeName))
	return nil
}

func (in *input) warn(reason string) {
	const warningPeriod = 5 * time.Second
	if time.Since(in.warned) >= warningPeriod {
		in.warned = time.Now()
		in.ros.Log(slog.LevelWarn, fmt.Sprintf("A message on %s was ignored: %s.", in.resolved, reason))
	}
}
