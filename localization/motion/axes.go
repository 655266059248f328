package motion

import (
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
)

// The axes of a motion in the base frame.
const (
	Forward = iota
	Sideways
	Turn
	axes
)

// Axes has a value for each axis: a displacement at constant twist (m, m, rad), its rate, or a variance of either.
type Axes = mat3.Vector

// Arc returns the pose that a displacement reaches from the origin.
func Arc(moved *Axes) geometry.Pose {
	return geometry.Exp(moved[Forward], moved[Sideways], moved[Turn])
}

func distance(moved *Axes) float64 { return num.Hypot(moved[Forward], moved[Sideways]) }

func axesOf(t *geometry.Twist) Axes { return Axes{t.Forward, t.Sideways, t.Turn} }
