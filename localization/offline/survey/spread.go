package survey

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/internal/num"
)

// spread is the uncertainty of the places, as errors drawn from the factor. It gives the covariance of any function of any
// of them, for a memory that is linear in their number.
type spread struct {
	places  []place
	samples int
	errors  []complex128 // by place, then by sample
	turns   []float64    // of each place's anchor, likewise

	heightVariances []float64 // of each place's height error
}

// sample draws errors from the last factorization. The turns cost much more than the places.
func (g *graph) sample(samples int, withTurns bool) *spread {
	s := &spread{g.places, samples, make([]complex128, samples*len(g.places)), make([]float64, samples*len(g.places)), make([]float64, len(g.places))}
	wanted := map[int]bool{}
	for i, p := range g.places {
		if wanted[g.placeBlocks[i]] = true; withTurns {
			wanted[p.anchor] = true
		}
	}
	draw, x := g.solver.Sampler(func(block int) bool { return wanted[block] }, rand.New(rand.NewPCG(1, 1)).NormFloat64), make([]float64, g.pattern.Size())
	for k := range samples {
		draw(x)
		for i, p := range g.places {
			if g.placeBlocks[i] != none && p.anchor != none {
				column := g.placeColumn(i)
				s.errors[i*samples+k], s.turns[i*samples+k] = complex(x[column], x[column+1]), x[g.poseColumn(p.anchor)+belief.Yaw]
				if p.ranged {
					s.heightVariances[i] += x[column+2] * x[column+2] / float64(samples)
				}
			}
		}
	}
	return s
}

func (s *spread) of(place int) ([]complex128, []float64) {
	return s.errors[place*s.samples:][:s.samples], s.turns[place*s.samples:][:s.samples]
}

// ellipse is the covariance of a point, in m².
type ellipse struct{ xx, xy, yy float64 }

func (e *ellipse) add(z complex128, weight float64) {
	e.xx, e.xy, e.yy = e.xx+weight*real(z)*real(z), e.xy+weight*real(z)*imag(z), e.yy+weight*imag(z)*imag(z)
}

// variance is that on each axis, on average.
func (e ellipse) variance() float64 { return (e.xx + e.yy) / 2 }

// nis weighs a miss, with a further variance on each axis.
func (e ellipse) nis(miss complex128, more float64) float64 {
	x, y, xx, yy := real(miss), imag(miss), e.xx+more, e.yy+more
	return (yy*x*x - 2*e.xy*x*y + xx*y*y) / (xx*yy - e.xy*e.xy)
}

// inFrame is the covariance of a place in the survey's frame.
func (s *spread) inFrame(place int) (e ellipse) {
	errors, _ := s.of(place)
	for _, z := range errors {
		e.add(z, 1/float64(s.samples))
	}
	return e
}

// between is the covariance of place b as seen from a, and the variance of the turn from the one's surroundings to the other's.
func (s *spread) between(a, b int) (e ellipse, turn float64) {
	errorsA, turnsA := s.of(a)
	errorsB, turnsB := s.of(b)
	arm, weight := s.places[b].at-s.places[a].at, 1/float64(s.samples)
	for k := range errorsA {
		e.add(errorsB[k]-errorsA[k]-complex(0, turnsA[k])*arm, weight)
		turn += weight * (turnsB[k] - turnsA[k]) * (turnsB[k] - turnsA[k])
	}
	return e, turn
}

// among is the covariance of a place once the rigid motion that best fits the errors of some others has been taken out.
func (s *spread) among(place int, others []int) ellipse {
	weights := make([]float64, len(others))
	for i, other := range others { // one that is poorly placed must not spoil the fit
		direction, variance := cmplx.Rect(1, -cmplx.Phase(s.places[other].at-s.places[place].at)), minStepNoise*minStepNoise
		for k := range s.samples { // of their distance, which no turn changes
			variance += num.Square(real((s.errors[other*s.samples+k]-s.errors[place*s.samples+k])*direction)) / float64(s.samples)
		}
		weights[i] = 1 / variance
	}
	return s.lessRigidMotion([]int{place}, others, weights)[0]
}

// bend is the largest standard deviation among some places, once their common rigid motion has been taken out.
func (s *spread) bend(places []int) (sigma float64) {
	for _, e := range s.lessRigidMotion(places, places, slices.Repeat([]float64{1}, len(places))) {
		sigma = max(sigma, math.Sqrt(e.variance()))
	}
	return sigma
}

func (s *spread) lessRigidMotion(places, fitted []int, weights []float64) []ellipse {
	var centre complex128
	total, ellipses := floats.Sum(weights), make([]ellipse, len(places))
	for i, other := range fitted {
		centre += complex(weights[i]/total, 0) * s.places[other].at
	}
	for k := range s.samples {
		var shift complex128
		moment, inertia := 0.0, 1e-12
		for i, other := range fitted {
			z, arm := s.errors[other*s.samples+k], s.places[other].at-centre
			shift += complex(weights[i]/total, 0) * z
			moment, inertia = moment+weights[i]*imag(z*cmplx.Conj(arm)), inertia+weights[i]*squared(arm)
		}
		for i, place := range places {
			ellipses[i].add(s.errors[place*s.samples+k]-shift-complex(0, moment/inertia)*(s.places[place].at-centre), 1/float64(s.samples))
		}
	}
	return ellipses
}
