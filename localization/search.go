package localization

import (
	"math"
	"slices"

	"landmark_ekf/localization/kalman"
)

// finding is the outcome of a search.
type finding uint8

const (
	noClues finding = iota
	tooFew
	contradictory
	several
	unique
)

func (f finding) String() string {
	return [...]string{
		"no landmark of the map has been seen, and no fix has come",
		"what has been seen does not fix both position and heading yet: more landmarks, or some driving, will",
		"what has been seen fits no place in the map",
		"what has been seen fits more than one place in the map",
		"",
	}[f]
}

const (
	// maxFoundYaw is the most doubt in heading, in rad, with which a pose is handed to the filter.
	maxFoundYaw = 0.3
	// foundCaution multiplies the variance of a found pose, since clues share more error than their model says.
	foundCaution  = 2.0
	clueGate      = 5.0 // normalized innovation squared, for each row, up to which a clue fits
	maxHypotheses = 8
	// strongPattern is how many points without ids must fit a pose that anything speaks against.
	strongPattern = 7
	// rivalMargin is by how many clues the best pose must beat any other. Without ids it needs more, once
	// a clue that it cannot explain shows that other things stand about.
	rivalMargin, namelessMargin = 0.9, 1.6
)

// hypothesis is a pose of the base, now, that explains some clues.
type hypothesis struct {
	pose        Pose
	information square3
	support     float64 // the weight of the clues that fit
	score       float64 // the same, less how badly they fit
	rows        int     // of those clues
}

// search finds the poses that explain the clues. It tries every pose that some of them suggest, refines each by robust
// least squares over all of them, and trusts the best only if it has no rival.
type search struct {
	filter  *filter
	clues   []clue
	total   float64 // their weight
	best    []hypothesis
	work    int // evaluations of a clue
	near    []int
	pairs   []int
	claimed []int
	// pull is, for each state, the gradient of the last fit's cost by that state and the pose.
	pull  [][maxRows]float64
	doubt square3 // of the pose that was found, from the clues' own errors
}

type searchResult struct {
	finding    finding
	pose       Pose
	covariance square3
	support    float64
	weak       bool // it rests on a small pattern of points without ids
}

func (s *search) run(f *filter, clues []clue) searchResult {
	s.filter, s.clues, s.best, s.work, s.total = f, clues, s.best[:0], 0, 0
	named := false
	for i := range clues {
		s.total += clues[i].weight()
		named = named || !clues[i].nameless()
	}
	if len(clues) == 0 {
		return searchResult{finding: noClues}
	}
	// Any three points fit somewhere in a large map.
	needed, margin := 0.9, rivalMargin
	if !named {
		needed = float64(min(4, len(f.config.Map.landmarks)))
	}
	if s.total >= needed {
		s.suggest()
	}
	if len(s.best) == 0 {
		return searchResult{finding: tooFew}
	}
	best := s.best[0]
	result := searchResult{finding: tooFew, pose: best.pose, support: best.support}
	if best.support < 0.6*s.total || !named && best.support < 0.75*s.total {
		result.finding = contradictory
		return result
	}
	if best.support < needed || best.rows < poseStates || best.rows < 5 && best.support < s.total || !s.covarianceOf(&best, &result.covariance) {
		return result
	}
	if best.support < 2 && s.onlySightings() {
		return result
	}
	if result.finding, result.weak = unique, !named && best.support < float64(min(strongPattern, len(f.config.Map.landmarks))); !named && best.support < s.total {
		margin = namelessMargin
		if result.weak {
			result.finding = tooFew
		}
	}
	for _, rival := range s.best[1:] {
		if rival.score > best.score-margin {
			result.finding = several
		}
	}
	return result
}

func (s *search) onlySightings() bool {
	for i := range s.clues {
		if s.clues[i].fix.hasPosition {
			return false
		}
	}
	return true
}

// covarianceOf gives a hypothesis's covariance from the clues' own errors, and whether it is small enough to hand over.
func (s *search) covarianceOf(h *hypothesis, covariance *square3) bool {
	s.fit(h, 0, true)
	var ok bool
	if s.doubt, ok = invert(&h.information); !ok {
		return false
	}
	for i := range poseStates {
		covariance[i] = motion(s.doubt[i]).times(foundCaution)
	}
	yaw := covariance[stateYaw][stateYaw]
	for state := poseStates; state < len(s.pull); state++ {
		yaw += square(dot(s.doubt[stateYaw], s.pull[state])) * s.filter.belief.variance(state)
	}
	// A doubt in heading bends the doubt in position into an arc, which an ellipse must be wider to hold.
	bend := yaw * (covariance[0][0] + covariance[1][1])
	covariance[0][0], covariance[1][1] = covariance[0][0]+bend, covariance[1][1]+bend
	return yaw < square(maxFoundYaw)
}

// tieToCalibration adds to the seated pose what it owes to each calibration state.
func (s *search) tieToCalibration(f *filter) {
	h := &f.scratch.sparse
	for state := poseStates; state < len(s.pull); state++ {
		if s.pull[state] != [maxRows]float64{} {
			h.clear(poseStates)
			h.add(state, motion(apply(&s.doubt, s.pull[state])).times(-1))
			f.belief.shear(stateX, h)
		}
	}
}

// try refines a pose, and keeps it among the best. A rough start is first drawn in by every clue, however far off.
func (s *search) try(pose Pose, rough bool) {
	if s.known(pose) >= 0 {
		return
	}
	h, reach := hypothesis{pose: pose}, 1.0
	if rough {
		reach = 1e4
	}
	for range 16 {
		step := s.fit(&h, reach, false)
		if shrink := 1 / max(1, math.Abs(step[stateYaw])/0.7); shrink < 1 {
			step = motion(step).times(shrink)
		}
		h.pose = Pose{h.pose.X + step[stateX], h.pose.Y + step[stateY], kalman.WrapAngle(h.pose.Yaw + step[stateYaw])}
		if reach == 1 && dot(step, apply(&h.information, step)) < 0.01 {
			break
		}
		reach = max(1, reach/10)
	}
	if s.fit(&h, 0, false); !h.pose.valid() || h.support == 0 {
		return
	}
	if twin := s.known(h.pose); twin >= 0 {
		if s.best[twin].score >= h.score {
			return
		}
		s.best = append(s.best[:twin], s.best[twin+1:]...)
	}
	s.best = append(s.best, h)
	for i := len(s.best) - 1; i > 0 && s.best[i].score > s.best[i-1].score; i-- {
		s.best[i], s.best[i-1] = s.best[i-1], s.best[i]
	}
	s.best = s.best[:min(len(s.best), maxHypotheses)]
}

// known returns the hypothesis whose own uncertainty covers a pose, or -1.
func (s *search) known(pose Pose) int {
	for i := range s.best {
		h := &s.best[i]
		apart := [maxRows]float64{pose.X - h.pose.X, pose.Y - h.pose.Y, kalman.WrapAngle(pose.Yaw - h.pose.Yaw)}
		if dot(apart, apply(&h.information, apart)) < 9 && math.Abs(apart[stateYaw]) < 2*maxFoundYaw {
			return i
		}
	}
	return -1
}

// fit scores a hypothesis and returns a Gauss-Newton step. Clues beyond reach times their gate lose their pull, and with
// a reach of 0 only those that fit have any. With ties, it also fills in s.pull.
func (s *search) fit(h *hypothesis, reach float64, ties bool) (step [maxRows]float64) {
	f := s.filter
	*h = hypothesis{pose: h.pose}
	if ties {
		s.pull = append(s.pull[:0], make([][maxRows]float64, f.belief.size())...)
	}
	var gradient [maxRows]float64
	s.claimed = s.claimed[:0]
	for i := range s.clues {
		c := &s.clues[i]
		r, ok := s.evaluate(c, h.pose)
		if !ok {
			continue
		}
		misfit := 0.0
		for row := range r.rows {
			misfit += square(r.innovation[row]) / (r.own[row] + r.shared[row]) / (clueGate * float64(r.rows))
		}
		weight := 0.0
		if misfit < 1 && s.firstClaim(i) {
			h.support, h.score, h.rows, weight = h.support+c.weight(), h.score+c.weight()*(1-misfit), h.rows+r.rows, 1
		}
		if reach > 0 {
			weight = 1 / (1 + square(misfit/reach))
		}
		for row := range r.rows {
			k := weight / r.own[row]
			addOuter(&h.information, k, r.byPose[row])
			gradient = motion(gradient).plus(motion(r.byPose[row]).times(k * r.innovation[row]))
			for column := poseStates; ties && column < f.problem.h.columns; column++ {
				pull := &s.pull[f.problem.h.state[column]]
				*pull = motion(*pull).plus(motion(r.byPose[row]).times(k * f.problem.h.weight[column][row]))
			}
		}
	}
	damped := h.information
	for i := range poseStates {
		damped[i][i] = damped[i][i]*(1+1e-6) + 1e-6
	}
	if inverse, ok := invert(&damped); ok {
		step = apply(&inverse, gradient)
	}
	return step
}

// firstClaim reports whether a clue may count for the landmark that it fits: of points without ids, only one can be it.
func (s *search) firstClaim(clue int) bool {
	c := &s.clues[clue]
	if c.nameless() && slices.Contains(s.claimed, c.landmark) {
		return false
	}
	s.claimed = append(s.claimed, c.landmark)
	return true
}

// evaluate holds a clue against a pose. A clue without an id takes the nearest landmark, if there is one.
func (s *search) evaluate(c *clue, pose Pose) (reduced, bool) {
	f, core := s.filter, &s.filter.core.now
	if c.weight() == 0 {
		return reduced{}, false
	}
	if c.nameless() {
		if c.landmark = s.nearest(c, pose.Compose(core.reckoning.pose.Inverse())); c.landmark < 0 {
			return reduced{}, false
		}
	}
	s.work += 10
	t := c.timing
	t.shift, t.delay = core.reckoning.pose.Between(c.from.pose), f.value(t.offset)+f.value(f.lead)
	c.age = core.time.secondsSince(c.stamp)
	c.source.state(&c.observation, t)
	r := f.problem.reduce(&f.belief, pose)
	if c.sighting.HasRange { // calibration's share grows with the predicted range, and would excuse any pose far enough away
		r.shared[0] = min(r.shared[0], square(0.3*c.sighting.Range+0.1))
	}
	position, yaw := core.reckoning.driftSince(&c.from)
	for row := range r.rows {
		by := r.byPose[row]
		// The pose's own column has the lever from now to then in it; drift turns the robot as it stood then.
		sin, cos := math.Sincos(pose.Yaw)
		dx, dy := cos*t.shift.X-sin*t.shift.Y, sin*t.shift.X+cos*t.shift.Y
		r.own[row] += position*(by[0]*by[0]+by[1]*by[1]) + yaw*square(by[2]+by[0]*dy-by[1]*dx)
	}
	return r, within(maxVariance, r.innovation[:]...)
}

// nearest returns the landmark closest to where a clue's point falls in the map, or -1 if none is within its tolerance.
func (s *search) nearest(c *clue, mapFromReckoned Pose) int {
	at, landmarks := mapFromReckoned.Compose(c.point), s.filter.config.Map
	s.work++
	s.near, _ = landmarks.near(at.X, at.Y, s.toleranceOf(c), s.near[:0], 64)
	nearest, least := -1, math.Inf(1)
	for _, i := range s.near {
		if apart := square(landmarks.landmarks[i].X-at.X) + square(landmarks.landmarks[i].Y-at.Y); apart < least {
			nearest, least = i, apart
		}
	}
	return nearest
}

// toleranceOf is how far a clue's point may lie from its landmark, with the drift since it was seen.
func (s *search) toleranceOf(c *clue) float64 {
	position, yaw := s.filter.core.now.reckoning.driftSince(&c.from)
	return c.tolerance + 2*math.Sqrt(position+yaw*square(c.sighting.Range))
}
