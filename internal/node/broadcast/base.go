package broadcast

import (
	"landmark_ekf/internal/node/ownership"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

// Base is odom to base at an estimate's stamp, with the base's height and tilt.
type Base struct {
	OdomFromBase tf.Transform
	Continuous   tf.Transform // the same by this node's own motion estimate, whoever publishes the transform
	source       source
}

// source says where odom to base came from.
type source uint8

const (
	fromUs            source = iota // this node publishes it
	fromSameStamp                   // TF or odometry has it for the very stamp
	fromLaggingTF                   // TF has it for an earlier stamp, and should catch up
	fromOtherOdometry               // odometry has it for another stamp
)

// MapFromBase gives a planar pose the height and tilt of the base.
func (b *Base) MapFromBase(pose localization.Pose) tf.Transform {
	return withAttitude(pose, &b.OdomFromBase)
}

func withAttitude(pose localization.Pose, base *tf.Transform) tf.Transform {
	raised := tf.FromPose(pose)
	raised.Translation.Z = base.Translation.Z
	if q := base.Rotation; q.X != 0 || q.Y != 0 {
		raised.Rotation = tf.FromYaw(pose.Yaw - q.Yaw()).Compose(q)
	}
	return raised
}

// odometryPose is the pose in the last odometry message.
type odometryPose struct {
	stamp        localization.Time // 0 if there is none
	odomFromBase tf.Transform
}

// continuousPose is odom to base as this node publishes it. The estimator's continuous pose restarts at a reset, or when
// odometry starts late. REP 105 allows odom to base no jump, so origin joins the new poses to the last published one.
type continuousPose struct {
	origin, last      localization.Pose
	published, rejoin bool
}

// SetOdometry takes the base's pose from an odometry message.
func (b *Broadcaster) SetOdometry(stamp localization.Time, odomFromBase tf.Transform) {
	if b.odometry.stamp == 0 {
		b.keepContinuous()
	}
	b.odometry = odometryPose{stamp, odomFromBase}
}

// keepContinuous prepares for a restart of the estimator's continuous pose. Without a global sensor the published poses
// are in the odometry frame and restart too, so the transform restarts with them.
func (b *Broadcaster) keepContinuous() {
	b.continuous.rejoin = b.continuous.published && b.config.Global
}

// LocateBase takes odom to base from this node where it publishes it, else from TF, else from odometry.
func (b *Broadcaster) LocateBase(e *localization.Estimate) (base Base) {
	c := &b.continuous
	if c.rejoin {
		c.origin, c.rejoin = c.last.Compose(e.Continuous.Inverse()), false
	}
	c.last, c.published = c.origin.Compose(e.Continuous), true
	base.Continuous = withAttitude(c.last, &b.odometry.odomFromBase)
	if b.config.PublishOdom && b.config.Owners.Owns(ownership.OdomToBase) {
		base.OdomFromBase, base.source = base.Continuous, fromUs
	} else {
		base.OdomFromBase, base.source = b.locateByOthers(e)
	}
	return base
}

func (b *Broadcaster) locateByOthers(e *localization.Estimate) (tf.Transform, source) {
	odometry := &b.odometry
	switch found, ok := b.lookUpBase(e.Stamp); {
	case ok && found.Gap == 0:
		return found.Transform, fromSameStamp
	case ok && found.Gap > 0 && found.Gap <= ownership.Timeout:
		return found.Transform, fromLaggingTF
	case odometry.stamp == e.Stamp:
		return odometry.odomFromBase, fromSameStamp
	case odometry.stamp != 0:
		return odometry.odomFromBase, fromOtherOdometry
	}
	return tf.FromPose(e.Continuous), fromSameStamp
}

func (b *Broadcaster) lookUpBase(stamp localization.Time) (tf.Found, bool) {
	return b.config.Tree.Lookup(b.config.Frames.Odom(), b.config.Frames.Base(), stamp)
}
