package tf

import (
	"math"
	"sort"
	"time"

	"landmark_ekf/localization"
)

type sample struct {
	stamp           localization.Time
	parentFromChild Transform
}

// history is a ring of samples in stamp order. Its capacity is a power of two.
type history struct {
	ring         []sample
	first, count int
	lastAdded    localization.Time
}

func (h *history) at(i int) *sample { return &h.ring[(h.first+i)&(len(h.ring)-1)] }

func (h *history) dropOldest() { h.first, h.count = (h.first+1)&(len(h.ring)-1), h.count-1 }

// search returns the index of the first sample at or after stamp.
func (h *history) search(stamp localization.Time) int {
	if h.count == 0 || h.at(h.count-1).stamp < stamp {
		return h.count
	}
	if h.at(h.count-1).stamp == stamp {
		return h.count - 1
	}
	return sort.Search(h.count, func(i int) bool { return h.at(i).stamp >= stamp })
}

// forget drops the samples that are far from both stamp and the one added before it. So one stray stamp
// costs nothing, and a clock that really jumped, either way, is followed from its second sample.
func (h *history) forget(stamp localization.Time) {
	early, late := min(stamp, h.lastAdded), max(stamp, h.lastAdded)
	for h.count > 0 && since(early, h.at(0).stamp) > History {
		h.dropOldest()
	}
	for h.count > 0 && since(h.at(h.count-1).stamp, late) > History {
		h.count--
	}
}

func (h *history) grow() {
	ring := make([]sample, 2*len(h.ring))
	for i := range h.count {
		ring[i] = *h.at(i)
	}
	h.ring, h.first = ring, 0
}

// add inserts s, in place of a sample with the same stamp, or else of the oldest if the ring is full.
func (h *history) add(s sample) {
	h.lastAdded = s.stamp
	place := h.search(s.stamp)
	if place == h.count || h.at(place).stamp != s.stamp {
		switch {
		case h.count < len(h.ring):
		case place == 0: // the clock went back, so the newest sample is the useless one
			h.count--
		default:
			h.dropOldest()
			place--
		}
		for i := h.count; i > place; i-- {
			*h.at(i) = *h.at(i - 1)
		}
		h.count++
	}
	*h.at(place) = s
}

// lookup interpolates, or else gives the nearest sample and the time from it to stamp.
func (h *history) lookup(stamp localization.Time) (Transform, time.Duration) {
	next := h.search(stamp)
	after, before := h.at(min(next, h.count-1)), h.at(max(next-1, 0))
	span := since(after.stamp, before.stamp)
	if after.stamp != stamp && span > 0 && span <= History {
		return before.parentFromChild.Interpolate(after.parentFromChild, float64(stamp-before.stamp)/float64(span)), 0
	}
	nearest := after
	if since(stamp, before.stamp).Abs() < since(stamp, after.stamp).Abs() {
		nearest = before
	}
	return nearest.parentFromChild, since(stamp, nearest.stamp)
}

// since returns a - b, saturated, because stamps from messages may be anything.
func since(a, b localization.Time) time.Duration {
	d := a.Sub(b)
	switch {
	case a > b && d < 0:
		return math.MaxInt64
	case a < b && d > 0:
		return -math.MaxInt64
	}
	return d
}
