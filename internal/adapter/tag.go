package adapter

import (
	"math"

	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

// This file reduces a tag's orientation to the one angle that a map gives. Detectors agree that x points to the right
// in the printed image and that z is the tag's normal, but not on the sign of z.

// mirrorCost is how much nearer to upright or flat a tag's mirror image must be than the tag as reported, to be believed.
const mirrorCost = 15 * degree

// tagYaw takes a tag's rotation and position in the level frame of the sensor.
func tagYaw(levelFromTag tf.Rotation, position tf.Vector) (float64, localization.Attitude) {
	toSensor, normal := position.Scale(-1/position.Norm()), levelFromTag.Apply(zAxis)
	if normal.Dot(toSensor) < 0 { // only the printed face can be seen
		normal = normal.Scale(-1)
	}
	// From afar, a square looks the same with its normal mirrored about the line of sight, and detectors mistake the two.
	mirrored := toSensor.Scale(2 * normal.Dot(toSensor)).Sub(normal)
	lean, mirroredLean := leanOf(normal), leanOf(mirrored)
	if fromFlat := min(lean, mirroredLean+mirrorCost); fromFlat > min(math.Pi/2-lean, math.Pi/2-mirroredLean+mirrorCost) {
		return math.Atan2(normal.Y, normal.X), localization.Upright
	}
	// The shortest turn that lays the tag flat also undoes a mirroring, and leaves the well measured turn about the normal.
	x := levelFromTag.Apply(xAxis)
	up := math.Copysign(1, toSensor.Z)
	along := x.Z * up / (1 + normal.Z*up)
	return math.Atan2(x.Y-along*normal.Y, x.X-along*normal.X), localization.Flat
}

// leanOf returns the angle between a unit vector's line and the vertical.
func leanOf(v tf.Vector) float64 { return math.Acos(min(math.Abs(v.Z), 1)) }

// setYaw gives a sighting the direction of its tag, unless the orientation is what a new message holds.
func (l *landmarks) setYaw(s *localization.Sighting, d *detection, v *view, position tf.Vector) {
	dataFromTag, ok := tf.Rotation(d.orientation).Normalized()
	if !ok || !l.usesYaw || dataFromTag == tf.NoRotation {
		return
	}
	s.Yaw, s.Attitude = tagYaw(v.levelFromData.Rotation.Compose(dataFromTag), position)
	s.Yaw *= l.config.leftward()
	l.seen.Oriented++
}
