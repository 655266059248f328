package kalman

import (
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// Filter is what the linear, extended and unscented filters share. They differ only in how they turn a model into a line.
type Filter struct {
	Gaussian
	Angles []int // the entries of the state that are angles
	// Record keeps each step for Smooth, so memory grows with the run. Set it before the first step.
	Record bool
	past   []transition
}

// Reading is one measurement.
type Reading struct {
	Value  []float64
	Noise  mat.Symmetric // the covariance of its error
	Angles []int         // the entries that are angles
	Gate   float64       // share of good readings to let through, such as 0.999; 0 lets all through
}

// Innovation is how a reading compared with its prediction.
type Innovation struct {
	Gaussian         // the reading minus its prediction, and the covariance expected of that
	NIS      float64 // normalized innovation squared: chi-square, with a degree of freedom for each entry
	Used     bool    // it passed the gate
}

// line is a model near the mean: y ≈ value + slope·(x − mean) + an error of covariance misfit, which may be nil.
type line struct {
	value         []float64
	slope, misfit mat.Matrix
}

func (f *Filter) predict(motion line, noise mat.Symmetric) error {
	next := Gaussian{slices.Clone(motion.value), spread(motion.slope, f.Covariance, motion.misfit, noise)}
	if !next.finite() {
		return ErrNotFinite
	}
	wrapAngles(next.Mean, f.Angles)
	if f.Record {
		n := len(f.Mean)
		added := spread(identity(n), mat.NewSymDense(n, nil), motion.misfit, noise)
		f.past = append(f.past, transition{f.Gaussian, next, mat.DenseCopyOf(motion.slope), added})
	}
	f.Gaussian = next
	return nil
}

func (f *Filter) update(sensor line, reading Reading) (Innovation, error) {
	residual := difference(reading.Value, sensor.value, reading.Angles).RawVector().Data
	noise := spread(identity(len(residual)), reading.Noise, sensor.misfit)
	innovation := Innovation{Gaussian: Gaussian{residual, spread(sensor.slope, f.Covariance, noise)}}
	if !innovation.finite() {
		return innovation, ErrNotFinite
	}
	gain, kept, err := gainOf(f.Covariance, sensor.slope, innovation.Covariance)
	if err != nil {
		return innovation, err
	}
	innovation.NIS, err = innovation.SquaredMahalanobis(make([]float64, len(residual)))
	if err != nil || reading.Gate > 0 && innovation.NIS > ChiSquareGate(reading.Gate, len(residual)) {
		return innovation, err
	}
	f.Gaussian = f.corrected(f.Gaussian, gain, kept, residual, noise)
	innovation.Used = true
	return innovation, nil
}

// corrected applies a gain in the Joseph form, a sum of squares that rounding cannot turn negative as it can a difference.
func (f *Filter) corrected(prior Gaussian, gain, kept mat.Matrix, residual []float64, noise mat.Matrix) Gaussian {
	mean := apply(gain, residual)
	floats.Add(mean, prior.Mean)
	wrapAngles(mean, f.Angles)
	return Gaussian{mean, spread(kept, prior.Covariance, spread(gain, noise))}
}
