package survey

import (
	"math"
	"math/rand/v2"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/reading"
)

// SlopeErrors moves the unknowns of a drive's problem a little in a random direction. For each kind of factor that it has,
// it returns the largest difference between the change of a residual and what its slopes predict, over the largest change.
func SlopeErrors(config filter.Config, measurements []reading.Measurement) (map[int]float64, error) {
	log, err := newDriveLog(&config, measurements, true)
	if err != nil {
		return nil, err
	}
	s := &scene{config: &config}
	s.follow(log, len(log.measurements))
	s.dropShortTracks()
	s.ties, s.settled, s.places[0].given = s.tiesByID(true), true, &config.Map.Landmarks()[0]
	g := newGraph(s)
	g.solve(effort{iterations: 1}) // away from where residuals and calibration are zero
	random, step := rand.New(rand.NewPCG(1, 1)), make([]float64, g.pattern.Size())
	for i := range step {
		step[i] = 1e-7 * random.NormFloat64()
	}
	before, predicted := make([]mat3.Vector, len(g.factors)), make([]mat3.Vector, len(g.factors))
	for index, w := range g.each {
		before[index] = w.value
		for i, column := range w.Columns {
			predicted[index] = predicted[index].Plus(mat3.Vector(w.Slopes[i]).Times(step[column]))
		}
	}
	var start estimate
	g.save(&start)
	g.move(&start, step, 1, true)
	worst, largest := map[int]float64{}, map[int]float64{}
	for index, w := range g.each {
		if k := g.factors[index].kind; k != frameFactor { // which is centred anew at each step
			change := w.value.Minus(before[index])
			miss := change.Minus(predicted[index])
			worst[int(k)], largest[int(k)] = max(worst[int(k)], math.Sqrt(mat3.Dot(miss, miss))), max(largest[int(k)], math.Sqrt(mat3.Dot(change, change)))
		}
	}
	for k := range worst {
		worst[k] /= largest[k]
	}
	return worst, nil
}
