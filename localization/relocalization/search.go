package relocalization

import (
	"cmp"
	"math"
	"slices"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
)

// Finding is the outcome of a search.
type Finding uint8

// The findings.
const (
	NothingSeen Finding = iota
	TooFew
	Contradictory
	Several
	Unfinished
	Unique
)

// String says why there is no pose.
func (f Finding) String() string {
	return [...]string{
		"no landmark of the map has been seen, and no fix has come",
		"what has been seen does not fix both position and heading yet: more landmarks, or some driving, will",
		"what has been seen fits no place in the map",
		"what has been seen fits more than one place in the map",
		"the map is still being searched",
		"",
	}[f]
}

const (
	// maxFoundYaw is the largest standard deviation of heading, in rad, with which a pose counts as found.
	maxFoundYaw = 0.3
	// maxFoundParallax is that of a position from bearings alone, as a share of the distance to the nearest landmark.
	// Near the circle through three landmarks it is far larger, and a linear filter would settle anywhere on that circle.
	maxFoundParallax = 0.5
	// caution multiplies the variance of a found pose, since observations share more error than their model says.
	caution = 2.0
	// strongPattern is how many points without ids must fit a pose that anything speaks against.
	strongPattern = 7
	// loosePattern is the error of the position, in m, beyond which any number of them could fit by chance.
	loosePattern = 0.5
	// misread is the share of the sightings that a pose which rests on few landmarks may leave unexplained.
	misread = 0.1
	// wayError is the share by which the way that ranges alone show may differ from that of dead reckoning, unless its scale is vaguer.
	wayError = 0.3
	// rivalMargin is by how many observations the best pose must beat any other. Points without ids may fit by chance,
	// so it needs more if their pattern is weak, and more still if one that it cannot explain shows that other things stand about.
	rivalMargin, weakMargin, clutterMargin = 0.9, 1.6, 2.6
)

// Result is what a search found. The pose is that of the filter's pose states, at its time.
type Result struct {
	Finding       Finding
	Pose          geometry.Pose
	Covariance    mat3.Matrix
	Newest        geometry.Time // of the observations that it explains
	Anonymous     bool          // it rests on points without ids
	Weak          bool          // it rests on a small or loose pattern of points without ids
	UsedHeading   bool          // a source of headings alone was among the observations
	Work, AllWork int           // of this call, and of the whole search; ten take about a microsecond
}

// Search is the working memory of searches. It tries every pose that some observations suggest, refines each by
// robust least squares over all of them, and trusts the best only if it has no rival.
type Search struct {
	filter       *filter.Filter
	observations []observation
	total        float64     // their weight
	seen         int         // how often they were made
	best         []candidate // best first
	work         int
	positionOnly bool // nothing can show the heading, so the position alone is looked for

	near, pairs, claimed []int
	// byState is, for each state, the second derivative of the last fit's cost by that state and the pose.
	byState []mat3.Vector
	spread  mat3.Matrix // the covariance of the best pose, from the observations' own errors
	dF      ekf.Jacobian
}

// Run searches the filter's map for the observations of a window. It moves no estimate.
// After about so much work it is Unfinished, and the next call for that window goes on from there.
func (s *Search) Run(f *filter.Filter, w *Window, budget int) Result {
	s.filter, s.observations, s.best, s.work, s.total, s.seen = f, w.list, s.best[:0], 0, 0, 0
	if w.Len() == 0 {
		w.progress.clear()
		return Result{Finding: NothingSeen}
	}
	named := false
	s.positionOnly = f.Motion.HeadingIsFree() && !slices.ContainsFunc(w.list, func(o observation) bool { return o.Sighting.HasBearing || o.Fix.HasYaw })
	useYaws := !w.hasTwoLandmarks() // points need no faith in the map's yaws
	for i := range s.observations {
		s.observations[i].ignored = s.observations[i].IsTagYaw() && !useYaws
		if s.observations[i].ignored {
			continue
		}
		s.total, s.seen = s.total+s.observations[i].weight(), s.seen+s.observations[i].seen
		named = named || !s.observations[i].anonymous()
	}
	needed := 0.9
	if !named { // any three points fit somewhere in a large map
		needed = s.pattern(4)
	}
	p := &w.progress
	if !p.active && s.total >= needed {
		p.active = true
		s.propose(p)
	}
	swept := s.Sweep(f.Landmarks(), w, budget)
	finished := p.sweep.count == 0 && s.refine(p, budget-swept)
	result := Result{Finding: Unfinished, Anonymous: !named, Work: swept + s.work, AllWork: p.work + s.work}
	if p.work += s.work; !finished {
		return result
	}
	crowded := p.sweep.crowded()
	p.clear()
	result.Finding = TooFew
	if len(s.best) > 0 {
		result.Pose, result.Newest = s.best[0].pose, s.best[0].newest
		if result.Finding = s.judge(named, needed, &result); crowded && result.Finding == Unique {
			result.Finding = Several
		}
	}
	result.UsedHeading = slices.ContainsFunc(w.list, func(o observation) bool { return o.IsFix() && !o.Fix.HasPosition && !o.ignored })
	return result
}

// refine tries proposals for about so much work, beside the best of the earlier calls, and reports whether none is left.
func (s *Search) refine(p *progress, budget int) bool {
	reckoned := s.filter.Motion.Reckoning().Pose
	for _, mapFromReckoned := range p.best {
		s.try(mapFromReckoned.Compose(reckoned), false)
	}
	slices.SortStableFunc(p.proposals, func(a, b proposal) int { return cmp.Compare(a.cost, b.cost) })
	tried := 0
	for ; tried < len(p.proposals) && (tried == 0 || s.work < budget); tried++ {
		s.try(p.proposals[tried].frame.Compose(reckoned), p.proposals[tried].rough)
		// The likeliest shapes come first. If so many of them tie, the map repeats itself, and the rest would tie too.
		if p.proposals[tried].cost > 0 && len(s.best) == maxCandidates && s.best[maxCandidates-1].score > s.best[0].score-rivalMargin {
			p.proposals = p.proposals[:tried+1]
		}
	}
	p.proposals, p.best = slices.Delete(p.proposals, 0, tried), p.best[:0]
	for i := range s.best {
		p.best = append(p.best, s.best[i].pose.Compose(reckoned.Inverse()))
	}
	return len(p.proposals) == 0
}

// pattern is a number of points, or all that the map has.
func (s *Search) pattern(points int) float64 {
	return float64(min(points, len(s.filter.Landmarks().Landmarks())))
}

func (s *Search) judge(named bool, needed float64, result *Result) Finding {
	best := s.best[0]
	switch {
	case best.support < 0.6*s.total || !named && best.support < 0.75*s.total:
		return Contradictory
	case best.support < needed || best.rows < belief.PoseStates || best.rows < 5 && best.support < s.total && float64(best.seen) < (1-misread)*float64(s.seen),
		!s.covarianceOf(&best, &result.Covariance), best.support < 2 && !s.hasPositionFix():
		return TooFew
	case !s.positionOnly && math.Abs(s.shownWay(&best)-1) > max(wayError, 3*s.filter.Motion.Reckoning().ScaleSigmaSince(&s.observations[0].from)):
		return Contradictory
	}
	finding, margin := Unique, rivalMargin
	result.Weak = !named && (best.support < s.pattern(strongPattern) || result.Covariance[0][0]+result.Covariance[1][1] > num.Square(loosePattern))
	switch clutter := !named && best.support < s.total; {
	case clutter && result.Weak:
		finding, margin = TooFew, clutterMargin
	case clutter:
		margin = clutterMargin
	case result.Weak:
		margin = weakMargin
	}
	for _, rival := range s.best[1:] {
		if rival.score > best.score-margin {
			return Several
		}
	}
	return finding
}

func (s *Search) hasPositionFix() bool {
	for i := range s.observations {
		if s.observations[i].Fix.HasPosition {
			return true
		}
	}
	return false
}

// covarianceOf gives a candidate's covariance from the observations' own errors, and whether that is small enough.
func (s *Search) covarianceOf(c *candidate, covariance *mat3.Matrix) bool {
	s.fit(c, 0, true)
	var ok bool
	if s.spread, ok = c.information.Inverse(); !ok {
		return false
	}
	*covariance = s.spread.Times(caution)
	yaw := covariance[belief.Yaw][belief.Yaw]
	for state := belief.PoseStates; state < len(s.byState); state++ {
		yaw += num.Square(mat3.Dot(s.spread[belief.Yaw], s.byState[state])) * s.filter.Belief.Variance(state)
	}
	if s.positionOnly {
		return true
	}
	// An uncertain heading bends the distribution of the position into an arc, which an ellipse must be wider to hold.
	bend := yaw * (covariance[0][0] + covariance[1][1])
	covariance[0][0], covariance[1][1] = covariance[0][0]+bend, covariance[1][1]+bend
	return yaw < num.Square(maxFoundYaw) && covariance[0][0]+covariance[1][1] < num.Square(maxFoundParallax*s.bearingDistance(c))
}

// bearingDistance is how far the nearest landmark is, if a candidate rests on bearings alone; else +Inf.
func (s *Search) bearingDistance(c *candidate) float64 {
	nearest := math.Inf(1)
	for i := range s.observations {
		switch o := &s.observations[i]; {
		case o.Sighting.HasRange || o.Fix.HasPosition:
			return math.Inf(1)
		case o.Sighting.HasBearing:
			nearest = min(nearest, geometry.Distance(c.pose, s.place(o)))
		}
	}
	return nearest
}

// Adopt resets the pose of the filter that was searched, or of a copy of it, to the last result, which must be Unique.
// The pose was fitted with the calibration as it stands, so it becomes correlated with that.
func (s *Search) Adopt(f *filter.Filter, found *Result) {
	f.ResetPose(found.Pose, &found.Covariance)
	for state := belief.PoseStates; state < len(s.byState); state++ {
		if s.byState[state] != (mat3.Vector{}) {
			by := s.spread.Apply(s.byState[state])
			s.dF.Clear(belief.PoseStates)
			s.dF.Add(state, -by[0], -by[1], -by[2])
			f.Belief.Transform(belief.X, &s.dF)
		}
	}
}
