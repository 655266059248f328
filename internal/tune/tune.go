// Package tune learns a robot's calibration and noise from recorded drives, with no ground truth.
//
// The estimator does the learning; this package carries what it learnt into parameters, and keeps only what proves
// better on data that it was not learnt from. The test is to predict sightings and fixes that the estimator has not
// been given, seconds ahead. One-step innovations would not do: they reward following a sensor's lasting error.
//
// Invariants: the result does not depend on the number of cores, and a value that the user froze is never changed.
package tune

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"landmark_ekf/internal/params"
	"landmark_ekf/localization"
)

const (
	// folds is into how many parts the drives are cut. Each is tested with what the others taught.
	folds = 3
	// margin is the share by which a test must improve to count as better.
	margin = 0.01
	// shortest is the least recording that can be tuned on.
	shortest = 15 * time.Second
)

// origin stands for the source of a tuned value, in a params.Origin.
const origin = "tune"

// Drive is what the estimator was given in one unbroken run.
type Drive []localization.Measurement

// Result is what tuning found.
type Result struct {
	Set      *params.Set // the given parameters, with the changes
	Changes  []Change
	Tests    []Test
	Duration time.Duration // of the drives
	Rest     time.Duration // of that, spent standing still

	given *params.Set
}

// Change is a parameter's new value.
type Change struct {
	Name  string
	Value float64
	// Sigma is the doubt in a calibration value, and 0 for a noise level.
	Sigma  float64
	AtRest bool // it was measured while standing still
}

// Test is one measure on data that the changes were not fitted to. Lower is better.
type Test struct {
	Sensor, What, Unit string
	Samples            int
	Before, After      float64
	// Inside is the share of predictions within their 95 % bound, before and after. It is nil where there is no bound.
	Inside []float64
	Kept   bool // the changes that it tests were made
}

// Run tunes the parameters on the drives, whose measurements it sorts. Progress, if not nil, hears the share done.
func Run(given *params.Set, drives []Drive, progress func(share float64)) (*Result, error) {
	drives = slices.DeleteFunc(slices.Clone(drives), func(d Drive) bool { return len(d) == 0 })
	result := &Result{given: given}
	for _, drive := range drives {
		drive.sort()
		result.Duration += drive.duration()
	}
	if result.Duration < shortest {
		return nil, fmt.Errorf("%.1f s of recording is too little to tune on; drive for a few minutes, with turns both ways", result.Duration.Seconds())
	}
	t := tuner{given: given, progress: progress}
	var rests []Drive
	for _, drive := range drives {
		rests = append(rests, drive.rests()...)
	}
	for _, rest := range rests {
		result.Rest += rest.duration()
	}
	restChanges, restTests := t.tuneIMUs(rests)
	driveChanges, driveTests, err := t.tuneByDriving(drives)
	if err != nil {
		return nil, err
	}
	result.Tests = slices.Concat(driveTests, restTests)
	if len(result.Tests) == 0 {
		return nil, errors.New("there is nothing to learn from: tuning needs sightings of a landmark_map from a known pose, a pose or GNSS sensor, " +
			"or an IMU while the robot stands still. Run ekf_node check on the bag to see what is missing")
	}
	result.Changes = slices.Concat(driveChanges, restChanges)
	result.Set, err = apply(given, result.Changes)
	return result, err
}

// tuner holds what every step needs.
type tuner struct {
	given    *params.Set
	progress func(share float64)
	// measuredAtRest holds the parameters that rests have settled, so that driving leaves them alone.
	measuredAtRest []string
}

// recipes are the choices of what to keep: the calibration, and then the noise too. Each must beat those before it.
var recipes = []func(Change) bool{
	func(c Change) bool { return c.Sigma > 0 },
	func(Change) bool { return true },
}

func keep(changes []Change, recipe func(Change) bool) []Change {
	return slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return !recipe(c) })
}

// tuneByDriving cross-validates the recipes, and applies the best to what all the drives teach.
func (t *tuner) tuneByDriving(drives []Drive) ([]Change, []Test, error) {
	stretches, err := t.cut(drives)
	if err != nil || len(stretches) < folds {
		return nil, nil, err
	}
	var lessons [folds + 1][]Change // without each fold, then from everything
	err = t.inParallel(0.1, 0.35, len(lessons), func(fold int) (err error) {
		lessons[fold], err = t.learn(joinExcept(stretches, fold))
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	trials, err := t.tryRecipes(stretches, lessons[:folds])
	if err != nil {
		return nil, nil, err
	}
	best, bestRatio := 0, 1.0
	for i := range recipes {
		if ratio := overall(t.compare(trials[0], trials[1+i])); ratio < bestRatio*(1-margin) {
			best, bestRatio = i, ratio
		}
	}
	tests := t.compare(trials[0], trials[1+best])
	if bestRatio == 1 {
		return nil, tests, nil
	}
	for i := range tests {
		tests[i].Kept = true
	}
	return keep(lessons[folds], recipes[best]), tests, nil
}

// tryRecipes predicts every stretch with the given parameters, and then with each recipe of what the other folds taught.
func (t *tuner) tryRecipes(stretches []stretch, lessons [][]Change) ([]predictions, error) {
	parts := make([]predictions, (1+len(recipes))*len(stretches))
	err := t.inParallel(0.35, 1, len(parts), func(i int) (err error) {
		set, trial, s := t.given, i/len(stretches), &stretches[i%len(stretches)]
		if trial > 0 {
			if set, err = apply(set, keep(lessons[s.fold], recipes[trial-1])); err != nil {
				return err
			}
		}
		parts[i], err = predict(set, s)
		return err
	})
	var trials []predictions
	for trial := range slices.Chunk(parts, len(stretches)) {
		trials = append(trials, pool(trial))
	}
	return trials, err
}

func apply(set *params.Set, changes []Change) (*params.Set, error) {
	var values []params.Change
	add := func(name string, value float64) {
		p, _ := set.Get(name)
		if p.Bounded {
			value = min(max(value, p.Min), p.Max)
		}
		values = append(values, params.Change{Name: name, Value: params.Number(value)})
	}
	for _, c := range changes {
		if add(c.Name, c.Value); c.Sigma > 0 {
			add(c.Name+params.SigmaSuffix, c.Sigma)
		}
	}
	return set.With(origin, values...)
}

// name returns the full name of a sensor's parameter.
func (t *tuner) name(sensor int, parameter string) string {
	return params.SensorParameter(t.given.Setup.Sensors[sensor].Name, parameter)
}

// number returns the value that the user gave, or the default.
func (t *tuner) number(name string) float64 {
	p, _ := t.given.Get(name)
	return p.Value.Double
}
