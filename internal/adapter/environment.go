package adapter

import (
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

// Environment is what the adapters of one robot share. Its owner may change the exported fields between messages.
type Environment struct {
	Tree      *tf.Tree
	Base, Map string            // frames; Base is empty until it is known
	Odom      string            // the frame that the parameters give, or ""
	Landmarks *localization.Map // nil without a map

	leader     *Adapter // the odometry that speaks for the base
	ledAt      localization.Time
	odomFrame  string
	now        localization.Time // the stamp of the last odometry
	trajectory trajectory
	ground     ground

	datum    Datum
	altitude float64 // m, of the last fix
}

// follow reports whether an odometry with a pose speaks for the base: the first does, until it falls silent.
func (e *Environment) follow(odometry *Adapter) bool {
	if e.leader != nil && e.leader != odometry && odometry.Stamp().Sub(e.ledAt).Abs() < staleAfter {
		return false
	}
	e.leader, e.ledAt = odometry, odometry.Stamp()
	return true
}

// isOdomFrame reports whether a frame is the one in which odometry drifts.
func (e *Environment) isOdomFrame(frame string) bool { return frame != "" && frame == e.odomFrame }

// isAboveBase reports whether a frame is an ancestor of the base in TF.
func (e *Environment) isAboveBase(frame string) bool {
	for edge, ok := e.Tree.Parent(e.Base); ok; edge, ok = e.Tree.Parent(edge.Parent) {
		if edge.Parent == frame {
			return true
		}
	}
	return false
}
