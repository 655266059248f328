// Package broadcast publishes on /tf: map to odom, such that the chain through odom to base lands on the estimate,
// and odom to base itself where the node is asked to.
package broadcast

import (
	"time"

	"landmark_ekf/internal/node/frames"
	"landmark_ekf/internal/node/ownership"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// Topic sends the message that was bound to it.
type Topic interface {
	Wanted() bool
	Send()
}

// Config is what a Broadcaster is built with.
type Config struct {
	PublishMap, PublishOdom bool
	Global                  bool          // poses are in the map frame
	PostDating              time.Duration // added to the stamps of map to odom

	Frames *frames.Resolver
	Tree   *tf.Tree
	Owners *ownership.Tracker
	Topic  Topic
}

// Broadcaster is the state of the /tf output.
type Broadcaster struct {
	config     Config
	odometry   odometryPose
	continuous continuousPose
	correction correction
	message    msgs.TFMessage
}

// New returns a broadcaster that has published nothing.
func New(config Config) *Broadcaster { return &Broadcaster{config: config} }

// Bind ties the message to a tf2_msgs/TFMessage.
func (b *Broadcaster) Bind(binder *msgs.Binder) { b.message.Bind(binder) }

// Enabled reports whether the parameters ask for an edge. Another node may still own it.
func (b *Broadcaster) Enabled(edge ownership.Edge) bool {
	if edge == ownership.MapToOdom {
		return b.config.PublishMap && b.config.Global
	}
	return b.config.PublishOdom
}

// SetPublishMap starts or stops map to odom.
func (b *Broadcaster) SetPublishMap(publish bool) {
	if b.config.PublishMap = publish; !publish {
		b.ForgetCorrection()
	}
}

// Wanted reports whether the driver takes /tf messages at all.
func (b *Broadcaster) Wanted() bool { return b.config.Topic.Wanted() }

// Publish sends the transforms for an estimate, given what LocateBase returned for it.
func (b *Broadcaster) Publish(e *localization.Estimate, base *Base) {
	if !b.Wanted() {
		return
	}
	if base.source == fromUs {
		b.add(ownership.OdomToBase, e.Stamp, base.OdomFromBase.Compose(b.config.Owners.BaseFromRoot()))
	}
	if e.State.HasPose() && b.Enabled(ownership.MapToOdom) {
		b.updateCorrection(e, base)
	}
	b.send()
}

// EstimatorReset prepares for an estimator whose poses start afresh.
func (b *Broadcaster) EstimatorReset() {
	b.ForgetCorrection()
	b.keepContinuous()
}

// TimeJumped drops all that bears a stamp.
func (b *Broadcaster) TimeJumped() {
	b.odometry.stamp, b.correction.newest, b.correction.sent = 0, 0, 0
}

// Restart lets odom to base start afresh, for a new run.
func (b *Broadcaster) Restart() { b.continuous = continuousPose{} }

func (b *Broadcaster) add(edge ownership.Edge, stamp localization.Time, parentFromChild tf.Transform) {
	parent, child := b.config.Owners.Frames(edge)
	list := &b.message.Transforms
	*list = append(*list, msgs.TransformStamped{
		Header: msgs.Header{Stamp: int64(stamp), Frame: parent}, Child: child,
		Translation: msgs.Vector3(parentFromChild.Translation), Rotation: msgs.Quaternion(parentFromChild.Rotation),
	})
	b.config.Owners.Sent(edge, &(*list)[len(*list)-1])
}

func (b *Broadcaster) send() {
	if list := &b.message.Transforms; len(*list) > 0 {
		b.config.Topic.Send()
		*list = (*list)[:0]
	}
}
