package engine

import (
	"math"
	"slices"
	"time"

	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/integrity"
)

const (
	maxCheckpoints = 12
	// Checkpoints are dense for a while after a rewind. While messages come in order, few are needed.
	denseInterval, sparseInterval, denseFor = 100 * time.Millisecond, 700 * time.Millisecond, 5 * time.Second
)

// checkpoint is a copy of the state, with every event up to its time.
type checkpoint struct {
	time  geometry.Time
	state *integrity.Supervisor
}

// checkpoints are dense in the recent past, where most late messages fall, and sparse further back.
type checkpoints struct {
	kept       []checkpoint // oldest first
	spare      []*integrity.Supervisor
	denseUntil geometry.Time
}

func (c *checkpoints) oldest() geometry.Time { return c.kept[0].time }

func (c *checkpoints) newest() geometry.Time { return c.kept[len(c.kept)-1].time }

// take copies the state if a checkpoint is due. The oldest one kept stays at or before keepFrom.
func (c *checkpoints) take(state *integrity.Supervisor, now, keepFrom geometry.Time) {
	interval := sparseInterval
	if now < c.denseUntil {
		interval = denseInterval
	}
	if len(c.kept) > 0 && now.Sub(c.newest()) < interval {
		return
	}
	if len(c.kept) == maxCheckpoints {
		c.drop(c.leastUseful(now, keepFrom))
	}
	if len(c.spare) == 0 {
		c.spare = append(slices.Grow(c.spare, maxCheckpoints), new(integrity.Supervisor))
	}
	last := len(c.spare) - 1
	c.spare[last].CopyFrom(state)
	c.kept, c.spare = append(c.kept, checkpoint{now, c.spare[last]}), c.spare[:last]
}

// leastUseful picks the checkpoint whose loss leaves the smallest gap for its age.
func (c *checkpoints) leastUseful(now, keepFrom geometry.Time) int {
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
	c.spare = append(c.spare, c.kept[i].state)
	c.kept = slices.Delete(c.kept, i, i+1)
}

func (c *checkpoints) clear() {
	for len(c.kept) > 0 {
		c.drop(0)
	}
}

// restore copies into state the newest checkpoint at or before t, or else the oldest.
func (c *checkpoints) restore(state *integrity.Supervisor, t geometry.Time) {
	c.denseUntil = max(c.denseUntil, t.Add(denseFor))
	for len(c.kept) > 1 && c.newest() > t {
		c.drop(len(c.kept) - 1)
	}
	state.CopyFrom(c.kept[len(c.kept)-1].state)
}
