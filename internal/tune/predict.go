package tune

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"landmark_ekf/internal/params"
	"landmark_ekf/internal/stats"
	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
)

const (
	// blindFor is how long sightings and fixes are withheld, and then for how long they are fused, in turn.
	blindFor = 2 * time.Second
	// blunder caps a miss, in medians of the misses before tuning, so that wrong ids do not decide the test.
	blunder = 10
	// fewestPredictions is the least that makes a test.
	fewestPredictions = 20
	// honesty weighs a true bound against a small miss: two points nearer to 95 % are worth 1 % of the miss.
	honesty = 0.5
)

// subject is what a test is about: a sensor's positions, or its angles where it gives nothing else.
type subject struct {
	sensor int
	unit   string
}

// misses are the distances from predictions to the readings that were withheld.
type misses struct {
	sizes  []float64
	inside int // of their 95 % bound
}

type predictions map[subject]misses

// bound95 is the 95 % point of the normalized innovation squared, by its rows.
var bound95 = [...]float64{1: kalman.ChiSquareGate(0.95, 1), 2: kalman.ChiSquareGate(0.95, 2), 3: kalman.ChiSquareGate(0.95, 3)}

// predict replays a stretch twice, so that each sighting and fix is withheld once.
func predict(set *params.Set, s *stretch) (predictions, error) {
	found := predictions{}
	for turn := range 2 {
		estimator, err := s.newEstimator(set, found.add)
		if err != nil {
			return nil, err
		}
		for _, m := range s.Drive {
			if !set.Setup.Sensors[m.Sensor].Kind.Role().IsMotion() {
				window := int(m.Stamp.Sub(s.Drive[0].Stamp) / blindFor)
				m.Withheld = window > 0 && window%2 == turn // the first finds the pose
			}
			estimator.Add(m)
		}
	}
	return found, nil
}

func (p predictions) add(u *localization.Update) {
	if u.Verdict != localization.Withheld || u.Rows == 0 {
		return
	}
	about, size := subject{u.Sensor, "m"}, math.Abs(u.Innovation[0])
	switch {
	case !u.IsSighting && u.Rows == 1: // a yaw
		about.unit = "rad"
	case !u.IsSighting:
		size = math.Hypot(size, u.Innovation[1])
	case !u.Sighting.HasRange:
		about.unit = "rad"
	case u.Sighting.HasBearing:
		size = math.Hypot(size, u.Innovation[1]*u.Sighting.Range)
	}
	m := p[about]
	if m.sizes = append(m.sizes, size); u.NIS < bound95[u.Rows] {
		m.inside++
	}
	p[about] = m
}

func pool(parts []predictions) predictions {
	pooled := predictions{}
	for _, part := range parts {
		for about, m := range part {
			pooled[about] = misses{append(pooled[about].sizes, m.sizes...), pooled[about].inside + m.inside}
		}
	}
	return pooled
}

// mean caps each miss. A reading that could not be predicted, of the count that could have been, costs the cap.
func (m misses) mean(count int, limit float64) float64 {
	sum := float64(count-len(m.sizes)) * limit
	for _, size := range m.sizes {
		sum += min(size, limit)
	}
	return sum / float64(count)
}

// compare gives a test for each subject that has enough predictions.
func (t *tuner) compare(before, after predictions) (tests []Test) {
	bySensor := func(a, b subject) int { return cmp.Or(a.sensor-b.sensor, cmp.Compare(a.unit, b.unit)) }
	for _, about := range slices.SortedFunc(maps.Keys(before), bySensor) {
		was, is := before[about], after[about]
		if len(was.sizes) < fewestPredictions {
			continue
		}
		count := max(len(was.sizes), len(is.sizes))
		limit := blunder*stats.Median(was.sizes) + 1e-6 // even for a perfect sensor
		tests = append(tests, Test{
			Sensor: t.given.Setup.Sensors[about.sensor].Name, What: "miss of a withheld reading", Unit: about.unit,
			Samples: count, Before: was.mean(count, limit), After: is.mean(count, limit),
			Inside: []float64{float64(was.inside) / float64(count), float64(is.inside) / float64(count)},
		})
	}
	return tests
}

// overall is the geometric mean of after over before, with a charge for a falser bound.
// A test weighs as the root of its samples, which are far from independent.
func overall(tests []Test) float64 {
	var sum, weights float64
	for _, test := range tests {
		if test.Before > 0 {
			weight := math.Sqrt(float64(test.Samples))
			falser := math.Abs(test.Inside[1]-0.95) - math.Abs(test.Inside[0]-0.95)
			sum, weights = sum+weight*(math.Log(test.After/test.Before)+honesty*falser), weights+weight
		}
	}
	return math.Exp(sum / max(weights, 1))
}
