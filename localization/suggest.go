package localization

import "math"

// suggest tries the poses that the clues suggest.
func (s *search) suggest() {
	paired, loose := false, -1
	const maxPaired = 8 // of the newest clues
	for i, count := len(s.clues)-1, 0; i >= 0 && count < maxPaired; i-- {
		c := &s.clues[i]
		if c.nameless() {
			continue
		}
		if loose < 0 && (c.landmark >= 0 || c.fix.hasPosition) {
			loose = i
		}
		if !c.isPoint {
			continue
		}
		count++
		if c.fix.hasYaw {
			s.try(c.fix.pose.Compose(c.from.pose.Between(s.filter.core.now.reckoning.pose)), false)
			paired = true
		}
		for j := range i {
			if other := &s.clues[j]; other.isPoint && !other.nameless() && (j < 2 || j >= i-maxPaired) && apart(c.point, other.point) > 0.2 {
				if a, b := s.placeOf(c), s.placeOf(other); a != b {
					s.try(s.baseFrom(align(c.point, other.point, a, b)), false)
					paired = true
				}
			}
		}
	}
	if !paired && loose >= 0 && len(s.clues) > 1 {
		s.suggestAround(&s.clues[loose])
	}
	if !paired {
		s.suggestFromShapes()
	}
}

func apart(a, b Pose) float64 { return length(a.X-b.X, a.Y-b.Y) }

// placeOf is where in the map a clue's landmark, or its fix, is.
func (s *search) placeOf(c *clue) Pose {
	if c.landmark < 0 {
		return Pose{X: c.fix.pose.X, Y: c.fix.pose.Y}
	}
	return s.filter.placeOf(c.landmark)
}

func (f *filter) placeOf(landmark int) Pose {
	return Pose{X: f.config.Map.landmarks[landmark].X, Y: f.config.Map.landmarks[landmark].Y}
}

// align returns the transform that lays two points as near as it can to two places.
func align(p, q, placeP, placeQ Pose) Pose {
	points := Pose{(p.X + q.X) / 2, (p.Y + q.Y) / 2, math.Atan2(q.Y-p.Y, q.X-p.X)}
	places := Pose{(placeP.X + placeQ.X) / 2, (placeP.Y + placeQ.Y) / 2, math.Atan2(placeQ.Y-placeP.Y, placeQ.X-placeP.X)}
	return places.Compose(points.Inverse())
}

func (s *search) baseFrom(mapFromReckoned Pose) Pose {
	return mapFromReckoned.Compose(s.filter.core.now.reckoning.pose)
}

// suggestAround tries poses on rings around one clue's landmark, for clues that are only ranges or only bearings.
func (s *search) suggestAround(c *clue) {
	const directions = 8
	radii, headings := [...]float64{1, 3, 9, 27}, directions
	rings := radii[:]
	if !c.sighting.HasBearing || c.sighting.HasRange {
		radii[0], rings = c.sighting.Range, radii[:1]
	}
	if c.sighting.HasBearing {
		headings = 1
	}
	place, since := s.placeOf(c), c.from.pose.Between(s.filter.core.now.reckoning.pose)
	for _, radius := range rings {
		for i := range directions * headings {
			towards := 2 * math.Pi * float64(i%directions) / directions
			sin, cos := math.Sincos(towards)
			sensor := Pose{place.X - radius*cos, place.Y - radius*sin, towards - c.sighting.Bearing + 2*math.Pi*float64(i/directions)/directions}
			s.try(sensor.Compose(c.mount.Inverse()).Compose(since), true)
		}
	}
}

// suggestFromShapes lays pairs of points that have no ids on every pair of landmarks as far apart.
func (s *search) suggestFromShapes() {
	// Three pairs with no point in common: a point or two that are not in the map leave one of them good.
	var taken [maxClues]bool
	for range 3 {
		first, second, best := -1, -1, math.Inf(1)
		for i := range s.clues {
			for j := range i {
				p, q := &s.clues[i], &s.clues[j]
				if taken[i] || taken[j] || !p.nameless() || !q.nameless() || p.weight()*q.weight() == 0 {
					continue
				}
				// A short pair fixes the heading poorly, and a long one has many likenesses.
				span := apart(p.point, q.point)
				if cost := (s.toleranceOf(p) + s.toleranceOf(q)) * (1/span + span/16); cost < best {
					first, second, best = i, j, cost
				}
			}
		}
		if first < 0 {
			return
		}
		taken[first], taken[second] = true, true
		s.layPair(&s.clues[first], &s.clues[second])
	}
}

func (s *search) layPair(p, q *clue) {
	f := s.filter
	span, slack := apart(p.point, q.point), (s.toleranceOf(p)+s.toleranceOf(q))/2
	for i := range f.config.Map.landmarks {
		place := f.placeOf(i)
		s.work++
		s.pairs, _ = f.config.Map.near(place.X, place.Y, span+slack, s.pairs[:0], 256)
		for _, j := range s.pairs {
			other := f.placeOf(j)
			if j == i || apart(place, other) < span-slack {
				continue
			}
			if mapFromReckoned := align(p.point, q.point, place, other); s.promising(mapFromReckoned) {
				s.try(s.baseFrom(mapFromReckoned), false)
			}
		}
	}
}

// promising reports whether enough points fall near landmarks for a transform to be worth refining.
func (s *search) promising(mapFromReckoned Pose) bool {
	missed := 0.0
	for i := range s.clues {
		if c := &s.clues[i]; c.nameless() && c.weight() > 0 && s.nearest(c, mapFromReckoned) < 0 {
			if missed += c.weight(); missed > 0.5*s.total {
				return false
			}
		}
	}
	return true
}
