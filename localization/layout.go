package localization

import (
	"math"
	"slices"
)

// term is a calibration value that is part of the state.
type term struct {
	sensor     int
	name, unit string // unnamed states are the filter's own
	given      Prior
	drift      float64 // share of the prior's variance that returns each second, so that learning never stops
}

// calibrationDrift suits what changes with wear, load and floor: days, not minutes.
const calibrationDrift = 1.5e-6

// layout lists the states and noise levels. A sensor adds its own when it first needs them, so that
// one that never speaks costs nothing. A rewind does not remove them.
type layout struct {
	terms       []term
	levels      []levelSpec
	calibration []int // the states that are calibration, in order
}

// addState appends a state of the filter's own, and returns its index.
func (f *filter) addState(mean, sigma float64) int {
	return f.addTerm(term{given: Prior{mean, sigma}})
}

// addCalibration appends a state that is reported under its parameter's name, and returns its index.
func (f *filter) addCalibration(sensor int, name, unit string, given Prior) int {
	if !f.config.SelfCalibration {
		given.Sigma = 0
	}
	if value, ok := f.inheritedValue(sensor, name); ok {
		given.Value = value
	}
	state := f.addTerm(term{sensor, name, unit, given, calibrationDrift})
	f.layout.calibration = append(f.layout.calibration, state)
	return state
}

// addBias is addCalibration for a value that drifts faster.
func (f *filter) addBias(sensor int, name, unit string, given Prior, drift float64) int {
	state := f.addCalibration(sensor, name, unit, given)
	f.layout.terms[state].drift = drift
	return state
}

func (f *filter) addTerm(t term) int {
	f.layout.terms = append(f.layout.terms, t)
	f.fillLayout()
	return len(f.layout.terms) - 1
}

// narrow starts a calibration state again from a prior that is at most as wide as sigma.
func (f *filter) narrow(state int, sigma float64) {
	given := &f.layout.terms[state].given
	given.Sigma = min(given.Sigma, sigma)
	f.belief.reset(state, given.Value, square(given.Sigma))
}

// fillLayout starts each state and level that the belief lacks from its prior.
func (f *filter) fillLayout() {
	for _, t := range f.layout.terms[f.belief.size():] {
		f.belief.grow(t.given.Value, square(t.given.Sigma))
	}
	for _, spec := range f.layout.levels[len(f.levels.now):] {
		f.levels.now = append(f.levels.now, spec.start())
	}
}

func (f *filter) value(state int) float64 { return f.belief.mean.now[state] }

// learnt lists the named states and levels, by sensor.
func (f *filter) learnt() (list []Learnt) {
	for i, t := range f.layout.terms {
		if t.name != "" {
			list = append(list, Learnt{t.sensor, t.name, t.unit, f.value(i), math.Sqrt(max(f.belief.variance(i), 0)), t.given, false})
		}
	}
	for i, spec := range f.layout.levels {
		if spec.name != "" {
			list = append(list, Learnt{spec.sensor, spec.name, spec.unit, math.Sqrt(f.levels.now[i].variance), 0, Prior{Value: spec.was}, true})
		}
	}
	slices.SortStableFunc(list, func(a, b Learnt) int { return a.Sensor - b.Sensor })
	return list
}
