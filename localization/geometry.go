package localization

import (
	"math"
	"time"
)

// Time is a message stamp in nanoseconds.
type Time int64

// Add returns the stamp that lies d after t.
func (t Time) Add(d time.Duration) Time { return t + Time(d) }

// Sub returns the interval from earlier to t.
func (t Time) Sub(earlier Time) time.Duration { return time.Duration(t - earlier) }

// secondsSince returns the interval from earlier to t, in seconds.
func (t Time) secondsSince(earlier Time) float64 { return float64(t-earlier) * 1e-9 }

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
	sin, cos := math.Sincos(p.Yaw)
	return Pose{p.X + cos*q.X - sin*q.Y, p.Y + sin*q.X + cos*q.Y, wrap(p.Yaw + q.Yaw)}
}

// Between returns q as seen from p, where both are in the same frame.
func (p Pose) Between(q Pose) Pose {
	sin, cos := math.Sincos(p.Yaw)
	dx, dy := q.X-p.X, q.Y-p.Y
	return Pose{cos*dx + sin*dy, cos*dy - sin*dx, wrap(q.Yaw - p.Yaw)}
}

// Inverse returns bFromA, given aFromB.
func (p Pose) Inverse() Pose { return p.Between(Pose{}) }

func wrap(a float64) float64 { return math.Remainder(a, 2*math.Pi) }
