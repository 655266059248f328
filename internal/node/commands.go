package node

import (
	"errors"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node/notice"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// Service is a service for drivers to offer. For each call a driver reads the request into the variables that Request
// binds, runs Call, and sends those that Response binds.
type Service struct {
	Name     string // "~/" stands for the node's name
	Type     string // one that package msgs has built in
	Optional bool   // its type is in a package that need not be installed

	Request, Response func(*msgs.Binder)
	// Call has logged its error, and left a response for a transport that cannot carry one.
	Call func() error
}

// Services lists the commands, and the conversions between the map and the Earth.
func (n *Node) Services() []Service {
	return append([]Service{
		Trigger("~/reset", n.logged("reset", n.reset)),
		Trigger("~/relocalize", n.logged("relocalize", n.relocalize)),
		{ // as AMCL has it
			Name: "reinitialize_global_localization", Type: "std_srvs/Empty", Request: bindNothing, Response: bindNothing,
			Call: func() error {
				if success, message := n.logged("reinitialize_global_localization", n.relocalize)(); !success {
					return errors.New(message)
				}
				return nil
			},
		},
	}, n.geographyServices()...)
}

// Trigger returns a command as a service of the type std_srvs/Trigger.
func Trigger(name string, command func() (success bool, message string)) Service {
	var success bool
	var message string
	return Service{
		Name: name, Type: "std_srvs/Trigger", Request: bindNothing,
		Response: func(b *msgs.Binder) {
			b.Bool("success", &success)
			b.String("message", &message)
		},
		Call: func() error {
			success, message = command()
			return nil
		},
	}
}

func bindNothing(*msgs.Binder) {}

func (n *Node) logged(name string, command func() (bool, string)) func() (bool, string) {
	return func() (bool, string) {
		success, message := command()
		n.logCommand(success, name+": "+message)
		return success, message
	}
}

func (n *Node) logFailure(name string, call func() error) func() error {
	return func() error {
		err := call()
		if err != nil {
			n.logCommand(false, name+": "+err.Error())
		}
		return err
	}
}

// SetActive starts or stops the poses and the transforms. An inactive node goes on estimating, so it has a pose at once
// when it is activated.
func (n *Node) SetActive(active bool) {
	if !active {
		n.withdrawPose()
	}
	n.encoder.active = active
	n.health.PublishState()
	n.health.ReportSoon()
}

func (n *Node) reset() (bool, string) {
	n.memory.calibration = nil // what a state file gave may be the very thing to be rid of
	fresh, err := localization.New(n.estimatorConfig())
	if err != nil {
		return false, err.Error()
	}
	*n.estimator = *fresh
	n.forgetPose()
	n.resetEstimator()
	n.publishState()
	return true, "the pose and the calibration are as the parameters give them"
}

func (n *Node) relocalize() (bool, string) {
	if !n.estimator.Global() {
		return false, "there is nothing to find the pose by: set landmark_map, or add a sensor of kind " + positionKinds()
	}
	n.estimator.Relocalize()
	n.forgetPose()
	n.publishState()
	return true, "the pose is forgotten, and a new one is being sought"
}

func (n *Node) logCommand(success bool, text string) {
	level := Info
	if !success {
		level = Warning
	}
	if n.log.Allows(notice.About(CodeCommand, ""), notice.Often) {
		n.log.Printf(level, CodeCommand, "%s", text)
	}
}

// positionKinds names the sensor kinds that can stand in for a map.
func positionKinds() string { return adapter.Alternatives(adapter.KindsWith(adapter.RolePosition)) }
