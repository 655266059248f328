// Package simbag turns a simulation into ROS messages, and writes them as a bag with its map, its truth and a parameter file.
//
// Values are rounded far below any sensor's noise, so that a bag compresses well and is the same on every processor.
package simbag

import (
	"fmt"
	"iter"
	"math"
	"time"

	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// The frames of a simulated robot. Each sensor's frame is its name followed by _link.
const (
	mapFrame  = "map"
	odomFrame = "odom"
	baseFrame = "base_link"
)

// TruthTopic carries the true pose, as geometry_msgs/PoseStamped.
const TruthTopic = "/ground_truth"

const truthPeriod = 100 * time.Millisecond

// Topic is one topic of a stream.
type Topic struct {
	Name    string
	Type    *msgs.Type
	Latched bool
}

// Message is a serialized message. Data is valid until the next message.
type Message struct {
	Topic   int // index into Stream.Topics
	Arrival localization.Time
	Data    []byte
}

// Stream is what a simulated robot publishes. Each sensor's topic is its name.
type Stream struct {
	Topics []Topic
	// Shift is added to every stamp and arrival time.
	Shift time.Duration

	simulation *sim.Simulation
	encoding   msgs.Encoding
	sensors    []publishFunc // in the simulation's order
	mounts     msgs.TFMessage
	sendMounts func()
	onTruth    func(localization.Time, localization.Pose)

	yield     func(Message) bool
	arrival   localization.Time
	nextTruth localization.Time
	stopped   bool
}

// publishFunc publishes a reading with the given header stamp.
type publishFunc func(stamp int64, reading localization.Reading)

// NewStream prepares the messages of a simulation that has not been played.
func NewStream(simulation *sim.Simulation, encoding msgs.Encoding) (*Stream, error) {
	s, scenario := &Stream{simulation: simulation, encoding: encoding, arrival: sim.Epoch, nextTruth: sim.Epoch}, &simulation.Scenario
	if scenario.Odometry != nil {
		s.sensors = append(s.sensors, s.odometry(odomFrame, scenario.Odometry))
	}
	if scenario.IMU != nil {
		s.sensors = append(s.sensors, s.imu())
	}
	for i := range scenario.Detectors {
		s.sensors = append(s.sensors, s.detector(scenario.DetectorName(i), &scenario.Detectors[i]))
	}
	if scenario.Pose != nil {
		s.sensors = append(s.sensors, s.poseFixes())
	}
	if scenario.GNSS != nil {
		if math.Hypot(scenario.Origin.X, scenario.Origin.Y) > maxOrigin {
			return nil, fmt.Errorf("origin: with gnss the map lies about a datum, so the origin must be within %d km of 0, 0", maxOrigin/1000)
		}
		s.sensors = append(s.sensors, s.gnss(scenario.GNSS))
	}
	if scenario.Heading != nil {
		s.sensors = append(s.sensors, s.headings(scenario.Heading))
	}
	if scenario.VisualOdometry != nil {
		s.sensors = append(s.sensors, s.odometry("vo", scenario.VisualOdometry))
	}
	var truth msgs.PoseStamped
	sendTruth := s.advertise(TruthTopic, "geometry_msgs/PoseStamped", truth.Bind)
	s.onTruth = func(stamp localization.Time, pose localization.Pose) {
		truth = msgs.PoseStamped{Header: msgs.Header{Stamp: int64(stamp.Add(s.Shift)), Frame: mapFrame}, Pose: poseOf(pose, 0)}
		sendTruth()
	}
	if len(s.mounts.Transforms) > 0 {
		s.sendMounts = s.advertise("/tf_static", "tf2_msgs/TFMessage", s.mounts.Bind)
		s.Topics[len(s.Topics)-1].Latched = true
	}
	return s, nil
}

// Messages plays the simulation, once, in order of arrival.
func (s *Stream) Messages() iter.Seq[Message] { return s.MessagesUntil(math.MaxInt64) }

// MessagesUntil plays on to the last message that has arrived by now, which is before Shift is added.
func (s *Stream) MessagesUntil(now localization.Time) iter.Seq[Message] {
	return func(yield func(Message) bool) {
		s.yield = yield
		if s.sendMounts != nil {
			for i := range s.mounts.Transforms {
				s.mounts.Transforms[i].Header.Stamp = int64(sim.Epoch.Add(s.Shift))
			}
			s.sendMounts()
			s.sendMounts = nil
		}
		for event := range s.simulation.EventsUntil(now) {
			for ; s.nextTruth <= event.Arrival; s.nextTruth = s.nextTruth.Add(truthPeriod) {
				s.arrival = s.nextTruth
				s.onTruth(s.nextTruth, s.simulation.Truth(s.nextTruth))
			}
			s.arrival = event.Arrival
			if s.sensors[event.Sensor](int64(event.Stamp.Add(s.Shift)), event.Reading); s.stopped {
				return
			}
		}
	}
}

// advertise adds a topic, and returns the function that publishes what the bound variables then hold.
func (s *Stream) advertise(name, typeName string, bind func(*msgs.Binder)) (send func()) {
	t := msgs.MustBuiltin(typeName, s.encoding)
	plan, err := msgs.Compile(t, bind)
	if err != nil {
		panic(err) // the type and its fields are both ours
	}
	topic := len(s.Topics)
	s.Topics = append(s.Topics, Topic{Name: name, Type: t})
	var data []byte
	return func() {
		data = plan.Append(data[:0])
		s.stopped = s.stopped || !s.yield(Message{topic, s.arrival.Add(s.Shift), data})
	}
}

// mount returns a sensor's frame, and puts it on /tf_static if it is published.
func (s *Stream) mount(sensor string, at sim.Pose, published bool) (frame string) {
	return s.turnedMount(sensor, at, tf.NoRotation, published)
}

// turnedMount is mount for a frame that is turned from the level one.
func (s *Stream) turnedMount(sensor string, at sim.Pose, levelFromFrame tf.Rotation, published bool) (frame string) {
	frame = sensor + "_link"
	if published {
		pose := poseOf(localization.Pose{X: at.X, Y: at.Y, Yaw: at.Yaw}, at.Z)
		s.mounts.Transforms = append(s.mounts.Transforms,
			msgs.TransformStamped{Header: msgs.Header{Frame: baseFrame}, Child: frame, Translation: pose.Position, Rotation: rounded(tf.FromYaw(at.Yaw).Compose(levelFromFrame))})
	}
	return frame
}

// round keeps about six decimals, in few enough bits to compress. Adding zero removes a negative zero.
func round(v float64) float64 {
	const steps = 1 << 20
	return math.Round(v*steps)/steps + 0
}

func vectorOf(v tf.Vector) msgs.Vector3 {
	return msgs.Vector3{X: round(v.X), Y: round(v.Y), Z: round(v.Z)}
}

func rounded(q tf.Rotation) msgs.Quaternion {
	const steps = 1 << 28
	part := func(v float64) float64 { return math.Round(v*steps)/steps + 0 }
	return msgs.Quaternion{X: part(q.X), Y: part(q.Y), Z: part(q.Z), W: part(q.W)}
}

func quaternionOf(yaw float64) msgs.Quaternion { return rounded(tf.FromYaw(yaw)) }

func poseOf(p localization.Pose, z float64) msgs.Pose {
	return msgs.Pose{Position: msgs.Vector3{X: round(p.X), Y: round(p.Y), Z: round(z)}, Orientation: quaternionOf(p.Yaw)}
}
