package tune

import (
	"math"
	"slices"

	"landmark_ekf/internal/stats"
	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
)

// fewestScatters is the least that measures a noise level.
const fewestScatters = 30

// scatter is the difference between two successive sightings of one landmark by a robot that stands.
type scatter struct {
	sensor int
	axis   *axis
	size   float64
	shape  float64 // what multiplies the axis's second noise level there
}

// axis names the two parts of the random error in range or in bearing.
type axis struct{ plain, shaped string }

var (
	rangeAxis   = axis{"range_noise", "range_noise_share"}
	bearingAxis = axis{"bearing_noise", "bearing_noise_across"}
)

// scatters lists those of a rest. It passes over sightings that state their own noise, and repeats.
func (d Drive) scatters() (list []scatter) {
	type view struct {
		sensor int
		id     string
		mount  localization.Mount
	}
	previous := map[view]localization.Sighting{}
	for _, m := range d {
		sightings, ok := m.Reading.(*localization.Sightings)
		if !ok {
			continue
		}
		for _, s := range sightings.List {
			key := view{m.Sensor, s.ID, sightings.Mount}
			before, seen := previous[key]
			if previous[key] = s; !seen || s.ID == "" || s == before {
				continue
			}
			if size := math.Abs(s.Range - before.Range); s.HasRange && s.RangeVariance == 0 && size < math.MaxFloat64 {
				list = append(list, scatter{m.Sensor, &rangeAxis, size, s.Range})
			}
			if size := math.Abs(kalman.WrapAngle(s.Bearing - before.Bearing)); s.HasBearing && s.BearingVariance == 0 && size < math.MaxFloat64 {
				shape := 0.0
				if s.HasRange && s.Range > 0 {
					shape = 1 / s.Range
				}
				list = append(list, scatter{m.Sensor, &bearingAxis, size, shape})
			}
		}
	}
	return list
}

// raiseToScatter lifts each landmark sensor's noise to what it shows at rest, where no error of motion can be mistaken for it.
// A sensor is no better while moving, so a level is never lowered.
func (t *tuner) raiseToScatter(changes []Change, scatters []scatter) []Change {
	level := func(name string) float64 {
		if i := slices.IndexFunc(changes, func(c Change) bool { return c.Name == name }); i >= 0 {
			return changes[i].Value
		}
		return t.number(name)
	}
	for sensor := range t.given.Setup.Sensors {
		for _, a := range []*axis{&rangeAxis, &bearingAxis} {
			names := []string{t.name(sensor, a.plain), t.name(sensor, a.shaped)}
			plain, shaped := level(names[0]), level(names[1])
			var ratios []float64
			for _, s := range scatters {
				if s.sensor == sensor && s.axis == a {
					ratios = append(ratios, s.size/math.Hypot(plain, shaped*s.shape))
				}
			}
			if len(ratios) < fewestScatters {
				continue
			}
			// The median size of a difference between two unit normals is 0.954.
			if factor := stats.Median(ratios) / 0.954; factor > 1.1 {
				changes = append(slices.DeleteFunc(changes, func(c Change) bool { return slices.Contains(names, c.Name) }),
					Change{Name: names[0], Value: significant(factor*plain, 3), AtRest: true},
					Change{Name: names[1], Value: significant(factor*shaped, 3), AtRest: true})
			}
		}
	}
	return changes
}
