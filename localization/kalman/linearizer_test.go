package kalman_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"landmark_ekf/localization/kalman"
)

type function func(x, y []float64)

func (f function) Evaluate(x, y []float64) { f(x, y) }

func randomMatrix(rng *rand.Rand, rows, columns int) *mat.Dense {
	m := mat.NewDense(rows, columns, nil)
	m.Apply(func(int, int, float64) float64 { return rng.NormFloat64() }, m)
	return m
}

func product(factors ...mat.Matrix) *mat.Dense {
	var m mat.Dense
	m.Product(factors...)
	return &m
}

func linearize(f function, mean []float64, covariance *mat.Dense, outputs int) (value []float64, jacobian, residual *mat.Dense) {
	value, jacobian, residual = make([]float64, outputs), mat.NewDense(outputs, len(mean), nil), mat.NewDense(outputs, outputs, nil)
	kalman.NewLinearizer(len(mean)+2, outputs+1).Linearize(f, mean, covariance.RawMatrix().Data, value, jacobian.RawMatrix().Data, residual.RawMatrix().Data)
	return value, jacobian, residual
}

func TestLinearizerIsExactOnLinearFunctionsOfAnyRank(t *testing.T) {
	const n, m = 20, 3
	rng := rand.New(rand.NewPCG(1, 1))
	for rank := 1; rank <= n+5; rank++ {
		slope, root := randomMatrix(rng, m, n), randomMatrix(rng, n, rank)
		if rank < n {
			root.SetRow(rank-1, make([]float64, rank))
		}
		covariance := product(root, root.T())
		f := func(x, y []float64) { mat.NewVecDense(m, y).MulVec(slope, mat.NewVecDense(n, x)) }
		_, jacobian, residual := linearize(f, randomMatrix(rng, 1, n).RawRowView(0), covariance, m)
		if !mat.EqualApprox(product(jacobian, covariance), product(slope, covariance), 1e-6) || mat.Norm(residual, 1) > 1e-20 {
			t.Errorf("rank %d: the cross-covariance is wrong, or the residual %g is not zero", rank, mat.Norm(residual, 1))
		}
		if rank >= n && !mat.EqualApprox(jacobian, slope, 1e-8) {
			t.Errorf("rank %d: the jacobian is not the slope", rank)
		}
	}
}

func TestLinearizerIsExactOnASumOfTwentySquares(t *testing.T) {
	const n = 20
	covariance := mat.NewDense(n, n, nil)
	for i := range n {
		covariance.Set(i, i, 1)
	}
	value, _, residual := linearize(func(x, y []float64) {
		y[0] = 0
		for _, v := range x {
			if y[0] += v * v; y[0] > 3.0001 {
				t.Fatalf("sigma point %v is beyond √3 sigma", x)
			}
		}
	}, make([]float64, n), covariance, 1)
	if math.Abs(value[0]-n) > 1e-9 || math.Abs(residual.At(0, 0)-2*n) > 1e-9 {
		t.Errorf("mean %g and variance %g, want those of chi-square: %d and %d", value[0], residual.At(0, 0), n, 2*n)
	}
}

func TestLinearizerAllocatesNothing(t *testing.T) {
	l, out := kalman.NewLinearizer(2, 1), make([]float64, 4)
	var f kalman.Function = function(func(x, y []float64) { y[0] = math.Hypot(x[0], x[1]) })
	mean, covariance := []float64{1, 2}, []float64{1, 0, 0, 1}
	if n := testing.AllocsPerRun(10, func() { l.Linearize(f, mean, covariance, out[:1], out[1:3], out[3:]) }); n != 0 {
		t.Errorf("%g allocations", n)
	}
}
