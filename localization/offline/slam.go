package offline

import (
	"math"
	"slices"
	"time"

	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/integrity"
	"landmark_ekf/localization/landmark"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

const (
	// A new landmark is placed after this many sightings agree. One without an id must tell itself from clutter too.
	confirmations, anonymousConfirmations = 3, 10
	maxCandidates                         = 256
	// candidateLife is for how long a candidate landmark may go unseen.
	candidateLife = 3 * time.Second
)

// slamMap is a filter.Map whose landmarks are estimated. A landmark's position joins the state when it is first placed.
type slamMap struct {
	draft      *landmark.Draft // grows, and follows the state
	tracks     []track         // one for each landmark
	candidates []candidate     // things without ids that may become landmarks
	placed     int
	state      *integrity.Supervisor // at the end of the pass
}

// track is what a survey knows of one landmark.
type track struct {
	state                                 int // of x, with y next; 0 until it is first sighted in place
	placed, anchored, anonymous, excluded bool
	candidate
	rays          []ray
	used, refused int
}

// candidate is where a landmark that is not yet placed seems to be.
type candidate struct {
	at   geometry.Pose
	seen int
	last geometry.Time
}

// confirm moves the candidate to a point, and counts how many sightings on end have agreed.
func (c *candidate) confirm(at geometry.Pose, tolerance float64, now geometry.Time) {
	if geometry.Distance(c.at, at) > tolerance {
		c.seen = 0
	}
	*c = candidate{at, c.seen + 1, now}
}

func newSLAMMap(anchors []landmark.Landmark, ids []string, earlier *slamMap, how pass) *slamMap {
	m := &slamMap{draft: landmark.NewDraft()}
	for _, l := range anchors {
		m.add(l, track{placed: true, anchored: true})
	}
	for _, id := range ids {
		if _, known := m.draft.Find(id); known {
			continue
		}
		var t track
		if from := earlier; from != nil {
			i, _ := from.draft.Find(id)
			if how.retried != nil && from.leftOut(i) {
				from = how.retried // which lists the ids in the same order
			}
			if l := from.draft.Landmarks()[i]; from.kept(i) && how.priorSigma > 0 {
				m.add(landmark.Landmark{ID: id, X: l.X, Y: l.Y, Sigma: how.priorSigma}, track{placed: true})
				continue
			}
			t.excluded = !how.retry && from.leftOut(i)
		}
		m.add(landmark.Unplaced(id), t)
	}
	for i := 0; how.priorSigma > 0 && i < len(earlier.tracks); i++ {
		if l := earlier.draft.Landmarks()[i]; earlier.tracks[i].anonymous && earlier.kept(i) {
			m.add(landmark.Landmark{X: l.X, Y: l.Y, Sigma: min(how.priorSigma, 0.3)}, track{placed: true, anonymous: true})
		}
	}
	return m
}

func (m *slamMap) add(l landmark.Landmark, t track) int {
	m.tracks = append(m.tracks, t)
	return m.draft.Add(l)
}

// kept reports whether a landmark was placed, and stayed there.
func (m *slamMap) kept(index int) bool {
	t := &m.tracks[index]
	return t.state != 0 && t.used > 2*t.refused && (!t.anonymous || t.used >= 2*anonymousConfirmations)
}

// leftOut reports whether a landmark with an id was excluded, or failed to stay in place.
func (m *slamMap) leftOut(index int) bool {
	t := &m.tracks[index]
	return !t.anonymous && (t.excluded || t.placed && !m.kept(index))
}

func (m *slamMap) leftAnyOut() bool {
	for i := range m.tracks {
		if m.leftOut(i) {
			return true
		}
	}
	return false
}

func (m *slamMap) Fork() filter.Map {
	return &slamMap{draft: m.draft.Clone(), tracks: slices.Clone(m.tracks), candidates: slices.Clone(m.candidates), placed: m.placed}
}

func (m *slamMap) Landmarks() *landmark.Map { return &m.draft.Map }

// Target states no error of the landmark's place: its states hold that.
func (m *slamMap) Target(index int) (sensor.Target, float64) {
	l := &m.draft.Landmarks()[index]
	return sensor.Target{X: l.X, Y: l.Y, Z: l.Z, State: m.tracks[index].state}, 0
}

func (m *slamMap) Admit(f *filter.Filter, o *sensor.Observation, t *motion.Timing, verdict reading.Verdict) reading.Verdict {
	if verdict == reading.Unmatched && o.Sighting.IsPoint() && m.promote(f, o, t) {
		verdict = reading.Used
	}
	if verdict == reading.Used && !m.place(f, o, t) {
		return reading.NotInMap
	}
	return verdict
}

// place gives a sighting's landmark its states once it can be placed, and reports whether it has them.
func (m *slamMap) place(f *filter.Filter, o *sensor.Observation, timing *motion.Timing) bool {
	t, l := &m.tracks[o.Landmark], &m.draft.Landmarks()[o.Landmark]
	if t.state != 0 {
		return true
	}
	if t.excluded || m.placed == MaxSurveyed {
		return false
	}
	sigma := max(l.Sigma, f.Config().MapSigma)
	if !t.placed {
		if o.Sighting.IsPoint() {
			t.confirm(f.PointInMap(o, timing), f.Tolerance(o), f.Time())
			sigma, t.placed = 1+o.Sighting.Range, t.seen >= confirmations
		} else {
			sigma, t.placed = t.triangulate(ray{f.Motion.Base(&f.Belief).Compose(timing.Shift).Compose(o.Mount.Pose), o.Sighting})
		}
		if !t.placed {
			return false
		}
		m.draft.Move(o.Landmark, t.at.X, t.at.Y)
	}
	t.state, m.placed = f.Belief.Append(l.X, sigma*sigma), m.placed+1
	f.Belief.Append(l.Y, sigma*sigma)
	return true
}

// promote takes a sighting that has no id and fits no landmark. What is seen in one place again and again becomes one,
// and is then the sighting's landmark.
func (m *slamMap) promote(f *filter.Filter, o *sensor.Observation, t *motion.Timing) bool {
	now, at, tolerance := f.Time(), f.PointInMap(o, t), f.Tolerance(o)
	m.candidates = slices.DeleteFunc(m.candidates, func(c candidate) bool { return now.Sub(c.last) > candidateLife })
	i := slices.IndexFunc(m.candidates, func(c candidate) bool { return c.last != now && geometry.Distance(c.at, at) < tolerance/3 })
	if i < 0 {
		if len(m.candidates) < maxCandidates {
			m.candidates = append(m.candidates, candidate{at, 1, now})
		}
		return false
	}
	if m.candidates[i].confirm(at, tolerance, now); m.candidates[i].seen < anonymousConfirmations {
		return false
	}
	m.candidates = slices.Delete(m.candidates, i, i+1)
	// So near a known landmark, it is that one, seen badly.
	if near, _ := m.draft.Near(at.X, at.Y, tolerance, nil, 0); len(near) > 0 || m.placed == MaxSurveyed {
		return false
	}
	o.Landmark = m.add(landmark.Landmark{X: at.X, Y: at.Y, Sigma: 1 + o.Sighting.Range}, track{placed: true, anonymous: true})
	return true
}

func (m *slamMap) Tested(index int, used bool, misfit float64) {
	if used && misfit < 3 {
		m.tracks[index].used++
	} else {
		m.tracks[index].refused++
	}
}

// Updated copies the landmarks' places from the state into the map.
func (m *slamMap) Updated(f *filter.Filter) {
	for i := range m.tracks {
		if state := m.tracks[i].state; state != 0 {
			m.draft.Move(i, f.Belief.Value(state), f.Belief.Value(state+1))
		}
	}
}

// relativeSigma is that of a landmark's distance from the others, which unlike that of its place does not depend on the frame.
func (m *slamMap) relativeSigma(index int) float64 {
	b, own, variance, count := &m.state.Filter().Belief, m.tracks[index].state, 0.0, 1e-9
	for i := range m.tracks {
		if other := m.tracks[i].state; i != index && m.kept(i) {
			dx, dy := b.Value(own)-b.Value(other), b.Value(own+1)-b.Value(other+1)
			H := ekf.Jacobian{Rows: 1}
			for k, slope := range [...]float64{dx, dy} {
				H.Add(own+k, slope, 0, 0)
				H.Add(other+k, -slope, 0, 0)
			}
			variance, count = variance+b.Variances(&H, 0)[0]/(dx*dx+dy*dy+1e-9), count+1
		}
	}
	if count < 1 {
		return math.Sqrt(b.Variance(own))
	}
	return math.Sqrt(variance / count)
}
