package node

import (
	"fmt"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/localization"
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
func (n *Node) Retune(setup Setup) {
	config := setup.EstimatorConfig()
	config.Observe = n.observe
	n.estimator.Retune(config)
}

func (n *Node) reset() (bool, string) {
	n.resetEstimator()
	n.showState()
	return true, "the pose and the calibration are as at the start"
}

func (n *Node) relocalize() (bool, string) {
	if !n.estimator.Global() {
		return false, "there is nothing to find the pose by: set landmark_map, or add a sensor of kind " + adapter.Alternatives(adapter.KindsWith(adapter.RolePosition))
	}
	n.estimator.Relocalize()
	n.showState()
	return true, "the pose is forgotten, and a new one is being sought"
}

func (n *Node) logCommand(success bool, text string) {
	level := Info
	if !success {
		level = Warning
	}
	if n.mayLog(subject{CodeCommand, NoSensor, ""}, often) {
		n.log(Notice{level, CodeCommand, NoSensor, text})
	}
}

// showState follows a command at once, since no odometry may come to do it.
func (n *Node) showState() {
	n.enterState(n.estimator.Estimate().State)
	n.withdrawPose()
	n.view.path.clear()
	n.diagnostics.due = n.clock.real
}

func (n *Node) resetEstimator() {
	n.estimator.Reset()
	n.early.readings = n.early.readings[:0]
	n.transforms.forgetCorrection()
	n.keepOdomContinuous()
	if n.options.Restart != nil {
		n.options.Restart()
	}
}

// forgetTime drops all that bears a stamp.
func (n *Node) forgetTime() {
	n.resetEstimator()
	n.line, n.early.coasted, n.naming.stamp = timeline{}, 0, 0
	n.poses.reached, n.poses.last, n.poses.message.Header.Stamp = 0, 0, 0
	n.transforms.newest, n.transforms.sent = 0, 0
	n.view.rays = n.view.rays[:0]
	for _, s := range n.sensors {
		s.timing.heard, s.timing.reach, s.tally.newest = event{}, 0, 0
	}
}

// startOver begins a new run, as when a recording loops.
func (n *Node) startOver() {
	n.forgetTime()
	n.tree.Reset()
	n.transforms.origin, n.transforms.rejoin, n.transforms.isPublished = localization.Pose{}, false, false
	n.enterState(localization.Waiting)
	for _, s := range n.sensors {
		s.timing.stray.count = 0
	}
}

// carryPoseOver keeps the pose across a jump in time that the estimator cannot follow.
func (n *Node) carryPoseOver() {
	before := n.estimator.Estimate()
	n.forgetTime()
	switch {
	case !n.estimator.Global():
	case before.State.HasPose():
		n.estimator.SetPose(before.Pose, before.Covariance)
	case before.State == localization.Lost:
		n.estimator.Relocalize()
	}
}

// recoverEstimator is the last guard against publishing a number that is not finite.
func (n *Node) recoverEstimator() {
	n.resetEstimator()
	if n.estimator.Global() {
		n.estimator.Relocalize()
	}
	n.showState()
	if n.mayLog(subject{CodeState, NoSensor, "not finite"}, sometimes) {
		n.logf(Error, CodeState, "the estimate is no longer finite, so the node starts again")
	}
}

func (n *Node) enterState(state localization.State) {
	before := n.poses.state
	if state == before {
		return
	}
	n.poses.state = state
	if n.options.State != nil {
		n.options.State(n.poses.last, state)
	}
	if state.HasPose() && before.HasPose() {
		return // every stretch without a landmark would take two lines
	}
	n.diagnostics.due = n.clock.real
	n.view.path.clear()
	if !n.mayLog(subject{CodeState, NoSensor, ""}, sometimes) {
		return
	}
	switch pose := n.estimator.Estimate().Pose; {
	case state == localization.Lost:
		n.logf(Warning, CodeState, "lost: no pose is published until the robot has found itself again")
	case state.HasPose():
		n.logf(Info, CodeState, "publishing the pose of %s in %s, from %s", n.naming.Base, n.poseFrame(), describePose(pose))
	}
}

func describePose(p localization.Pose) string {
	return fmt.Sprintf("x %.2f m, y %.2f m, yaw %.2f rad", p.X, p.Y, p.Yaw)
}
