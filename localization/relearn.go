package localization

import "time"

// Ways in which what was learnt is reopened.

// forget starts all calibration and noise again from the parameters, because they were learnt against something false.
func (f *filter) forget() {
	for _, i := range f.layout.calibration {
		if t := &f.layout.terms[i]; f.belief.variance(i) > 0 {
			f.belief.reset(i, t.given.Value, max(square(t.given.Sigma), f.belief.variance(i)))
		}
	}
	f.forgetNoise()
}

func (f *filter) forgetNoise() {
	for i := range f.levels.now {
		f.levels.now[i] = f.layout.levels[i].start()
	}
}

// reconsider reopens the calibration and noise after the pose turned out wrong. A kidnapping leaves them right, so they
// keep their values; bad data leaves some far from their priors, and those become free to go back.
func (f *filter) reconsider() {
	for _, i := range f.layout.calibration {
		t := &f.layout.terms[i]
		if away := square(f.value(i) - t.given.Value); t.given.Sigma > 0 && f.belief.variance(i) > 0 {
			variance := f.belief.at(i, i)
			if *variance += max(square(t.given.Sigma)/4-*variance, 0); away > 9*square(t.given.Sigma) {
				*variance += max(away-*variance, 0)
			}
		}
	}
	for i := range f.levels.now {
		f.levels.now[i].information = f.layout.levels[i].information
	}
}

// driftCalibration lets each calibration's variance creep back towards its prior's, and never past it.
func (f *filter) driftCalibration(elapsed float64) {
	for i := range f.layout.terms {
		if t := &f.layout.terms[i]; t.drift > 0 {
			variance := f.belief.at(i, i)
			*variance += min(t.drift*elapsed, 1) * max(square(t.given.Sigma)-*variance, 0)
		}
	}
}

// forgetIfBent forgets a calibration that is far outside its priors as a whole, and still leaves a sensor noisier than its
// parameters say: bad data has bent it, and good data would take long to undo that. A robot that really is so odd learns it
// again, and is then left alone.
func (f *filter) forgetIfBent() {
	const bent, plausible = 55, 25 // squared standard deviations, summed
	away := 0.0
	for _, state := range f.layout.calibration {
		if given := f.layout.terms[state].given; given.Sigma > 0 {
			away += square(f.value(state)-given.Value) / max(square(given.Sigma), f.belief.variance(state))
		}
	}
	core := &f.core.now
	if away < plausible && core.time.Sub(core.forgotBentAt) > 5*time.Minute {
		core.forgotBentAt = 0
	}
	for i := 0; away > bent && core.forgotBentAt == 0 && i < len(f.levels.now); i++ {
		if spec := &f.layout.levels[i]; spec.temper == whiteNoise && f.levels.now[i].variance > 4*square(spec.was) {
			core.forgotBentAt = core.time
			f.forget()
			f.belief.addToPose(diagonal(square(f.config.InitialSigmaXY), square(f.config.InitialSigmaXY), square(f.config.InitialSigmaYaw)))
		}
	}
}
