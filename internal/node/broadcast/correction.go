package broadcast

import (
	"time"

	"landmark_ekf/internal/node/ownership"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

const (
	// maxPending is seconds of poses at any usual rate.
	maxPending = 1024
	// repeatAfter is how long map to odom may wait for TF before its last value is sent again.
	repeatAfter = 100 * time.Millisecond
)

// correction is map to odom: mapFromBase composed with the inverse of odomFromBase, both of the same stamp.
type correction struct {
	mapFromOdom  localization.Pose
	known        bool
	pending      []stampedPose     // poses at whose stamps TF has no odom to base yet
	newest, sent localization.Time // of the last pose, and of the last that map to odom was sent for
}

type stampedPose struct {
	stamp localization.Time
	pose  localization.Pose
}

func (c *correction) set(mapFromBase localization.Pose, odomFromBase tf.Transform) {
	c.mapFromOdom, c.known = mapFromBase.Compose(odomFromBase.Planar().Inverse()), true
}

// ForgetCorrection stops map to odom until the next pose.
func (b *Broadcaster) ForgetCorrection() {
	b.correction.known, b.correction.pending = false, b.correction.pending[:0]
}

func (b *Broadcaster) updateCorrection(e *localization.Estimate, base *Base) {
	c := &b.correction
	if base.source == fromLaggingTF {
		if c.newest.Sub(c.sent) >= repeatAfter {
			b.addCorrection()
		}
		if c.newest = e.Stamp; len(c.pending) < maxPending {
			c.pending = append(c.pending, stampedPose{e.Stamp, e.Pose})
		}
		return
	}
	c.newest, c.pending = e.Stamp, c.pending[:0]
	// Odometry of another stamp would put the robot's motion since then into the correction.
	if base.source != fromOtherOdometry || !c.known {
		c.set(e.Pose, base.OdomFromBase)
	}
	b.addCorrection()
}

// TreeChanged publishes map to odom for the newest pending pose that TF has caught up with.
func (b *Broadcaster) TreeChanged() {
	c := &b.correction
	if len(c.pending) == 0 {
		return
	}
	found, ok := b.lookUpBase(c.newest)
	reached, count := c.newest.Add(-found.Gap), 0
	for ok && count < len(c.pending) && c.pending[count].stamp <= reached {
		count++
	}
	if count == 0 {
		return
	}
	ready := c.pending[count-1]
	c.pending = c.pending[:copy(c.pending, c.pending[count:])]
	if ready.stamp != c.newest {
		found, _ = b.lookUpBase(ready.stamp)
	}
	if found.Gap == 0 {
		c.set(ready.pose, found.Transform)
		b.addCorrection()
		b.send()
	}
}

// addCorrection adds map to odom to the message, at most once for each pose.
func (b *Broadcaster) addCorrection() {
	if c := &b.correction; c.known && c.newest > c.sent && b.config.Owners.Owns(ownership.MapToOdom) {
		c.sent = c.newest
		b.add(ownership.MapToOdom, c.newest.Add(b.config.PostDating), tf.FromPose(c.mapFromOdom))
	}
}
