package integrity

import (
	"slices"

	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
)

// A tyre that goes flat, or a heavy load, changes the wheels for good. Under ranges or positions alone, a filter that holds
// to their old calibration keeps its position nearly right, and its heading wrong.

// wheelsTrial is for how far, in m, the claim of such a change is kept apart from the hypothesis that it was made from.
const wheelsTrial = 3

func (h *hypothesis) triesWheels() bool {
	return h.filter.Motion.Reckoning().Travelled < h.wheelsTrialEnd
}

// changeWheels adds the hypothesis that the odometry's scale and curvature have jumped. It returns nil if that has been made already.
func (s *Supervisor) changeWheels(parent *hypothesis) *hypothesis {
	if parent.slipping() || !parent.filter.Motion.LearnsWheels(&parent.filter.Belief) ||
		slices.ContainsFunc(s.hypotheses, func(h *hypothesis) bool { return h.triesWheels() && h.weight > parent.weight*wheelChange }) {
		return nil
	}
	h := s.spawn(parent, wheelChange)
	h.filter.Motion.ChangeWheels(&h.filter.Belief, num.Square(scaleChange), num.Square(curvatureChange))
	h.wheelsTrialEnd = h.filter.Motion.Reckoning().Travelled + wheelsTrial
	position := num.Square(scaleChange*unnoticedWay) / 2
	h.filter.AddPoseNoise(mat3.Diagonal(position, position, num.Square(curvatureChange*unnoticedWay)))
	return h
}
