package integrity

import (
	"cmp"
	"math"
	"time"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/relocalization"
	"landmark_ekf/localization/sensor"
)

// The hypothesis that the robot is anywhere gives every observation the uniform density. A search finds its modes.

const (
	// Beyond these odds of being anywhere, observations are kept and searched; the robot is lost; and no pose is patched up any more.
	doubtful, lostOdds, hopeless = 1e-3, 0.2, 1e6
	// maxOdds lets a pose that was given up come back, after some landmarks have borne it out.
	maxOdds = 1e9

	searchInterval = 200 * time.Millisecond
	// observationLife is how long an observation counts against a pose that is still held.
	observationLife = 8 * time.Second
	// samePose is the NIS, with 3 degrees of freedom, up to which a pose that was found is that of a hypothesis: 99.7 %.
	samePose = 14
	// maxMatchEvidence bounds the log likelihood ratio of a match without an id. Among many sightings, some match by chance.
	maxMatchEvidence = 2.5
	// persistent is how often a thing without an id must be seen in one place to be more than clutter.
	persistent = 3
)

// evidence is the log likelihood ratio of the current reading, for the hypothesis against being anywhere.
// A robot that is anywhere could still predict what repeats, so only what is new speaks for a pose that is in doubt.
func (h *hypothesis) evidence(sensor int, leader *hypothesis) (sum float64) {
	matched, unmappedShare := h.matchedShare(), h.supervisor.sensors[sensor].unmappedShare
	for i := range h.scores {
		switch o := &h.scores[i]; {
		case !o.counts || o.heading:
		case o.anonymous && o.inPlace == 0:
			if leader.scores[i].unmapped {
				sum += math.Log(unmappedShare)
			}
		default:
			var ratio float64
			if o.landmark >= 0 && o.steady && o.faulty > 0 && !o.fused {
				ratio = h.source(sensor, o.landmark, false).repeated(h, o)
			} else {
				ratio = math.Log(o.density(o.uniform) / o.uniform)
			}
			if o.anonymous {
				ratio = min(ratio, maxMatchEvidence) * matched
				ratio = min(ratio, ratio*o.novelty)
			} else if h.supervisor.anywhere != nil {
				ratio = h.source(sensor, o.landmark, false).news(h, ratio, o.novelty)
			}
			sum += ratio
		}
	}
	return sum
}

// matchedShare is the share of the current reading's observations that were fused.
func (h *hypothesis) matchedShare() float64 {
	fused, all := 0.0, 0.0
	for i := range h.scores {
		if o := &h.scores[i]; !o.isTagYaw() {
			if all++; o.fused {
				fused++
			}
		}
	}
	return fused / all
}

// mayBeElsewhere reports whether readings can show that the robot is somewhere else. That takes a map, or fixes.
func (s *Supervisor) mayBeElsewhere() bool { return s.Filter().Config().Global() }

func (s *Supervisor) weighAnywhere(c *filter.Correction) {
	if !s.mayBeElsewhere() {
		return
	}
	likelihood, total := 0.0, 0.0
	for _, h := range s.hypotheses {
		likelihood += h.weight * math.Exp(min(h.evidence(c.Sensor, s.leader()), 100))
		total += h.weight
	}
	justNow := kidnapRate * max(s.leader().interval, kidnapTime)
	if !c.IsFix {
		justNow *= s.sensors[c.Sensor].view.follow(s.leader(), c, s.leader().scores)
	}
	s.anywhereOdds = min(max(s.anywhereOdds, justNow)*total/likelihood, maxOdds)
}

// patchedUp reports whether a given pose has needed a fault to fit, and nothing has borne out its heading yet.
func (h *hypothesis) patchedUp() bool {
	return h.located && !h.verified && h.patched < 1 && !h.filter.Motion.Unaided()
}

// outvoted reports whether several of the sources in view are steadily wrong, and no more than those are in order.
// A filter can always be led to where a range or two fit.
func (h *hypothesis) outvoted() bool {
	wrong, sound := 0, 0
	for i := range h.sources {
		switch r := &h.sources[i]; {
		case r.heading || h.filter.Time().Sub(r.seenAt) > trackingTimeout:
		case r.faulty > 0.5:
			wrong++
		default:
			sound++
		}
	}
	return wrong > 1 && wrong >= sound
}

// odds are those of being anywhere. A given pose that had to be patched up has paid for that.
func (s *Supervisor) odds() float64 {
	if leader := s.leader(); leader.patchedUp() {
		return s.anywhereOdds / leader.patched
	}
	return s.anywhereOdds
}

// doubts reports whether the pose may be wrong in a way that only a search could mend.
func (s *Supervisor) doubts(leader *hypothesis) bool {
	if !s.mayBeElsewhere() {
		return false
	}
	ambiguous := len(leader.scores) > 0 && leader.state(leader.filter.Time()) != Tracking
	return s.anywhereOdds > doubtful || s.aliased || !leader.verified || leader.slipping() || leader.vague || ambiguous
}

// beginDoubt makes the hypothesis of being anywhere, from one that has learnt nothing from the cause of the doubt.
func (s *Supervisor) beginDoubt(from *hypothesis) {
	s.anywhere = s.copyOf(from)
	s.anywhere.explanation, s.doubtSince = explanation{}, from.correctedAt
}

// observe keeps a hypothesis's latest observation for the search: any while the pose is in doubt, else one that it
// does not explain. The filter that will be searched gives it, so that it has that filter's calibration.
func (s *Supervisor) observe(h *hypothesis, o *sensor.Observation, t *motion.Timing) {
	leader := s.leader()
	if h != cmp.Or(s.anywhere, leader) || !h.scores[len(h.scores)-1].counts {
		return
	}
	score := &leader.scores[len(h.scores)-1]
	switch {
	case score.heading && leader.located && !o.IsTagYaw(): // the search is to check a compass
	case score.faulty > 0.5 && !s.lost && leader.source(o.Sensor, o.Landmark, score.heading).suspect():
	case h == s.anywhere || !score.fused:
		seen := s.window.Add(&h.filter, o, t)
		score.unmapped = score.anonymous && score.inPlace == 0 && seen == persistent
	}
}

// considerElsewhere searches the map while the pose is in doubt, and adds what it finds as a hypothesis.
func (s *Supervisor) considerElsewhere() {
	leader, now := s.leader(), s.Filter().Time()
	if len(s.hypotheses) > 0 && !s.doubts(leader) {
		if s.doubtSince = leader.correctedAt; !s.checksStart() {
			s.dropAnywhere()
			s.window.Abandon()
			s.window.DropStale(&leader.filter, observationLife)
			return
		}
	}
	if s.checksStart() && leader.verified && leader.correctedAt < now { // the robot may have been moved since
		s.window.DropUntil(leader.correctedAt)
	}
	if s.anywhere == nil {
		s.beginDoubt(leader)
	}
	if now < s.nextSearch || s.shared.budget <= 0 {
		return
	}
	life := time.Duration(math.MaxInt64)
	if !s.lost && leader.verified && !leader.headingUnknown() {
		life = observationLife
	}
	s.window.DropStale(&s.anywhere.filter, life)
	found := s.shared.search.Run(&s.anywhere.filter, &s.window, s.shared.budget)
	if s.shared.budget -= found.Work; found.Finding == relocalization.Unfinished {
		if s.why == relocalization.NothingSeen || s.why == relocalization.TooFew { // else the last finding says more
			s.why = found.Finding
		}
		s.endStartCheck(&found)
		return
	}
	// A costly search is repeated less often, so that searching takes a small share of the time on any map.
	effort := time.Duration(found.AllWork) * time.Microsecond
	s.why, s.nextSearch = found.Finding, now.Add(max(searchInterval, 5*effort, min(40*effort, 2*time.Second)))
	switch found.Finding {
	case relocalization.Unique:
		if !s.lost && leader.stoodAt(&found) { // that says nothing of a kidnapping since
			s.window.DropUntil(leader.correctedAt)
		} else {
			s.addFound(&found)
		}
	case relocalization.Several: // whichever of those places a hypothesis drifts to, it will fit
		s.aliased = s.aliased || s.lost && found.Anonymous
	case relocalization.Contradictory: // the oldest may be from before the robot was moved
		s.window.DropOldest()
	}
	s.endStartCheck(&found)
}

// AllowSearch sets how much work searches may do until the next call, in the units of relocalization.Result.
func (s *Supervisor) AllowSearch(budget int) { s.shared.budget = budget }

// SweepOn spends what is left of that on an unfinished search of the map.
func (s *Supervisor) SweepOn() {
	if s.anywhere != nil {
		s.shared.budget -= s.shared.search.Sweep(s.anywhere.filter.Landmarks(), &s.window, s.shared.budget)
	}
}

// stoodAt reports whether a pose that was found is the hypothesis's own, and explains nothing since its last correction.
func (h *hypothesis) stoodAt(found *relocalization.Result) bool {
	return h.verified && found.Newest <= h.correctedAt && h.correctedAt < h.filter.Time() && h.agreesWith(found)
}

func (h *hypothesis) agreesWith(found *relocalization.Result) bool {
	P := h.filter.Belief.PoseCovariance()
	nis, _ := separation(found.Pose, h.filter.Belief.Pose(), &found.Covariance, &P)
	return nis < samePose
}

// addFound makes a hypothesis of a pose that was found. It takes the weight of being anywhere, and that of the
// hypotheses which it agrees with and which could not have found it themselves.
func (s *Supervisor) addFound(found *relocalization.Result) {
	weight, replaced, agrees := max(s.odds(), kidnapRate), 0.0, false
	if s.leader().correctedAt < s.Filter().Time() { // the leader explains nothing, so this may be the slip that it missed
		weight = max(weight, slipMax)
	}
	rivalsStart := s.checksStart() && s.leader().correctedAt == s.Filter().Time()
	if !s.leader().verified || rivalsStart {
		weight = max(weight, wrongStart)
	}
	if s.aliased || s.leader().slipping() && !s.leader().proven { // a slip that does not explain it all may be a larger one
		weight = max(weight, 1)
	}
	for _, h := range s.hypotheses {
		if h.weight < minParent || !h.agreesWith(found) {
			continue
		}
		P := h.filter.Belief.PoseCovariance()
		blurred := h.state(h.filter.Time()) != Tracking && 4*(found.Covariance[0][0]+found.Covariance[1][1]) < P[0][0]+P[1][1]
		bent := (!h.verified || s.lost) && (h.patched < 1 || h != s.leader()) // a wrong start may have bent its calibration
		if agrees = true; h.vague || h.slipping() && h.headingUnknown() || blurred || bent {
			replaced, h.weight = replaced+h.weight, 0
		} else if rivalsStart {
			h.verified = true
		} else if !h.slipping() {
			h.weight, h.verified = h.weight+replaced+s.anywhereOdds, true
			s.anywhereOdds, s.aliased = 0, false
			s.normalize()
			return
		}
	}
	if found.Weak && !agrees && len(s.hypotheses) > 0 && s.anywhereOdds < hopeless { // a small pattern occurs by chance
		s.why = relocalization.TooFew
		return
	}
	if s.shared.Found != nil {
		s.shared.Found(&s.anywhere.filter, *found)
	}
	h, was := s.copyOf(s.anywhere), s.leader()
	s.shared.search.Adopt(&h.filter, found)
	h.place()
	h.weight, h.confirmed, h.verified, h.fault = weight+replaced, true, !found.UsedHeading, was.fault
	if h.fault.kind == noFault && was.located && !agrees {
		h.fault = fault{kind: elsewhereFault, since: s.doubtSince, pose: was.filter.Belief.Pose(), reckoned: was.filter.Motion.Reckoning().Pose}
	}
	if !was.verified && h.fault.kind != noFault { // what passed for a slip was a wrong start
		h.fault.kind = elsewhereFault
	}
	h.measureFault()
	s.hypotheses, s.anywhereOdds, s.aliased = append(s.hypotheses, h), 0, false
	s.normalize()
	if s.leader() == h {
		s.window.Clear()
	}
}
