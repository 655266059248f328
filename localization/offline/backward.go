package offline

import (
	"gonum.org/v1/gonum/floats"

	"landmark_ekf/localization/filter"
)

// The backward pass is the modified Bryson-Frazier smoother (Bierman, 1977). It needs no stored covariance and no inverse,
// and so copes with states that are reset.

// adjoint is what the future says of the state: the smoothed mean is x + P·λ, and its covariance P − P·Λ·P.
type adjoint struct {
	size   int
	vector []float64 // λ
	matrix []float64 // Λ, size×size
	rows   [filter.MarginalSize][]float64
}

func newAdjoint(size int) *adjoint {
	a := &adjoint{size: size, vector: make([]float64, size), matrix: make([]float64, size*size)}
	for r := range a.rows {
		a.rows[r] = make([]float64, size)
	}
	return a
}

func (a *adjoint) row(i int) []float64 { return a.matrix[i*a.size : (i+1)*a.size] }

// rewind runs the log backwards, and hands each mark the correction to its states' mean and covariance.
func (l *smootherLog) rewind(size int, visit func(m *mark, change *filter.Marginal)) {
	a := newAdjoint(size)
	for step := l.newest; step != nil; step = step.previous {
		switch step.kind {
		case scaled:
			a.scale(int(step.index), step.factor)
		case predicted:
			a.predict(step)
		case updated:
			a.update(step)
		case marked:
			var change filter.Marginal
			a.project(step.numbers, int(step.rows), &change)
			visit(step.mark, &change)
		}
	}
}

func (a *adjoint) scale(state int, factor float64) {
	a.vector[state] *= factor
	floats.Scale(factor, a.row(state))
	for i := range a.size {
		a.matrix[i*a.size+state] *= factor
	}
}

// project takes vectors v laid end to end. It gives each vᵀ·λ and vᵀ·Λ·v in m, and leaves each Λ·v in a.rows.
func (a *adjoint) project(vectors []float64, count int, m *filter.Marginal) {
	length := len(vectors) / count
	for r := range count {
		v := vectors[r*length : (r+1)*length]
		m.Mean[r] = floats.Dot(v, a.vector[:length])
		for i := range a.size {
			a.rows[r][i] = floats.Dot(v, a.row(i)[:length])
		}
		for c := range r + 1 {
			m.Covariance[r][c] = floats.Dot(v, a.rows[c][:length])
			m.Covariance[c][r] = m.Covariance[r][c]
		}
	}
}

func (a *adjoint) predict(step *operation) {
	var m filter.Marginal
	first, rows := int(step.index), int(step.rows)
	for r := range rows {
		m.Mean[r] = a.vector[first+r]
		copy(a.rows[r], a.row(first+r))
		copy(m.Covariance[r][:], a.rows[r][first:first+rows])
	}
	a.accumulate(step, 1, &m)
}

func (a *adjoint) update(step *operation) {
	var m filter.Marginal
	rows := int(step.rows)
	rest := step.numbers[len(step.states)*rows:]
	a.project(rest[rows:], rows, &m)
	for r, white := range rest[:rows] {
		m.Mean[r] = white - m.Mean[r]
		m.Covariance[r][r]++
	}
	a.accumulate(step, -1, &m)
}

// accumulate adds Wᵀ·m.Mean to λ, and sign·(Wᵀ·R + Rᵀ·W) + Wᵀ·m.Covariance·W to Λ, where W is the step's sparse
// matrix and R is a.rows.
func (a *adjoint) accumulate(step *operation, sign float64, m *filter.Marginal) {
	rows := int(step.rows)
	for r := range rows {
		floats.Scale(sign, a.rows[r])
		for c, state := range step.states {
			a.rows[r][state] += floats.Dot(m.Covariance[r][:rows], step.numbers[c*rows:(c+1)*rows]) / 2
		}
	}
	sum := a.rows[3]
	for c, state := range step.states {
		clear(sum)
		for r, weight := range step.numbers[c*rows : (c+1)*rows] {
			a.vector[state] += weight * m.Mean[r]
			floats.AddScaled(sum, weight, a.rows[r])
		}
		floats.Add(a.row(int(state)), sum)
		for i, v := range sum {
			a.matrix[i*a.size+int(state)] += v
		}
	}
}
