// Package geometry has planar poses, arcs and time stamps. It knows no filters.
package geometry

import (
	"math"

	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/kalman"
)

// Pose is a rigid transform in the plane: metres, and radians counter-clockwise from x.
type Pose struct{ X, Y, Yaw float64 }

// Covariance is the covariance of a Pose, in the order x, y, yaw.
type Covariance [3][3]float64

// Twist is a velocity in the base frame.
type Twist struct {
	Forward, Sideways float64 // m/s; sideways is to the left
	Turn              float64 // rad/s
}

// Compose returns aFromC, given aFromB (the receiver) and bFromC.
func (p Pose) Compose(q Pose) Pose {
	f := NewFrame(p)
	return f.Compose(q)
}

// Between returns q as seen from p, where both are in the same frame.
func (p Pose) Between(q Pose) Pose {
	sin, cos := math.Sincos(p.Yaw)
	dx, dy := q.X-p.X, q.Y-p.Y
	return Pose{cos*dx + sin*dy, cos*dy - sin*dx, kalman.WrapAngle(q.Yaw - p.Yaw)}
}

// Inverse returns bFromA, given aFromB.
func (p Pose) Inverse() Pose { return p.Between(Pose{}) }

// Frame is a pose with the sine and cosine of its yaw, for composing with it many times.
type Frame struct {
	pose     Pose
	sin, cos float64
}

// NewFrame prepares a pose.
func NewFrame(p Pose) Frame {
	sin, cos := math.Sincos(p.Yaw)
	return Frame{p, sin, cos}
}

// Compose is Pose.Compose.
func (f *Frame) Compose(q Pose) Pose {
	return Pose{f.pose.X + f.cos*q.X - f.sin*q.Y, f.pose.Y + f.sin*q.X + f.cos*q.Y, kalman.WrapAngle(f.pose.Yaw + q.Yaw)}
}

// Difference returns p − q on each axis, with the yaw the short way round.
func Difference(p, q Pose) mat3.Vector {
	return mat3.Vector{p.X - q.X, p.Y - q.Y, kalman.WrapAngle(p.Yaw - q.Yaw)}
}

// Distance returns how far apart two positions are.
func Distance(p, q Pose) float64 { return num.Hypot(p.X-q.X, p.Y-q.Y) }

// Align returns the rigid transform that lays the points p and q as near as it can to two places.
func Align(p, q, placeP, placeQ Pose) Pose {
	points := Pose{(p.X + q.X) / 2, (p.Y + q.Y) / 2, math.Atan2(q.Y-p.Y, q.X-p.X)}
	places := Pose{(placeP.X + placeQ.X) / 2, (placeP.Y + placeQ.Y) / 2, math.Atan2(placeQ.Y-placeP.Y, placeQ.X-placeP.X)}
	return places.Compose(points.Inverse())
}
