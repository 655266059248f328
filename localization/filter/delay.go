package filter

import "landmark_ekf/localization/internal/num"

// radioPromptness is the doubt in the stamps of ranges alone, over that which their prior states. That prior allows for
// the odometry's part too, while a radio has no image or scan to wait for.
const radioPromptness = 0.05

// shareDelay estimates how much of the sensors' time offsets is really the odometry's, which no drive reveals.
// It is the posterior mean, given the offsets, of a lead that they share.
func (f *Filter) shareDelay() {
	var information, sum float64
	add := func(offset int, promptness float64) {
		if prior := f.Belief.Prior(offset); prior.Sigma > 0 {
			weight := 1 / num.Square(promptness*prior.Sigma)
			information, sum = information+weight, sum+weight*(f.Belief.Value(offset)-prior.Value)
		}
	}
	for i := range f.landmarkSensors {
		if s := &f.landmarkSensors[i]; s.HasBearings() {
			add(s.TimeOffset(), 1)
		} else {
			add(s.TimeOffset(), radioPromptness)
		}
	}
	for i := range f.fixSensors {
		add(f.fixSensors[i].TimeOffset(), 1)
	}
	variance := num.Square(f.Motion.HiddenLeadSigma(&f.Belief, sum < 0))
	f.hiddenLead = sum * variance / (1 + information*variance)
}
