package belief

import (
	"slices"

	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/internal/mat3"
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
	if !b.options.SelfCalibration && !b.MayConsider() {
		c.prior.Sigma = 0
	}
	if known, ok := c.in(b.options.Start); ok {
		c.prior.Value = known.Value
	}
	start := c.prior
	if known, ok := c.in(b.options.Resume); ok && c.prior.Sigma > 0 && b.Calibrates() {
		start = Prior{known.Value, known.Sigma}
	}
	state := b.Append(start.Value, num.Square(start.Sigma))
	b.calibrations, b.calibrating = append(b.calibrations, c), append(b.calibrating, state)
	return state
}

// AppendConstant declares a calibration state of zero mean and unit variance that no parameter stands behind.
func (b *Belief) AppendConstant() int {
	state := b.Append(0, 1)
	b.calibrations, b.calibrating = append(b.calibrations, calibration{&unnamed, Prior{Sigma: 1}, wearDrift}), append(b.calibrating, state)
	return state
}

var unnamed parameter

// Calibrates reports whether calibration is learnt at all. If not, its doubt still counts, as that of consider states.
func (b *Belief) Calibrates() bool { return b.options.SelfCalibration }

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
	c := &b.calibrations[slices.Index(b.calibrating, state)]
	prior := &c.prior
	prior.Sigma = min(prior.Sigma, sigma)
	if known, ok := c.in(b.options.Resume); !ok || known.Sigma > prior.Sigma { // else the earlier run had come this far already
		b.Reset(state, prior.Value, num.Square(prior.Sigma))
	}
}

// Tighten gives a calibration state the narrower prior that it should have had, and keeps what has been learnt since.
func (b *Belief) Tighten(state int, sigma float64) {
	prior := &b.calibrations[slices.Index(b.calibrating, state)].prior
	H, in := ekf.Jacobian{Rows: 1}, ekf.Innovation{Y: mat3.Vector{prior.Value - b.Value(state)}}
	H.Add(state, 1, 0, 0)
	b.Innovate(&H, &mat3.Matrix{{1 / (1/num.Square(sigma) - 1/num.Square(prior.Sigma))}}, &in)
	b.Update(&H, &in, nil)
	prior.Sigma = sigma
}

// Widen gives a calibration state that has just been declared a wider prior, unless it is frozen or has been learnt before.
func (b *Belief) Widen(state int, sigma float64) {
	if prior := &b.calibrations[slices.Index(b.calibrating, state)].prior; prior.Sigma > 0 {
		if b.Variance(state) == num.Square(prior.Sigma) {
			b.Reset(state, b.Value(state), sigma*sigma)
		}
		prior.Sigma = sigma
	}
}

// Drift lets each calibration's variance creep back towards its prior's, and never past it.
func (b *Belief) Drift(seconds float64) {
	for i, state := range b.calibrating {
		c := &b.calibrations[i]
		b.AddCovariance(state, state, min(c.drift*seconds, 1)*max(num.Square(c.prior.Sigma)-b.Variance(state), 0))
	}
}
