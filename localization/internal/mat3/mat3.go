// Package mat3 has vectors and matrices of up to three rows, by value. Those of gonum would allocate on the hot path.
package mat3

import "math"

// Vector has up to three entries. Unused ones are zero.
type Vector [3]float64

// Matrix has up to three rows and columns. Unused ones are zero.
type Matrix [3][3]float64

// Times returns k·v.
func (v Vector) Times(k float64) Vector { return Vector{v[0] * k, v[1] * k, v[2] * k} }

// Plus returns v + w.
func (v Vector) Plus(w Vector) Vector { return Vector{v[0] + w[0], v[1] + w[1], v[2] + w[2]} }

// Minus returns v − w.
func (v Vector) Minus(w Vector) Vector { return Vector{v[0] - w[0], v[1] - w[1], v[2] - w[2]} }

// Dot returns aᵀ·b.
func Dot(a, b Vector) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

// Diagonal returns the matrix with these entries on its diagonal.
func Diagonal(a, b, c float64) *Matrix { return &Matrix{{a}, {1: b}, {2: c}} }

// Apply returns m·v.
func (m *Matrix) Apply(v Vector) Vector { return Vector{Dot(m[0], v), Dot(m[1], v), Dot(m[2], v)} }

// Times returns k·m.
func (m *Matrix) Times(k float64) Matrix {
	return Matrix{Vector(m[0]).Times(k), Vector(m[1]).Times(k), Vector(m[2]).Times(k)}
}

// Plus returns m + n.
func (m *Matrix) Plus(n Matrix) Matrix {
	return Matrix{Vector(m[0]).Plus(n[0]), Vector(m[1]).Plus(n[1]), Vector(m[2]).Plus(n[2])}
}

// Transpose returns mᵀ.
func (m *Matrix) Transpose() Matrix {
	return Matrix{{m[0][0], m[1][0], m[2][0]}, {m[0][1], m[1][1], m[2][1]}, {m[0][2], m[1][2], m[2][2]}}
}

// Sandwich returns m·P·mᵀ for a symmetric P.
func (m *Matrix) Sandwich(P *Matrix) Matrix {
	mP := Matrix{P.Apply(m[0]), P.Apply(m[1]), P.Apply(m[2])}
	return Matrix{m.Apply(mP[0]), m.Apply(mP[1]), m.Apply(mP[2])}
}

// AddOuter adds k·v·vᵀ to m, and keeps it exactly symmetric.
func (m *Matrix) AddOuter(k float64, v Vector) {
	xy, xz, yz := k*v[0]*v[1], k*v[0]*v[2], k*v[1]*v[2]
	m[0][0], m[1][1], m[2][2] = m[0][0]+k*v[0]*v[0], m[1][1]+k*v[1]*v[1], m[2][2]+k*v[2]*v[2]
	m[0][1], m[0][2], m[1][2] = m[0][1]+xy, m[0][2]+xz, m[1][2]+yz
	m[1][0], m[2][0], m[2][1] = m[0][1], m[0][2], m[1][2]
}

// Cholesky returns the lower triangular L with L·Lᵀ = m over the first rows, and whether those are positive definite.
func (m *Matrix) Cholesky(rows int) (L Matrix, ok bool) {
	for i := range rows {
		for j := range i + 1 {
			sum := m[i][j]
			for k := range j {
				sum -= L[i][k] * L[j][k]
			}
			if j < i {
				L[i][j] = sum / L[j][j]
				continue
			}
			if !(sum > 0 && sum < math.MaxFloat64) {
				return L, false
			}
			L[i][i] = math.Sqrt(sum)
		}
	}
	return L, true
}

// Whitening returns the inverse W of the Cholesky factor, so that Wᵀ·W = m⁻¹, and whether m is positive definite.
func (m *Matrix) Whitening(rows int) (W Matrix, ok bool) {
	L, ok := m.Cholesky(rows)
	if !ok {
		return W, false
	}
	for i := range rows {
		W[i][i] = 1 / L[i][i]
		for j := range i {
			sum := 0.0
			for k := j; k < i; k++ {
				sum += L[i][k] * W[k][j]
			}
			W[i][j] = -sum * W[i][i]
		}
	}
	return W, true
}

// Inverse returns the inverse of a 3×3 covariance, and whether that is positive definite.
func (m *Matrix) Inverse() (Matrix, bool) {
	W, ok := m.Whitening(3)
	Wt := W.Transpose()
	return Matrix{Wt.Apply(Wt[0]), Wt.Apply(Wt[1]), Wt.Apply(Wt[2])}, ok
}
