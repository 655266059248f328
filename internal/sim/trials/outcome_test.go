package trials

import (
	"math"
	"slices"
	"testing"

	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
)

const nees999 = 16.27 // chi-square with three degrees of freedom

// outcome is what one run shows. Its errors are medians.
type outcome struct {
	outside, error, heading, nees, coverage float64
	learnt                                  map[[2]string]localization.Learnt // by sensor and name
}

func median(values []float64) float64 {
	if len(values) == 0 {
		return math.NaN()
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func (m *mishap) try(rigName string, seed uint64) (outcome, error) {
	const (
		informs   = 0.6 // s for which a fix, or a sight of two landmarks, could show a fault
		recovered = 1   // s inside the ellipsoid that end an excursion
	)
	scenario := healthyRobot(rigName, seed)
	if m.plant != nil {
		m.plant(&scenario)
	}
	var o outcome
	var sensors []localization.Sensor
	var errors, headings, neeses []float64
	var last, lastOutside, excursion, covered float64
	informed := math.Inf(-1)
	result, err := sim.Run(scenario, sim.Trial{
		Scored: sim.Window{To: 1},
		Configure: func(c *localization.Config) {
			if sensors = c.Sensors; m.mislead != nil {
				m.mislead(c, side(seed))
			}
		},
		Heard: func(event sim.Event) {
			switch r := event.Reading.(type) {
			case *localization.Sightings:
				if len(r.List) >= 2 {
					informed = sim.Seconds(event.Arrival)
				}
			case *localization.PoseFix, *localization.PositionFix:
				informed = sim.Seconds(event.Arrival)
			}
		},
		Each: func(step sim.Step) {
			elapsed := step.Seconds - last
			if last = step.Seconds; !step.Estimate.State.HasPose() {
				return
			}
			miss := step.Miss()
			covered += elapsed
			errors, headings, neeses = append(errors, miss.Position), append(headings, math.Abs(miss.Heading)), append(neeses, miss.NEES)
			if miss.NEES <= nees999 {
				return
			}
			if step.Seconds-lastOutside > recovered {
				excursion = 0
			}
			if lastOutside = step.Seconds; !m.unseen || step.Seconds-informed < informs {
				excursion += elapsed
			}
			o.outside = max(o.outside, excursion)
		},
	})
	if err != nil {
		return o, err
	}
	o.error, o.heading, o.nees, o.coverage = median(errors), median(headings), median(neeses), covered/scenario.Duration
	o.learnt = map[[2]string]localization.Learnt{}
	for _, value := range result.Estimator.Calibration() {
		o.learnt[[2]string{sensors[value.Sensor].Name, value.Name}] = value
	}
	return o, nil
}

// trySeeds runs a mishap with each seed. One in five may have a long excursion, as a true covariance allows some.
func (m *mishap) trySeeds(rigName string) (all []outcome, err error) {
	const seeds = 5
	all = make([]outcome, seeds)
	for seed := 0; seed < seeds && err == nil; seed++ {
		all[seed], err = m.try(rigName, uint64(seed))
	}
	return all, err
}

func figures(outcomes []outcome, of func(outcome) float64) (sorted []float64) {
	for _, o := range outcomes {
		sorted = append(sorted, of(o))
	}
	slices.Sort(sorted)
	return sorted
}

// excursions returns the longest time outside of each of so many seeds, in s.
func excursions(t *testing.T, m mishap, rigName string, seeds uint64) (seconds []float64) {
	t.Helper()
	for seed := range seeds {
		o, err := m.try(rigName, seed)
		if err != nil {
			t.Fatal(err)
		}
		seconds = append(seconds, o.outside)
	}
	return seconds
}

// longestExcursion is the worst of those.
func longestExcursion(t *testing.T, m mishap, rigName string, seeds uint64) float64 {
	t.Helper()
	return slices.Max(excursions(t, m, rigName, seeds))
}

// longExcursions counts those of more than 3 s.
func longExcursions(t *testing.T, m mishap, rigName string, seeds uint64) float64 {
	t.Helper()
	return float64(len(slices.DeleteFunc(excursions(t, m, rigName, seeds), func(seconds float64) bool { return seconds <= 3 })))
}
