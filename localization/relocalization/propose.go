package relocalization

import (
	"math"

	"landmark_ekf/localization/geometry"
)

// propose tries the poses that the observations suggest: from pairs of known points if there are any, else from
// a single range or bearing, and from the shapes that points without ids make.
func (s *Search) propose() {
	const maxPaired = 8 // of the newest observations
	paired, single := false, -1
	for i, count := len(s.observations)-1, 0; i >= 0 && count < maxPaired; i-- {
		o := &s.observations[i]
		if o.anonymous() {
			continue
		}
		if single < 0 && (!o.IsFix() || o.Fix.HasPosition) {
			single = i
		}
		if !o.isPoint {
			continue
		}
		count++
		if o.Fix.HasYaw {
			s.try(o.Fix.Pose.Compose(s.drivenSince(o)), false)
			paired = true
		}
		for j := range i {
			other := &s.observations[j]
			if !other.isPoint || other.anonymous() || j >= 2 && j < i-maxPaired || geometry.Distance(o.point, other.point) <= 0.2 {
				continue
			}
			if a, b := s.place(o), s.place(other); a != b {
				s.tryFrame(geometry.Align(o.point, other.point, a, b))
				paired = true
			}
		}
	}
	if !paired && single >= 0 && (len(s.observations) > 1 || s.positionOnly) {
		s.proposeAround(&s.observations[single])
	}
	if !paired {
		s.proposeFromShapes()
	}
}

// place is where in the map an observation's landmark, or its fix, is.
func (s *Search) place(o *observation) geometry.Pose {
	if o.Landmark < 0 {
		return geometry.Pose{X: o.Fix.Pose.X, Y: o.Fix.Pose.Y}
	}
	place, _ := s.filter.Landmarks().Place(o.Landmark)
	return place
}

func (s *Search) drivenSince(o *observation) geometry.Pose {
	return o.from.Pose.Between(s.filter.Motion.Reckoning().Pose)
}

func (s *Search) tryFrame(mapFromReckoned geometry.Pose) {
	s.try(mapFromReckoned.Compose(s.filter.Motion.Reckoning().Pose), false)
}

// proposeAround tries poses on rings around one landmark, for observations that are only ranges or only bearings.
func (s *Search) proposeAround(o *observation) {
	const directions = 8
	radii, headings := [...]float64{1, 3, 9, 27}, directions
	rings := radii[:]
	if !o.Sighting.HasBearing || o.Sighting.HasRange {
		radii[0], rings = o.Sighting.Range, radii[:1]
	}
	if o.Sighting.HasBearing || s.positionOnly {
		headings = 1
	}
	place, driven := s.place(o), s.drivenSince(o)
	for _, radius := range rings {
		for i := range directions * headings {
			towards := 2 * math.Pi * float64(i%directions) / directions
			sin, cos := math.Sincos(towards)
			yaw := towards - o.Sighting.Bearing + 2*math.Pi*float64(i/directions)/directions
			mount := geometry.Pose{X: place.X - radius*cos, Y: place.Y - radius*sin, Yaw: yaw}
			s.try(mount.Compose(o.Mount.Inverse()).Compose(driven), true)
		}
	}
}

// proposeFromShapes lays pairs of points that have no ids on every pair of landmarks as far apart.
func (s *Search) proposeFromShapes() {
	// Three pairs with no point in common: a point or two that are not in the map leave one of them good.
	var taken [maxObservations]bool
	for range 3 {
		first, second, best := -1, -1, math.Inf(1)
		for i := range s.observations {
			for j := range i {
				p, q := &s.observations[i], &s.observations[j]
				if taken[i] || taken[j] || !p.anonymous() || !q.anonymous() || p.weight()*q.weight() == 0 {
					continue
				}
				// A short pair fixes the heading poorly, and a long one has many likenesses.
				span := geometry.Distance(p.point, q.point)
				if cost := (s.tolerance(p) + s.tolerance(q)) * (1/span + span/16); cost < best {
					first, second, best = i, j, cost
				}
			}
		}
		if first < 0 {
			return
		}
		taken[first], taken[second] = true, true
		s.layPair(&s.observations[first], &s.observations[second])
	}
}

func (s *Search) layPair(p, q *observation) {
	landmarks := s.filter.Landmarks()
	span, slack := geometry.Distance(p.point, q.point), (s.tolerance(p)+s.tolerance(q))/2
	for i := range landmarks.Landmarks() {
		place, _ := landmarks.Place(i)
		s.work++
		s.pairs, _ = landmarks.Near(place.X, place.Y, span+slack, s.pairs[:0], 256)
		for _, j := range s.pairs {
			other, _ := landmarks.Place(j)
			if j == i || geometry.Distance(place, other) < span-slack {
				continue
			}
			if mapFromReckoned := geometry.Align(p.point, q.point, place, other); s.promising(mapFromReckoned) {
				s.tryFrame(mapFromReckoned)
			}
		}
	}
}

// promising reports whether enough points fall near landmarks for a transform to be worth refining.
func (s *Search) promising(mapFromReckoned geometry.Pose) bool {
	missed := 0.0
	for i := range s.observations {
		if o := &s.observations[i]; o.anonymous() && o.weight() > 0 && s.nearest(o, mapFromReckoned) < 0 {
			if missed += o.weight(); missed > 0.5*s.total {
				return false
			}
		}
	}
	return true
}
