package check

import (
	"cmp"
	"maps"
	"math/cmplx"
	"slices"

	"landmark_ekf/internal/replay"
	"landmark_ekf/internal/stats"
	"landmark_ekf/localization"
)

// A landmark without an id that has moved matches nothing, so the estimator cannot suspect it. It shows in the verdicts:
// it is no longer used, while sightings that fit no landmark gather beside its place.

// match is the verdict on a sighting without an id.
type match struct {
	landmark int        // or -1 where none fits
	place    complex128 // in the map
}

type matchRecord struct {
	sample stats.Sample[match]
	count  int
}

func (r *matchRecord) add(u *localization.Update) {
	const most = 20_000
	m := match{u.Landmark, seenAt(u)}
	if u.Verdict != localization.Used {
		m.landmark = -1
	}
	r.count++
	r.sample.AddKeyed(stats.Scatter(r.count), m, most)
}

// displaced returns the landmarks in whose stead something is steadily seen nearby at the end of the run.
func (r *matchRecord) displaced(known *localization.Map) (suspects []localization.Suspect) {
	const (
		reach, steady = 1.0, 0.1 // m: from its place in the map, and the median scatter
		enough        = 30       // sightings
		outweighs     = 5        // strays for each match: a landmark that is still matched has a neighbour, and has not moved
	)
	strays := map[int][]complex128{}
	for _, m := range r.sample.Items {
		if m.landmark >= 0 {
			strays[m.landmark] = strays[m.landmark][min(outweighs, len(strays[m.landmark])):]
		} else if near, _ := known.Near(real(m.place), imag(m.place), reach, nil, maxListed); len(near) > 0 {
			distance := func(i int) float64 { l := known.Landmarks()[i]; return cmplx.Abs(m.place - complex(l.X, l.Y)) }
			nearest := slices.MinFunc(near, func(a, b int) int { return cmp.Compare(distance(a), distance(b)) })
			strays[nearest] = append(strays[nearest], m.place)
		}
	}
	for _, landmark := range slices.Sorted(maps.Keys(strays)) {
		places := strays[landmark]
		x, y := stats.MedianOf(places, func(p complex128) float64 { return real(p) }), stats.MedianOf(places, func(p complex128) float64 { return imag(p) })
		if len(places) >= enough && stats.MedianOf(places, func(p complex128) float64 { return cmplx.Abs(p - complex(x, y)) }) < steady {
			suspects = append(suspects, localization.Suspect{Landmark: landmark, X: x, Y: y, Sightings: len(places)})
		}
	}
	return suspects
}

// Suspects returns the landmarks that disagree with the map, with ids or without.
func (w *Watcher) Suspects(playback *replay.Playback) []localization.Suspect {
	suspects := playback.Node.Estimator().Suspects()
	if known := playback.Setup.Estimator.Map; known != nil {
		for _, s := range w.matches.displaced(known) {
			if !slices.ContainsFunc(suspects, func(other localization.Suspect) bool { return other.Landmark == s.Landmark }) {
				suspects = append(suspects, s)
			}
		}
	}
	return suspects
}
