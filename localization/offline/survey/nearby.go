package survey

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"landmark_ekf/localization/landmark"
)

// index finds places by position.
type index struct {
	places  []place
	members []int
	grid    *landmark.Map
}

func newIndex(places []place, include func(index int) bool) *index {
	x := &index{places: places}
	var list []landmark.Landmark
	for i, p := range places {
		if include(i) {
			x.members, list = append(x.members, i), append(list, landmark.Landmark{ID: strconv.Itoa(i), X: real(p.at), Y: imag(p.at)})
		}
	}
	var err error
	if x.grid, err = landmark.NewMap(list); err != nil { // a solution that has run away has no neighbours
		x.grid, _ = landmark.NewMap(nil)
	}
	return x
}

// within lists the places within a radius of one, but for itself.
func (x *index) within(of int, radius float64) []int {
	found, _ := x.grid.Near(real(x.places[of].at), imag(x.places[of].at), radius, nil, math.MaxInt)
	for i, member := range found {
		found[i] = x.members[member]
	}
	return slices.DeleteFunc(found, func(i int) bool { return i == of })
}

// nearest lists up to so many other places, the nearest first.
func (x *index) nearest(of, count int) (found []int) {
	for radius := 2.0; len(found) < min(count, len(x.members)-1) && radius < 1e9; radius *= 2 {
		found = x.within(of, radius)
	}
	sortByDistance(found, x.places, of)
	return found[:min(len(found), count)]
}

func sortByDistance(list []int, places []place, from int) {
	slices.SortFunc(list, func(a, b int) int {
		return cmp.Or(cmp.Compare(squared(places[a].at-places[from].at), squared(places[b].at-places[from].at)), a-b)
	})
}

// covisibility lists the scans that saw each place.
type covisibility [][]int32

func (s *scene) covisibility() covisibility {
	scans := make(covisibility, len(s.places))
	for _, g := range s.sightings {
		if g.place != none {
			scans[g.place] = append(scans[g.place], g.scan)
		}
	}
	return scans
}

// has reports whether two places were often in one scan, which shows that they are two. Once may be a wrong match.
func (c covisibility) has(a, b int) bool {
	few, many := c[a], c[b]
	if len(few) > len(many) {
		few, many = many, few
	}
	both := 0
	for _, scan := range few {
		if _, found := slices.BinarySearch(many, scan); found {
			both++
		}
	}
	return 5*both > len(few)
}
