package survey

import (
	"time"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

const (
	// fixInterval thins the fixes, whose error changes slowly.
	fixInterval = 200 * time.Millisecond
	// staleAfter is the age at which a transform no longer tells where the robot is.
	staleAfter = time.Second
	// postDating is more than any localizer adds to its transform's stamp, so a lookup this far ahead finds the newest.
	postDating = time.Minute
	// The error of a laser localizer on an occupancy grid.
	gridPositionSigma, gridYawSigma = 0.05, 0.025
)

// mapTransform turns the transform of another localizer, such as AMCL or a SLAM node, into fixes.
// A transform that is only repeated adds nothing to the odometry, so each change gives one fix.
type mapTransform struct {
	fixes []localization.Measurement
	start localization.Pose // mapFromBase at the first odometry, by the first fix

	last       tf.Transform
	firstOdom  localization.Pose
	heardFirst bool
}

// watch looks at the tree as an odometry reading arrives.
func (t *mapTransform) watch(tree *tf.Tree, frames node.Frames, stamp localization.Time, odometry *localization.Odometry) {
	if !t.heardFirst {
		t.heardFirst, t.firstOdom = true, odometry.Pose
	}
	if n := len(t.fixes); n > 0 && stamp.Sub(t.fixes[n-1].Stamp) < fixInterval || frames.Map == frames.Odom {
		return
	}
	edge, found := edgeFromMap(tree, frames.Map, frames.Base)
	if !found {
		edge, found = edgeFromMap(tree, frames.Map, frames.Odom)
	}
	if !found {
		return
	}
	mapFromChild, _ := tree.Lookup(frames.Map, edge.Child, stamp.Add(postDating))
	if len(t.fixes) > 0 && mapFromChild.Transform == t.last {
		return
	}
	childFromBase, joined := tree.Lookup(edge.Child, frames.Base, stamp)
	switch {
	case joined && childFromBase.Static && !edge.Static: // the transform is the pose itself
		stamp = edge.Stamp
	case joined && childFromBase.Gap.Abs() < staleAfter:
		stamp = stamp.Add(-childFromBase.Gap)
	case edge.Child == frames.Odom && odometry.HasPose:
		childFromBase.Transform = tf.FromPose(odometry.Pose)
	default:
		return
	}
	pose := mapFromChild.Compose(childFromBase.Transform).Planar()
	if len(t.fixes) == 0 {
		t.start = pose.Compose(odometry.Pose.Between(t.firstOdom))
	}
	t.last = mapFromChild.Transform
	t.fixes = append(t.fixes, localization.Measurement{Stamp: stamp, Reading: &localization.PoseFix{Pose: pose}})
}

// edgeFromMap returns the edge that hangs a frame, or an ancestor of it, on the map.
func edgeFromMap(tree *tf.Tree, mapFrame, frame string) (tf.Edge, bool) {
	for {
		edge, found := tree.Parent(frame)
		if !found || edge.Parent == mapFrame {
			return edge, found
		}
		frame = edge.Parent
	}
}

// changes reports whether the transform is that of a localizer, and no constant.
func (t *mapTransform) changes() bool { return len(t.fixes) > 1 }

// addTransformSensor adds a pose sensor to config, and makes the drives' transforms its measurements.
func addTransformSensor(config *localization.Config, drives []*drive) {
	model := localization.DefaultPose()
	model.PositionNoise, model.YawNoise = gridPositionSigma, gridYawSigma
	for _, d := range drives {
		for i := range d.transform.fixes {
			d.transform.fixes[i].Sensor = len(config.Sensors)
		}
	}
	config.Sensors = append(config.Sensors, localization.Sensor{Name: "map transform", Model: model})
}
