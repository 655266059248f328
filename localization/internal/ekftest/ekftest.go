// Package ekftest has checks for tests of filters and models. Only tests import it.
package ekftest

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/mat"

	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/internal/mat3"
)

// AwkwardYaws are headings at which a wrapped angle or a sign is most likely to be wrong.
var AwkwardYaws = []float64{0, 0.7, -2, math.Pi, -math.Pi, math.Pi - 1e-9}

// Dense writes out a Jacobian with a column for each of size states.
func Dense(J *ekf.Jacobian, size int) *mat.Dense {
	dense := mat.NewDense(J.Rows, size, nil)
	for c, state := range J.State[:J.Columns] {
		for r := range J.Rows {
			dense.Set(r, state, dense.At(r, state)+J.Column[c][r])
		}
	}
	return dense
}

// CheckJacobian holds a function's Jacobian at x against central differences by every state.
func CheckJacobian(t *testing.T, f ekf.Function, rows int, x []float64) {
	t.Helper()
	J, numeric := &ekf.Jacobian{Rows: rows}, mat.NewDense(rows, len(x), nil)
	f.Evaluate(x, J)
	fd.Jacobian(numeric, func(y, x []float64) {
		value := f.Evaluate(x, &ekf.Jacobian{Rows: rows})
		copy(y, value[:])
	}, x, &fd.JacobianSettings{Formula: fd.Central, Step: 1e-6})
	if analytic := Dense(J, len(x)); !mat.EqualApprox(analytic, numeric, 1e-6) {
		t.Fatalf("at %v the Jacobian is\n%.6g\nand numerically\n%.6g", x, mat.Formatted(analytic), mat.Formatted(numeric))
	}
}

// RandomJacobian reads six of the first states, some twice, and has some zeros.
func RandomJacobian(random *rand.Rand, rows, states int) *ekf.Jacobian {
	J := &ekf.Jacobian{Rows: rows}
	for range 6 {
		var column mat3.Vector
		for r := range rows {
			if random.IntN(4) > 0 {
				column[r] = 0.4 * random.NormFloat64()
			}
		}
		J.Add(random.IntN(states), column[0], column[1], column[2])
	}
	return J
}
