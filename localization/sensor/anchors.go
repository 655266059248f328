package sensor

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
)

const (
	// maxAnchors is how many landmarks of a range-only sensor have a steady bias at once. The least recent gives way.
	maxAnchors = 12
	// The prior sigma of height_error, in m²: where the map gives heights, and where it gives none.
	defaultHeightSigma, leftOutHeightSigma = 0.5, 4.0
)

// anchor is a landmark that is only ranged to. Its steady bias is a state of unit variance.
type anchor struct {
	state    int // 0 until first used
	landmark int // -1 while it is free
	seenAt   geometry.Time
}

// anchorState returns the state of a landmark's steady bias, or 0 if it has none.
func (s *LandmarkSensor) anchorState(landmark int) int {
	for i := range s.anchors {
		if a := &s.anchors[i]; a.state != 0 && a.landmark == landmark {
			return a.state
		}
	}
	return 0
}

// claimAnchor gives a landmark its steady bias, if it has none.
func (s *LandmarkSensor) claimAnchor(b *belief.Belief, landmark int, now geometry.Time) {
	oldest := &s.anchors[0]
	for i := range s.anchors {
		a := &s.anchors[i]
		if a.state != 0 && a.landmark == landmark {
			a.seenAt = now
			return
		}
		if oldest.state != 0 && (a.state == 0 || a.seenAt < oldest.seenAt) {
			oldest = a
		}
	}
	switch {
	case oldest.state == 0:
		oldest.state = b.AppendConstant()
	case now.SecondsSince(oldest.seenAt) > keepFor:
		b.Reset(oldest.state, 0, 1)
	default:
		return
	}
	oldest.landmark, oldest.seenAt = landmark, now
}

// declareHeightError adds the state for heights that the map has wrong.
func (s *LandmarkSensor) declareHeightError(b *belief.Belief, height, distance float64) {
	s.heightError = b.AddCalibration(s.owner, &s.config.HeightError)
	if height == 0 && s.config.HeightError.Sigma == defaultHeightSigma {
		b.Widen(s.heightError, min(max(distance*distance/8, defaultHeightSigma), leftOutHeightSigma)) // no height is more than the range
	}
}

// BoundHeight follows an update by the measurement m. No height has a negative square, so a belief that says so is drawn
// back. Else it would serve to shorten near ranges. H is working memory.
func (m *Measurement) BoundHeight(b *belief.Belief, H *ekf.Jacobian) {
	state := m.rangeBearing.heightError
	if short := -num.Square(m.rangeBearing.h) - b.Value(state); state != 0 && short > 0 && b.Calibrates() {
		H.Clear(1)
		H.Add(state, 1, 0, 0)
		in := ekf.Innovation{Y: mat3.Vector{short}}
		if b.Innovate(H, &mat3.Matrix{{b.Variance(state)}}, &in); !math.IsInf(in.NIS, 1) {
			b.Update(H, &in, nil)
		}
	}
}
