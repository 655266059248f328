package node

import (
	"errors"
	"fmt"
	"math"

	"landmark_ekf/internal/adapter"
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
	n.transforms.forgetCorrection()
	n.view.path.clear()
	n.logCommand(true, "initialpose: the robot is put at "+describePose(pose))
}

// readInitialPose ignores the stamp: it is the time of a click, often on another computer's clock.
func (n *Node) readInitialPose(m *msgs.PoseWithCovarianceStamped) (localization.Pose, localization.Covariance, error) {
	given := tf.Transform{Translation: tf.Vector(m.Pose.Position), Rotation: tf.Rotation(m.Pose.Orientation)}
	given, ok := given.Normalized()
	mapFromFrame, err := n.placeInMap(tf.Name(m.Header.Frame))
	switch {
	case !n.estimator.Global():
		err = fmt.Errorf("poses are in the odometry frame %q, because there is no landmark_map and no sensor of kind %s",
			n.naming.Odom, adapter.Alternatives(adapter.KindsWith(adapter.RolePosition)))
	case !ok:
		err = errors.New("its pose is not finite or its quaternion is zero")
	}
	if err != nil {
		return localization.Pose{}, localization.Covariance{}, err
	}
	return mapFromFrame.Compose(given).Planar(), givenCovariance(&m.Covariance, mapFromFrame.Rotation.Yaw()), nil
}

// placeInMap returns mapFromFrame as RViz would see it.
func (n *Node) placeInMap(frame string) (tf.Transform, error) {
	g, e := &n.naming, n.estimator.Estimate()
	if frame == "" {
		return tf.Identity, nil
	}
	if found, ok := n.tree.Lookup(g.Map, frame, e.Stamp); ok {
		return found.Transform, nil
	}
	if e.State.HasPose() {
		odomFromBase := n.placeBase(&e).odomFromBase
		mapFromBase := withAttitude(e.Pose, odomFromBase)
		if found, ok := n.tree.Lookup(g.Base, frame, e.Stamp); ok && found.Static {
			return mapFromBase.Compose(found.Transform), nil
		}
		if found, ok := n.tree.Lookup(g.Odom, frame, e.Stamp); ok {
			return mapFromBase.Compose(odomFromBase.Inverse()).Compose(found.Transform), nil
		}
	}
	return tf.Identity, fmt.Errorf("no transform joins its frame %.80q to %q: in RViz, set the fixed frame to %s", frame, g.Map, g.Map)
}

// givenCovariance turns a message's covariance by yaw. What is missing or senseless is left zero, for the estimator's default.
func givenCovariance(matrix *[36]float64, yaw float64) (c localization.Covariance) {
	variance := func(i int) float64 {
		if v := matrix[7*i]; v > 0 {
			return min(v, lostCovariance[i%3][i%3]) // which says nothing at all
		}
		return 0
	}
	c[2][2] = variance(5)
	xx, yy, xy := variance(0), variance(1), matrix[1]
	if xx == 0 || yy == 0 {
		return c
	}
	if isCorrelation := xy*xy < xx*yy; !isCorrelation {
		xy = 0
	}
	sin, cos := math.Sincos(yaw)
	c[0][0] = cos*cos*xx - 2*sin*cos*xy + sin*sin*yy
	c[1][1] = sin*sin*xx + 2*sin*cos*xy + cos*cos*yy
	c[0][1] = sin*cos*(xx-yy) + (cos*cos-sin*sin)*xy
	c[1][0] = c[0][1]
	return c
}
