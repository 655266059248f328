package node

import (
	"landmark_ekf/internal/node/intake"
	"landmark_ekf/localization"
)

// measure takes a measurement to the estimator. Each motion reading of the timeline's master gives a pose.
func (n *Node) measure(s *intake.Sensor, m localization.Measurement) {
	switch {
	case !s.Role().IsMotion():
		n.fuse(m)
	case n.timeline.IsMaster(m.Sensor):
		n.earlyMotion.Release(m.Stamp)
		n.fuse(m)
		n.publishEstimate()
	case m.Stamp <= n.poses.Offered():
		n.fuse(m)
	default: // it would move the estimator's clock past the master's next stamp
		n.earlyMotion.Hold(m)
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
	stamp := n.timeline.Extrapolate()
	n.earlyMotion.Release(stamp)
	n.estimator.Coast(stamp)
	n.publishEstimate()
}

// observe receives each of the estimator's verdicts.
func (n *Node) observe(update *localization.Update) {
	n.intake.Sensors()[update.Sensor].Counter().CountVerdict(update.Verdict, update.Stamp <= n.timeline.First())
	if update.IsSighting && n.view.Watched() {
		n.view.AddSighting(update, n.poses.Offered())
	}
	if n.options.Update != nil {
		n.options.Update(update)
	}
}
