package node

import (
	"errors"
	"fmt"

	"landmark_ekf/internal/node/notice"
	"landmark_ekf/internal/node/poses"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

func (n *Node) receiveInitialPose(m *msgs.PoseWithCovarianceStamped) {
	pose, covariance, err := n.readInitialPose(m)
	if err != nil {
		n.logCommand(false, "initialpose was refused: "+err.Error())
		return
	}
	n.estimator.SetPose(pose, covariance)
	if n.options.GivenPose != nil {
		n.options.GivenPose(localization.Measurement{Stamp: n.estimator.Estimate().Stamp, Reading: &localization.GivenPose{Pose: pose, Covariance: covariance}})
	}
	n.forgetPose()
	n.broadcaster.ForgetCorrection()
	n.view.ClearPath()
	n.logCommand(true, "initialpose: the robot is put at "+notice.Pose(pose))
}

// readInitialPose ignores the stamp: it is the time of a click, often on another computer's clock.
func (n *Node) readInitialPose(m *msgs.PoseWithCovarianceStamped) (localization.Pose, localization.Covariance, error) {
	given := tf.Transform{Translation: tf.Vector(m.Pose.Position), Rotation: tf.Rotation(m.Pose.Orientation)}
	given, ok := given.Normalized()
	mapFromFrame, err := n.placeInMap(tf.Name(m.Header.Frame))
	switch {
	case !n.estimator.Global():
		err = fmt.Errorf("poses are in the odometry frame %q, because there is no landmark_map and no sensor of kind %s", n.frames.Odom(), positionKinds())
	case !ok:
		err = errors.New("its pose is not finite or its quaternion is zero")
	}
	if err != nil {
		return localization.Pose{}, localization.Covariance{}, err
	}
	return mapFromFrame.Compose(given).Planar(), poses.FromROS(&m.Covariance, mapFromFrame.Rotation.Yaw()), nil
}

// placeInMap returns mapFromFrame as RViz would see it.
func (n *Node) placeInMap(frame string) (tf.Transform, error) {
	names, e := n.frames.Names(), n.estimator.Estimate()
	if frame == "" {
		return tf.Identity, nil
	}
	if found, ok := n.tree.Lookup(names.Map, frame, e.Stamp); ok {
		return found.Transform, nil
	}
	if e.State.HasPose() {
		base := n.broadcaster.LocateBase(&e)
		mapFromBase := base.MapFromBase(e.Pose)
		if found, ok := n.tree.Lookup(names.Base, frame, e.Stamp); ok && found.Static {
			return mapFromBase.Compose(found.Transform), nil
		}
		if found, ok := n.tree.Lookup(names.Odom, frame, e.Stamp); ok {
			return mapFromBase.Compose(base.OdomFromBase.Inverse()).Compose(found.Transform), nil
		}
	}
	return tf.Identity, fmt.Errorf("no transform joins its frame %.80q to %q: in RViz, set the fixed frame to %s", frame, names.Map, names.Map)
}
