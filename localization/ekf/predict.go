package ekf

import "landmark_ekf/localization/internal/mat3"

// Predict moves up to three neighbouring states, from first on, by dx:
//
//	x ← x + dx
//	P ← F·P·Fᵀ + Q
//
// F is the identity but for the rows of those states, and dF holds what is added there: the Jacobian of dx.
func (g *Gaussian) Predict(first int, dx mat3.Vector, dF *Jacobian, Q *mat3.Matrix) {
	g.Transform(first, dF) // P ← F·P·Fᵀ
	for r := range dF.Rows {
		g.x[first+r] += dx[r]
	}
	g.AddNoise(first, dF.Rows, Q) // P ← P + Q
}

// Transform gives P ← F·P·Fᵀ, with F as in Predict, and leaves the mean.
// With F = I + dF, that is P + dF·P + P·dFᵀ + dF·P·dFᵀ, which touches only dF.Rows rows and columns.
func (g *Gaussian) Transform(first int, dF *Jacobian) {
	dFPdFt := g.project(dF)
	p, n := g.p, g.Size()
	for r := range dF.Rows {
		target, dFP := first+r, g.hp[r][:n]
		at := rowStart(target)
		for j, v := range dFP[:target] {
			p[at+j] += v
		}
		for c := range r + 1 {
			p[at+first+c] += dFPdFt[r][c]
		}
		at += target
		p[at] += dFP[target]
		for i := target; i < n; i++ {
			p[at] += dFP[i]
			at += i + 1
		}
	}
	if g.recorder != nil {
		g.recorder.Predicted(first, dF)
	}
}

// AddNoise adds Q to the covariance of count neighbouring states, from first on.
func (g *Gaussian) AddNoise(first, count int, Q *mat3.Matrix) {
	for r := range count {
		row := g.p[rowStart(first+r)+first:]
		for c := range r + 1 {
			row[c] += Q[r][c]
		}
	}
}
