package ekf

import (
	"math"

	"landmark_ekf/localization/internal/mat3"
)

// Innovation is a measurement held against a Gaussian.
type Innovation struct {
	Y mat3.Vector // measured less predicted
	S mat3.Matrix // its covariance
	W mat3.Matrix // L⁻¹, where S = L·Lᵀ and L is lower triangular
	// NIS is the normalized innovation squared, yᵀ·S⁻¹·y. It is +Inf where S is not positive definite.
	NIS float64
}

// Innovate completes the innovation in.Y of a measurement with Jacobian H and noise R:
//
//	S = H·P·Hᵀ + R
func (g *Gaussian) Innovate(H *Jacobian, R *mat3.Matrix, in *Innovation) {
	in.S = g.project(H)
	for r := range H.Rows {
		for c := range H.Rows {
			in.S[r][c] += R[r][c]
		}
	}
	var ok bool
	in.W, ok = in.S.Whitening(H.Rows)
	Wy := in.W.Apply(in.Y)
	if in.NIS = mat3.Dot(Wy, Wy); !ok || math.IsNaN(in.NIS) {
		in.NIS = math.Inf(1)
	}
}

// Update fuses the measurement that Innovate saw last:
//
//	K = P·Hᵀ·S⁻¹
//	x ← x + K·y
//	P ← P − K·S·Kᵀ
//
// It works with KL = K·L = P·Hᵀ·Wᵀ, because K·S·Kᵀ = KL·KLᵀ is symmetric whatever the rounding.
//
// The states in consider, which must ascend, keep their mean and variance. Their correlation with the rest is still
// updated, so P stays true (Schmidt's consider update).
func (g *Gaussian) Update(H *Jacobian, in *Innovation, consider []int) {
	KL, Wy := g.gain(H.Rows, &in.W), in.W.Apply(in.Y)
	for r := H.Rows - 1; r >= 0; r-- {
		addScaled(g.x, Wy[r], KL[r]) // x ← x + K·y
	}
	subtractSquares(g.p, KL[:H.Rows]) // P ← P − K·S·Kᵀ
	g.restore(consider, KL[:H.Rows], Wy)
	if g.recorder != nil {
		g.recorder.Updated(H, in.W, Wy, KL)
	}
}

// Weigh scales the gain of the coming Update by a weight from 0 to 1. P then shrinks by what such a gain really
// removes, which by Joseph's form is weight·(2 − weight) of K·S·Kᵀ.
func (in *Innovation) Weigh(weight float64) {
	in.Y = in.Y.Times(1 / (2 - weight))
	in.W = in.W.Times(math.Sqrt(weight * (2 - weight)))
}

// gain turns the rows of H·P into the columns of KL, in place.
func (g *Gaussian) gain(rows int, W *mat3.Matrix) [3][]float64 {
	n := g.Size()
	hp0, hp1, hp2 := g.hp[0][:n], g.hp[1][:n], g.hp[2][:n]
	for r := rows - 1; r >= 0; r-- { // W is lower triangular, so a row needs none below it
		column, w0, w1, w2 := g.hp[r][:n], W[r][0], W[r][1], W[r][2]
		for i := range column {
			column[i] = w0*hp0[i] + w1*hp1[i] + w2*hp2[i]
		}
	}
	return [3][]float64{hp0, hp1, hp2}
}

// restore takes back what an update did to some states and to their block of P.
func (g *Gaussian) restore(states []int, KL [][]float64, Wy mat3.Vector) {
	for r, column := range KL {
		for k, i := range states {
			g.x[i] -= column[i] * Wy[r]
			row := g.p[rowStart(i):]
			for _, j := range states[:k+1] {
				row[j] += column[i] * column[j]
			}
		}
	}
}
