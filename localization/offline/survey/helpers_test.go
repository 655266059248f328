package survey_test

import (
	"math"
	"math/cmplx"
	"math/rand/v2"
	"slices"
	"testing"

	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const (
	camera = "detectors: [{field_of_view: 1.2, max_range: 8, misses: 0.1}]\n"
	laser  = "detectors: [{no_ids: true, max_range: 8, range_noise: 0.02, bearing_noise: 0.004, misses: 0.1, clutter: 0.5}]\n"
	wheels = "step: 0.05\nodometry: {rate: 10, speed_scale: 1.02, turn_scale: 0.98, heading_noise: 0.005, curvature: 0.002}\n"
	// room has 24 landmarks around a tour of 36 m.
	room = "duration: 130\ndrive: {route: [{x: 12, y: 0}, {x: 12, y: 6}, {x: 0, y: 6}, {x: 0, y: 0}]}\n" +
		"landmarks: {scatter: 24, area: {min: {x: -3, y: -3}, max: {x: 15, y: 9}}}\n"
)

func parse(text string, seed uint64) sim.Scenario {
	scenario := must(sim.Parse([]byte(text)))
	scenario.Seed = seed
	return scenario
}

// ring drives a little more than once round a square, with a landmark beside each metre of it.
func ring(sensor string, length int, seed uint64) sim.Scenario {
	scenario, side, random := parse(wheels+sensor, seed), float64(length/4), rand.New(rand.NewPCG(seed, 0))
	scenario.Duration, scenario.Drive.Speed = float64(length)+30, 1
	corner, direction := complex(0, 0), complex(1, 0)
	for range 4 {
		for k := range length / 4 {
			at := corner + direction*complex(float64(k)+0.6*random.Float64(), float64(k%2*2-1)*(1.5+2.5*random.Float64()))
			scenario.Landmarks.List = append(scenario.Landmarks.List, sim.Landmark{ID: len(scenario.Landmarks.List) + 1, X: real(at), Y: imag(at)})
		}
		corner, direction = corner+direction*complex(side, 0), direction*1i
		scenario.Drive.Route = append(scenario.Drive.Route, sim.Waypoint{X: real(corner), Y: imag(corner)})
	}
	return scenario
}

// drive is a recording whose config has the true start, and no map.
type drive struct {
	config       localization.Config
	measurements []localization.Measurement
	truth        *localization.Map
}

func record(scenario sim.Scenario) drive {
	s := must(sim.New(scenario))
	d := drive{config: s.Config(), truth: s.Map}
	d.measurements, _ = s.Record()
	d.config.Map = nil
	return d
}

func (d *drive) survey(t *testing.T, more ...[]localization.Measurement) *localization.SurveyResult {
	t.Helper()
	result, err := localization.SurveyDrives(d.config, slices.Concat([][]localization.Measurement{d.measurements}, more)...)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// pair is a surveyed landmark and the true one.
type pair struct {
	localization.Surveyed
	truth         localization.Landmark
	found, actual complex128
}

func (d *drive) anonymous() bool {
	return slices.ContainsFunc(d.measurements, func(m localization.Measurement) bool {
		scan, ok := m.Reading.(*localization.Sightings)
		return ok && len(scan.List) > 0 && scan.List[0].ID == ""
	})
}

// pairs matches the landmarks that were seen by id, or else each to the nearest once the map has been laid on the truth.
func (d *drive) pairs(result *localization.SurveyResult) (pairs []pair) {
	for _, l := range result.Landmarks {
		if l.Sightings > 0 {
			index, _ := d.truth.Find(l.ID)
			truth := d.truth.Landmarks()[index]
			pairs = append(pairs, pair{l, truth, complex(l.X, l.Y), complex(truth.X, truth.Y)})
		}
	}
	for fitted := 8; d.anonymous() && fitted < 4*len(pairs); fitted *= 2 { // outwards from the start, where the two agree
		for i := range pairs {
			p := &pairs[i]
			p.actual = cmplx.Inf()
			for _, l := range d.truth.Landmarks() {
				if at := complex(l.X, l.Y); cmplx.Abs(at-p.found) < cmplx.Abs(p.actual-p.found) {
					p.truth, p.actual = l, at
				}
			}
		}
		move := alignment(pairs[:min(fitted, len(pairs))])
		for i := range pairs {
			pairs[i].found = move(pairs[i].found)
		}
	}
	return pairs
}

// alignment returns the rigid motion that lays some landmarks on the truth.
func alignment(pairs []pair) func(complex128) complex128 {
	var from, to, turn complex128
	for _, p := range pairs {
		from, to = from+p.found/complex(float64(len(pairs)), 0), to+p.actual/complex(float64(len(pairs)), 0)
	}
	for _, p := range pairs {
		turn += (p.actual - to) * cmplx.Conj(p.found-from)
	}
	return func(z complex128) complex128 { return to + (z-from)*cmplx.Rect(1, cmplx.Phase(turn)) }
}

func rms(pairs []pair) float64 {
	move, sum := alignment(pairs), 0.0
	for _, p := range pairs {
		sum += math.Pow(cmplx.Abs(move(p.found)-p.actual), 2)
	}
	return math.Sqrt(sum / float64(len(pairs)))
}

// within logs a figure, and fails the test unless it is a number from low to high.
func within(t *testing.T, what string, figure, low, high float64) {
	t.Helper()
	if t.Logf("%s: %.4g", what, figure); !(figure >= low && figure <= high) {
		t.Errorf("%s: want %.4g to %.4g", what, low, high)
	}
}
