package kalman

import (
	"slices"

	"gonum.org/v1/gonum/mat"
)

// Unscented is the unscented Kalman filter. It fits a line to each model at sigma points across the belief and counts
// the misfit as noise, so it needs no Jacobian and stays honest where a model bends. An angle's sigma must stay below about 1.8 rad,
// beyond which its sigma points pass each other round the circle.
type Unscented struct{ Filter }

// NewUnscented returns a filter that starts from a belief. The listed entries of the state are angles.
func NewUnscented(start Gaussian, angles ...int) *Unscented {
	return &Unscented{Filter{Gaussian: start, Angles: angles}}
}

// Predict moves the belief on by one step: x ← motion(x) + an error of covariance noise, which may be nil.
// The motion must not change x.
func (f *Unscented) Predict(motion func(x []float64) []float64, noise mat.Symmetric) error {
	return f.predict(f.fit(motion, len(f.Mean), f.Angles), noise)
}

// Update fuses a reading of sensor(x). The sensor must not change x.
func (f *Unscented) Update(sensor func(x []float64) []float64, reading Reading) (Innovation, error) {
	return f.update(f.fit(sensor, len(reading.Value), reading.Angles), reading)
}

func (f *Unscented) fit(model func(x []float64) []float64, outputs int, angles []int) line {
	inputs := len(f.Mean)
	value, slope, misfit := make([]float64, outputs), mat.NewDense(outputs, inputs, nil), mat.NewDense(outputs, outputs, nil)
	NewLinearizer(inputs, outputs).Linearize(&unwrapped{model: model, angles: angles},
		f.Mean, mat.DenseCopyOf(f.Covariance).RawMatrix().Data, value, slope.RawMatrix().Data, misfit.RawMatrix().Data)
	return line{value, slope, misfit}
}

// unwrapped makes a model continuous, by keeping its angles within π of those that it first returned.
type unwrapped struct {
	model  func(x []float64) []float64
	angles []int
	centre []float64
}

func (u *unwrapped) Evaluate(x, y []float64) {
	value := u.model(x)
	if len(value) != len(y) {
		panic(mat.ErrShape)
	}
	copy(y, value)
	if u.centre == nil {
		u.centre = slices.Clone(y)
	}
	for _, i := range u.angles {
		y[i] = u.centre[i] + WrapAngle(y[i]-u.centre[i])
	}
}
