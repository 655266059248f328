package adapter

import (
	"path"
	"strings"

	"landmark_ekf/internal/tf"
	"landmark_ekf/msgs"
)

// This file picks the odometry out of the transforms on /tf.

// OnTF reports whether a type is that of /tf, where most messages are not a sensor's own.
func OnTF(typeName string) bool {
	name := msgs.Canonical(typeName)
	return name == tfMessage || name == oldTFMessage
}

func (o *odometry) convertTransforms(emit Emit) error {
	for i := range o.transforms.Transforms {
		if t := &o.transforms.Transforms[i]; o.isOdometry(tf.Name(t.Header.Frame), tf.Name(t.Child)) {
			o.header, o.child, o.pose = t.Header, t.Child, msgs.Pose{Position: t.Translation, Orientation: t.Rotation}
			return o.convertMessage(emit)
		}
	}
	return nil
}

// isOdometry reports whether a transform goes from the odometry frame to the robot. Once one has, only its two frames do.
func (o *odometry) isOdometry(parent, child string) bool {
	if o.child != "" {
		return parent == tf.Name(o.header.Frame) && child == tf.Name(o.child)
	}
	switch e := o.env; {
	case e.Odom != "" && parent != e.Odom, e.Odom == "" && !strings.HasPrefix(path.Base(parent), "odom"):
		return false
	case o.config.Frame != "":
		return child == tf.Name(o.config.Frame)
	case e.Base != "": // other robots may share /tf
		found, joined := e.Tree.Lookup(e.Base, child, 0)
		return joined && found.Static
	}
	return strings.HasPrefix(path.Base(child), "base")
}
