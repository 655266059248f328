package tf

import "landmark_ekf/localization"

// Transform rotates, then translates. Its zero value is not a transform: start from Identity.
type Transform struct {
	Translation Vector // m
	Rotation    Rotation
}

// Identity is the transform between two frames that coincide.
var Identity = Transform{Rotation: NoRotation}

// maxDistance is far beyond any coordinate on Earth, and small enough that no chain of transforms overflows.
const maxDistance = 1e12 // m

// FromPose lifts a planar pose to a level transform at height zero.
func FromPose(p localization.Pose) Transform {
	return Transform{Vector{X: p.X, Y: p.Y}, FromYaw(p.Yaw)}
}

// Planar drops height and tilt, and keeps the position and the heading of the x axis.
func (t Transform) Planar() localization.Pose {
	return localization.Pose{X: t.Translation.X, Y: t.Translation.Y, Yaw: t.Rotation.Yaw()}
}

// Normalized makes a transform from a message fit for use. It reports false for one with a zero quaternion,
// a number that is not finite, or an absurd translation.
func (t Transform) Normalized() (Transform, bool) {
	rotation, ok := t.Rotation.Normalized()
	return Transform{t.Translation, rotation}, ok && t.Translation.Dot(t.Translation) <= maxDistance*maxDistance
}

// Compose returns aFromC, given aFromB (the receiver) and bFromC.
func (t Transform) Compose(u Transform) Transform {
	return Transform{t.Apply(u.Translation), t.Rotation.Compose(u.Rotation)}
}

// Inverse returns bFromA, given aFromB.
func (t Transform) Inverse() Transform {
	back := t.Rotation.Inverse()
	return Transform{back.Apply(t.Translation).Scale(-1), back}
}

// Apply takes a point from frame b to frame a, given aFromB.
func (t Transform) Apply(point Vector) Vector { return t.Rotation.Apply(point).Add(t.Translation) }

// Interpolate moves the given fraction of the way from t to u, as tf2 does: along a line and the shorter arc.
func (t Transform) Interpolate(u Transform, fraction float64) Transform {
	return Transform{
		t.Translation.Add(u.Translation.Sub(t.Translation).Scale(fraction)),
		t.Rotation.Slerp(u.Rotation, fraction),
	}
}
