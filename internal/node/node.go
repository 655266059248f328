package node

import (
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// Node is the localizer.
type Node struct {
	setup     Setup
	estimator *localization.Estimator
	tree      tf.Tree
}

// Frames are the names of the frames that the node relates.
type Frames struct{ Map, Odom, Base string }

// Input is a connected subscription.
type Input struct{}

// Service is a command that drivers offer as std_srvs/Trigger.
type Service struct {
	Name string // "~/" stands for the node's name
	Call func() (success bool, message string)
}

// New returns a node that waits for its first message.
func New(setup Setup, options Options) (*Node, error) {
	estimator, err := localization.New(setup.EstimatorConfig())
	return &Node{setup: setup, estimator: estimator}, err
}

// Subscriptions lists the topics to read.
func (n *Node) Subscriptions() []Subscription { return nil }

// Connect prepares for messages of one type on a subscription. It may be called again with another type.
func (n *Node) Connect(subscription Subscription, messageType *msgs.Type) (*Input, error) {
	return &Input{}, nil
}

// Receive handles one message. Arrival is the driver's clock. The bytes are not kept.
func (in *Input) Receive(data []byte, arrival Time) {}

// Tick runs the timeouts and the diagnostics.
func (n *Node) Tick(now Time) {}

// NextTick returns the time on the driver's clock at which Tick is next needed.
func (n *Node) NextTick() Time { return 1<<63 - 1 }

// Finish fuses what still waits, at the end of a recording.
func (n *Node) Finish() {}

// Services lists the commands: ~/reset and ~/relocalize.
func (n *Node) Services() []Service { return nil }

// Retune takes the parameters tagged live from setup, which must list the same sensors.
func (n *Node) Retune(setup Setup) {}

// Stats returns each sensor's statistics, in the order of Setup.Sensors.
func (n *Node) Stats() []SensorStats { return make([]SensorStats, len(n.setup.Sensors)) }

// Problems lists the warnings and errors that hold now.
func (n *Node) Problems() []Notice { return nil }

// Estimator gives the estimate, the calibration and the suspects. The caller must not change it.
func (n *Node) Estimator() *localization.Estimator { return n.estimator }

// Transforms gives the frames heard on TF. The caller must not change them.
func (n *Node) Transforms() *tf.Tree { return &n.tree }

// Frames returns the frame names in use.
func (n *Node) Frames() Frames { return Frames{} }
