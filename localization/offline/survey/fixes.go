package survey

import (
	"math"

	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/sensor"
)

// measureFix makes a fix the measurement m, evaluated. It returns the prediction less the fix, and the variance of each row's bias.
func (s *scene) measureFix(f *fix, m *sensor.Measurement) (value, bias mat3.Vector) {
	d := s.driveOf(&f.instant)
	d.setPose(s.poses[f.pose].Pose)
	d.fixSensors[f.sensor].Measure(&d.belief, &sensor.Observation{Sensor: f.sensor, Landmark: none, Fix: f.Fix}, &f.timing, m)
	value = m.Evaluate(d.belief.Mean(), &m.H)
	for _, root := range m.H.Column[m.H.Columns-m.H.Rows : m.H.Columns] { // the columns of the bias's states come last
		for row := range bias {
			bias[row] += root[row] * root[row]
		}
	}
	return value, bias
}

// fix counts a fix's bias as noise, which the fixes within its correlation time share. Its levels start as the live filter's.
func (g *graph) fix(index int, r *residual) {
	f, m := &g.fixes[index], &g.measurement
	_, biases := g.measureFix(f, m)
	g.reading(&f.instant, r)
	white, bias := 0.0, 0.0
	for row := range r.rows {
		r.noise[row].Variance += m.Unmodelled[row]
		white, bias = white+r.noise[row].Variance, bias+f.biasShare*biases[row]
		r.noise[row].Variance += f.biasShare * biases[row]
	}
	r.drive, r.repeats = nil, (white+f.repeats*bias)/(white+bias)
}

// learnFixBiases lowers the bias of each source of fixes to what successive residuals have in common.
// Odometry alone, as the live filter had, cannot show that a bias is small.
func (s *scene) learnFixBiases() {
	const least = 0.05
	sensors := len(s.config.Sensors)
	source := func(f *fix) int { return s.poses[f.pose].drive*sensors + f.sensor }
	last := make([]mat3.Vector, len(s.drives)*sensors)
	common, modelled := make([]float64, len(last)), make([]float64, len(last))
	var m sensor.Measurement
	for i := range s.fixes {
		k := source(&s.fixes[i])
		value, bias := s.measureFix(&s.fixes[i], &m)
		for row := range m.H.Rows {
			value[row] /= math.Sqrt(bias[row])
		}
		common[k], modelled[k], last[k] = common[k]+mat3.Dot(value, last[k]), modelled[k]+float64(m.H.Rows), value
	}
	for i := range s.fixes {
		k := source(&s.fixes[i])
		s.fixes[i].biasShare = min(max(common[k]/modelled[k], least), 1)
	}
}

// fixesShowScale reports whether a drive's fixes are precise enough, for the ground that it covers, to do better than its ranges.
func (s *scene) fixesShowScale(d *drive) bool {
	const mostError = 0.05 // as a share of the path's spread
	var centre complex128
	var m sensor.Measurement
	count, spread, information := 0.0, 0.0, 0.0
	for i := range s.fixes {
		if f := &s.fixes[i]; f.HasPosition && s.driveOf(&f.instant) == d {
			_, bias := s.measureFix(f, &m)
			offset := position(f.Pose) - centre
			count++
			centre += offset / complex(count, 0)
			spread, information = spread+squared(offset)*(count-1)/count, information+1/(bias[0]+m.White[0].Variance)
		}
	}
	return mostError*mostError*spread*information > count*count
}
