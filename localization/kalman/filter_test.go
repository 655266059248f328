package kalman_test

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"landmark_ekf/localization/kalman"
)

func randomCovariance(rng *rand.Rand, n int) *mat.SymDense {
	var covariance mat.SymDense
	covariance.SymOuterK(1, randomMatrix(rng, n, n+2))
	return &covariance
}

func times(a mat.Matrix) func(x []float64) []float64 {
	return func(x []float64) []float64 { return product(a, mat.NewVecDense(len(x), x)).RawMatrix().Data }
}

func withJacobian(a mat.Matrix) kalman.Model {
	return func(x []float64) ([]float64, mat.Matrix) { return times(a)(x), a }
}

func inverse(a mat.Matrix) *mat.Dense {
	var inverted mat.Dense
	check(inverted.Inverse(a))
	return &inverted
}

// The oracle solves for every state of the run at once, by weighted least squares.
func TestEveryFilterSmoothsALinearRunToItsBatchSolution(t *testing.T) {
	const n, m, steps = 3, 2, 6
	rng := rand.New(rand.NewPCG(2, 2))
	start := kalman.Gaussian{Mean: []float64{1, 2, 3}, Covariance: randomCovariance(rng, n)}
	linear, extended, unscented := kalman.NewLinear(start), kalman.NewExtended(start), kalman.NewUnscented(start)
	linear.Record, extended.Record, unscented.Record = true, true, true

	information, weighted := mat.NewDense(n*(steps+1), n*(steps+1), nil), mat.NewDense(n*(steps+1), 1, nil)
	constrain := func(value []float64, noise mat.Matrix, blocks map[int]mat.Matrix) {
		rows := mat.NewDense(len(value), n*(steps+1), nil)
		for step, block := range blocks {
			rows.Slice(0, len(value), step*n, step*n+n).(*mat.Dense).Copy(block)
		}
		information.Add(information, product(rows.T(), inverse(noise), rows))
		weighted.Add(weighted, product(rows.T(), inverse(noise), mat.NewVecDense(len(value), value)))
	}
	constrain(start.Mean, start.Covariance, map[int]mat.Matrix{0: kalman.Diagonal(1, 1, 1)})
	for step := 1; step <= steps; step++ {
		transition, noise := randomMatrix(rng, n, n), randomCovariance(rng, n)
		check(linear.Predict(kalman.LinearMotion{Transition: transition, Noise: noise}))
		check(extended.Predict(withJacobian(transition), noise))
		check(unscented.Predict(times(transition), noise))
		constrain(make([]float64, n), noise, map[int]mat.Matrix{step - 1: transition, step: kalman.Diagonal(-1, -1, -1)})

		observation, reading := randomMatrix(rng, m, n), kalman.Reading{Value: randomMatrix(rng, 1, m).RawRowView(0), Noise: randomCovariance(rng, m)}
		must(linear.Update(observation, reading))
		must(extended.Update(withJacobian(observation), reading))
		must(unscented.Update(times(observation), reading))
		constrain(reading.Value, reading.Noise, map[int]mat.Matrix{step: observation})
	}
	covariance := inverse(information)
	mean := product(covariance, weighted).RawMatrix().Data
	for name, f := range map[string]*kalman.Filter{"linear": &linear.Filter, "extended": &extended.Filter, "unscented": &unscented.Filter} {
		for step, belief := range must(f.Smooth()) {
			from, to := step*n, step*n+n
			if !floats.EqualApprox(belief.Mean, mean[from:to], 1e-8) || !mat.EqualApprox(belief.Covariance, covariance.Slice(from, to, from, to), 1e-8) {
				t.Errorf("%s, step %d: mean %v, want %v, or the covariance differs", name, step, belief.Mean, mean[from:to])
			}
		}
	}
}

func TestNEESAndNISAreChiSquare(t *testing.T) {
	const runs, steps = 400, 10
	rng := rand.New(rand.NewPCG(3, 3))
	transition, position := mat.NewDense(2, 2, []float64{1, 1, 0, 1}), mat.NewDense(1, 2, []float64{1, 0})
	var nees, nis float64
	for range runs {
		truth := []float64{rng.NormFloat64(), rng.NormFloat64()}
		f := kalman.NewLinear(kalman.Gaussian{Mean: []float64{0, 0}, Covariance: kalman.Diagonal(1, 1)})
		for range steps {
			truth = []float64{truth[0] + truth[1], truth[1] + 0.1*rng.NormFloat64()}
			check(f.Predict(kalman.LinearMotion{Transition: transition, Noise: kalman.Diagonal(0, 0.01)}))
			nis += must(f.Update(position, kalman.Reading{Value: []float64{truth[0] + 2*rng.NormFloat64()}, Noise: kalman.Diagonal(4)})).NIS
		}
		nees += must(f.SquaredMahalanobis(truth))
	}
	for dof, sum := range map[int]float64{2 * runs: nees, runs * steps: nis} {
		if low, high := kalman.ChiSquareGate(0.005, dof), kalman.ChiSquareGate(0.995, dof); sum < low || sum > high {
			t.Errorf("a sum with %d degrees of freedom is %.0f, outside %.0f to %.0f", dof, sum, low, high)
		}
	}
}

func TestAnglesMeetAcrossPi(t *testing.T) {
	fused := must(kalman.Product(kalman.Scalar(math.Pi-0.1, 1), kalman.Scalar(-math.Pi+0.3, 1), 0))
	if math.Abs(fused.Mean[0]-(-math.Pi+0.1)) > 1e-12 {
		t.Errorf("the product is at %g", fused.Mean[0])
	}

	turn := func(x []float64) []float64 { return []float64{kalman.WrapAngle(x[0] + 0.02)} }
	f := kalman.NewUnscented(kalman.Scalar(math.Pi-0.03, 0.04), 0)
	f.Record = true
	check(f.Predict(turn, nil))
	must(f.Update(turn, kalman.Reading{Value: []float64{-math.Pi + 0.21}, Noise: kalman.Diagonal(0.04), Angles: []int{0}}))
	for step, belief := range must(f.Smooth()) {
		if want := -math.Pi + 0.07 + 0.02*float64(step); math.Abs(belief.Mean[0]-want) > 1e-9 || math.Abs(belief.Variance(0)-0.02) > 1e-9 {
			t.Errorf("step %d: %g with variance %g, want %g with 0.02", step, belief.Mean[0], belief.Variance(0), want)
		}
	}
}

func TestCovarianceSurvivesAReadingFarBetterThanThePrior(t *testing.T) {
	f := kalman.NewLinear(kalman.Gaussian{Mean: []float64{0, 0}, Covariance: kalman.Diagonal(1e8, 1e2)})
	for step := range 500 {
		must(f.Update(mat.NewDense(1, 2, []float64{1, 0}), kalman.Reading{Value: []float64{0}, Noise: kalman.Diagonal(1e-10)}))
		if !new(mat.Cholesky).Factorize(f.Covariance) {
			t.Fatalf("step %d: not positive definite: %v", step, mat.Formatted(f.Covariance))
		}
		check(f.Predict(kalman.LinearMotion{Transition: mat.NewDense(2, 2, []float64{1, 0.1, 0, 1})}))
	}
}

func TestAFailedStepChangesNothing(t *testing.T) {
	f, one := kalman.NewLinear(kalman.Scalar(3, 2)), kalman.Diagonal(1)
	_, notFinite := f.Update(one, kalman.Reading{Value: []float64{math.NaN()}, Noise: one})
	_, negative := f.Update(one, kalman.Reading{Value: []float64{1}, Noise: kalman.Diagonal(-5)})
	infinite := f.Predict(kalman.LinearMotion{Transition: kalman.Diagonal(math.Inf(1))})
	if !errors.Is(notFinite, kalman.ErrNotFinite) || !errors.Is(negative, kalman.ErrNotPositiveDefinite) || !errors.Is(infinite, kalman.ErrNotFinite) {
		t.Errorf("errors: %v; %v; %v", notFinite, negative, infinite)
	}
	if f.Mean[0] != 3 || f.Variance(0) != 2 {
		t.Errorf("the belief became %g with variance %g", f.Mean[0], f.Variance(0))
	}
}

func TestSmoothingKeepsAStateThatIsKnownExactly(t *testing.T) {
	f := kalman.NewLinear(kalman.Gaussian{Mean: []float64{0, 7}, Covariance: kalman.Diagonal(1, 0)})
	f.Record = true
	check(f.Predict(kalman.LinearMotion{Transition: kalman.Diagonal(1, 1)}))
	must(f.Update(mat.NewDense(1, 2, []float64{1, 1}), kalman.Reading{Value: []float64{9}, Noise: kalman.Diagonal(1)}))
	if first := must(f.Smooth())[0]; !floats.EqualApprox(first.Mean, []float64{1, 7}, 1e-12) || first.Variance(1) != 0 {
		t.Errorf("mean %v, variance %g", first.Mean, first.Variance(1))
	}
}

func TestGatesMatchTheTables(t *testing.T) {
	for dof, want := range map[int]float64{1: 3.841, 2: 5.991, 3: 7.815, 10: 18.307} {
		if got := kalman.ChiSquareGate(0.95, dof); math.Abs(got-want) > 1e-3 {
			t.Errorf("%d degrees of freedom: %g, want %g", dof, got, want)
		}
	}
	if gate := kalman.ChiSquareGate(1, 3); !math.IsInf(gate, 1) {
		t.Errorf("a share of 1 gives %g", gate)
	}
}
