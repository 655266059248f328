package localization

import "math"

// Matrices of up to three rows, by value: gonum's would allocate on the hot path.

// cholesky returns the lower factor of the first rows of s, and whether they are positive definite.
func cholesky(s *square3, rows int) (lower square3, ok bool) {
	for i := range rows {
		for j := range i + 1 {
			sum := s[i][j]
			for k := range j {
				sum -= lower[i][k] * lower[j][k]
			}
			if j < i {
				lower[i][j] = sum / lower[j][j]
				continue
			}
			if !(sum > 0 && sum < math.MaxFloat64) {
				return lower, false
			}
			lower[i][i] = math.Sqrt(sum)
		}
	}
	return lower, true
}

// whitening returns the lower triangular w for which wᵀ·w = s⁻¹, and whether s is positive definite.
func whitening(s *square3, rows int) (w square3, ok bool) {
	lower, ok := cholesky(s, rows)
	if !ok {
		return w, false
	}
	for i := range rows {
		w[i][i] = 1 / lower[i][i]
		for j := range i {
			sum := 0.0
			for k := j; k < i; k++ {
				sum += lower[i][k] * w[k][j]
			}
			w[i][j] = -sum * w[i][i]
		}
	}
	return w, true
}

func dot(a, b [maxRows]float64) float64 { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }

func apply(m *square3, v [maxRows]float64) [maxRows]float64 {
	return [maxRows]float64{dot(m[0], v), dot(m[1], v), dot(m[2], v)}
}

func transpose(m *square3) square3 {
	return square3{{m[0][0], m[1][0], m[2][0]}, {m[0][1], m[1][1], m[2][1]}, {m[0][2], m[1][2], m[2][2]}}
}

// timesTransposed returns a·bᵀ.
func timesTransposed(a, b *square3) square3 {
	return square3{apply(b, a[0]), apply(b, a[1]), apply(b, a[2])}
}

// addOuter adds k·v·vᵀ to m, and keeps it exactly symmetric.
func addOuter(m *square3, k float64, v [maxRows]float64) {
	xy, xz, yz := k*v[0]*v[1], k*v[0]*v[2], k*v[1]*v[2]
	m[0][0], m[1][1], m[2][2] = m[0][0]+k*v[0]*v[0], m[1][1]+k*v[1]*v[1], m[2][2]+k*v[2]*v[2]
	m[0][1], m[0][2], m[1][2] = m[0][1]+xy, m[0][2]+xz, m[1][2]+yz
	m[1][0], m[2][0], m[2][1] = m[0][1], m[0][2], m[1][2]
}

// invert returns the inverse of a 3×3 covariance, and whether that is positive definite.
func invert(s *square3) (square3, bool) {
	whiten, ok := whitening(s, maxRows)
	back := transpose(&whiten)
	return timesTransposed(&back, &back), ok
}

func diagonal(a, b, c float64) *square3 { return &square3{{a}, {1: b}, {2: c}} }
