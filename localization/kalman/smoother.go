package kalman

import "gonum.org/v1/gonum/mat"

// transition is one recorded prediction.
type transition struct {
	from, to     Gaussian
	slope, noise mat.Matrix
}

// Smooth returns the belief at each step given every reading, earlier or later, by the method of Rauch, Tung and Striebel.
// The first is the belief before the first recorded Predict, and the last is the filter's own. Time is linear in the steps.
func (f *Filter) Smooth() ([]Gaussian, error) {
	smoothed := make([]Gaussian, len(f.past)+1)
	smoothed[len(f.past)] = f.Gaussian
	for k := len(f.past) - 1; k >= 0; k-- {
		step, later := f.past[k], smoothed[k+1]
		gain, kept, err := gainOf(step.from.Covariance, step.slope, invertible(step.to.Covariance))
		if err != nil {
			return nil, err
		}
		var noise mat.Dense
		noise.Add(step.noise, later.Covariance)
		smoothed[k] = f.corrected(step.from, gain, kept, difference(later.Mean, step.to.Mean, f.Angles).RawVector().Data, &noise)
	}
	return smoothed, nil
}

// invertible gives a variance to entries that are known exactly. They correlate with nothing, so its size changes no gain.
func invertible(covariance *mat.SymDense) *mat.SymDense {
	padded := mat.NewSymDense(covariance.SymmetricDim(), nil)
	padded.CopySym(covariance)
	for i := range padded.SymmetricDim() {
		if padded.At(i, i) == 0 {
			padded.SetSym(i, i, 1)
		}
	}
	return padded
}
