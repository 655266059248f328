package relocalization

import (
	"math"
	"math/cmplx"
	"slices"

	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/landmark"
)

// maxShapes is how many poses of a sweep are refined.
const maxShapes = 12

// sweep lays pairs of points that have no ids on every pair of landmarks as far apart, and keeps the poses that bring
// the other points nearest to landmarks. Points are complex numbers in the reckoned frame.
type sweep struct {
	points []point
	pairs  [3][2]int
	count  int              // of the pairs
	next   int              // landmark
	shapes [maxShapes]shape // the cheapest first
	kept   int              // of them
}

// shape is a pose that lays the points on landmarks, at a cost.
type shape struct {
	mapFromReckoned geometry.Pose
	cost            float64
}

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
			for _, shape := range sweep.shapes[:sweep.kept] {
				p.add(shape.mapFromReckoned, false)
			}
		}
		for _, pair := range sweep.pairs[:sweep.count] {
			s.layPair(landmarks, sweep, &sweep.points[pair[0]], &sweep.points[pair[1]])
		}
	}
	work, s.work = s.work-before, before
	p.work += work
	return work
}

// layPair lays the first point on the sweep's landmark, and the second on each that is as far from it.
func (s *Search) layPair(landmarks *landmark.Map, w *sweep, p, q *point) {
	all := landmarks.Landmarks()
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
		limit := float64(len(w.points)) * worstShare
		if w.kept == maxShapes {
			limit = w.shapes[maxShapes-1].cost
		}
		if cost := s.costOf(landmarks, w.points, turn, shift, limit); cost < limit {
			w.keep(shape{geometry.Pose{X: real(shift), Y: imag(shift), Yaw: cmplx.Phase(turn)}, cost})
		}
	}
}

// worstShare is the mean cost of a point beyond which a pose is not worth refining.
const worstShare = 0.65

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

// keep puts a shape among the cheapest, unless a cheaper one is the same pose.
func (w *sweep) keep(next shape) {
	first, kept := w.points[0], w.shapes[:w.kept]
	at := geometry.Pose{X: real(first.at), Y: imag(first.at)}
	place := next.mapFromReckoned.Compose(at)
	slot := slices.IndexFunc(kept, func(other shape) bool {
		d := geometry.Difference(other.mapFromReckoned.Compose(at), place)
		return num.Hypot(d[0], d[1]) < first.tolerance/2 && math.Abs(d[2]) < 0.1
	})
	if slot < 0 {
		w.kept = min(w.kept+1, maxShapes)
		slot = w.kept - 1
	} else if kept[slot].cost <= next.cost {
		return
	}
	for ; slot > 0 && w.shapes[slot-1].cost > next.cost; slot-- {
		w.shapes[slot] = w.shapes[slot-1]
	}
	w.shapes[slot] = next
}

func placeOf(l *landmark.Landmark) complex128 { return complex(l.X, l.Y) }

func squared(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }
