package localization

import (
	"math"
	"slices"
	"time"
)

const (
	checkpointCount = 12
	// Checkpoints are dense for a while after a rewind. While messages come in order, few are needed.
	denseInterval, sparseInterval, denseFor = 100 * time.Millisecond, 700 * time.Millisecond, 5 * time.Second
)

// rewinder is a part of the filter's state that can be saved in, and restored from, a numbered checkpoint.
type rewinder interface {
	save(checkpoint int)
	restore(checkpoint int)
}

// rewindable holds a plain value.
type rewindable[T any] struct {
	now   T
	saved [checkpointCount]T
}

func (r *rewindable[T]) save(checkpoint int)    { r.saved[checkpoint] = r.now }
func (r *rewindable[T]) restore(checkpoint int) { r.now = r.saved[checkpoint] }

// rewindableList holds a list of plain values.
type rewindableList[T any] struct {
	now   []T
	saved [checkpointCount][]T
}

func (r *rewindableList[T]) save(checkpoint int) {
	r.saved[checkpoint] = append(slices.Grow(r.saved[checkpoint][:0], cap(r.now)), r.now...)
}

func (r *rewindableList[T]) restore(checkpoint int) {
	r.now = append(r.now[:0], r.saved[checkpoint]...)
}

// checkpoint is the state at a time, with every event up to that time.
type checkpoint struct {
	time Time
	slot int
}

// checkpoints are dense in the recent past, where most late messages fall, and sparse further back.
type checkpoints struct {
	parts      []rewinder
	kept       []checkpoint // oldest first
	used       [checkpointCount]bool
	denseUntil Time
}

// take saves the state if a checkpoint is due. The oldest one kept stays at or before keepFrom.
func (c *checkpoints) take(now, keepFrom Time) {
	interval := sparseInterval
	if now < c.denseUntil {
		interval = denseInterval
	}
	if len(c.kept) > 0 && now.Sub(c.kept[len(c.kept)-1].time) < interval {
		return
	}
	if len(c.kept) == checkpointCount {
		c.drop(c.leastUseful(now, keepFrom))
	}
	slot := slices.Index(c.used[:], false)
	c.used[slot], c.kept = true, append(c.kept, checkpoint{now, slot})
	for _, part := range c.parts {
		part.save(slot)
	}
}

// leastUseful picks the checkpoint whose loss leaves the smallest gap for its age.
func (c *checkpoints) leastUseful(now, keepFrom Time) int {
	if c.kept[1].time <= keepFrom {
		return 0
	}
	least, smallest := 1, math.Inf(1)
	for i := 1; i < len(c.kept)-1; i++ {
		if gap := float64(c.kept[i+1].time-c.kept[i-1].time) / float64(now-c.kept[i+1].time); gap < smallest {
			least, smallest = i, gap
		}
	}
	return least
}

func (c *checkpoints) drop(i int) {
	c.used[c.kept[i].slot] = false
	c.kept = slices.Delete(c.kept, i, i+1)
}

// rewind restores the newest checkpoint at or before t, or else the oldest.
func (c *checkpoints) rewind(t Time) {
	c.denseUntil = max(c.denseUntil, t.Add(denseFor))
	for len(c.kept) > 1 && c.kept[len(c.kept)-1].time > t {
		c.drop(len(c.kept) - 1)
	}
	for _, part := range c.parts {
		part.restore(c.kept[len(c.kept)-1].slot)
	}
}
