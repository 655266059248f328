package check

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/cmplx"
	"slices"
	"strings"
	"unicode"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/lineedit"
	"landmark_ekf/internal/mapfile"
	"landmark_ekf/localization"
)

const maxStrangers = 1000

// stranger is an id that is not in the map.
type stranger struct {
	id                 string
	sightings, located int
	mean               complex128 // of where it was seen, in the map
	squares            float64    // of the distances from there
}

// isPlaced reports whether a sighting puts its landmark at a point in the map, and seenAt returns that point.
func isPlaced(u *localization.Update) bool {
	return u.Located && u.Sighting.HasRange && u.Sighting.HasBearing
}

func seenAt(u *localization.Update) complex128 {
	return carry(u.From, cmplx.Rect(u.Sighting.Range, u.Sighting.Bearing))
}

func (w *Watcher) noteStranger(u *localization.Update) {
	s := w.strangers[u.Sighting.ID]
	if s == nil {
		if s = (&stranger{id: u.Sighting.ID}); len(w.strangers) < maxStrangers {
			w.strangers[s.id] = s
		}
	}
	if s.sightings++; isPlaced(u) {
		s.located++
		at := seenAt(u)
		off := at - s.mean
		s.mean += off / complex(float64(s.located), 0)
		s.squares += cmplx.Abs(off) * cmplx.Abs(at-s.mean)
	}
}

// scatter is NaN for a stranger that was never located.
func (s *stranger) scatter() float64 { return math.Sqrt(s.squares / float64(s.located)) }

// examineIDs reports the ids that the map lacks. Those that move, such as tags on other robots, are no landmarks and no fault.
func (x *examination) examineIDs() {
	const enough, still = 20, 0.3 // sightings, m
	known, all, unknown := x.set.Setup.Estimator.Map, 0, 0
	for i, stats := range x.stats {
		count := x.record(i).sightings.count
		if all, unknown = all+count, unknown+stats.Verdicts[localization.NotInMap]; known == nil && count > 0 && x.firstNamed(adapter.RoleSightings) < 0 {
			x.noMap(i, "It makes "+counted(count, "sighting"))
		}
	}
	if known == nil || unknown == 0 {
		return
	}
	// Where another error spoils the pose, it cannot be told which ids stand still.
	hopeless, spoilt := unknown > all*9/10, Count(x.findings, Error) > 0
	var ids []string
	var places []localization.Landmark
	missed := 0
	for _, s := range slices.SortedFunc(maps.Values(x.strangers), func(a, b *stranger) int {
		return cmp.Or(b.sightings-a.sightings, cmp.Compare(a.id, b.id))
	}) {
		if !hopeless && (spoilt || s.sightings < enough || s.scatter() > still) {
			continue
		}
		ids, missed = append(ids, s.id), missed+s.sightings
		if !hopeless && s.located > 0 && len(places) < maxListed && !strings.ContainsFunc(s.id, func(r rune) bool { return !unicode.IsGraphic(r) }) { // which no map may hold
			places = append(places, localization.Landmark{ID: s.id, X: real(s.mean), Y: imag(s.mean)})
		}
	}
	if len(ids) == 0 {
		return
	}
	var mapped []string
	for _, l := range known.Landmarks() {
		mapped = append(mapped, l.ID)
	}
	f := Finding{Warning, UnknownIDs, "Ids are seen that are not in the map",
		fmt.Sprintf("%s of the sightings are of %s. The map has %s.", percent(missed, all), list(ids), list(mapped)),
		fmt.Sprintf("If they are landmarks, add them to %s, or let ekf_node survey add them.", x.mapPath()), x.place(places...)}
	if missed > all/2 {
		f.Severity = Error
		f.Remedy = fmt.Sprintf("Check that %s numbers the landmarks as the detector does. If the detector puts text before the number, set the sensor's id_prefix.", x.mapPath())
	}
	x.add(f)
}

// place returns the lines that put landmarks in the map.
func (x *examination) place(landmarks ...localization.Landmark) []Change {
	return x.changeMap(func(e mapfile.Editor) []lineedit.Edit { return e.Place(landmarks...) })
}
