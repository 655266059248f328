package view

import (
	"math"

	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// maxPathPoses bounds the path's message to about 150 kB.
const maxPathPoses = 2000

// path is the robot's recent track: a nav_msgs/Path.
type path struct {
	header  msgs.Header
	poses   []msgs.PoseStamped
	changed bool // since it was sent
}

// BindPath ties the path to a nav_msgs/Path.
func (v *View) BindPath(b *msgs.Binder) {
	p := &v.path
	p.header.Bind(b.At("header"))
	msgs.List(b, "poses", &p.poses, func(b *msgs.Binder, pose *msgs.PoseStamped) { pose.Bind(b) })
}

// ClearPath starts a new path, as after a jump of the pose.
func (v *View) ClearPath() { v.path.poses, v.path.changed = v.path.poses[:0], true }

// extend adds a pose that lies at least spacing metres from the last one. A full path loses its oldest tenth.
func (p *path) extend(header msgs.Header, pose localization.Pose, spacing float64) {
	if count := len(p.poses); count > 0 {
		if last := p.poses[count-1].Pose.Position; math.Hypot(pose.X-last.X, pose.Y-last.Y) < spacing {
			return
		}
	}
	if len(p.poses) == maxPathPoses {
		p.poses = p.poses[:copy(p.poses, p.poses[maxPathPoses/10:])]
	}
	p.poses, p.changed = append(p.poses, msgs.PoseStamped{Header: header, Pose: poseAt(pose, 0)}), true
}

func poseAt(pose localization.Pose, height float64) msgs.Pose {
	return msgs.Pose{Position: msgs.Vector3{X: pose.X, Y: pose.Y, Z: height}, Orientation: msgs.Quaternion(tf.FromYaw(pose.Yaw))}
}
