package localization

import (
	"math"
	"slices"
	"time"
)

const (
	maxClues = 24
	// clueLife is how long a clue counts against a pose that the filter still holds.
	clueLife = 8 * time.Second
)

// observer is a sensor whose readings can place the robot.
type observer interface {
	// state makes an observation the filter's current problem.
	state(o *observation, t timing)
}

// observation is one sighting or one fix.
type observation struct {
	source   observer
	landmark int     // -1 for a fix, or where it is not known
	age      float64 // s

	sighting Sighting
	mount    Mount
	kind     RangeKind

	fix fix
}

// clue is an observation kept for the search, with where dead reckoning had the robot.
type clue struct {
	observation
	stamp  Time
	from   reckoning
	timing timing
	seen   int  // how many observations said the same
	agreed bool // the filter's pose fitted it

	// A sighting with range and bearing, or a position fix, ties a point of the reckoned frame to the map.
	isPoint   bool
	point     Pose
	tolerance float64 // m
}

func (c *clue) nameless() bool { return c.sighting.isPoint() && c.sighting.ID == "" }

// weight is a clue's worth. One sighting alone may be a misread id, and without an id it is probably clutter.
func (c *clue) weight() float64 {
	switch {
	case c.nameless() && c.seen < 3:
		return 0
	case c.sighting.isPoint() && c.seen < 2:
		return 0.6
	}
	return 1
}

// addClue keeps an observation, in place of an older one that says the same. It reports whether there was one.
func (w *watchdog) addClue(o *observation, t *timing, agreed bool) bool {
	f := w.filter
	if f.survey != nil && o.landmark >= 0 && !f.survey.plots[o.landmark].placed {
		return false
	}
	c := clue{observation: *o, stamp: f.core.now.time, from: f.core.now.reckoning, timing: *t, seen: 1, agreed: agreed}
	c.from.pose = c.from.pose.Compose(t.shift)
	if sensor, ok := o.source.(*landmarkSensor); ok && o.sighting.isPoint() {
		c.isPoint, c.point, c.tolerance = true, c.from.pose.Compose(sensor.seenAt(o)), sensor.tolerance(o)
	} else if o.fix.hasPosition {
		c.isPoint, c.point = true, c.from.pose.Compose(o.fix.arm)
	}
	clues := w.clues.now
	if twin := c.twinIn(clues); twin >= 0 {
		if !c.sighting.isPoint() { // it stands for the same stretch of the drive
			c.from.travelled = clues[twin].from.travelled
		}
		c.seen += clues[twin].seen
		clues = slices.Delete(clues, twin, twin+1)
	} else if len(clues) == maxClues {
		least := leastUsefulClue(clues)
		clues = slices.Delete(clues, least, least+1)
	}
	clues = append(clues, c)
	w.clues.now = clues
	return c.seen > 1 || !c.sighting.isPoint()
}

// clueSpacing is how far the robot must drive, in m, before a range, a bearing or a fix says something new.
const clueSpacing = 0.3

func (c *clue) twinIn(clues []clue) (twin int) {
	twin, nearest := -1, math.Inf(1)
	for i := range clues {
		other := &clues[i]
		if other.source != c.source || other.sighting.ID != c.sighting.ID || other.isPoint != c.isPoint {
			continue
		}
		apart, reach := c.from.travelled-other.from.travelled, clueSpacing
		if c.sighting.isPoint() {
			apart, reach = length(c.point.X-other.point.X, c.point.Y-other.point.Y), c.tolerance
			if c.nameless() {
				reach = min(0.4*reach, 0.5)
			}
			if other.stamp == c.stamp {
				continue
			}
		}
		if apart < min(reach, nearest) {
			twin, nearest = i, apart
		}
	}
	return twin
}

// leastUsefulClue picks the oldest point that was seen only once, or else the clue that is nearest along the drive to
// the last of its kind, so that those kept span the drive.
func leastUsefulClue(clues []clue) int {
	least, smallest := 0, math.Inf(1)
	for i := range clues {
		c := &clues[i]
		if c.sighting.isPoint() {
			if c.seen == 1 {
				return i
			}
			continue
		}
		for j := i - 1; j >= 0; j-- {
			if earlier := &clues[j]; earlier.source == c.source && earlier.landmark == c.landmark {
				if apart := c.from.travelled - earlier.from.travelled; apart < smallest {
					least, smallest = i, apart
				}
				break
			}
		}
	}
	return least
}

// dropStaleClues forgets clues that dead reckoning no longer ties to the robot, and old ones while a pose is held.
func (w *watchdog) dropStaleClues(havePose bool) {
	core := &w.filter.core.now
	kept := w.clues.now[:0]
	for i := range w.clues.now {
		c := &w.clues.now[i]
		if _, yaw := core.reckoning.driftSince(&c.from); yaw < square(0.4) && (!havePose || core.time.Sub(c.stamp) <= clueLife) {
			kept = append(kept, *c)
		}
	}
	w.clues.now = kept
}
