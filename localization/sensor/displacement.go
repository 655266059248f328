package sensor

import (
	"iter"
	"math"

	"landmark_ekf/localization/belief"
)

// displaced holds the landmarks that may stand away from their places in the map.
type displaced [2]struct {
	landmark int
	state    int // how far, in m: this state along x, and the next along y. It is 0 until first used.
	taken    bool
}

// stateOf returns a landmark's first state, or 0 if it is taken to be in its place.
func (d *displaced) stateOf(landmark int) int {
	for i := range d {
		if d[i].taken && d[i].landmark == landmark {
			return d[i].state
		}
	}
	return 0
}

// Displace lets a landmark stand away from its place, with the given variance in m² on each axis.
// It reports false if too many do already.
func (s *LandmarkSensor) Displace(b *belief.Belief, landmark int, variance float64) bool {
	for i := range s.displaced {
		d := &s.displaced[i]
		if d.taken && d.landmark != landmark {
			continue
		}
		if d.state == 0 {
			d.state = b.Append(0, 0)
			b.Append(0, 0)
		}
		b.Reset(d.state, 0, variance)
		b.Reset(d.state+1, 0, variance)
		d.landmark, d.taken = landmark, true
		return true
	}
	return false
}

// DisplacesLike reports whether two filters' models of one sensor let the same landmarks stand away from their places.
func (s *LandmarkSensor) DisplacesLike(other *LandmarkSensor) bool {
	for i, own := range s.displaced {
		if own.taken != other.displaced[i].taken || own.taken && other.displaced.stateOf(own.landmark) == 0 {
			return false
		}
	}
	return true
}

// Displacement is how far a landmark seems to stand from its place in the map.
type Displacement struct {
	Landmark    int
	X, Y, Sigma float64 // m; Sigma is in its own direction
}

// Displacements yields one for each landmark that Displace was called for.
func (s *LandmarkSensor) Displacements(b *belief.Belief) iter.Seq[Displacement] {
	return func(yield func(Displacement) bool) {
		for _, d := range s.displaced {
			if !d.taken {
				continue
			}
			x, y := b.Value(d.state), b.Value(d.state+1)
			sin, cos := math.Sincos(math.Atan2(y, x))
			variance := cos*cos*b.Variance(d.state) + 2*cos*sin*b.Covariance(d.state, d.state+1) + sin*sin*b.Variance(d.state+1)
			if !yield(Displacement{d.landmark, x, y, math.Sqrt(variance)}) {
				return
			}
		}
	}
}
