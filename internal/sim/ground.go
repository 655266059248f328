package sim

import (
	"math"

	"landmark_ekf/internal/tf"
)

// Ground describes a floor that rises along y. The robot's drive, and the truth, are as seen from above.
type Ground struct {
	Slope float64 `yaml:"slope" range:"-0.6,0.6"` // rad, at y = 0
	// Hills is the distance from crest to crest, in m. With 0 the ground is a plane.
	Hills float64 `yaml:"hills" range:"0,1e5"`
}

// at returns the height of the ground, and its rise for each metre of y.
func (g Ground) at(y float64) (height, rise float64) {
	if rise = math.Tan(g.Slope); g.Hills == 0 {
		return rise * y, rise
	}
	wave := 2 * math.Pi / g.Hills
	return rise / wave * math.Sin(wave*y), rise * math.Cos(wave*y)
}

// standing returns mapFromBase for a robot whose x axis has the place's heading.
func (g Ground) standing(p place) tf.Transform {
	height, rise := g.at(imag(p.at))
	sin, cos := math.Sincos(p.yaw)
	pitch := -math.Atan(rise * sin)
	return tf.Transform{
		Translation: tf.Vector{X: real(p.at), Y: imag(p.at), Z: height},
		Rotation:    tf.FromRPY(math.Atan(rise*cos*math.Cos(pitch)), pitch, p.yaw),
	}
}

// inBase returns the velocity and the rate of turn, in the base's own axes, of a robot that moves so as seen from above.
func (g Ground) inBase(p place, velocity motion) (linear, angular tf.Vector) {
	const instant = 1e-4 // s
	step := g.standing(p).Inverse().Compose(g.standing(p.along(velocity.times(instant))))
	q := step.Rotation
	return step.Translation.Scale(1 / instant), tf.Vector{X: q.X, Y: q.Y, Z: q.Z}.Scale(2 / instant)
}

// along returns a motion that is seen from above as wheels on the ground measure it.
func (g Ground) along(p place, arc motion) motion {
	if g.Slope == 0 {
		return arc
	}
	linear, angular := g.inBase(p, arc)
	return motion{complex(linear.X, linear.Y), angular.Z}
}

func (p Pose) transform(roll, pitch float64) tf.Transform {
	return tf.Transform{Translation: tf.Vector{X: p.X, Y: p.Y, Z: p.Z}, Rotation: tf.FromRPY(roll, pitch, p.Yaw)}
}

// turnBy returns the rotation about a vector by its length.
func turnBy(v tf.Vector) tf.Rotation {
	v = v.Scale(chordShare(v.Norm()) / 2)
	return tf.Rotation{X: v.X, Y: v.Y, Z: v.Z, W: math.Sqrt(1 - v.Dot(v))}
}
