package integrity

import (
	"slices"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/relocalization"
)

// Options change how a supervisor works. The zero value suits a robot.
type Options struct {
	// Excluded landmarks are never fused.
	Excluded []Suspect
	// With SlipsKnown, Slips are all that there are, and no hypothesis guesses at another. Each one's size is spread over its
	// time as process noise, and after a stretch of dead reckoning the gate is as wide as its tail.
	SlipsKnown bool
	Slips      []reading.Event
	// Slipped hears each slip and push, however small.
	Slipped func(reading.Event)
	// Found hears each pose that a search gives.
	Found func(*filter.Filter, relocalization.Result)
	// AfterStep hears each filter after each step of prediction, with the state that it would have on its own.
	AfterStep func(*filter.Filter, State)
}

// Supervisor holds the hypotheses, and with them all that a reading can change.
type Supervisor struct {
	// hypotheses have a pose. Their weights sum to 1, and the heaviest, the leader, comes first.
	hypotheses []*hypothesis
	// anywhere has no pose. It exists while the pose is in doubt, and is where a pose that is found gets its calibration.
	anywhere *hypothesis
	window   relocalization.Window
	sensors  []sensorRecord
	standing
	shared *shared
}

// standing is the part of a Supervisor that is a plain value.
type standing struct {
	anywhereOdds float64 // against all the hypotheses together
	aliased      bool    // another place may look the same, and only a search can tell
	startEnd     float64 // m travelled; see checksStart
	lost         bool
	hadPose      bool
	why          relocalization.Finding // of the last search
	nextSearch   geometry.Time
	doubtSince   geometry.Time
}

// shared is what the copies of a Supervisor share: settings, and working memory.
type shared struct {
	Options
	announce func(reading.Event)
	search   relocalization.Search
	budget   int // see AllowSearch
	pool     pool
	before   hypothesis // a hypothesis as it was before the current reading
	near     []int
}

// New takes over a filter that has no pose yet. Announce hears each event, again if a rewind repeats it.
func New(f *filter.Filter, options Options, announce func(reading.Event)) *Supervisor {
	s := &Supervisor{window: relocalization.NewWindow(), shared: &shared{Options: options, announce: announce}}
	s.anywhere, s.lost = &hypothesis{filter: *f, supervisor: s, sources: make([]source, 0, maxSources), scores: make([]score, 0, usualScan)}, true
	s.hypotheses = make([]*hypothesis, 0, 5*maxHypotheses) // a reading makes several of each, before they are pruned
	s.shared.pool.fill(s.anywhere)
	s.shared.before.copyFrom(s.anywhere)
	for range f.Config().Sensors {
		s.sensors = append(s.sensors, sensorRecord{outlierShare: firstOutlierShare, unmappedShare: firstUnmappedShare})
	}
	return s
}

// CopyFrom makes s equal to other, in s's own memory. The zero Supervisor can be copied into.
func (s *Supervisor) CopyFrom(other *Supervisor) {
	s.shared, s.standing, s.sensors = other.shared, other.standing, append(s.sensors[:0], other.sensors...)
	s.window.CopyFrom(&other.window)
	s.dropHypotheses()
	s.dropAnywhere()
	s.hypotheses = slices.Grow(s.hypotheses, maxHypotheses)
	for _, h := range other.hypotheses {
		s.hypotheses = append(s.hypotheses, s.copyOf(h))
	}
	if other.anywhere != nil {
		s.anywhere = s.copyOf(other.anywhere)
	}
}

func (s *Supervisor) copyOf(h *hypothesis) *hypothesis {
	c := s.shared.pool.take(h)
	c.supervisor = s
	return c
}

func (s *Supervisor) dropHypotheses() {
	for _, h := range s.hypotheses {
		s.shared.pool.put(h)
	}
	s.hypotheses = s.hypotheses[:0]
}

func (s *Supervisor) dropAnywhere() {
	if s.anywhere != nil {
		s.shared.pool.put(s.anywhere)
		s.anywhere = nil
	}
}

func (s *Supervisor) leader() *hypothesis {
	if len(s.hypotheses) == 0 {
		return s.anywhere
	}
	return s.hypotheses[0]
}

// Filter returns the most likely filter.
func (s *Supervisor) Filter() *filter.Filter { return &s.leader().filter }

// Outcome returns the filter whose history is the likeliest. That is the one without a pose, if the robot may be anywhere.
func (s *Supervisor) Outcome() *filter.Filter {
	if s.anywhere != nil && s.anywhereOdds > 1 {
		return &s.anywhere.filter
	}
	return s.Filter()
}

// Filters yields every filter.
func (s *Supervisor) Filters(yield func(*filter.Filter) bool) {
	for _, h := range s.hypotheses {
		if !yield(&h.filter) {
			return
		}
	}
	if s.anywhere != nil {
		yield(&s.anywhere.filter)
	}
}

// Located reports whether there is a pose to drive on.
func (s *Supervisor) Located() bool { return !s.lost }

// Patched reports whether the pose has needed a fault to fit, since it was set or found.
func (s *Supervisor) Patched() bool { return s.leader().patched < 1 }

// Predict moves every filter on to a later instant, in one step.
func (s *Supervisor) Predict(to geometry.Time) {
	wasFree := s.Filter().Motion.HeadingIsFree()
	for _, h := range s.hypotheses {
		h.predict(to)
	}
	if s.anywhere != nil {
		s.anywhere.predict(to)
	}
	// One dead reckoning serves all, so that neither the continuous pose nor the window jumps when the leader changes.
	if len(s.hypotheses) > 1 || s.anywhere != nil {
		for f := range s.Filters {
			f.Motion.SetReckoning(s.Filter().Motion.Reckoning())
		}
	}
	// A motion sensor that starts late needs a heading, and only a search can give one.
	if wasFree && !s.lost && !s.Filter().Motion.HeadingIsFree() && s.leader().headingUnknown() {
		s.Relocalize()
	}
	if s.explainContradictions() {
		s.normalize()
	}
	s.announceSensors()
}

// Correct fuses a reading that is stamped at the filters' time. The leader reports its verdicts.
func (s *Supervisor) Correct(c *filter.Correction, report filter.Report) {
	if c.Withheld {
		s.Filter().Correct(c, s.leader(), report)
		return
	}
	if !c.IsFix && len(c.Sightings.List) == 0 {
		s.weighEmpty(c)
		return
	}
	before := &s.shared.before
	for _, h := range s.hypotheses { // not those that the loop adds
		before.copyFrom(h)
		h.correct(c, report)
		report = nil
		if h.surprised() {
			s.explainSurprise(before, c)
			if h.correctedAt < c.Stamp {
				h.tailed = before.filter.Belief.PositionVariance()
			}
		} else if h.confirmed && !before.confirmed && before.patched == 1 { // see start.go
			s.explainTail(before, c, 0)
		}
		s.explainMatches(before, h)
	}
	if s.anywhere != nil {
		s.anywhere.correct(c, report)
	}
	if len(s.hypotheses) > 0 {
		s.weigh(c)
		s.aliased = s.aliased || s.mayBeAliased()
		s.endSlips()
		s.explainClock(c)
		s.explainTrends(c.Sensor)
		s.normalize()
	}
	s.considerElsewhere()
	s.conclude()
	s.reviewTagYaws(c.Sensor)
}

// Relocalize gives up the pose, and keeps the calibration.
func (s *Supervisor) Relocalize() {
	if s.anywhere == nil || !s.lost {
		s.dropAnywhere()
		s.beginDoubt(s.leader())
	}
	s.dropHypotheses()
	s.window.Clear()
	for i := range s.sensors {
		s.sensors[i].view.forget()
	}
	s.lost, s.aliased, s.startEnd, s.why, s.nextSearch = true, false, 0, relocalization.NothingSeen, 0
}

// MapChanged forgets all that refers to a landmark. The pose stays, as a hypothesis that the new map may overturn.
func (s *Supervisor) MapChanged() {
	s.window.Clear()
	for f := range s.Filters {
		f.ForgetLandmarks()
	}
	if s.anywhere == nil {
		s.beginDoubt(s.leader())
	}
	s.anywhere.sources = s.anywhere.sources[:0]
	for i := range s.sensors {
		s.sensors[i].ignoresYaws = false
		s.sensors[i].view.forget()
	}
	if s.lost {
		s.dropHypotheses()
	}
	for _, h := range s.hypotheses {
		h.sources, h.confirmed, h.pivot = h.sources[:0], false, -1
	}
	s.questionPose()
}

// Awaiting says in plain words why there is no pose.
func (s *Supervisor) Awaiting() string {
	if s.why == relocalization.Unique {
		return relocalization.Several.String()
	}
	return s.why.String()
}
