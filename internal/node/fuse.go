package node

import (
	"landmark_ekf/internal/node/intake"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// measure takes a measurement to the estimator. Each stamp of the timeline's master gives a pose.
func (n *Node) measure(s *intake.Sensor, m localization.Measurement) {
	n.hasMotion = n.hasMotion || s.Role().IsMotion()
	if sightings, ok := m.Reading.(*localization.Sightings); ok && n.view.Watched() && s.Seen().Scans > 0 {
		n.view.SetFound(m.Sensor, msgs.Header{Stamp: int64(m.Stamp), Frame: n.frames.Base()}, sightings)
	}
	switch {
	case !s.Role().IsMotion():
		n.fuse(m)
	case n.timeline.IsMaster(m.Sensor):
		n.closeBatchBefore(m.Stamp)
		n.earlyMotion.Release(m.Stamp)
		n.fuse(m)
		if wait := n.batch.Add(m.Stamp); !wait {
			n.publishEstimate()
		}
	case m.Stamp <= max(n.poses.Offered(), n.batch.Stamp()):
		n.fuse(m)
	default: // it would move the estimator's clock past the master's next stamp
		n.earlyMotion.Hold(m)
	}
}

// takeBasePose receives odom to base from an odometry message, before its reading.
func (n *Node) takeBasePose(stamp Time, odomFromBase tf.Transform) {
	n.closeBatchBefore(stamp) // while the broadcaster still has the base's pose of that batch
	n.broadcaster.SetOdometry(stamp, odomFromBase)
	if n.options.Store != nil {
		n.memory.odometryStamp, n.memory.odomFromBase = stamp, odomFromBase.Planar()
	}
}

func (n *Node) closeBatchBefore(stamp Time) {
	if stamp > n.batch.Stamp() {
		n.closeBatch()
	}
}

// closeBatch publishes the pose that waited for the messages of its stamp, if one did.
func (n *Node) closeBatch() {
	if n.batch.Close() {
		n.publishEstimate()
	}
}

func (n *Node) fuse(m localization.Measurement) {
	if n.options.Measurement != nil {
		n.options.Measurement(m)
	}
	n.estimator.Add(m)
}

// extrapolate gives a pose while no motion sensor publishes.
func (n *Node) extrapolate() {
	n.closeBatch()
	stamp := n.timeline.Extrapolate()
	n.earlyMotion.Release(stamp)
	n.estimator.Coast(stamp)
	n.publishEstimate()
}

// observe receives each of the estimator's verdicts.
func (n *Node) observe(update *localization.Update) {
	sensor := n.intake.Sensors()[update.Sensor]
	sensor.Judge(update.Verdict, update.Stamp <= n.timeline.First())
	n.probation.Observe(update, sensor.Role())
	if update.IsSighting && n.view.Watched() {
		n.view.AddSighting(update, n.poses.Offered())
	}
	if n.options.Update != nil {
		n.options.Update(update)
	}
}

// announce receives each of the estimator's events.
func (n *Node) announce(event localization.Event) {
	if logged := n.events.Add(event); logged { // so the log's rate bounds that of the diagnostics too
		n.health.ReportSoon()
	}
	if n.options.Event != nil {
		n.options.Event(event)
	}
}
