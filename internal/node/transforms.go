package node

import (
	"time"

	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

const (
	// maxUnsettled is seconds of poses at any usual rate.
	maxUnsettled = 1024
	// repeatAfter is how long map to odom may wait for TF before its last value is sent again.
	repeatAfter = 100 * time.Millisecond
)

// transforms is the state of the /tf output.
type transforms struct {
	mapEdge, odomEdge claim
	robotRoot         string // the child of the odometry edge
	baseFromRoot      tf.Transform

	mapFromOdom   localization.Pose
	hasCorrection bool
	unsettled     []stampedPose // poses at whose stamps TF has no odom to base yet
	newest, sent  Time          // of the last pose, and of the last that map to odom was sent for

	// A reset, or odometry that starts late, restarts the estimator's continuous pose. origin joins the new one to the old.
	origin, odomFromBase localization.Pose
	rejoin, isPublished  bool

	message msgs.TFMessage
}

type stampedPose struct {
	stamp Time
	pose  localization.Pose
}

// source says where odom to base came from.
type source uint8

const (
	fromUs       source = iota // we publish it
	fromInstant                // TF or odometry has it for the very stamp
	fromEarlyTF                // TF has it for an earlier stamp, and should catch up
	fromLastPose               // odometry has it for another stamp
)

// basePlace is odom to base at an estimate's stamp.
type basePlace struct {
	odomFromBase tf.Transform
	source       source
}

// placeBase takes odom to base from ourselves where we publish it, else from TF, else from odometry.
func (n *Node) placeBase(e *localization.Estimate) basePlace {
	t, g := &n.transforms, &n.naming
	if n.config.PublishOdomTF && n.owns(&t.odomEdge) {
		if t.rejoin {
			t.origin, t.rejoin = t.odomFromBase.Compose(e.Continuous.Inverse()), false
		}
		t.odomFromBase, t.isPublished = t.origin.Compose(e.Continuous), true
		return basePlace{withAttitude(t.odomFromBase, g.odomFromBase), fromUs}
	}
	switch found, ok := n.tree.Lookup(g.Odom, g.Base, e.Stamp); {
	case ok && found.Gap == 0:
		return basePlace{found.Transform, fromInstant}
	case ok && found.Gap > 0 && found.Gap <= rivalLife:
		return basePlace{found.Transform, fromEarlyTF}
	case g.stamp == e.Stamp:
		return basePlace{g.odomFromBase, fromInstant}
	case g.stamp != 0:
		return basePlace{g.odomFromBase, fromLastPose}
	}
	return basePlace{tf.FromPose(e.Continuous), fromInstant}
}

// keepOdomContinuous prepares for a restart of the continuous pose. Poses in the odometry frame restart with it.
func (n *Node) keepOdomContinuous() {
	n.transforms.rejoin = n.transforms.isPublished && n.estimator.Global()
}

func (n *Node) publishTransforms(e *localization.Estimate, place *basePlace) {
	t := &n.transforms
	if !n.wants(OutputTF) {
		return
	}
	if place.source == fromUs {
		n.addTransform(&t.odomEdge, n.naming.Odom, t.robotRoot, e.Stamp, place.odomFromBase.Compose(t.baseFromRoot))
	}
	if e.State.HasPose() && n.wishesMapEdge() {
		n.correct(e, place)
	}
	n.sendTransforms()
}

// correct updates map to odom, so that the chain through odom to base lands on the estimate.
func (n *Node) correct(e *localization.Estimate, place *basePlace) {
	t := &n.transforms
	if place.source == fromEarlyTF {
		if t.newest.Sub(t.sent) >= repeatAfter {
			n.addCorrection()
		}
		if t.newest = e.Stamp; len(t.unsettled) < maxUnsettled {
			t.unsettled = append(t.unsettled, stampedPose{e.Stamp, e.Pose})
		}
		return
	}
	t.newest, t.unsettled = e.Stamp, t.unsettled[:0]
	if place.source != fromLastPose || !t.hasCorrection {
		t.setCorrection(e.Pose, place.odomFromBase)
	}
	n.addCorrection()
}

// settleCorrection publishes map to odom for the newest pose that TF has caught up with.
func (n *Node) settleCorrection() {
	t := &n.transforms
	if len(t.unsettled) == 0 {
		return
	}
	found, ok := n.tree.Lookup(n.naming.Odom, n.naming.Base, t.newest)
	reached, count := t.newest.Add(-found.Gap), 0
	for ok && count < len(t.unsettled) && t.unsettled[count].stamp <= reached {
		count++
	}
	if count == 0 {
		return
	}
	settled := t.unsettled[count-1]
	t.unsettled = t.unsettled[:copy(t.unsettled, t.unsettled[count:])]
	if settled.stamp != t.newest {
		found, _ = n.tree.Lookup(n.naming.Odom, n.naming.Base, settled.stamp)
	}
	if found.Gap == 0 {
		t.setCorrection(settled.pose, found.Transform)
		n.addCorrection()
		n.sendTransforms()
	}
}

func (t *transforms) setCorrection(mapFromBase localization.Pose, odomFromBase tf.Transform) {
	t.mapFromOdom, t.hasCorrection = mapFromBase.Compose(odomFromBase.Planar().Inverse()), true
}

func (t *transforms) forgetCorrection() { t.hasCorrection, t.unsettled = false, t.unsettled[:0] }

// addCorrection adds map to odom to the message, at most once for each pose.
func (n *Node) addCorrection() {
	if t := &n.transforms; t.hasCorrection && t.newest > t.sent && n.owns(&t.mapEdge) {
		t.sent = t.newest
		n.addTransform(&t.mapEdge, n.naming.Map, n.naming.Odom, t.newest.Add(n.postDating()), tf.FromPose(t.mapFromOdom))
	}
}

// postDating is the tolerance, widened where max_rate would leave a time that no transform covers.
func (n *Node) postDating() time.Duration {
	if n.config.TransformTolerance == 0 {
		return 0
	}
	return max(seconds(n.config.TransformTolerance), 2*n.poses.limiter.period)
}

func (n *Node) addTransform(c *claim, parent, child string, stamp Time, parentFromChild tf.Transform) {
	list := &n.transforms.message.Transforms
	*list = append(*list, msgs.TransformStamped{
		Header: msgs.Header{Stamp: int64(stamp), Frame: parent}, Child: child,
		Translation: msgs.Vector3(parentFromChild.Translation), Rotation: msgs.Quaternion(parentFromChild.Rotation),
	})
	c.remember(&(*list)[len(*list)-1])
}

func (n *Node) sendTransforms() {
	if list := &n.transforms.message.Transforms; len(*list) > 0 {
		n.send(OutputTF)
		*list = (*list)[:0]
	}
}
