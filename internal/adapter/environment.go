package adapter

import (
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

// Environment is what the adapters of one robot share. Its owner may change the exported fields between messages.
type Environment struct {
	Tree      *tf.Tree
	Base, Map string            // frames; Base is empty until it is known
	Landmarks *localization.Map // nil without a map

	leader     *Adapter // the odometry that speaks for the base
	ledAt      localization.Time
	odomFrame  string
	now        localization.Time // the stamp of the last odometry
	trajectory trajectory
	attitudes  tf.Tree // the base's height and tilt over time
	tilts      bool    // attitudes is in use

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

// attitudes has one edge: from the point of the map plane under the base, with the base's heading, to the base.
const groundFrame, raisedFrame = "ground", "base"

func (e *Environment) noteAttitude(stamp localization.Time, odomFromBase *tf.Transform) {
	q, height := odomFromBase.Rotation, odomFromBase.Translation.Z
	if e.tilts = e.tilts || q.X != 0 || q.Y != 0 || height != 0; e.tilts {
		tilt := tf.FromYaw(-q.Yaw()).Compose(q)
		_ = e.attitudes.Set(groundFrame, raisedFrame, stamp, tf.Transform{Translation: tf.Vector{Z: height}, Rotation: tilt}) // it is finite
	}
}

// onGround returns groundFromSensor: the mount with the base's height and tilt at the stamp, as odometry reports them.
func (e *Environment) onGround(baseFromSensor tf.Transform, stamp localization.Time) tf.Transform {
	if !e.tilts {
		return baseFromSensor
	}
	groundFromBase, _ := e.attitudes.Lookup(groundFrame, raisedFrame, stamp)
	return groundFromBase.Compose(baseFromSensor)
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
