package survey

import (
	"slices"

	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
)

// ruler says that a sensor's ranges are right on average, as they are better made than wheels. That sets the scale of a
// survey, unless something of known size overrules it. How their error changes with distance is still learnt.
type ruler struct {
	drive  int
	states [3]int
	slopes mat3.Vector // of the ranges' common factor, by those states
}

func (g *graph) addRulers() {
	sensors := len(g.config.Sensors)
	rulers, weights, m := make([]ruler, len(g.drives)*sensors), make([]float64, len(g.drives)*sensors), &g.measurement
	for _, v := range g.views {
		s := &g.sightings[v.first]
		if !s.HasRange {
			continue
		}
		scan := &g.scans[s.scan]
		drive := g.poses[scan.pose].drive
		d, index := g.drives[drive], drive*sensors+scan.sensor
		r := &rulers[index]
		r.drive, r.states = drive, d.landmarkSensors[scan.sensor].ScaleStates()
		g.measure(s, g.places[s.place].at, m)
		m.Evaluate(d.belief.Mean(), &m.H)
		for c, state := range m.H.State[:m.H.Columns] {
			if i := slices.Index(r.states[:], state); i >= 0 {
				r.slopes[i] += s.Range * m.H.Column[c][0]
			}
		}
		weights[index] += num.Square(s.Range)
	}
	for i, r := range rulers {
		if weights[i] > 0 {
			r.slopes = r.slopes.Times(1 / weights[i])
			g.rulers = append(g.rulers, r)
		}
	}
}

// excess is the share by which the ranges are longer than their parameters say.
func (u *ruler) excess(d *drive) (share float64) {
	for i, state := range u.states {
		share += u.slopes[i] * (d.belief.Value(state) - d.priors[state])
	}
	return share
}

func (g *graph) ruler(index int, r *residual) {
	const loose, exact = 0.1, 1e-6
	u := &g.rulers[index]
	r.value[0] = u.excess(g.drives[u.drive])
	for i, state := range u.states {
		g.addState(u.drive, state, mat3.Vector{u.slopes[i]}, r)
	}
	if r.kernel = gaussian; !g.scaled {
		r.fixNoise(exact)
	} else {
		r.fixNoise(loose)
	}
}
