package survey

import (
	"cmp"
	"slices"
)

// maxRounds bounds the closing of loops. Each round makes the map stiffer, so that the next can tell more.
const maxRounds = 12

// closeLoops joins the tracks into landmarks, and the drives into one frame, as far as the problem bears that out.
// Solved is the scene's graph, if that has just been solved.
func (s *scene) closeLoops(solved *graph) {
	for round := range maxRounds {
		ties := s.tiesByID(round > 0)
		if slices.ContainsFunc(s.places, func(p place) bool { return p.id == "" }) {
			if solved == nil {
				solved = newGraph(s)
				solved.solve(closingEffort)
			}
			ties = append(ties, solved.tiesByPattern()...)
		}
		if solved, s.ties = nil, s.joinFrames(ties); len(s.ties) == 0 {
			return
		}
		newGraph(s).solve(closingEffort)
		if s.join() == 0 && round > 0 {
			return
		}
	}
}

// byID lists the places of each id, in the order of their first sightings. A given landmark comes last.
func (s *scene) byID() (lists [][]int) {
	index := map[string]int{}
	for i, p := range s.places {
		if p.id == "" {
			continue
		}
		if _, ok := index[p.id]; !ok {
			index[p.id], lists = len(lists), append(lists, nil)
		}
		lists[index[p.id]] = append(lists[index[p.id]], i)
	}
	return lists
}

func (s *scene) mostSeen(places []int) int {
	return slices.MaxFunc(places, func(a, b int) int { return cmp.Compare(s.places[a].sightings, s.places[b].sightings) })
}

// tiesByID ties each track to the one before it, from which it has drifted least. One wrong track would break that chain,
// so later rounds tie each to the largest of its id as well.
func (s *scene) tiesByID(toLargest bool) (ties []tie) {
	for _, list := range s.byID() {
		largest := s.mostSeen(list)
		for i, p := range list {
			if i > 0 {
				ties = append(ties, tie{list[i-1], p})
			}
			if toLargest && p != largest && list[max(i-1, 0)] != largest && list[min(i+1, len(list)-1)] != largest {
				ties = append(ties, tie{largest, p})
			}
		}
	}
	return ties
}

// join makes one place of those whose ties have closed, and drops all ties. It returns how many it joined.
func (s *scene) join() (joined int) {
	parent := make([]int, len(s.places))
	for i := range parent {
		parent[i] = i
	}
	root := func(i int) int {
		for ; parent[i] != i; i = parent[i] {
			parent[i] = parent[parent[i]]
		}
		return i
	}
	closed := slices.DeleteFunc(s.ties, func(t tie) bool {
		return squared(s.places[t.a].at-s.places[t.b].at) > tieKernel*tieSigma*tieSigma
	})
	for _, t := range closed {
		a, b := root(t.a), root(t.b)
		kept, other := &s.places[min(a, b)], &s.places[max(a, b)]
		if a == b || kept.given != nil && other.given != nil || kept.id != other.id && kept.id != "" && other.id != "" {
			continue
		}
		if other.sightings > kept.sightings {
			kept.at, kept.heightError, kept.rangeBias = other.at, other.heightError, other.rangeBias
		}
		kept.id, kept.given, kept.sightings = cmp.Or(kept.id, other.id), cmp.Or(kept.given, other.given), kept.sightings+other.sightings
		parent[max(a, b)] = min(a, b)
		joined++
	}
	s.ties, s.looped = nil, s.looped || joined > 0
	s.renumber(root)
	return joined
}
