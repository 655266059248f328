package association

import (
	"slices"
	"testing"

	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

type point struct{ x, y float64 }

// match pairs points that were seen to 2 cm with landmarks, from a position known to sigma. ids holds -1 where there is none.
func match(landmarks, seen []point, ids []int, sigma float64) []Match {
	var m Matcher
	m.Begin(*mat3.Diagonal(sigma*sigma, sigma*sigma, 0))
	matches := make([]Match, len(seen))
	for i, p := range seen {
		if matches[i] = (Match{Landmark: -1, Verdict: reading.Unmatched}); ids != nil {
			matches[i] = Match{Landmark: ids[i], Verdict: reading.Used}
		}
		if !m.Add(&matches[i], 0.02) {
			continue
		}
		for j, l := range landmarks {
			if ids == nil || ids[i] == j {
				m.Offer(j, geometry.Pose{X: l.x, Y: l.y}, &sensor.Residual{Rows: 2, Y: mat3.Vector{p.x - l.x, p.y - l.y}, H: mat3.Matrix{{-1}, {0, -1}}, Own: mat3.Vector{4e-4, 4e-4}})
			}
		}
	}
	m.Solve()
	return matches
}

func TestMatching(t *testing.T) {
	used := func(landmark int) Match { return Match{Landmark: landmark, Verdict: reading.Used} }
	ambiguous, unmatched := Match{Landmark: -1, Verdict: reading.Ambiguous}, Match{Landmark: -1, Verdict: reading.Unmatched}
	row := []point{{0, 0}, {1, 0}, {2.5, 0}, {4.5, 1}}
	for name, c := range map[string]struct {
		landmarks, seen []point
		ids             []int
		sigma           float64
		want            []Match
	}{
		"the nearest landmark is the wrong one for each": {row, []point{{0.7, 0}, {1.7, 0}, {3.2, 0}}, nil, 0.5, []Match{used(0), used(1), used(2)}},
		"clutter":                            {row, []point{{0, 0}, {1.4, 0.3}, {2.5, 0}, {9, 9}}, nil, 0.3, []Match{used(0), unmatched, used(2), unmatched}},
		"one sighting between two landmarks": {row, []point{{0.5, 0}}, nil, 0.5, []Match{ambiguous}},
		"one sighting of a close pair":       {[]point{{0, 0}, {0.25, 0}}, []point{{0.1, 0}}, nil, 0.2, []Match{{0, reading.Used, 0.25}}},
		"a pattern that repeats":             {[]point{{0, 0}, {1, 0}, {2, 0}}, []point{{0.5, 0}, {1.5, 0}}, nil, 0.5, []Match{ambiguous, ambiguous}},
		"two sightings of one landmark":      {row, []point{{0, 0}, {0.06, 0}, {1, 0}, {2.5, 0}}, nil, 0.05, []Match{used(0), unmatched, used(1), used(2)}},
		"more landmarks fit than are tried":  {slices.Repeat(row[:1], MaxCandidates+1), row[:1], nil, 0.1, []Match{ambiguous}},
		"a misread id":                       {row, row, []int{1, 1, 2, 3}, 1, []Match{{Landmark: 1, Verdict: reading.Outlier}, used(1), used(2), used(3)}},
	} {
		if got := match(c.landmarks, c.seen, c.ids, c.sigma); !slices.Equal(got, c.want) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}

func TestSightingsBeyondTheLimitAreLeftAsTheyWere(t *testing.T) {
	var points []point
	for i := range MaxSightings + 2 {
		points = append(points, point{float64(i), 0})
	}
	for i, got := range match(points, points, nil, 0.05) {
		if (got == Match{Landmark: i, Verdict: reading.Used}) != (i < MaxSightings) {
			t.Errorf("sighting %d: %v", i, got)
		}
	}
}
