package localization

import "time"

// maxGlance is the longest interval that a glance covers, and maxGlanceAhead how far it may run past a track's end.
const maxGlance, maxGlanceAhead = 600 * time.Millisecond, 100 * time.Millisecond

// glance is the motion over a short interval near the filter's time.
type glance struct {
	moved    motion
	variance motion
}

// blendRecord is how the last step weighed its sensors. The next fraction of a second differs too little to weigh again.
type blendRecord struct {
	usable   bool
	noise    motion // variance per second
	rateBias motion // variance of a rate, from calibration
}

// glance gives the motion from one instant to another, earlier or later, without changing the filter.
func (f *filter) glance(from, to Time, why purpose, g *glance) {
	*g = glance{}
	if from == to {
		return
	}
	early, late := min(from, to), max(from, to)
	span := late.secondsSince(early)
	if record := &f.blended; record.usable && late.Sub(early) <= maxGlance && f.sumSources(early, late, span, why, &g.moved) {
		for c := range channels {
			g.variance[c] = (record.noise[c] + record.rateBias[c]*span) * span
		}
	} else {
		m := &f.scratch.peek
		f.blend(early, late, m)
		f.coast.fill(span, m)
		for c := range m {
			g.moved[c], g.variance[c] = m[c].value, m[c].doubt(&f.belief)
		}
	}
	if to < from {
		g.moved[0], g.moved[1], g.moved[2] = -g.moved[0], -g.moved[1], -g.moved[2]
	}
}

// sumSources adds up the sensors' motions by their last weights, if each still knows its own.
func (f *filter) sumSources(from, to Time, span float64, why purpose, sum *motion) bool {
	for _, source := range f.sources {
		s, moved := source.sensor(), &f.scratch.moved
		if !s.counts {
			continue
		}
		if to.Sub(s.track.newest) > maxGlanceAhead || !s.track.movedBetween(from, to, span, why, moved) {
			return false
		}
		source.calibrate(moved, span)
		for c := range channels {
			sum[c] += s.share[c] * moved[c]
		}
	}
	return true
}
