package belief

import (
	"slices"

	"landmark_ekf/localization/internal/num"
)

// calibration is a state that describes a sensor.
type calibration struct {
	*parameter
	prior Prior
	drift float64 // share of the prior's variance that returns each second, so that learning never stops
}

// wearDrift suits what changes with wear, load and floor: days, not minutes.
const wearDrift = 1.5e-6

// AddCalibration declares a state whose prior is among the owner's settings, and returns its index.
func (b *Belief) AddCalibration(owner Owner, prior *Prior) int {
	return b.AddDrifting(owner, prior, wearDrift)
}

// AddDrifting is AddCalibration for a value that regains the given share of its prior's variance each second.
func (b *Belief) AddDrifting(owner Owner, prior *Prior, drift float64) int {
	c := calibration{parameterAt(owner, prior), *prior, drift}
	if !b.options.SelfCalibration {
		c.prior.Sigma = 0
	}
	if value, ok := b.start(c.parameter); ok {
		c.prior.Value = value
	}
	state := b.Append(c.prior.Value, num.Square(c.prior.Sigma))
	b.calibrations, b.calibrating = append(b.calibrations, c), append(b.calibrating, state)
	return state
}

// CalibrationStates lists the states that are calibration, in order. The caller must not change the list.
func (b *Belief) CalibrationStates() []int { return b.calibrating }

// Prior returns a state's prior. It is zero for a state that is no calibration.
func (b *Belief) Prior(state int) Prior {
	if i := slices.Index(b.calibrating, state); i >= 0 {
		return b.calibrations[i].prior
	}
	return Prior{}
}

// Narrow starts a calibration state again, from a prior that is at most as wide as sigma.
func (b *Belief) Narrow(state int, sigma float64) {
	prior := &b.calibrations[slices.Index(b.calibrating, state)].prior
	prior.Sigma = min(prior.Sigma, sigma)
	b.Reset(state, prior.Value, num.Square(prior.Sigma))
}

// Drift lets each calibration's variance creep back towards its prior's, and never past it.
func (b *Belief) Drift(seconds float64) {
	for i, state := range b.calibrating {
		c := &b.calibrations[i]
		b.AddCovariance(state, state, min(c.drift*seconds, 1)*max(num.Square(c.prior.Sigma)-b.Variance(state), 0))
	}
}

// Forget starts all calibration and noise again from the parameters, because they were learnt against something false.
func (b *Belief) Forget() {
	for i, state := range b.calibrating {
		if prior := b.calibrations[i].prior; b.Variance(state) > 0 {
			b.Reset(state, prior.Value, max(num.Square(prior.Sigma), b.Variance(state)))
		}
	}
	b.Noise.Restart()
}

// Reopen keeps the calibration and noise, but lets them move again. Values far from their priors become free to go back.
func (b *Belief) Reopen() {
	for i, state := range b.calibrating {
		if prior := b.calibrations[i].prior; prior.Sigma > 0 && b.Variance(state) > 0 {
			b.AddCovariance(state, state, max(num.Square(prior.Sigma)/4-b.Variance(state), 0))
			if away := num.Square(b.Value(state) - prior.Value); away > 9*num.Square(prior.Sigma) {
				b.AddCovariance(state, state, max(away-b.Variance(state), 0))
			}
		}
	}
	b.Noise.Reopen()
}

// Strain is the sum of the squared distances of the calibration from its priors, in standard deviations.
func (b *Belief) Strain() (sum float64) {
	for i, state := range b.calibrating {
		if prior := b.calibrations[i].prior; prior.Sigma > 0 {
			sum += num.Square(b.Value(state)-prior.Value) / max(num.Square(prior.Sigma), b.Variance(state))
		}
	}
	return sum
}
