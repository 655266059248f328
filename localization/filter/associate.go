package filter

import (
	"math"
	"slices"

	"landmark_ekf/localization/association"
	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

// associate gives each sighting without an id its landmark, or the verdict Unmatched or Ambiguous.
//
// While the pose is vague the gate lets anything through, and a misread id that came first would be believed.
// Then the sightings with ids are matched too, so that they check each other.
func (f *Filter) associate(e *Correction, t *motion.Timing, vague bool) {
	w, begun := f.work, false
	checkIDs := vague && len(w.matches) >= 3
	for i := range w.matches {
		match := &w.matches[i]
		if match.Verdict != reading.Used || match.Landmark >= 0 && (!checkIDs || !e.Sightings.List[i].IsPoint()) {
			continue
		}
		if match.Landmark < 0 {
			match.Verdict = reading.Unmatched
		}
		if !begun {
			w.matcher.Begin(mat3.Diagonal(f.rivalVariance, f.rivalVariance, 0).Plus(f.Belief.PoseCovariance()))
			begun = true
		}
		o := f.observe(e, i, match.Landmark)
		if w.matcher.Add(match, f.ClutterDensity(o)) {
			f.offerCandidates(o, t, match)
		}
	}
	if !begun {
		return
	}
	w.matcher.Solve()
	for i, match := range w.matches {
		if match.Spread > 0 && !f.groupStandsApart(match.Landmark) {
			w.matches[i] = association.Match{Landmark: -1, Verdict: reading.Ambiguous}
		}
	}
}

// groupStandsApart reports whether a landmark's close neighbours have no others beyond them. Along a row, one wrong
// choice after another could carry the pose any distance.
func (f *Filter) groupStandsApart(landmark int) bool {
	w, place := f.work, f.Landmarks().Place(landmark)
	var whole bool
	w.near, whole = f.Landmarks().Near(place.X, place.Y, 2*association.MaxSpread, w.near[:0], association.MaxCandidates)
	return whole && !slices.ContainsFunc(w.near, func(other int) bool {
		return geometry.Distance(f.Landmarks().Place(other), place) > association.MaxSpread
	})
}

// offerCandidates gives the matcher the landmark that a sighting names, or else all those near where it points.
func (f *Filter) offerCandidates(o *sensor.Observation, t *motion.Timing, match *association.Match) {
	w, b := f.work, &f.Belief
	w.near = append(w.near[:0], o.Landmark)
	if o.Landmark < 0 {
		at := f.PointInMap(o, t)
		radius := 4*math.Sqrt(b.PositionVariance()+b.Variance(belief.Yaw)*num.Square(o.Sighting.Range)) + f.Tolerance(o)
		var whole bool
		if w.near, whole = f.Landmarks().Near(at.X, at.Y, radius, w.near[:0], 8*association.MaxCandidates); !whole {
			match.Verdict = reading.Ambiguous
			return
		}
	}
	for _, o.Landmark = range w.near {
		residual := f.Measure(o, t).Residual(b, b.Pose())
		w.matcher.Offer(o.Landmark, f.Landmarks().Place(o.Landmark), &residual)
	}
}
