package integrity

import (
	"math"
	"slices"

	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
)

// The range to an anchor that has moved errs by an amount that changes along the way, and passes through zero. A filter
// would follow that step by step. So a copy of it learns the anchor's new place, and driving tells the two apart.

// displace adds the hypothesis that an anchor has moved.
func (s *Supervisor) displace(parent *hypothesis, sensor, landmark int) {
	faulty := 0
	for i := range parent.sources {
		if parent.sources[i].faulty > 0.5 {
			faulty++
		}
	}
	// With several, the pose is more likely wrong.
	if faulty > 1 || !parent.filter.Belief.Calibrates() || !parent.filter.LandmarkSensor(sensor).MayDisplace(landmark) {
		return
	}
	h := s.spawn(parent, anchorMoved)
	h.source(sensor, landmark, false).clear()
	h.filter.LandmarkSensor(sensor).Displace(&h.filter.Belief, landmark, num.Square(anchorMove))
	if slices.ContainsFunc(s.hypotheses, func(rival *hypothesis) bool { return rival.weight > h.weight && rival.filter.DisplacesLike(&h.filter) }) {
		h.weight = 0
	}
}

// putBack adds the hypothesis that an anchor which was taken to have moved is in its place. It may only have been hidden.
func (s *Supervisor) putBack(parent *hypothesis, sensor, landmark int) {
	h := s.spawn(parent, anchorBack)
	h.source(sensor, landmark, false).clear()
	h.filter.LandmarkSensor(sensor).PutBack(landmark)
	parent.weight *= 1 - anchorBack
}

// discountSmallMoves lets the claim that an anchor has moved fade, while it finds that anchor near its place.
func (h *hypothesis) discountSmallMoves(sensor int) {
	for d := range h.filter.LandmarkSensor(sensor).Displacements(&h.filter.Belief) {
		if num.Hypot(d.X, d.Y) < minAnchorMove {
			h.weight *= math.Exp(-smallMoveDecay * min(h.interval, 1))
		}
	}
}

// movedAnchors lists those that the hypothesis has surely found away from their places.
func (h *hypothesis) movedAnchors() (found []Suspect) {
	for _, r := range h.sources {
		if r.landmark < 0 || r.heading || r.inPlace < suspectSightings {
			continue
		}
		for d := range h.filter.LandmarkSensor(r.sensor).Displacements(&h.filter.Belief) {
			if d.Landmark == r.landmark && num.Hypot(d.X, d.Y) > max(minAnchorMove, 3*d.Sigma(&h.filter.Belief)) {
				at := h.filter.Landmarks().Place(r.landmark).Compose(geometry.Pose{X: d.X, Y: d.Y})
				found = append(found, Suspect{r.landmark, at.X, at.Y, r.inPlace})
			}
		}
	}
	return found
}
