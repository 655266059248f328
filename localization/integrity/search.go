package integrity

import (
	"math"
	"time"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/relocalization"
)

const (
	searchInterval = 200 * time.Millisecond
	// samePoseGate is the chi-square, with 3 degrees of freedom, up to which two poses are one: 99.7 %.
	samePoseGate = 14
	// relapse is how soon after the last a new pose must be found, for the fault to lie with what was learnt.
	relapse = 15 * time.Second
	// observationLife is how long an observation counts against a pose that the filter still holds.
	observationLife = 8 * time.Second
)

// relocalize searches for a pose, and takes it if it is the only one and plainly beats the filter's.
func (w *watchdog) relocalize(f *filter.Filter, havePose bool) {
	now, life := f.Time(), time.Duration(math.MaxInt64)
	if havePose && !w.given.audited {
		life = observationLife
	}
	w.window.DropStale(f, life)
	found := w.shared.search.Run(f, &w.window)
	// A costly search is repeated less often, so that searching takes a small share of the time on any map.
	effort := time.Duration(found.Work) * time.Microsecond
	w.why, w.nextSearch = found.Finding, now.Add(max(searchInterval, 5*effort, min(40*effort, 2*time.Second)))

	// A pose that has only grown vague still rules out most of the map.
	if found.Finding == relocalization.Unique && found.Weak && !havePose && w.state != Waiting && !w.disproved && !bearsOut(f, &found) {
		found.Finding, w.why = relocalization.TooFew, relocalization.TooFew
	}
	unique, fitted := found.Finding == relocalization.Unique, w.window.Fitted()
	audit := havePose && w.given.audited && unique
	sharpens := unique && w.State(now) != Tracking && 4*(found.Covariance[0][0]+found.Covariance[1][1]) < f.Belief.PositionVariance() && bearsOut(f, &found)
	switch {
	case audit && bearsOut(f, &found):
		w.given.audited = false
	case havePose && !audit && !sharpens && found.Support < max(fitted+1.5, 2*fitted):
	case unique:
		w.take(f, &found, audit)
	case found.Finding == relocalization.Several && havePose:
		// A few observations fit anywhere. They do not overturn a pose that was corrected a moment ago.
		if near := bearsOut(f, &found); found.Support >= 4 || !near && now.Sub(w.contactAt) > time.Second {
			w.state, w.disproved = Lost, !near
		}
	case found.Finding == relocalization.Contradictory: // the oldest observation may be from before a kidnapping
		w.window.DropOldest()
	}
}

// take hands a pose that was found to the filter.
func (w *watchdog) take(f *filter.Filter, found *relocalization.Result, givenWasWrong bool) {
	if w.shared.Found != nil {
		own := *found
		w.shared.Found(f, &own)
	}
	switch {
	case w.state == Waiting || w.shared.IncompleteMap:
	case givenWasWrong || w.foundAt != 0 && f.Time().Sub(w.foundAt) < relapse:
		f.Belief.Forget()
	default:
		f.Belief.Reopen()
	}
	w.shared.search.Adopt(f, found)
	w.restart(DeadReckoning)
	w.suspects.forgive()
	w.noteContact(f)
	w.foundAt = f.Time()
}

// bearsOut reports whether a pose that was found is the filter's own.
func bearsOut(f *filter.Filter, found *relocalization.Result) bool {
	S, d := f.Belief.PoseCovariance(), geometry.Difference(found.Pose, f.Belief.Pose())
	for i := range S {
		S[i][i] += found.Covariance[i][i]
	}
	inverse, _ := S.Inverse()
	return mat3.Dot(d, inverse.Apply(d)) < samePoseGate
}
