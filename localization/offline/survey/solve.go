package survey

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/offline/sparse"
)

// whitened is a residual in units of its noise, with the weight that the robust cost gives it.
type whitened struct {
	residual
	variance mat3.Vector
	scale    mat3.Vector // of each row: the root of its weight over its variance
	nis      float64
	cost     float64
}

func (g *graph) evaluate(f factor, into *sparse.Equations, w *whitened) {
	w.Equations, w.value, w.drive, w.repeats, w.kernel = into, mat3.Vector{}, nil, 1, 0
	evaluators[f.kind](g, int(f.index), &w.residual)
	w.nis, w.scale = 0, mat3.Vector{}
	for row := range w.rows {
		if w.variance[row] = w.noise[row].Variance; w.drive != nil {
			w.variance[row] = w.drive.levels.variance(&w.noise[row])
		}
		w.nis += w.value[row] * w.value[row] / w.variance[row]
	}
	weight, cost := 1.0, w.nis
	w.kernel = cmp.Or(w.kernel, readingKernel*float64(w.rows))
	if k := w.kernel; w.nis > k {
		weight, cost = k/w.nis, k*(1+math.Log(w.nis/k))
	}
	w.cost = cost / w.repeats
	for row := range w.rows {
		w.scale[row] = math.Sqrt(weight / w.repeats / w.variance[row])
	}
}

// probe returns signs at random, but the same each time for one factor. They stand for noise of unit variance.
func probe(factor int) (signs [sparse.Sides]mat3.Vector) {
	bits := rand.NewPCG(uint64(factor), 1).Uint64()
	for side := 1; side < sparse.Sides; side++ {
		for row := range signs[side] {
			signs[side][row], bits = float64(bits&1)*2-1, bits>>1
		}
	}
	return signs
}

// linearize factorizes the problem where it stands, and returns its cost there. The first side is the Gauss-Newton
// step, and the others are what probes of simulated noise would do to the solution.
func (g *graph) linearize() (cost float64) {
	var other float64
	g.solver.Factorize(g.linearizer(&cost), g.twin().linearizer(&other))
	return cost + other
}

func (g *graph) linearizer(cost *float64) sparse.Linearizer {
	var w whitened
	return func(index int, e *sparse.Equations) {
		g.evaluate(g.factors[index], e, &w)
		*cost += w.cost
		for i := range e.Slopes {
			slope := &e.Slopes[i]
			slope[0], slope[1], slope[2] = slope[0]*w.scale[0], slope[1]*w.scale[1], slope[2]*w.scale[2]
		}
		for side, signs := range probe(index) {
			e.Right[side] = signs
		}
		for row := range w.rows {
			e.Right[0][row] = -w.value[row] * w.scale[row]
		}
	}
}

// twin returns a graph that can evaluate factors beside this one, until the unknowns move. The models write to the beliefs.
func (g *graph) twin() *graph {
	twin, s := *g, *g.scene
	twin.scene, s.drives = &s, nil
	for _, d := range g.drives {
		own := *d
		own.belief, own.landmarkSensors, own.fixSensors = belief.Belief{}, slices.Clone(d.landmarkSensors), slices.Clone(d.fixSensors)
		own.belief.CopyFrom(&d.belief)
		s.drives = append(s.drives, &own)
	}
	return &twin
}

// each yields every factor's index and its residual where the problem stands.
func (g *graph) each(yield func(int, *whitened) bool) {
	var w whitened
	var e sparse.Equations
	for index, f := range g.factors {
		e.Columns, e.Slopes = e.Columns[:0], e.Slopes[:0]
		if g.evaluate(f, &e, &w); !yield(index, &w) {
			return
		}
	}
}

// cost returns the cost, and the ties' part of it.
func (g *graph) cost() (cost, ties float64) {
	var sums [2]struct{ cost, ties float64 }
	var both sync.WaitGroup
	for i, factors := range [...][]factor{g.factors[:len(g.factors)/2], g.factors[len(g.factors)/2:]} {
		half := g.twin()
		half.factors = factors
		both.Go(func() {
			sum := sums[i]
			for index, w := range half.each {
				if sum.cost += w.cost; factors[index].kind == tieFactor {
					sum.ties += w.cost
				}
			}
			sums[i] = sum
		})
	}
	both.Wait()
	return sums[0].cost + sums[1].cost, sums[0].ties + sums[1].ties
}

// effort says how far a solution is taken.
type effort struct {
	iterations int
	learning   int     // how many of them may change the noise levels
	tolerance  float64 // the fall of the cost, for each factor, below which it has converged
}

var (
	rehearsalEffort = effort{10, 10, 1e-2}
	firstEffort     = effort{5, 3, 1e-2}
	closingEffort   = effort{20, 0, 1e-2}
	sigmaEffort     = effort{8, 3, 2e-2}
	finalEffort     = effort{25, 3, 3e-4}
)

// solve minimizes the cost by iteratively reweighted Gauss-Newton steps, and reports whether it converged.
func (g *graph) solve(e effort) (converged bool) {
	var solutions [sparse.Sides][]float64
	for side := range solutions {
		solutions[side] = make([]float64, g.pattern.Size())
	}
	search := lineSearch{graph: g, chained: len(g.fixes) == 0 && len(g.ties) == 0 && !g.looped}
	lastTies := math.MaxFloat64
	for iteration := range e.iterations {
		before := g.linearize()
		g.solver.Solve(0, solutions[0])
		var evidence noiseEvidence
		if iteration < e.learning && g.config.AdaptiveNoise {
			evidence = g.noiseEvidence(&solutions)
		}
		if !search.descend(solutions[0], solutions[1], before) {
			return true
		}
		// A few ties that are still closing hardly show in the cost of a large problem.
		closing := len(g.ties) > 0 && lastTies-search.ties > 0.5+0.01*search.ties
		lastTies, converged = search.ties, before-search.cost < 0.5+e.tolerance*float64(len(g.factors))
		if settled := evidence.apply(); converged && settled && !closing {
			break
		}
	}
	return converged
}

// lineSearch finds how to take a step. Damping it as Levenberg and Marquardt do would stall the bending of a long drive.
type lineSearch struct {
	*graph
	chained       bool // see move
	start, middle estimate
	cost, ties    float64
}

// descend brings the cost below a bound, and reports whether it could. Spare is working memory of a step's size.
func (s *lineSearch) descend(step, spare []float64, bound float64) bool {
	s.save(&s.start)
	if s.try(&s.start, step, 1, bound) {
		return true
	}
	// A step that swings far parts of a map a long way strains it, to second order. A second step mends that.
	s.move(&s.start, step, 1, false)
	s.linearize()
	s.solver.Solve(0, spare)
	if s.save(&s.middle); s.try(&s.middle, spare, 1, bound) {
		return true
	}
	for share := 0.25; share > 0.01; share /= 4 {
		if s.try(&s.start, step, share, bound) {
			return true
		}
	}
	clear(spare)
	s.move(&s.start, spare, 0, false)
	return false
}

func (s *lineSearch) try(from *estimate, step []float64, share, bound float64) bool {
	for range 2 {
		s.move(from, step, share, s.chained)
		if s.cost, s.ties = s.graph.cost(); s.cost < bound {
			return true
		}
		s.chained = !s.chained
	}
	return false
}
