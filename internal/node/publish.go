package node

import (
	"landmark_ekf/internal/node/notice"
	"landmark_ekf/internal/node/poses"
	"landmark_ekf/internal/node/view"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// publishEstimate publishes the pose, the transforms and the view, if the estimate is new and due.
func (n *Node) publishEstimate() {
	if n.memory.recalled != nil {
		n.restorePose()
	}
	e := &n.estimate
	if *e = n.estimator.Estimate(); !n.poses.Offer(e.Stamp) {
		return
	}
	if n.options.Revise != nil {
		n.options.Revise(e)
	}
	if !poses.Sanitize(e) {
		n.recoverEstimator()
		return
	}
	if n.memory.recalled != nil {
		e.State = localization.Waiting // the recalled pose goes before initial_pose
	}
	n.notePose(e)
	n.probation.Widen(e)
	n.poses.Record(e)
	n.enterState(e.State)
	if !e.State.HasPose() {
		n.withdrawPose()
	} else if n.options.Estimate != nil {
		n.options.Estimate(e)
	}
	if n.options.Publisher == nil {
		return
	}
	base := n.broadcaster.LocateBase(e)
	if e.State.HasPose() {
		n.poses.Send(e, base.MapFromBase(e.Pose))
		n.fix.Send(e)
	}
	if n.hasMotion {
		n.local.Send(e, base.Continuous)
	}
	n.broadcaster.Publish(e, &base)
	n.updateView()
}

// publishState shows at once that a command took the pose away, since no odometry may come to trigger a publication.
func (n *Node) publishState() {
	n.enterState(n.estimator.Estimate().State)
	n.withdrawPose()
	n.view.ClearPath()
	n.health.ReportSoon()
}

func (n *Node) withdrawPose() {
	n.broadcaster.ForgetCorrection()
	n.poses.Withdraw()
}

// enterState tells the driver and the user of a change of state.
func (n *Node) enterState(state localization.State) {
	before := n.poses.State()
	n.poses.SetState(state)
	if n.health.PublishState(); state == before {
		return
	}
	if n.options.State != nil {
		n.options.State(n.poses.Stamp(), state)
	}
	if state.HasPose() && before.HasPose() {
		return // logging this would take two lines for every stretch without a landmark
	}
	n.health.ReportSoon()
	n.view.ClearPath()
	if !n.log.Allows(notice.About(CodeState, ""), notice.Sometimes) {
		return
	}
	switch pose := n.estimator.Estimate().Pose; {
	case state == localization.Lost:
		n.log.Printf(Warning, CodeState, "lost: no pose is published until the robot has found itself again")
	case state.HasPose() && n.encoder.active:
		n.log.Printf(Info, CodeState, "publishing the pose of %s in %s, from %s", n.frames.Base(), n.frames.PoseFrame(), notice.Pose(pose))
	}
}

func (n *Node) updateView() {
	uptime := n.clock.Uptime()
	if n.options.Publisher == nil || !n.view.Due(uptime) {
		return
	}
	pose, valid := n.poses.Pose()
	n.view.Update(uptime, &view.Scene{
		Header: msgs.Header{Stamp: int64(n.poses.Stamp()), Frame: n.frames.PoseFrame()},
		State:  n.poses.State(), Pose: pose, Valid: valid, Covariance: &n.estimate.Covariance, Now: n.poses.Offered(),
	})
}
