package survey

import "math/cmplx"

// outlierNIS is the NIS, for each row, beyond which a sighting does not fit its landmark.
const outlierNIS = 10

// fit is how the sightings of one place agree with it. The sums are over those that fit.
type fit struct {
	used, outliers int
	along, across  float64 // squared residuals with their biases, in m²
	distance       float64 // m
	biasVariance   float64 // m² on each axis
}

// fits returns each place's fit, and marks the sightings that do not fit.
func (g *graph) fits() []fit {
	fits := make([]fit, len(g.places))
	for index, w := range g.each {
		f := g.factors[index]
		if f.kind != sightingFactor {
			continue
		}
		s := &g.sightings[f.index]
		sum, v := &fits[s.place], &g.views[s.view]
		distance := cmplx.Abs(g.places[s.place].at - position(g.poses[g.scans[s.scan].pose].Pose))
		nis, next := 0.0, *sum
		for row := range w.rows {
			miss, bias := w.value[row]-v.bias[row], w.drive.levels.variance(&v.noise[row])
			if nis += miss * miss / (w.variance[row] + bias); row == 0 && s.HasRange {
				next.along, next.biasVariance = next.along+miss*miss, next.biasVariance+bias/float64(w.rows)
			} else {
				lever := distance * distance
				if s.HasRange {
					lever = s.Range * s.Range
				}
				next.across, next.biasVariance = next.across+miss*miss*lever, next.biasVariance+bias*lever/float64(w.rows)
			}
		}
		if nis > outlierNIS*float64(w.rows) {
			sum.outliers, s.outlier = sum.outliers+1, true
			continue
		}
		next.used, next.distance = next.used+1, next.distance+distance
		*sum = next
	}
	return fits
}
