package filter

import (
	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/internal/num"
)

// radioPromptness is the doubt in the stamps of ranges alone, over that which their prior states. That prior allows for
// the odometry's part too, while a radio has no image or scan to wait for.
const radioPromptness = 0.05

// shareDelay estimates how much of the sensors' time offsets is really the odometry's, which no drive reveals.
// It is the posterior mean, given each sensor's whole delay, of a lead that they share, less what the lead's state holds.
func (f *Filter) shareDelay() {
	const most = 0.15 // s: more is a clock that is off
	lead := f.Belief.Value(f.Motion.Lead()) - f.Belief.Prior(f.Motion.Lead()).Value
	var information, sum float64
	add := func(offset int, promptness float64) {
		if prior := f.Belief.Prior(offset); prior.Sigma > 0 {
			weight := 1 / num.Square(promptness*prior.Sigma)
			information, sum = information+weight, sum+weight*(f.Belief.Value(offset)-prior.Value+lead)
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
	if f.hiddenLead = 0; variance > 0 && information > 0 {
		f.hiddenLead = min(max(sum*variance/(1+information*variance), -most), most) - lead
	}
}

// Learnt lists the calibration and the noise levels of each sensor that has spoken, with the delay as it is shared.
func (f *Filter) Learnt() []belief.Learnt {
	f.Motion.Declare(&f.Belief)
	list := f.Belief.Learnt()
	for i := range list {
		switch l := &list[i]; {
		case l.Given.Sigma == 0:
		case l.Name == "lead":
			l.Value += f.hiddenLead
		case l.Name == "time_offset":
			l.Value -= f.hiddenLead
		}
	}
	return list
}
