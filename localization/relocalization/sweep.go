package relocalization

import (
	"math"
	"math/cmplx"
	"slices"

	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/landmark"
)

const (
	// A pose is refined if its cost is within shapeMargin of the least, and within worstShare for each point.
	shapeMargin, worstShare = 2, 0.65
	// maxShapes bounds how many are. If more are that good, the points fit many places.
	maxShapes = 1024
)

// sweep lays pairs of points that have no ids on every pair of landmarks as far apart, and keeps the poses that bring
// the other points nearest to landmarks. Points are complex numbers in the reckoned frame.
type sweep struct {
	points []point
	pairs  [3][2]int
	count  int // of the pairs
	next   int // landmark
	// The least cost so far, and that of the poses for which there was no room.
	least, leastDropped float64
}

// limit is the cost beyond which a pose is no rival.
func (w *sweep) limit() float64 { return min(w.least+shapeMargin, worstShare*float64(len(w.points))) }

// crowded reports whether a pose that may be a rival was not refined.
func (w *sweep) crowded() bool { return len(w.points) > 0 && w.leastDropped < w.limit() }

type point struct {
	at        complex128
	tolerance float64 // m
}

// beginSweep picks three pairs with no point in common: a point or two that are not in the map leave one of them good.
func (s *Search) beginSweep(w *sweep) {
	for i := range s.observations {
		if o := &s.observations[i]; o.anonymous() && o.weight() > 0 {
			w.points = append(w.points, point{complex(o.point.X, o.point.Y), s.tolerance(o)})
		}
	}
	w.least, w.leastDropped = math.Inf(1), math.Inf(1)
	var taken [maxObservations]bool
	for ; w.count < min(len(w.pairs), len(w.points)/2); w.count++ {
		pair, best := &w.pairs[w.count], math.Inf(1)
		for i, p := range w.points {
			for j, q := range w.points[:i] {
				// A short pair fixes the heading poorly, and a long one has many likenesses.
				span := cmplx.Abs(p.at-q.at) + 1e-9
				if cost := (p.tolerance + q.tolerance) * (1/span + span/16); cost < best && !taken[i] && !taken[j] {
					*pair, best = [2]int{i, j}, cost
				}
			}
		}
		taken[pair[0]], taken[pair[1]] = true, true
	}
}

// Sweep goes on with the sweep of a window, if it has one, for about so much work. It returns the work that it did.
func (s *Search) Sweep(landmarks *landmark.Map, w *Window, budget int) (work int) {
	p, before := &w.progress, s.work
	for sweep := &p.sweep; sweep.count > 0 && s.work-before < budget; sweep.next++ {
		if sweep.next == len(landmarks.Landmarks()) {
			sweep.count = 0
		}
		for _, pair := range sweep.pairs[:sweep.count] {
			s.layPair(landmarks, p, &sweep.points[pair[0]], &sweep.points[pair[1]])
		}
	}
	work, s.work = s.work-before, before
	p.work += work
	return work
}

// layPair lays the first point on the sweep's landmark, and the second on each that is as far from it.
func (s *Search) layPair(landmarks *landmark.Map, into *progress, p, q *point) {
	all, w := landmarks.Landmarks(), &into.sweep
	place, span, slack := placeOf(&all[w.next]), cmplx.Abs(q.at-p.at), (p.tolerance+q.tolerance)/2
	s.pairs, _ = landmarks.Near(real(place), imag(place), span+slack, s.pairs[:0], 256)
	s.work += 10 + 2*len(s.pairs)
	for _, j := range s.pairs {
		other := placeOf(&all[j])
		apart := math.Sqrt(squared(other - place))
		if apart == 0 || apart < span-slack {
			continue
		}
		turn := (other - place) * cmplx.Conj(q.at-p.at) * complex(1/(apart*span), 0)
		shift := (place + other - turn*(p.at+q.at)) * 0.5
		if cost := s.costOf(landmarks, w.points, turn, shift, w.limit()); cost < w.limit() {
			into.keep(proposal{frame: geometry.Pose{X: real(shift), Y: imag(shift), Yaw: cmplx.Phase(turn)}, cost: cost})
		}
	}
}

// costOf adds up, for each point, its squared distance from a landmark over its squared tolerance, or 1 if that is less.
// It stops at a limit.
func (s *Search) costOf(landmarks *landmark.Map, points []point, turn, shift complex128, limit float64) (cost float64) {
	for i := 0; i < len(points) && cost < limit; i++ {
		at, tolerance := shift+turn*points[i].at, points[i].tolerance
		_, distance := s.nearestTo(landmarks, real(at), imag(at), tolerance)
		cost += min(distance*distance/(tolerance*tolerance), 1)
	}
	return cost
}

// keep adds a pose of the sweep to the proposals, if there is room or it is the best so far.
func (p *progress) keep(next proposal) {
	w := &p.sweep
	isBest := next.cost < w.least
	if isBest {
		w.least = next.cost
		p.proposals = slices.DeleteFunc(p.proposals, func(kept proposal) bool { return kept.cost >= w.limit() })
	}
	if len(p.proposals) < maxShapes {
		p.proposals = append(p.proposals, next)
		return
	}
	if isBest {
		next, p.proposals[0] = p.proposals[0], next
	}
	w.leastDropped = min(w.leastDropped, next.cost)
}

func placeOf(l *landmark.Landmark) complex128 { return complex(l.X, l.Y) }

func squared(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }
