package node

import (
	"time"

	"landmark_ekf/internal/node/clock"
	"landmark_ekf/internal/node/intake"
	"landmark_ekf/internal/node/notice"
	"landmark_ekf/localization"
)

// stampsJumped follows a jump of the sensors' stamps. The timeline has already moved.
func (n *Node) stampsJumped(s *intake.Sensor, jump clock.Decision) {
	outcome := "so the node starts again from its last pose"
	if jump.Loop {
		outcome = "as when a recording loops, so the node starts over"
		n.startOver()
	} else {
		n.carryPoseOver()
	}
	if n.log.Allows(notice.About(CodeClock, "stamps"), notice.Sometimes) {
		n.log.Printf(Warning, CodeClock, "the stamps of sensor %s jumped %s, %s", s.Spec().Name, notice.Direction(jump.Step, "ahead by %s", "back by %s"), outcome)
	}
}

// clockJumpedBack follows a jump of /clock, which means that a recording or a simulation has been restarted.
func (n *Node) clockJumpedBack(back time.Duration) {
	n.timeline.Reset()
	n.startOver()
	n.intake.Restart()
	if n.log.Allows(notice.About(CodeClock, "back"), notice.Sometimes) {
		n.log.Printf(Warning, CodeClock, "/clock jumped back by %s, so the node starts over", notice.Span(back))
	}
}

// startOver begins a new run.
func (n *Node) startOver() {
	n.forgetStamps()
	n.forgetPose()
	n.tree.Reset()
	n.broadcaster.Restart()
	n.enterState(localization.Waiting)
}

// carryPoseOver keeps the pose across a jump in time that the estimator cannot follow.
func (n *Node) carryPoseOver() {
	before := n.estimator.Estimate()
	n.forgetStamps()
	switch {
	case !n.estimator.Global():
	case before.State.HasPose():
		n.estimator.SetPose(before.Pose, before.Covariance)
	case before.State == localization.Lost:
		n.estimator.Relocalize()
	}
}

// forgetStamps drops all that bears a stamp from before a jump.
func (n *Node) forgetStamps() {
	n.resetEstimator()
	n.poses.TimeJumped()
	n.broadcaster.TimeJumped()
	n.view.ClearSightings()
	for _, s := range n.intake.Sensors() {
		s.Counter().TimeJumped()
	}
}

func (n *Node) resetEstimator() {
	n.estimator.Reset()
	n.earlyMotion.Clear()
	n.batch.Forget()
	n.events.EstimatorReset()
	n.broadcaster.EstimatorReset()
	if n.options.Restart != nil {
		n.options.Restart()
	}
}

// recoverEstimator is the last guard against publishing a number that is not finite.
func (n *Node) recoverEstimator() {
	n.forgetPose()
	n.resetEstimator()
	if n.estimator.Global() {
		n.estimator.Relocalize()
	}
	n.publishState()
	if n.log.Allows(notice.About(CodeState, "not finite"), notice.Sometimes) {
		n.log.Printf(Error, CodeState, "the estimate is no longer finite, so the node starts again")
	}
}
