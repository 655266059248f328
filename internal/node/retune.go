package node

import (
	"slices"

	"landmark_ekf/localization"
)

// Retune takes the parameters tagged live from setup, which must list the same sensors, and have a map if the first had one.
// A driver must then read any of Subscriptions that is new.
func (n *Node) Retune(setup Setup) {
	before := n.setup
	n.setup = setup
	n.estimator.Retune(n.estimatorConfig())
	n.broadcaster.SetPublishMap(setup.Node.PublishMapTF)
	for i, sensor := range setup.Sensors {
		if sensor.Disabled == before.Sensors[i].Disabled {
			continue
		}
		n.intake.SetDisabled(i, sensor.Disabled)
		if sensor.Disabled {
			n.logCommand(true, "sensor "+sensor.Name+" is disabled")
		} else {
			n.logCommand(true, "sensor "+sensor.Name+" is enabled")
		}
	}
	if next := setup.Estimator.Map; next != before.Estimator.Map && !slices.Equal(next.Landmarks(), before.Estimator.Map.Landmarks()) {
		n.changeMap(next)
		for _, warning := range setup.MapWarnings {
			n.log.Printf(Warning, CodeCommand, "%s", warning)
		}
	}
	n.health.ReportSoon()
}

// changeMap keeps the pose, on probation: the new map may be of another floor.
func (n *Node) changeMap(next *localization.Map) {
	n.estimator.SetMap(next)
	n.probation.Begin()
	n.intake.Environment().Landmarks = next
	n.view.SetLandmarks(next.Landmarks())
	n.health.SetLandmarks(next.Landmarks())
	n.log.Printf(Info, CodeCommand, "a new map of %d landmarks is in use; the pose stays if that bears it out", len(next.Landmarks()))
}
