package survey

import (
	"cmp"
	"math"
	"slices"

	"landmark_ekf/localization/sensor"
)

const (
	// A landmark must be seen so often. One without an id must tell itself from clutter too.
	minSightings, minAnonymousSightings = 3, 10
	// An id is of a landmark if at least the share stationary of its views are of one place. Below plainlyMoving it has spoilt the map.
	stationary, plainlyMoving = 2.0 / 3, 0.5
)

// rankedByID lists the places of each id, that with the most views first, and counts each place's views.
// Views weigh better than sightings, of which a robot that stands makes any number.
func (s *scene) rankedByID() (lists [][]int, views []int) {
	lists, views = s.byID(), make([]int, len(s.places))
	for _, v := range s.views {
		views[s.sightings[v.first].place]++
	}
	for i, list := range lists {
		slices.SortStableFunc(list, func(a, b int) int { return cmp.Compare(views[b], views[a]) })
		frame := s.frameOf(list[0])
		lists[i] = slices.DeleteFunc(list, func(p int) bool { return s.frameOf(p) != frame })
	}
	return lists, views
}

// conflicts returns the ids whose largest place has less than a share of their views.
func (s *scene) conflicts(share float64) map[string]bool {
	lists, views := s.rankedByID()
	ids := map[string]bool{}
	for _, list := range lists {
		total := 0
		for _, p := range list {
			total += views[p]
		}
		if float64(views[list[0]]) < share*float64(total) {
			ids[s.places[list[0]].id] = true
		}
	}
	return ids
}

// chooseLandmarks keeps one place for each id that stayed there, and gives it all the id's sightings.
func (s *scene) chooseLandmarks() {
	moved := s.conflicts(stationary)
	lists, _ := s.rankedByID()
	main := map[string]int{}
	for _, list := range lists {
		main[s.places[list[0]].id] = list[0]
	}
	for id, list := range s.sightingsOf(s.excluded) {
		if p, ok := s.retry(list); ok {
			main[id], s.places = len(s.places), append(s.places, p)
		} else {
			moved[id] = true
		}
	}
	for i := range s.sightings {
		g := &s.sightings[i]
		if p, ok := main[g.ID]; moved[g.ID] {
			g.place = none
		} else if ok && s.frameOf(p) == s.driveOf(&s.scans[g.scan].instant).frame {
			g.place = int32(p)
		}
	}
	s.excluded = moved
	s.recount()
	all, together := newIndex(s.places, func(int) bool { return true }), s.covisibility()
	s.renumber(func(index int) int {
		p := &s.places[index]
		// One that is close by another, and was never seen beside it, is that one seen badly.
		overshadows := func(other int) bool { return s.places[other].sightings > p.sightings && !together.has(index, other) }
		if p.sightings < minSightings || p.id == "" && (p.sightings < minAnonymousSightings || slices.ContainsFunc(all.within(index, plainRadius), overshadows)) {
			return none
		}
		return index
	})
}

// sightingsOf yields the sightings of each of some ids, in a fixed order.
func (s *scene) sightingsOf(ids map[string]bool) func(yield func(string, []*sighting) bool) {
	lists := map[string][]*sighting{}
	var order []string
	for i := range s.sightings {
		if g := &s.sightings[i]; ids[g.ID] {
			if lists[g.ID] = append(lists[g.ID], g); len(lists[g.ID]) == 1 {
				order = append(order, g.ID)
			}
		}
	}
	return func(yield func(string, []*sighting) bool) {
		for _, id := range order {
			if !yield(id, lists[id]) {
				return
			}
		}
	}
}

// retry holds the sightings of an id that was not tracked against the poses as they are now. It may only have seemed to move.
func (s *scene) retry(list []*sighting) (p place, stayed bool) {
	var points []place // one for each view
	var reaches []float64
	var last *sighting
	var m sensor.Measurement
	for _, g := range list {
		if g.IsPoint() && (last == nil || !s.sameView(last, g)) {
			scan := &s.scans[g.scan]
			at := position(s.poses[scan.pose].Compose(s.sighted(g)))
			along, across := s.variances(g, at, &m)
			last, points, reaches = g, append(points, place{at: at, id: g.ID, anchor: scan.pose}), append(reaches, 3*math.Sqrt(along+across+tieSigma*tieSigma))
		}
	}
	most := 0
	for k := 0; k < len(points); k += 1 + len(points)/20 {
		near := 0
		for i := range points {
			if squared(points[i].at-points[k].at) < reaches[i]*reaches[i] {
				near++
			}
		}
		if near > most {
			p, most = points[k], near
		}
	}
	return p, most > 0 && float64(most) >= stationary*float64(len(points))
}
