package survey

import (
	"math"
	"math/cmplx"
	"slices"

	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/kalman"
	"landmark_ekf/localization/sensor"
)

// A landmark's height and yaw follow from the poses. They are robust means over its sightings.

// sample is one sighting's value, with its mirror image if it may have one, and its standard deviation up to a common factor.
type sample struct{ value, mirrored, scale float64 }

// minHeight is the least height, in m, that is more than noise in the tilt of a sensor which sees only the plane.
const minHeight = 0.02

// errorScale grows with the distance, as a camera's errors do.
func errorScale(g *sighting) float64 { return 1 + num.Hypot(g.Range, g.Height) }

// heightOf returns a landmark's height in the map, if its sightings show one.
func (s *scene) heightOf(index int, seen []*sighting, spread *spread) (z float64, ok bool) {
	var samples []sample
	for _, g := range seen {
		if g.Height != 0 {
			samples = append(samples, sample{s.height(g), s.height(g), errorScale(g)})
		}
	}
	if len(samples) > 0 {
		z, _ = robustMean(samples, func(d float64) float64 { return d })
		return z, math.Abs(z) > minHeight
	}
	// Ranges show only the square of the height above the sensor. Anchors are hung high.
	p, scan := &s.places[index], &s.scans[seen[0].scan]
	heightError := s.driveOf(&scan.instant).landmarkSensors[scan.sensor].HeightError()
	if squared := num.Square(s.height(seen[0])-scan.Mount.Z) + p.heightError; p.ranged && heightError != 0 && squared > 3*math.Sqrt(spread.heightVariances[index]) {
		return scan.Mount.Z + math.Sqrt(squared), true
	}
	return 0, false
}

// yawOf returns a tag's yaw in the map and its standard deviation, which is infinite if the sightings show none.
func (s *scene) yawOf(p *place, seen []*sighting) (yaw, sigma float64) {
	var samples []sample
	upright := 0
	for _, g := range seen {
		switch g.Attitude {
		case sensor.Upright:
			upright++
		case sensor.Flat:
			upright--
		}
	}
	for _, g := range seen {
		if g.Attitude == sensor.NoAttitude || g.Attitude == sensor.Upright != (upright > 0) {
			continue
		}
		scan := &s.scans[g.scan]
		d := s.driveOf(&scan.instant)
		from := s.poses[scan.pose].Compose(scan.timing.Shift)
		from.Yaw -= d.belief.Value(d.slip)
		from = from.Compose(scan.Mount.Pose)
		value := from.Yaw + g.Yaw
		if offset := d.landmarkSensors[scan.sensor].BearingOffset(); offset != 0 {
			value -= d.belief.Value(offset)
		}
		one := sample{value, value, errorScale(g)}
		if g.Attitude == sensor.Upright {
			one.mirrored = 2*cmplx.Phase(position(from)-p.at) - value
		}
		samples = append(samples, one)
	}
	if len(samples) < minSightings {
		return 0, math.Inf(1)
	}
	yaw, sigma = robustMean(samples, kalman.WrapAngle)
	return kalman.WrapAngle(yaw), sigma
}

// robustMean starts from the value that is nearest to all the others. It then takes each sample as itself or as its mirror
// image, by expectation maximization over Student's t distribution. Wrap reduces a difference.
func robustMean(samples []sample, wrap func(float64) float64) (mean, sigma float64) {
	const starts, iterations, degrees, mirrorOdds = 32, 10, 4, 0.15
	misses := func(from float64) (list []float64) {
		for _, s := range samples {
			list = append(list, math.Abs(wrap(s.value-from))/s.scale)
		}
		return list
	}
	least := math.Inf(1)
	for i := 0; i < len(samples); i += 1 + len(samples)/starts {
		sum := 0.0
		for _, miss := range misses(samples[i].value) {
			sum += miss
		}
		if sum < least {
			mean, least = samples[i].value, sum
		}
	}
	sorted := slices.Sorted(slices.Values(misses(mean)))
	unit := 1.5*sorted[len(sorted)/2] + 1e-6 // the standard deviation at a scale of 1
	for range iterations {
		sum, information := 0.0, 0.0
		for _, s := range samples {
			variance := num.Square(unit * s.scale)
			miss := [2]float64{wrap(s.value - mean), wrap(s.mirrored - mean)}
			weight := [2]float64{1 / (1 + miss[0]*miss[0]/variance/degrees), 1 / (1 + miss[1]*miss[1]/variance/degrees)}
			odds := mirrorOdds * math.Pow(weight[1]/weight[0], (degrees+1)/2.0)
			for k, share := range [...]float64{1 / (1 + odds), odds / (1 + odds)} {
				sum, information = sum+share*weight[k]/variance*miss[k], information+share*weight[k]/variance
			}
		}
		mean, sigma = mean+sum/information, 1/math.Sqrt(information)
	}
	return mean, sigma
}
