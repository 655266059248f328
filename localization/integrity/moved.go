package integrity

import (
	"math"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
)

// How likely a landmark is to turn up at another place, alone or with its neighbours.

// displacementPrior is how much less likely a landmark is to have moved to a place than to have been nudged.
func (s *source) displacementPrior(f *filter.Filter, t *filter.Test, at geometry.Pose) float64 {
	if !t.Sighting.IsPoint() {
		return 1
	}
	place := f.Landmarks().Place(s.landmark)
	return max(1/(1+num.Square(num.Square(geometry.Distance(at, place)/nudge))), farMove)
}

// movedWithOthers is the joint density of a sighting and of its landmark having moved with a faulty one, as on one shelf.
// A kidnapping looks the same, so the move pays its prior again, unless the other's was witnessed.
func (s *source) movedWithOthers(h *hypothesis, t *filter.Test, at geometry.Pose, prior float64) (density float64) {
	if s.faulty > 0.5 || !t.Sighting.IsPoint() {
		return 0
	}
	place := h.filter.Landmarks().Place(s.landmark)
	for i := range h.sources {
		other := &h.sources[i]
		if other == s || other.landmark < 0 || other.heading || other.faulty <= minParent || h.filter.Time().SecondsSince(other.seenAt) >= absence {
			continue
		}
		from := h.filter.Landmarks().Place(other.landmark)
		shifted := source{at: geometry.Pose{X: place.X + other.at.X - from.X, Y: place.Y + other.at.Y - from.Y}}
		_, nis := shifted.compare(&h.filter, t, 0)
		together := prior * student(&t.W, 2, nis) / 2
		if other.witnessed {
			together = max(together, onCircle(t, geometry.Distance(place, from), geometry.Distance(at, other.at)))
		}
		density = max(density, sameShelf*other.faulty*together)
	}
	return density
}

// onCircle is the density of a sighting whose landmark lies anywhere on a circle, and that is seen at a distance from its centre.
func onCircle(t *filter.Test, radius, distance float64) float64 {
	sigma := math.Sqrt(t.S[0][0] + t.S[1][1]*num.Square(t.Sighting.Range))
	across := student(mat3.Diagonal(1/sigma, 0, 0), 1, num.Square((distance-radius)/sigma))
	return across * t.Sighting.Range / (2 * math.Pi * max(radius, sigma))
}
