package integrity

import (
	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/motion"
)

// The hypotheses that are made from others.

// minParent is the least weight of a hypothesis that others are made from.
const minParent = 1e-3

// A match has settled the pose if its variance was so many times larger before, and its error could be more than harmless, in m.
const settled, harmless = 1.5, 0.3

// tailReadings is for how many readings after a stretch of dead reckoning a surprise teaches nothing.
const tailReadings = 4

// spawn adds a copy of a hypothesis, with a share of its weight.
func (s *Supervisor) spawn(parent *hypothesis, prior float64) *hypothesis {
	h := s.copyOf(parent)
	h.weight, h.unproven.weight, h.surprise = parent.weight*prior, parent.unproven.weight*prior, 0
	s.hypotheses = append(s.hypotheses, h)
	return h
}

// explainSurprise adds the hypotheses that the robot did not move as predicted, and gives them the reading.
// The parent is the surprised one as it was before that reading.
func (s *Supervisor) explainSurprise(parent *hypothesis, c *filter.Correction) {
	if s.shared.SlipsKnown || parent.weight < minParent || parent.severity == 1 || s.anywhereOdds > 1 {
		return
	}
	since := parent.correctedAt
	if parent.surprise > 0 {
		since = min(since, parent.surpriseSince)
	}
	unseen := max(c.Stamp.SecondsSince(since), 0.1)

	s.explainTail(parent, c, unseen)
	if c.IsFix && c.Fix.HasPosition && !parent.filter.Motion.Unaided() { // else nothing tells a step from motion
		prior := min(stepRate*unseen, tailShare)
		if !parent.confirmed { // it may have stepped at any time before
			prior = tailShare
		}
		h := s.spawn(parent, prior)
		h.filter.FixSensor(c.Sensor).StepBias(&h.filter.Belief, stepVariance)
		h.correct(c, nil)
	}

	// A given pose that does not fit was wrong from the start. Without odometry, nothing can slip.
	if !parent.confirmed || parent.filter.Motion.Unaided() {
		return
	}
	s.explainSlip(parent, c, since, unseen)
	if parent.seesHeading { // then changed wheels show at once, and calibration follows them
		return
	}
	if h := s.changeWheels(parent); h != nil {
		h.correct(c, nil)
	}
}

// explainMatches adds the hypothesis that one or two sightings without ids were clutter, where they have settled a vague pose.
// The parent is h as it was before them.
func (s *Supervisor) explainMatches(parent, h *hypothesis) {
	matches := 0
	for i := range h.scores {
		if o := &h.scores[i]; o.fused && !o.anonymous {
			return
		} else if o.fused {
			matches++
		}
	}
	if matches == 0 || matches > 2 || parent.weight < minParent || parent.filter.Belief.PositionVariance() < max(settled*h.filter.Belief.PositionVariance(), harmless*harmless) {
		return
	}
	ignoring := s.spawn(parent, 1)
	ignoring.scores, ignoring.prior = append(ignoring.scores, h.scores...), h.prior
	for i := range ignoring.scores {
		ignoring.scores[i].inPlace, ignoring.scores[i].fused = 0, false
	}
}

// explainTail adds the hypothesis that the pose was further off than its covariance said, after so many seconds uncorrected.
func (s *Supervisor) explainTail(parent *hypothesis, c *filter.Correction, unseen float64) {
	tail := tailShare * min(unseen/tailTime, 1)
	if !parent.confirmed {
		tail = 2 * tailShare
	}
	// Only what has been added since the last tail gets another. Else clutter, which surprises again and again, would lose the pose.
	if tail *= 1 - parent.tailed/parent.filter.Belief.PositionVariance(); !(tail > 0) || s.shared.SlipsKnown {
		return
	}
	h := s.spawn(parent, tail)
	P := h.filter.Belief.PoseCovariance()
	if yaw := P[belief.Yaw]; c.IsFix && !c.Fix.HasPosition { // it says nothing of the part of the position that does not depend on it
		P = mat3.Matrix{}
		P.AddOuter(1/yaw[belief.Yaw], yaw)
	}
	P = P.Times(tailVariance - 1)
	if !parent.confirmed && showsPosition(c) {
		P = P.Plus(*mat3.Diagonal(num.Square(startMiss), num.Square(startMiss), num.Square(startTurn)))
	}
	h.filter.AddPoseNoise(&P)
	h.holdFor, h.patched, h.patchedAt, h.tailed = tailReadings, h.patched*tail, c.Stamp, 0
	h.correct(c, nil)
}

// explainContradictions adds, for motion sensors that have begun to contradict each other, the hypotheses that one is faulty.
// It reports whether it added any.
func (s *Supervisor) explainContradictions() (added bool) {
	for _, h := range s.hypotheses {
		c, ok := h.filter.Motion.Contradiction()
		switch {
		case !ok || h.weight < minParent:
		case !c.Gyro:
			s.setAside(h, c.Second, &c, 0.5)
			s.setAside(h, c.First, &c, 0.5)
			h.weight, added = h.weight*bothRight, true
		case h.filter.Config().Global(): // else nothing could ever decide
			s.setAside(h, c.Second, &c, gyroFault)
			added = true
		}
	}
	return added
}

// setAside adds the hypothesis that a motion sensor is faulty. The parent may already have followed it by their difference.
func (s *Supervisor) setAside(parent *hypothesis, sensor int, c *motion.Contradiction, prior float64) {
	h := s.spawn(parent, prior)
	h.filter.Motion.SetAside(sensor)
	shift := num.Square(c.Difference[motion.Forward]) + num.Square(c.Difference[motion.Sideways])
	h.filter.AddPoseNoise(mat3.Diagonal(shift, shift, num.Square(c.Difference[motion.Turn])))
	h.filter.Motion.RestartNoiseLearning(&h.filter.Belief)
}
