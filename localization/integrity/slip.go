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

// explainSlip adds the hypotheses that the robot has slipped or been pushed since an instant, so many seconds ago, and still is.
func (s *Supervisor) explainSlip(parent *hypothesis, c *filter.Correction, since geometry.Time, unseen float64) {
	for _, severity := range [...]float64{1, mildSlip} {
		prior := min(slipRate*unseen, slipMax)
		if slices.ContainsFunc(s.hypotheses, func(h *hypothesis) bool { return h.severity == severity && h.weight > parent.weight*prior }) {
			continue
		}
		h := s.spawn(parent, prior)
		h.severity, h.patched, h.patchedAt = severity, h.patched*prior, c.Stamp
		h.beginSlip(since)
		// Unseen, the wheels may have spun for any part of the way.
		way := geometry.Pose{Yaw: h.filter.Belief.Pose().Yaw}.Compose(h.filter.Motion.Reckoning().Pose.Between(h.corrected.Pose))
		var Q mat3.Matrix
		Q.AddOuter(num.Square(wayShare), mat3.Vector{way.X, way.Y})
		h.filter.AddPoseNoise(&Q)
		h.addSlip(min(unseen, 1/slipEndRate))
		h.correct(c, nil)
	}
}

// slipNoise returns the process noise of so many seconds of slipping.
func (h *hypothesis) slipNoise(seconds float64) mat3.Matrix {
	m, seconds := &h.filter.Motion, seconds*h.severity*h.severity
	speed, turning := m.Rates()
	yaw, along := num.Hypot(slipYawNoise, slipShare*turning), slipShare*speed
	if m.HasGyro() {
		yaw = feltTurn * slipYawNoise
	}
	Q := *mat3.Diagonal(num.Square(slipNoise)*seconds, num.Square(slipNoise)*seconds, yaw*yaw*seconds)
	sin, cos := math.Sincos(h.filter.Belief.Value(belief.Yaw))
	if Q.AddOuter(along*along*seconds, mat3.Vector{cos, sin}); h.headingUnknown() {
		Q.AddOuter(along*along*seconds, mat3.Vector{-sin, cos})
	}
	return Q
}

// addSlip adds that noise.
func (h *hypothesis) addSlip(seconds float64) {
	Q, b := h.slipNoise(seconds), &h.filter.Belief
	h.addSwing(&Q, seconds)
	h.filter.AddPoseNoise(&Q)
	switch yaw := b.Value(belief.Yaw); {
	// A linear filter would settle on any heading, so only a search may give one. So too where the given one may be the cause.
	case h.headingUnknown() || h.severity == 1 && !h.verified && h.supervisor.anywhere != nil:
		b.Reset(belief.Yaw, yaw, math.Pi*math.Pi/3)
	// A robot that slips does not move the way that it faces, so its track says nothing of its heading.
	case !h.swings():
		b.Reset(belief.Yaw, yaw, b.Variance(belief.Yaw)+h.unseenTurn(seconds))
	}
}

// keepHeadingOpen takes back what a reading of ranges or position has made of the heading during a slip. It seems to show
// that through the way which the wheels report during its delay, and that way is false.
func (h *hypothesis) keepHeadingOpen() {
	if !h.filter.Motion.HasGyro() && !slices.ContainsFunc(h.scores, func(o score) bool { return o.heading || o.showsHeading }) {
		h.filter.Belief.Reset(belief.Yaw, h.prior.pose.Yaw, h.prior.covariance[belief.Yaw][belief.Yaw])
	}
}

// swings reports whether one landmark alone is watching the slip. One that is merely the first after a blind stretch is not.
func (h *hypothesis) swings() bool { return h.pivot >= 0 && h.wary == 0 && !h.drifted() }

// addSwing allows for what a lone landmark cannot show: the robot may have gone round it as fast as it was seen to slip.
func (h *hypothesis) addSwing(Q *mat3.Matrix, seconds float64) {
	if !h.swings() {
		return
	}
	pose, pivot := h.filter.Belief.Pose(), h.filter.Landmarks().Place(h.pivot)
	lasted := max(h.filter.Time().SecondsSince(h.fault.since), seconds)
	angle := num.Hypot(h.fault.miss.X, h.fault.miss.Y) / max(geometry.Distance(pose, pivot), 1)
	Q.AddOuter(2*angle*angle*seconds/lasted, mat3.Vector{pivot.Y - pose.Y, pose.X - pivot.X, 1})
}

// unseenTurn is what so many more seconds of a slip add to the variance of a heading that nothing shows.
// The wheels may have missed one share of the turn all along, so that grows faster than a random walk.
func (h *hypothesis) unseenTurn(seconds float64) float64 {
	if h.filter.Motion.HasGyro() || h.seesHeading {
		return 0
	}
	_, turning := h.filter.Motion.Rates()
	lasted := max(h.filter.Time().SecondsSince(h.fault.since), seconds)
	return num.Square(slipShare*turning) * seconds * (2*lasted - seconds)
}

// spreadSlip adds a known slip's share of noise, for a step of span seconds up to an instant.
func (h *hypothesis) spreadSlip(slip *reading.Event, to geometry.Time, span float64) {
	if to > slip.Since && to <= slip.Stamp {
		share := span / slip.Stamp.SecondsSince(slip.Since)
		h.filter.AddPoseNoise(mat3.Diagonal(share*num.Square(slip.Distance), share*num.Square(slip.Distance), share*num.Square(slip.Turn)))
	}
}

func (h *hypothesis) headingUnknown() bool {
	return h.filter.Belief.Variance(belief.Yaw) > num.Square(filter.MaxLinearYaw)
}

// endSlips splits each likely slip into one that goes on, and one that has ended with this reading.
func (s *Supervisor) endSlips() {
	for _, h := range s.hypotheses {
		if h.slipping() && h.weight > minParent && !h.headingUnknown() {
			ended := 1 - math.Exp(-slipEndRate*min(h.interval, 1))
			s.spawn(h, ended).severity = 0
			h.weight *= 1 - ended
		}
	}
}
