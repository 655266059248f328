package sensor

import (
	"iter"
	"math"
	"slices"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/ekf"
)

// displaced holds the landmarks that may stand away from their places in the map.
type displaced [2]displacedLandmark

type displacedLandmark struct {
	taken    bool
	landmark int
	state    int // how far, in m: this state along x, and the next along y. It is 0 until first used.
}

func (d *displaced) free() *displacedLandmark {
	for i := range d {
		if !d[i].taken {
			return &d[i]
		}
	}
	return nil
}

// within reports whether other holds every landmark that d does.
func (d *displaced) within(other *displaced) bool {
	return !slices.ContainsFunc(d[:], func(l displacedLandmark) bool { return l.taken && other.stateOf(l.landmark) == 0 })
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

// MayDisplace reports whether a landmark is taken to be in its place, and there is room for one more that is not.
func (s *LandmarkSensor) MayDisplace(landmark int) bool {
	return !s.IsDisplaced(landmark) && s.displaced.free() != nil
}

// Displace lets a landmark stand away from its place, with the given variance in m² on each axis. MayDisplace must be true.
func (s *LandmarkSensor) Displace(b *belief.Belief, landmark int, variance float64) {
	d := s.displaced.free()
	if d.state == 0 {
		d.state = b.Append(0, 0)
		b.Append(0, 0)
	}
	b.Reset(d.state, 0, variance)
	b.Reset(d.state+1, 0, variance)
	d.landmark, d.taken = landmark, true
}

// IsDisplaced reports whether a landmark may stand away from its place.
func (s *LandmarkSensor) IsDisplaced(landmark int) bool { return s.displaced.stateOf(landmark) != 0 }

// PutBack takes a landmark to be in its place again.
func (s *LandmarkSensor) PutBack(landmark int) {
	for i := range s.displaced {
		if d := &s.displaced[i]; d.landmark == landmark {
			d.taken = false
		}
	}
}

// DisplacesLike reports whether two filters' models of one sensor let the same landmarks stand away from their places.
func (s *LandmarkSensor) DisplacesLike(other *LandmarkSensor) bool {
	return s.displaced.within(&other.displaced) && other.displaced.within(&s.displaced)
}

// Displacement is how far a landmark seems to stand from its place in the map.
type Displacement struct {
	Landmark int
	X, Y     float64 // m
	state    int
}

// Sigma returns the standard deviation of a displacement in its own direction, in m.
func (d Displacement) Sigma(b *belief.Belief) float64 {
	sin, cos := math.Sincos(math.Atan2(d.Y, d.X))
	H := ekf.Jacobian{Rows: 1}
	H.Add(d.state, cos, 0, 0)
	H.Add(d.state+1, sin, 0, 0)
	return math.Sqrt(b.Variances(&H, 0)[0])
}

// Displacements yields one for each landmark that Displace was called for.
func (s *LandmarkSensor) Displacements(b *belief.Belief) iter.Seq[Displacement] {
	return func(yield func(Displacement) bool) {
		for _, d := range s.displaced {
			if d.taken && !yield(Displacement{d.landmark, b.Value(d.state), b.Value(d.state + 1), d.state}) {
				return
			}
		}
	}
}
