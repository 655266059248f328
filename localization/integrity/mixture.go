package integrity

import (
	"math"
	"slices"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/kalman"
)

const (
	// A Gaussian with the moments of a mixture holds a second mode inside its 99.9 % ellipsoid only if that has a weight of 6 %.
	// So in the covariance a hypothesis counts coverBoost times, up to coverWeight.
	coverBoost, coverWeight = 25, 0.1
	// minPublished is the weight below which a hypothesis makes no difference.
	minPublished = 2e-4

	// wholeMapOdds are those of being anywhere beyond which the covariance may cover the whole map.
	wholeMapOdds = 0.01

	// Likely hypotheses that are farther apart than this, in m and in NIS, leave no pose to drive on.
	splitWeight, splitDistance, splitNIS = 0.1, 3.0, 100
)

// State returns how far the pose can be trusted at an instant.
func (s *Supervisor) State(now geometry.Time) State {
	switch {
	case !s.hadPose:
		return Waiting
	case s.lost:
		return Lost
	}
	return s.hypotheses[0].state(now)
}

// split reports whether likely hypotheses lie far apart.
func (s *Supervisor) split() bool {
	return slices.ContainsFunc(s.hypotheses[1:], func(h *hypothesis) bool { return h.weight > splitWeight && h.farFrom(s.leader()) })
}

func (h *hypothesis) farFrom(other *hypothesis) bool {
	a, b := &h.filter.Belief, &other.filter.Belief
	if geometry.Distance(a.Pose(), b.Pose()) <= splitDistance {
		return false
	}
	own, others := a.PoseCovariance(), b.PoseCovariance()
	nis, _ := separation(a.Pose(), b.Pose(), &own, &others)
	return nis > splitNIS
}

// Pose gives the mean of the mixture at an instant, and a covariance that covers each hypothesis.
// Ahead is the leader's extrapolation to that instant.
func (s *Supervisor) Pose(stamp geometry.Time, ahead *filter.Extrapolation, pose *geometry.Pose, covariance *geometry.Covariance) {
	if s.leader().pose(stamp, ahead, pose, covariance); len(s.hypotheses) > 1 && s.hypotheses[1].weight > minPublished {
		s.mix(stamp, ahead, pose, covariance)
	}
	if s.anywhereOdds > doubtful {
		s.coverAnywhere(covariance)
	}
}

// coverAnywhere widens a covariance for the hypothesis of being anywhere, while a source is steadily wrong and nothing
// has borne the pose out since. If it is right after all, the robot is at the fix, or on a circle about the landmark.
// It could be by any landmark if a view has vanished, or if the pose has needed a fault to fit what raised the doubt.
func (s *Supervisor) coverAnywhere(covariance *geometry.Covariance) {
	h, pose, reach := s.leader(), s.Filter().Belief.Pose(), 0.0
	for i := range h.sources {
		switch r := &h.sources[i]; {
		case r.heading || r.faulty <= 0.5 || r.seenBefore <= h.correctedAt || r.seenAt.SecondsSince(r.faultySince) < burstTime:
		case r.landmark < 0:
			reach = max(reach, math.Hypot(r.offset[0], r.offset[1]))
		default:
			reach = max(reach, geometry.Distance(pose, h.filter.Landmarks().Place(r.landmark))+geometry.Distance(pose, r.at))
		}
	}
	vanished := slices.ContainsFunc(s.sensors, func(r sensorRecord) bool { return r.view.gap.open && r.view.flicker < steadyView })
	if s.anywhereOdds > wholeMapOdds && h.filter.Landmarks() != nil && (vanished || h.patchedAt > s.doubtSince) {
		reach = max(reach, h.filter.Landmarks().Span())
	}
	if reach > 0 {
		weight := 2 * min(coverBoost*s.anywhereOdds, coverWeight) // position and heading may both be off
		for i, size := range [...]float64{reach, reach, math.Pi} {
			covariance[i][i] += weight * size * size
		}
	}
}

func (h *hypothesis) pose(stamp geometry.Time, ahead *filter.Extrapolation, pose *geometry.Pose, covariance *geometry.Covariance) {
	if h.filter.Pose(ahead, pose, covariance); h.slipping() {
		Q := h.slipNoise(math.Abs(stamp.SecondsSince(h.filter.Time())))
		*covariance = geometry.Covariance(Q.Plus(mat3.Matrix(*covariance)))
	}
}

// mix takes the leader's pose and covariance.
func (s *Supervisor) mix(stamp geometry.Time, ahead *filter.Extrapolation, pose *geometry.Pose, covariance *geometry.Covariance) {
	var offsets [maxHypotheses]mat3.Vector // from the leader
	covariances := [maxHypotheses]geometry.Covariance{*covariance}
	var mean mat3.Vector
	count := 1
	for ; count < len(s.hypotheses) && s.hypotheses[count].weight > minPublished; count++ {
		var own geometry.Pose
		// Over a fraction of a step, filters that use the same sensors differ too little in their motion to read it again.
		h, motion := s.hypotheses[count], ahead
		if !h.usesSameSensors(s.leader()) || h.filter.Motion.Unaided() {
			var other filter.Extrapolation
			h.filter.Extrapolate(stamp, &other)
			motion = &other
		}
		h.pose(stamp, motion, &own, &covariances[count])
		offsets[count] = geometry.Difference(own, *pose)
		if !h.farFrom(s.leader()) { // the robot is at one of two far places, not between them
			mean = mean.Plus(offsets[count].Times(h.weight))
		}
	}
	var sum mat3.Matrix
	total := 0.0
	for i, h := range s.hypotheses[:count] {
		sum.AddOuter(max(h.weight, min(coverBoost*h.weight, coverWeight)), offsets[i].Minus(mean))
		own := mat3.Matrix(covariances[i])
		sum = sum.Plus(own.Times(h.weight))
		total += h.weight
	}
	*covariance = geometry.Covariance(sum.Times(1 / total))
	for r := range covariance {
		covariance[r][r] *= 1 + 1e-9 // far modes must not round it into a singular matrix
	}
	*pose = geometry.Pose{X: pose.X + mean[0], Y: pose.Y + mean[1], Yaw: kalman.WrapAngle(pose.Yaw + mean[2])}
}
