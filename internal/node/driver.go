package node

import (
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// Time is a stamp, or a reading of the driver's clock, in nanoseconds.
type Time = localization.Time

// Options connect a node to its driver. Every field may be left out.
type Options struct {
	Name       string // the node's name, which prefixes its diagnostics
	HardwareID string // tells this robot's diagnostics from another's. Empty: Name.
	Inactive   bool   // no pose or transform is published until SetActive
	// Resolve gives a topic's name after remapping, for messages to the user. nil: names are shown as configured.
	Resolve func(topic string) string

	// SimTime makes the node subscribe to /clock and keep time by it. The driver still passes its own clock as arrival time.
	SimTime bool

	Publisher Publisher     // nil: nothing is encoded
	Encoding  msgs.Encoding // of what is published
	// Types gives the definition of an output's type, since Marker differs between distributions. nil: msgs.Builtin.
	Types func(name string, encoding msgs.Encoding) (*msgs.Type, error)

	// Revise may overwrite the state, pose, covariance and twist of each estimate that is due, in any state, as smoothing does.
	Revise func(*localization.Estimate)

	Store Store // nil: each run starts afresh

	Log func(Notice)
	Taps
}

// Publisher sends the node's messages.
type Publisher interface {
	// Wants reports whether to compute an output now. It is asked before each message. A latched output
	// must be wanted even while nobody listens.
	Wants(Output) bool
	// Publish sends one message. The bytes are valid only during the call.
	Publish(output Output, data []byte)
}

// Taps let offline tools watch the node. A pointer, and a measurement's reading, are valid only during the call.
type Taps struct {
	Delivery    func(Delivery)                 // each message of a sensor
	Measurement func(localization.Measurement) // each measurement, just before the estimator gets it
	Update      func(*localization.Update)     // each verdict
	Estimate    func(*localization.Estimate)   // each pose to drive on, as published
	Event       func(localization.Event)       // each event, whatever the log leaves out; Setup.DescribeEvent words it
	State       func(stamp Time, state localization.State)
	// GivenPose hears each initialpose that is accepted, as a measurement for localization.Smooth.
	GivenPose func(localization.Measurement)
	Restart   func() // the clock jumped back or reset was called: what follows is a new run
}

// QoS is what a topic wishes of a transport.
type QoS struct {
	Reliable bool // else best effort
	Latched  bool // transient local
	Depth    int
}

// Output names a published topic. It indexes Publications.
type Output uint8

// The outputs.
const (
	OutputPose Output = iota
	OutputOdometry
	OutputTF
	OutputDiagnostics
	OutputMarkers
	OutputPath
	OutputState
	OutputLocalOdometry
	OutputFix
	OutputCount
)

// isPose reports whether an output says where the robot is. An inactive node publishes none of these.
func (o Output) isPose() bool {
	return o != OutputDiagnostics && o != OutputState
}

// Publication is a topic that the node publishes.
type Publication struct {
	Topic string // before remapping; "~/" stands for the node's name
	Type  string
	QoS   QoS
}

// Publications lists the published topics, by Output.
func Publications() [OutputCount]Publication {
	return [...]Publication{
		OutputPose:          {"ekf_pose", "geometry_msgs/PoseWithCovarianceStamped", QoS{Reliable: true, Latched: true, Depth: 1}},
		OutputOdometry:      {"ekf_odom", "nav_msgs/Odometry", QoS{Reliable: true, Depth: 10}},
		OutputTF:            {topicTF, typeTF, QoS{Reliable: true, Depth: 100}},
		OutputDiagnostics:   {"/diagnostics", "diagnostic_msgs/DiagnosticArray", QoS{Reliable: true, Depth: 10}},
		OutputMarkers:       {"~/markers", "visualization_msgs/MarkerArray", QoS{Reliable: true, Depth: 5}},
		OutputPath:          {"~/path", "nav_msgs/Path", QoS{Reliable: true, Depth: 1}},
		OutputState:         {"~/state", "std_msgs/String", QoS{Reliable: true, Latched: true, Depth: 1}},
		OutputLocalOdometry: {"ekf_odom_local", "nav_msgs/Odometry", QoS{Reliable: true, Depth: 10}},
		OutputFix:           {"~/fix", "sensor_msgs/NavSatFix", QoS{Reliable: true, Depth: 10}},
	}
}

const (
	topicTF          = "/tf"
	topicTFStatic    = "/tf_static"
	topicClock       = "/clock"
	topicInitialPose = "initialpose"
	typeTF           = "tf2_msgs/TFMessage"
)

// Subscription is a topic that the node reads. Several may name the same topic, as a tag sensor on /tf does:
// give each message to all of them, in order.
type Subscription struct {
	Topic  string   // before remapping
	Types  []string // the types known to fit, best first. Connect has the last word, since a user may describe any type.
	QoS    QoS
	Sensor int // index into Setup.Sensors, or NoSensor
}

// Is reports whether two subscriptions are the same one.
func (s Subscription) Is(other Subscription) bool {
	return s.Topic == other.Topic && s.Sensor == other.Sensor
}
