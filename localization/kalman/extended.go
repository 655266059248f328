package kalman

import "gonum.org/v1/gonum/mat"

// Model returns a function's value at x and its Jacobian there. It must not change x.
type Model func(x []float64) (value []float64, jacobian mat.Matrix)

// Extended is the extended Kalman filter. It replaces each model by its tangent at the mean,
// which is sound while the model is nearly straight across the belief.
type Extended struct{ Filter }

// NewExtended returns a filter that starts from a belief. The listed entries of the state are angles.
func NewExtended(start Gaussian, angles ...int) *Extended {
	return &Extended{Filter{Gaussian: start, Angles: angles}}
}

// Predict moves the belief on by one step: x ← motion(x) + an error of covariance noise, which may be nil.
func (f *Extended) Predict(motion Model, noise mat.Symmetric) error {
	return f.predict(f.tangent(motion), noise)
}

// Update fuses a reading of sensor(x).
func (f *Extended) Update(sensor Model, reading Reading) (Innovation, error) {
	return f.update(f.tangent(sensor), reading)
}

func (f *Extended) tangent(model Model) line {
	value, jacobian := model(f.Mean)
	return line{value: value, slope: jacobian}
}
