package ekf

import (
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/kalman"
)

// Unscented replaces a model's analytic Jacobian by a fit through sigma points, which turns the EKF into a UKF.
// A model reads few states, and the transform of their marginal gives the same update as that of the whole state.
type Unscented struct {
	linearizer *kalman.Linearizer
	function   Function
	x          []float64 // the whole state at a sigma point
	states     []int     // that the function reads
	unused     Jacobian

	mean       [MaxColumns]float64
	covariance [MaxColumns * MaxColumns]float64
	slopes     [3 * MaxColumns]float64
	value      mat3.Vector
	residual   [3 * 3]float64
}

// Moments is a distribution to draw sigma points from.
type Moments interface {
	Mean() []float64
	Covariance(i, j int) float64
}

// NewUnscented returns the working memory for fits.
func NewUnscented() *Unscented { return &Unscented{linearizer: kalman.NewLinearizer(MaxColumns, 3)} }

// Evaluate implements kalman.Function.
func (u *Unscented) Evaluate(inputs, y []float64) {
	for i, state := range u.states {
		u.x[state] = inputs[i]
	}
	u.unused.Clear(len(y))
	value := u.function.Evaluate(u.x, &u.unused)
	copy(y, value[:])
}

// Fit replaces the columns of J, which f has filled in at the mean. It returns the mean of f, and the covariance
// that the fitted J leaves unexplained.
func (u *Unscented) Fit(f Function, over Moments, J *Jacobian) (value mat3.Vector, residual mat3.Matrix) {
	n := J.Columns
	u.function, u.x, u.states = f, append(u.x[:0], over.Mean()...), J.State[:n]
	for i, state := range u.states {
		u.mean[i] = u.x[state]
		for j, other := range u.states {
			u.covariance[i*n+j] = over.Covariance(state, other)
		}
	}
	u.linearizer.Linearize(u, u.mean[:n], u.covariance[:n*n], u.value[:], u.slopes[:3*n], u.residual[:])
	for r := range residual {
		for i := range n {
			J.Column[i][r] = u.slopes[r*n+i]
		}
		copy(residual[r][:], u.residual[3*r:])
	}
	return u.value, residual
}
