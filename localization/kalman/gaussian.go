package kalman

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Errors of a step.
var (
	ErrNotFinite           = errors.New("kalman: a value is not finite")
	ErrNotPositiveDefinite = errors.New("kalman: a covariance is not positive definite")
)

// Gaussian is a belief about some numbers. This package never changes one in place, so copies stay valid.
type Gaussian struct {
	Mean       []float64
	Covariance *mat.SymDense
}

// Scalar returns a Gaussian over one number.
func Scalar(mean, variance float64) Gaussian { return Gaussian{[]float64{mean}, Diagonal(variance)} }

// Diagonal returns the covariance of independent errors with these variances.
func Diagonal(variances ...float64) *mat.SymDense {
	covariance := mat.NewSymDense(len(variances), nil)
	for i, variance := range variances {
		covariance.SetSym(i, i, variance)
	}
	return covariance
}

// Variance returns the variance of one entry.
func (g Gaussian) Variance(i int) float64 { return g.Covariance.At(i, i) }

// Sigma returns the standard deviation of one entry.
func (g Gaussian) Sigma(i int) float64 { return math.Sqrt(g.Variance(i)) }

// Ellipse returns the ellipse about the mean that holds the given share of entries i and j.
func (g Gaussian) Ellipse(i, j int, probability float64) Ellipse {
	return ConfidenceEllipse(g.Variance(i), g.Covariance.At(i, j), g.Variance(j), probability)
}

// SquaredMahalanobis returns how many variances x lies from the mean, to compare with ChiSquareGate.
// The listed entries are angles.
func (g Gaussian) SquaredMahalanobis(x []float64, angles ...int) (float64, error) {
	off := difference(x, g.Mean, angles)
	weighted, err := solve(g.Covariance, off)
	if err != nil {
		return 0, err
	}
	return mat.Dot(off, weighted.ColView(0)), nil
}

// Product fuses two independent beliefs about the same numbers, weighting each by its inverse covariance.
// The listed entries are angles.
func Product(a, b Gaussian, angles ...int) (Gaussian, error) {
	f := Linear{Filter{Gaussian: a, Angles: angles}}
	_, err := f.Update(identity(len(a.Mean)), Reading{Value: b.Mean, Noise: b.Covariance, Angles: angles})
	return f.Gaussian, err
}

func (g Gaussian) finite() bool {
	sum := mat.Sum(g.Covariance)
	for _, v := range g.Mean {
		sum += v
	}
	return !math.IsNaN(sum) && !math.IsInf(sum, 0)
}

func identity(n int) mat.Matrix { return mat.NewDiagDense(n, slices.Repeat([]float64{1}, n)) }

// apply returns a·x.
func apply(a mat.Matrix, x []float64) []float64 {
	var y mat.VecDense
	y.MulVec(a, mat.NewVecDense(len(x), x))
	return y.RawVector().Data
}

// spread returns a·covariance·aᵀ plus each noise that is not nil, made exactly symmetric.
func spread(a, covariance mat.Matrix, noises ...mat.Matrix) *mat.SymDense {
	var sum mat.Dense
	sum.Product(a, covariance, a.T())
	for _, noise := range noises {
		if noise != nil {
			sum.Add(&sum, noise)
		}
	}
	n, _ := sum.Dims()
	symmetric := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i + 1 {
			symmetric.SetSym(i, j, (sum.At(i, j)+sum.At(j, i))/2)
		}
	}
	return symmetric
}

// solve returns covariance⁻¹·b.
func solve(covariance mat.Symmetric, b mat.Matrix) (*mat.Dense, error) {
	var root mat.Cholesky
	if !root.Factorize(covariance) {
		return nil, ErrNotPositiveDefinite
	}
	var x mat.Dense
	// The only error is a warning about the condition number, which entries in different units raise to no harm.
	_ = root.SolveTo(&x, b)
	return &x, nil
}

// gainOf returns prior·slopeᵀ·total⁻¹, and the share of the prior that this gain keeps: I − gain·slope.
func gainOf(prior, slope mat.Matrix, total mat.Symmetric) (gain, kept mat.Matrix, err error) {
	var cross, rest mat.Dense
	cross.Mul(slope, prior)
	transposed, err := solve(total, &cross)
	if err != nil {
		return nil, nil, err
	}
	n, _ := prior.Dims()
	rest.Mul(transposed.T(), slope)
	rest.Sub(identity(n), &rest)
	return transposed.T(), &rest, nil
}
