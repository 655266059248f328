package tune

import (
	"math"
	"slices"
	"strconv"
	"time"

	"gonum.org/v1/gonum/stat"

	"landmark_ekf/internal/params"
	"landmark_ekf/localization"
)

const (
	// sampleEvery is how often the estimator is asked what it has learnt.
	sampleEvery = 2 * time.Second
	// caution widens the estimator's doubt in a value, which assumes that its models are exact.
	caution = 1.5
	// leastDoubt is the share of the default doubt that always stays, for another day's load, floor and wear.
	leastDoubt = 0.1
	// chance is how far a noise level strays from drive to drive, as a logarithm. A level stops that much short
	// of what was learnt, and goes at least half way.
	chance = 0.4
)

// changesAtPowerUp lists the values that an IMU draws afresh each time it starts. They keep their doubt.
var changesAtPowerUp = []string{gyroBias, accelerationBias}

// history is the course of one learnt value.
type history struct {
	last   localization.Learnt
	values []float64
}

// learn lets the estimator calibrate itself over the stretches, each starting from what those before it taught.
func (t *tuner) learn(stretches []stretch) ([]Change, error) {
	on := params.Value{Type: params.Bool, Bool: true} // for a user who wants to learn here, and not on the robot
	set, err := t.given.With(origin, params.Change{Name: "self_calibration", Value: on}, params.Change{Name: "adaptive_noise", Value: on})
	if err != nil {
		return nil, err
	}
	histories := map[string]*history{}
	var scatters []scatter
	for _, s := range stretches {
		estimator, err := s.newEstimator(set, nil)
		if err != nil {
			return nil, err
		}
		var waited time.Duration
		for i, m := range s.Drive {
			estimator.Add(m)
			if waited += s.step(i); waited >= sampleEvery || i == len(s.Drive)-1 {
				waited = 0
				t.record(histories, estimator.Calibration())
			}
		}
		var carried []Change
		for name, h := range histories {
			carried = append(carried, Change{Name: name, Value: h.last.Value, Sigma: h.last.Sigma})
		}
		if set, err = apply(set, carried); err != nil {
			return nil, err
		}
		for _, rest := range s.rests() {
			scatters = append(scatters, rest.scatters()...)
		}
	}
	var changes []Change
	for _, p := range t.given.List() {
		if h := histories[p.Name]; h != nil && !slices.Contains(t.measuredAtRest, p.Name) {
			if change, taught := t.conclude(p, h); taught {
				changes = append(changes, change)
			}
		}
	}
	return t.raiseToScatter(changes, scatters), nil
}

func (t *tuner) record(histories map[string]*history, calibration []localization.Learnt) {
	for _, learnt := range calibration {
		name := t.name(learnt.Sensor, learnt.Name)
		if histories[name] == nil {
			histories[name] = new(history)
		}
		histories[name].last, histories[name].values = learnt, append(histories[name].values, learnt.Value)
	}
}

// conclude turns the later half of a value's course into a parameter, and reports whether the drives taught anything about it.
func (t *tuner) conclude(p params.Parameter, h *history) (change Change, taught bool) {
	settled := h.values[len(h.values)/2:]
	if h.last.IsNoise { // the estimator forgets quickly, so its last level is only that of the last minutes
		step := math.Log(stat.GeometricMean(settled, nil) / p.Value.Double)
		step -= min(max(step/2, -chance), chance)
		return Change{Name: p.Name, Value: significant(p.Value.Double*math.Exp(step), 3)}, math.Abs(step) > 0.1
	}
	doubt, _ := t.given.Get(p.Name + params.SigmaSuffix)
	given := localization.Prior{Value: p.Value.Double, Sigma: doubt.Value.Double}
	sigma := math.Hypot(caution*h.last.Sigma, rootMeanSquare(settled, h.last.Value))
	sigma = min(max(sigma, leastDoubt*doubt.Default.Double), given.Sigma)
	if slices.Contains(changesAtPowerUp, h.last.Name) {
		sigma = given.Sigma
	} else if h.last.Sigma == 0 { // the drive has ruled it out, as it does a lens's terms for a laser
		sigma = 0
	}
	taught = given.Sigma > 0 && (sigma < 0.9*given.Sigma || math.Abs(h.last.Value-given.Value) > min(h.last.Sigma, given.Sigma))
	return Change{Name: p.Name, Value: toResolution(h.last.Value, min(sigma, h.last.Sigma)), Sigma: significant(sigma, 2)}, taught
}

func rootMeanSquare(values []float64, about float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += (value - about) * (value - about)
	}
	return math.Sqrt(sum / float64(len(values)))
}

func significant(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return rounded
}

// toResolution rounds x to the second digit of its doubt.
func toResolution(x, sigma float64) float64 {
	scale := math.Pow(10, 1-math.Floor(math.Log10(max(sigma, 1e-5))))
	return significant(math.Round(x*scale)/scale, 12) + 0 // + 0 turns -0 into 0
}
