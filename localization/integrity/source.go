package integrity

import (
	"math"
	"slices"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/reading"
)

const (
	maxSources = 48
	// offsetGain is the least weight that a new observation has in a faulty source's offset.
	offsetGain = 0.3
	// steadyNIS is the NIS, for each row, up to which an observation repeats that offset.
	steadyNIS = 5.0
	// minDrift is the least share of the innovation's variance by which it may differ from it as well.
	minDrift = 0.02
	// onsetGate is the share of the gate beyond which a fault may begin.
	onsetGate = 0.6
	// An offset within minFaultNIS, or within minDisplacement metres of the map, is smallFault times as likely to be a fault.
	minFaultNIS, minDisplacement, smallFault = 9, 0.15, 0.1
	// suspectSightings is how often a landmark must be seen in one wrong place, while the pose is sure, to be named.
	suspectSightings = 12
	// absence is for how long, in s, a source must go unseen for its next observation to be news.
	absence = 10.0
	// never is a stamp from which intervals can still be taken.
	never geometry.Time = math.MinInt64 / 2
)

// source is a landmark as one sensor sees it, or a source of fixes. It is in order, or steadily wrong by some offset:
// a two-state Markov chain. That keeps one source from outvoting the others by saying the same thing again and again.
type source struct {
	sensor, landmark int  // -1 for a source of fixes
	heading          bool // it gives headings alone: a compass, or the yaw of a tag
	// It was last seen at seenAt, and before that at seenBefore.
	seenAt, seenBefore geometry.Time
	// unmatchedAt is when another hypothesis last took a sighting without an id for this landmark, and this one did not.
	unmatchedAt geometry.Time

	faulty      float64 // the probability
	faultySince geometry.Time
	offset      mat3.Vector   // of its innovation
	at          geometry.Pose // where a landmark seems to be, in the map
	averaged    float64       // observations in those two

	// witnessed is set if another landmark has fitted while this one was wrong. A kidnapping would have moved them both.
	witnessed bool

	trend float64 // see followTrend

	against float64 // the evidence that it has given against a pose in doubt, and not withdrawn
	owed    float64 // more of that, which is yet to be counted

	displaced, inPlace int // sightings since it was first displaced
}

// suspect reports whether a landmark has been seen in the wrong place often enough to be named.
func (s *source) suspect() bool {
	return s.landmark >= 0 && !s.heading && s.displaced >= suspectSightings && 3*s.displaced > s.inPlace
}

// clear forgets how the source has erred.
func (s *source) clear() { s.faulty, s.displaced, s.inPlace = 0, 0, 0 }

// source returns the record of a source. A new one may take the place of the least recent that is no suspect.
func (h *hypothesis) source(sensor, landmark int, heading bool) *source {
	for i := range h.sources {
		if s := &h.sources[i]; s.landmark == landmark && s.sensor == sensor && s.heading == heading {
			return s
		}
	}
	spare := len(h.sources)
	if spare < maxSources {
		h.sources = append(h.sources, source{})
	} else {
		spare = 0
		for i := range h.sources {
			if s, least := &h.sources[i], &h.sources[spare]; !s.suspect() && (least.suspect() || s.seenAt < least.seenAt) {
				spare = i
			}
		}
	}
	h.sources[spare] = source{sensor: sensor, landmark: landmark, heading: heading, seenAt: never, unmatchedAt: never}
	return &h.sources[spare]
}

// update takes an observation, completes its score, and reports whether the source is now taken to be faulty.
func (s *source) update(h *hypothesis, t *filter.Test, sc *score) bool {
	now := h.filter.Time()
	elapsed := now.SecondsSince(s.seenAt)
	s.seenBefore, s.seenAt, sc.novelty = s.seenAt, now, min(elapsed/absence, 1)
	// A bearing or two fit a wrong pose so easily that only driving makes news of them again.
	if speed, _ := h.filter.Motion.Rates(); t.Sighting.HasBearing && !t.Sighting.HasRange && speed < stood && elapsed < absence {
		sc.novelty = 0
	}
	// Without an id, a landmark that had moved would not have matched.
	if sc.anonymous {
		return false
	}
	sc.trending = s.followTrend(t)
	if s.suspect() && elapsed > absence { // it may have been put back, or its id may be on two landmarks
		s.faulty = 0.5
	}
	mayBegin := t.NIS > onsetGate*min(t.Gate, 20) && !math.IsInf(t.NIS, 1)
	if s.faulty == 0 && !mayBegin {
		s.inPlace++
		return false
	}

	sc.faulty = s.faulty * (1 - sourceRepair)
	at, nis := s.compare(&h.filter, t, elapsed)
	begins, continues := 0.0, sc.faulty*student(&t.W, t.Measurement.H.Rows, nis)/math.Sqrt(1+offsetGain)
	if mayBegin {
		prior := s.displacementPrior(&h.filter, t, at)
		sc.withOthers = s.movedWithOthers(h, t, at, prior)
		begins = prior*sourceFault*sc.uniform + sc.withOthers
	}
	if white := t.W.Apply(s.offset); mat3.Dot(white, white) < minFaultNIS || !t.IsFix() && !s.farFromMap(&h.filter, s.at) {
		continues *= smallFault // what is so small is no fault
	}
	if !t.IsFix() && !s.farFromMap(&h.filter, at) {
		begins, sc.withOthers = 0, 0
	}
	if sc.heading { // a compass near iron errs as it pleases
		continues = max(continues, sc.faulty*sc.uniform)
	}
	sc.steady = sc.heading || nis < steadyNIS*float64(t.Measurement.H.Rows)
	sc.decay = math.Exp(-s.decayRate(h) * min(elapsed, 1))
	sound := (1-sc.faulty)*sc.inPlace + (sc.blunder-sourceFault)*sc.uniform*(1-sc.faulty)
	wasFaulty := s.faulty > 0.5
	if s.faulty = (begins + continues) / (begins + continues + sound); !(s.faulty > 1e-7) {
		s.faulty = 0
	}
	if begins > continues && !(s.suspect() && s.faulty < 0.5) {
		if s.averaged, s.displaced, s.inPlace, s.owed, s.witnessed = 0, 0, 0, 0, false; !wasFaulty {
			s.faultySince = now
		}
	}
	if s.averaged == 0 || sc.steady && (s.faulty > 0.5 || !s.suspect()) {
		s.averaged++
		gain := max(1/s.averaged, offsetGain)
		s.offset = s.offset.Plus(t.Y.Minus(s.offset).Times(gain))
		s.at = geometry.Pose{X: s.at.X + gain*(at.X-s.at.X), Y: s.at.Y + gain*(at.Y-s.at.Y)}
	}
	if s.faulty <= 0.5 {
		s.inPlace++
	} else if sc.steady && h.confirmed && now.SecondsSince(h.correctedAt) < absence {
		s.displaced++
	}
	return s.faulty > 0.5
}

// news returns how much of an observation's log likelihood ratio counts for a pose in doubt. A fit that repeats counts for
// little, but it shows that the misfits before it were blunders. Else those of a fast sensor would add up to a lost robot.
// One that is repeated after all counts again.
func (s *source) news(h *hypothesis, ratio, novelty float64) float64 {
	if ratio <= 0 {
		s.against -= ratio
		return ratio
	}
	withdrawn := 0.0
	for i := range h.sources { // a misread id is not seen again, so it could never withdraw its own
		if r := &h.sources[i]; r == s || r.sensor == s.sensor && r.averaged == 1 && r.seenAt < s.seenAt {
			part := min(r.against, ratio-withdrawn)
			if r.against, withdrawn = r.against-part, withdrawn+part; r != s {
				r.owed += part
			}
		}
	}
	return max(ratio*novelty, withdrawn)
}

// repeated returns the log likelihood ratio of a sighting that is wrong in the same way as the last. That is no new blunder,
// but a misread id may last for a moment. So what it says against the pose is counted at no more than burstRate.
func (s *source) repeated(h *hypothesis, o *score) float64 {
	// A range or a bearing alone may fit by chance, and a pose that has slipped can be led to where one landmark fits.
	if s.witnessed = s.witnessed || o.isPoint && h.correctedAt == s.seenAt && h.patchedAt < s.faultySince; s.witnessed {
		return 0
	}
	s.owed -= math.Log(o.density(o.uniform)/o.uniform - o.blunder*(1-o.blunder))
	due := min(s.owed, burstRate*min(s.seenAt.SecondsSince(s.seenBefore), 1))
	s.owed -= due
	return -due
}

// decayRate is how fast the claim that a source is faulty loses weight, in 1/s. A landmark that has moved stays moved, and
// a compass stays wrong. But the fixes, or several landmarks with none to vouch for the pose, are seldom wrong for long.
func (s *source) decayRate(h *hypothesis) float64 {
	now := h.filter.Time()
	switch {
	case s.heading && h.filter.Config().Global():
		return landmarkFaultDecay
	case s.landmark < 0:
		return fixFaultDecay * (1 + now.SecondsSince(s.faultySince)/fixFaultTime)
	}
	for i := range h.sources {
		if other := &h.sources[i]; other != s && !other.isTagYaw() && other.faulty > 0.5 && min(other.faultySince, s.faultySince) > h.correctedAt {
			return unvouchedDecay
		}
	}
	return landmarkFaultDecay
}

func (s *source) farFromMap(f *filter.Filter, at geometry.Pose) bool {
	place := f.Landmarks().Place(s.landmark)
	return geometry.Distance(at, place) > minDisplacement
}

// compare returns where an observation puts its landmark, and the NIS by which it differs from the source's offset.
func (s *source) compare(f *filter.Filter, t *filter.Test, elapsed float64) (at geometry.Pose, nis float64) {
	change, H := t.Y.Minus(s.offset), &t.Measurement.H
	switch {
	case t.Sighting.IsPoint(): // a landmark that has moved stands still in the map, however the view changes
		at = f.PointInMap(t.Observation, &t.Measurement.Timing)
		from := f.Belief.Pose().Compose(t.Mount.Pose)
		x, y, r := at.X-from.X, at.Y-from.Y, max(geometry.Distance(at, from), 1e-3)
		dx, dy := at.X-s.at.X, at.Y-s.at.Y
		change = mat3.Vector{(dx*x + dy*y) / r, (dy*x - dx*y) / (r * r)}
	case !t.IsFix(): // the nearest place that would explain a range or a bearing
		at = f.Landmarks().Place(t.Landmark)
		byX, byY := -H.Column[belief.X][0], -H.Column[belief.Y][0]
		if step := t.Y[0] / (byX*byX + byY*byY); num.Within(reading.MaxCoordinate, step) {
			at.X, at.Y = at.X+step*byX, at.Y+step*byY
		}
	}
	// A vague pose does not excuse a change from one observation to the next, only one over a long time.
	m, drift := t.Measurement, min(minDrift+elapsed/absence, 1)
	for r, c := range change[:H.Rows] {
		noise := m.White[r].Variance
		if !t.IsFix() {
			noise += m.Bias[r].Variance
		}
		nis += c * c / (2*noise + drift*t.S[r][r])
	}
	if math.IsNaN(nis) || math.IsInf(t.NIS, 1) {
		nis = math.Inf(1)
	}
	return at, nis
}

// Suspects lists the landmarks that disagree with the map.
func (s *Supervisor) Suspects() (found []Suspect) {
	found = s.leader().movedAnchors()
	for _, r := range s.leader().sources {
		if r.suspect() && !slices.ContainsFunc(found, func(f Suspect) bool { return f.Landmark == r.landmark }) {
			found = append(found, Suspect{r.landmark, r.at.X, r.at.Y, r.displaced})
		}
	}
	slices.SortFunc(found, func(a, b Suspect) int { return a.Landmark - b.Landmark })
	return found
}
