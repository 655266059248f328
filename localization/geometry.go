package localization

import (
	"math"
	"time"

	"landmark_ekf/localization/kalman"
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
	return p.composeBy(q, sin, cos)
}

// composeBy is Compose, given the sine and cosine of p's yaw.
func (p Pose) composeBy(q Pose, sin, cos float64) Pose {
	return Pose{p.X + cos*q.X - sin*q.Y, p.Y + sin*q.X + cos*q.Y, kalman.WrapAngle(p.Yaw + q.Yaw)}
}

// Between returns q as seen from p, where both are in the same frame.
func (p Pose) Between(q Pose) Pose {
	sin, cos := math.Sincos(p.Yaw)
	dx, dy := q.X-p.X, q.Y-p.Y
	return Pose{cos*dx + sin*dy, cos*dy - sin*dx, kalman.WrapAngle(q.Yaw - p.Yaw)}
}

// Inverse returns bFromA, given aFromB.
func (p Pose) Inverse() Pose { return p.Between(Pose{}) }

// The channels of a motion in the base frame.
const (
	forward = iota
	sideways
	turn
	channels
)

// motion is a displacement at constant twist (m, m, rad), a rate of one, or a variance of either.
type motion [channels]float64

// arcFactors returns sin(a)/a and (1-cos a)/a, and their derivatives.
func arcFactors(a float64) (along, across, dAlong, dAcross float64) {
	if a2 := a * a; a2 < 0.01 { // the closed forms cancel near zero, and the series is exact to rounding
		along = 1 - a2*(1.0/6-a2*(1.0/120-a2*(1.0/5040-a2*(1.0/362880))))
		across = a * (0.5 - a2*(1.0/24-a2*(1.0/720-a2*(1.0/40320))))
		dAlong = -a * (1.0/3 - a2*(1.0/30-a2*(1.0/840-a2*(1.0/45360))))
		dAcross = 0.5 - a2*(1.0/8-a2*(1.0/144-a2*(1.0/5760)))
		return along, across, dAlong, dAcross
	}
	sin, cos := math.Sincos(a)
	along, across = sin/a, (1-cos)/a
	return along, across, (cos - along) / a, (sin - across) / a
}

// arc returns the pose that the motion reaches from the origin.
func (m *motion) arc() Pose {
	along, across, _, _ := arcFactors(m[turn])
	return Pose{along*m[forward] - across*m[sideways], across*m[forward] + along*m[sideways], m[turn]}
}

// motionTo is the inverse of arc.
func motionTo(p Pose) motion {
	along, across, _, _ := arcFactors(p.Yaw)
	norm := along*along + across*across
	return motion{(along*p.X + across*p.Y) / norm, (along*p.Y - across*p.X) / norm, p.Yaw}
}

func (m motion) times(k float64) motion { return motion{m[0] * k, m[1] * k, m[2] * k} }

func (m motion) plus(o motion) motion { return motion{m[0] + o[0], m[1] + o[1], m[2] + o[2]} }

func (m motion) minus(o motion) motion { return motion{m[0] - o[0], m[1] - o[1], m[2] - o[2]} }

func (m motion) distance() float64 { return length(m[forward], m[sideways]) }

func (t Twist) motion() motion { return motion{t.Forward, t.Sideways, t.Turn} }

// length is math.Hypot without its guard against overflow, which bounded inputs do not need.
func length(x, y float64) float64 { return math.Sqrt(x*x + y*y) }

func square(x float64) float64 { return x * x }

// within reports whether every value is a number no larger in size than limit.
func within(limit float64, values ...float64) bool {
	for _, v := range values {
		if !(v <= limit && v >= -limit) {
			return false
		}
	}
	return true
}

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

// Readings beyond these sizes are refused, so that their squares and products stay finite and precise.
const (
	maxCoordinate = 1e8 // m: beyond any projection of the Earth
	maxRate       = 1e3 // m/s, rad/s or m/s²
	maxVariance   = 1e12
)

func (p Pose) valid() bool { return within(maxCoordinate, p.X, p.Y, p.Yaw) }

func validVariances(values ...float64) bool {
	for _, v := range values {
		if !(v >= 0 && v <= maxVariance) {
			return false
		}
	}
	return true
}
