package ekf

import (
	"math"
	"slices"

	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/reuse"
)

// Gaussian is a mean x and a covariance P. The zero value has no states.
type Gaussian struct {
	x []float64
	p []float64 // the lower triangle by rows, so that it grows by appending

	// hp holds the rows of H·P between Innovate and Update. Copies share it, so only one may be between the two.
	hp       *[3][]float64
	recorder Recorder
}

// Recorder hears each linear operation on a Gaussian.
type Recorder interface {
	// Scaled: a state was multiplied by factor.
	Scaled(state int, factor float64)
	// Predicted: dF·x was added to the states from first on.
	Predicted(first int, dF *Jacobian)
	// Updated: a measurement with Jacobian H, whitening W and whitened innovation Wy was fused. KL is as in Update.
	Updated(H *Jacobian, W mat3.Matrix, Wy mat3.Vector, KL [3][]float64)
	// Fork returns the recorder for a copy of the Gaussian.
	Fork() Recorder
}

// Record has r hear every operation from now on.
func (g *Gaussian) Record(r Recorder) { g.recorder = r }

// CopyFrom makes g equal to other, in g's own memory.
func (g *Gaussian) CopyFrom(other *Gaussian) {
	g.x, g.p, g.hp = reuse.Copy(g.x, other.x), reuse.Copy(g.p, other.p), other.hp
	if g.recorder = nil; other.recorder != nil {
		g.recorder = other.recorder.Fork()
	}
}

// Reserve makes room for so many more states.
func (g *Gaussian) Reserve(states int) {
	g.x, g.p = slices.Grow(g.x, states), slices.Grow(g.p, rowStart(g.Size()+states)-len(g.p))
}

// Recorder returns the one that hears this Gaussian, or nil.
func (g *Gaussian) Recorder() Recorder { return g.recorder }

func rowStart(i int) int { return i * (i + 1) / 2 }

// Size returns the number of states.
func (g *Gaussian) Size() int { return len(g.x) }

// Mean returns x. The caller must not change it.
func (g *Gaussian) Mean() []float64 { return g.x }

// Value returns the mean of one state.
func (g *Gaussian) Value(state int) float64 { return g.x[state] }

// SetValue moves the mean of one state.
func (g *Gaussian) SetValue(state int, value float64) { g.x[state] = value }

// Covariance returns an entry of P.
func (g *Gaussian) Covariance(i, j int) float64 { return g.p[rowStart(max(i, j))+min(i, j)] }

// Variance returns an entry of P's diagonal.
func (g *Gaussian) Variance(i int) float64 { return g.p[rowStart(i)+i] }

// AddCovariance adds to an entry of P and to its mirror image.
func (g *Gaussian) AddCovariance(i, j int, by float64) { g.p[rowStart(max(i, j))+min(i, j)] += by }

// AddColumn adds a state's column of P to sum, which has an entry for each state.
func (g *Gaussian) AddColumn(state int, sum []float64) { addColumn(g.p, state, 1, sum) }

// Append adds a state that is independent of the others, and returns its index.
func (g *Gaussian) Append(mean, variance float64) int {
	g.p = append(append(g.p, make([]float64, g.Size())...), variance)
	g.x = append(g.x, mean)
	if g.hp == nil {
		g.hp = new([3][]float64)
	}
	for r := range g.hp {
		if len(g.hp[r]) < g.Size() {
			g.hp[r] = append(g.hp[r], 0)
		}
	}
	return g.Size() - 1
}

// Scale multiplies a state by factor, and adds noise of the given variance to it.
func (g *Gaussian) Scale(state int, factor, variance float64) {
	p, start := g.p, rowStart(state)
	row := p[start : start+state]
	for j := range row {
		row[j] *= factor
	}
	p[start+state] = p[start+state]*factor*factor + variance
	for i, at := state+1, start+2*state+1; at < len(p); i, at = i+1, at+i+1 {
		p[at] *= factor
	}
	g.x[state] *= factor
	if g.recorder != nil {
		g.recorder.Scaled(state, factor)
	}
}

// Reset replaces a state by one that is independent of the others.
func (g *Gaussian) Reset(state int, mean, variance float64) {
	g.Scale(state, 0, variance)
	g.x[state] = mean
}

// Decay propagates a first-order Gauss-Markov state of unit variance by the given number of correlation lengths.
func (g *Gaussian) Decay(state int, lengths float64) {
	kept := 0.0
	if lengths < 30 {
		kept = math.Exp(-lengths)
	}
	g.Scale(state, kept, 1-kept*kept)
}

// Variances returns the diagonal of H·P·Hᵀ over H's columns from first on. For few columns it costs less than Innovate.
func (g *Gaussian) Variances(H *Jacobian, first int) mat3.Vector {
	var v0, v1, v2 float64
	for c := first; c < H.Columns; c++ {
		state, own := H.State[c], &H.Column[c]
		half := g.Variance(state) / 2
		g0, g1, g2 := half*own[0], half*own[1], half*own[2]
		for d := first; d < c; d++ {
			p, other := g.Covariance(state, H.State[d]), &H.Column[d]
			g0, g1, g2 = g0+p*other[0], g1+p*other[1], g2+p*other[2]
		}
		v0, v1, v2 = v0+2*g0*own[0], v1+2*g1*own[1], v2+2*g2*own[2]
	}
	return mat3.Vector{v0, v1, v2}
}
