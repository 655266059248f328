package sim

import (
	"math"
	"math/cmplx"

	"landmark_ekf/localization"
)

// place is a pose whose position is a complex number, x + iy. Its yaw is not wrapped, so it counts whole turns.
type place struct {
	at  complex128
	yaw float64
}

// motion is a velocity, or its integral along an arc, in the base frame: forward + i·sideways, and the turn.
type motion struct {
	move complex128
	turn float64
}

func (p Point) complex() complex128 { return complex(p.X, p.Y) }

func (p Pose) place() place { return place{complex(p.X, p.Y), p.Yaw} }

func (p Pose) mount() localization.Mount { return localization.Mount{Pose: p.place().pose(), Z: p.Z} }

func (p place) pose() localization.Pose {
	return localization.Pose{X: real(p.at), Y: imag(p.at), Yaw: wrap(p.yaw)}
}

// then returns the place that is q as seen from p.
func (p place) then(q place) place { return place{p.at + q.at*cmplx.Rect(1, p.yaw), p.yaw + q.yaw} }

// sees returns a position in p's frame.
func (p place) sees(at complex128) complex128 { return (at - p.at) * cmplx.Rect(1, -p.yaw) }

// along returns where an arc from p ends.
func (p place) along(m motion) place {
	return place{p.at + m.move*cmplx.Rect(chordShare(m.turn), p.yaw+m.turn/2), p.yaw + m.turn}
}

// arcTo returns the arc that leads from p to q.
func (p place) arcTo(q place) motion {
	turn := q.yaw - p.yaw
	return motion{(q.at - p.at) * cmplx.Rect(1/chordShare(turn), -p.yaw-turn/2), turn}
}

// chordShare is the length of an arc's chord over that of the arc.
func chordShare(turn float64) float64 {
	if turn == 0 {
		return 1
	}
	return math.Sin(turn/2) / (turn / 2)
}

func (m motion) times(k float64) motion { return motion{scale(m.move, k), m.turn * k} }

func (m motion) twist() localization.Twist {
	return localization.Twist{Forward: real(m.move), Sideways: imag(m.move), Turn: m.turn}
}

func scale(z complex128, k float64) complex128 { return complex(real(z)*k, imag(z)*k) }

func wrap(angle float64) float64 { return math.Remainder(angle, 2*math.Pi) }

func clamp(v, limit float64) float64 { return max(-limit, min(v, limit)) }
