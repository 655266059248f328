package node

import (
	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node/notice"
)

// Service is a command that drivers offer as std_srvs/Trigger.
type Service struct {
	Name string // "~/" stands for the node's name
	Call func() (success bool, message string)
}

// Services lists the commands: ~/reset and ~/relocalize.
func (n *Node) Services() []Service {
	logged := func(name string, command func() (bool, string)) Service {
		return Service{"~/" + name, func() (bool, string) {
			success, message := command()
			n.logCommand(success, name+": "+message)
			return success, message
		}}
	}
	return []Service{logged("reset", n.reset), logged("relocalize", n.relocalize)}
}

// Retune takes the parameters tagged live from setup, which must list the same sensors.
func (n *Node) Retune(setup Setup) { n.estimator.Retune(n.estimatorConfig(&setup)) }

func (n *Node) reset() (bool, string) {
	n.resetEstimator()
	n.publishState()
	return true, "the pose and the calibration are as at the start"
}

func (n *Node) relocalize() (bool, string) {
	if !n.estimator.Global() {
		return false, "there is nothing to find the pose by: set landmark_map, or add a sensor of kind " + positionKinds()
	}
	n.estimator.Relocalize()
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
