package integrity

import (
	"math"
	"slices"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
)

// The range to an anchor that has moved errs by an amount that changes along the way, and passes through zero. A filter
// would follow that step by step. So a copy of it learns the anchor's new place, and driving tells the two apart.

const (
	// A trend is a sum of a range's innovations, in sigmas, each at most maxTrendStep, that keeps trendMemory of itself.
	trendMemory, maxTrendStep = 0.8, 3
	// trendLimit is three standard deviations of a healthy one.
	trendLimit = 5
)

// followTrend takes a range alone, and reports whether such ranges have erred to one side. It then starts the sum again.
func (s *source) followTrend(t *filter.Test) (trending bool) {
	if t.IsFix() || t.Sighting.HasBearing || math.IsInf(t.NIS, 1) {
		return false
	}
	s.trend = trendMemory*s.trend + min(max(t.W[0][0]*t.Y[0], -maxTrendStep), maxTrendStep)
	if trending = math.Abs(s.trend) > trendLimit; trending {
		s.trend = 0
	}
	return trending
}

// explainTrends adds the hypothesis that an anchor has moved, for each whose ranges err to one side.
func (s *Supervisor) explainTrends(sensor int) {
	// The pose must be sound, and odometry must tell the robot's motion from the anchor's.
	if s.shared.SlipsKnown || s.lost || s.anywhereOdds > doubtful || s.Filter().Motion.Unaided() {
		return
	}
	for _, parent := range s.hypotheses {
		for i := range parent.scores {
			if o := &parent.scores[i]; o.trending && parent.weight > minParent && parent.verified && !parent.slipping() {
				s.displace(parent, sensor, o.landmark)
			}
		}
	}
}

func (s *Supervisor) displace(parent *hypothesis, sensor, landmark int) {
	faulty := 0
	for i := range parent.sources {
		if parent.sources[i].faulty > 0.5 {
			faulty++
		}
	}
	prior := anchorNudged
	if parent.source(sensor, landmark, false).faulty > 0.5 {
		prior = anchorMoved
	}
	if faulty > 1 { // then the pose is more likely wrong
		return
	}
	h := s.spawn(parent, prior)
	r := h.source(sensor, landmark, false)
	r.faulty, r.displaced, r.inPlace = 0, 0, 0
	if !h.filter.LandmarkSensor(sensor).Displace(&h.filter.Belief, landmark, num.Square(anchorMove)) || slices.ContainsFunc(s.hypotheses, func(rival *hypothesis) bool {
		return rival != parent && rival.weight > h.weight && rival.filter.DisplacesLike(&h.filter)
	}) {
		h.weight = 0
	}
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
			if d.Landmark == r.landmark && num.Hypot(d.X, d.Y) > max(minAnchorMove, 3*d.Sigma) {
				at := h.filter.Landmarks().Place(r.landmark).Compose(geometry.Pose{X: d.X, Y: d.Y})
				found = append(found, Suspect{r.landmark, at.X, at.Y, r.inPlace})
			}
		}
	}
	return found
}
