package kalman

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Linear is the Kalman filter, which is exact for linear models with Gaussian noise.
type Linear struct{ Filter }

// NewLinear returns a filter that starts from a belief. The listed entries of the state are angles.
func NewLinear(start Gaussian, angles ...int) *Linear {
	return &Linear{Filter{Gaussian: start, Angles: angles}}
}

// LinearMotion is one step: x ← Transition·x + Control·Input + an error of covariance Noise.
type LinearMotion struct {
	Transition mat.Matrix
	Control    mat.Matrix // nil where there is no input
	Input      []float64
	Noise      mat.Symmetric // nil where there is none
}

// Predict moves the belief on by one step.
func (f *Linear) Predict(motion LinearMotion) error {
	mean := apply(motion.Transition, f.Mean)
	if motion.Control != nil {
		floats.Add(mean, apply(motion.Control, motion.Input))
	}
	return f.predict(line{value: mean, slope: motion.Transition}, motion.Noise)
}

// Update fuses a reading of observation·x.
func (f *Linear) Update(observation mat.Matrix, reading Reading) (Innovation, error) {
	return f.update(line{value: apply(observation, f.Mean), slope: observation}, reading)
}
