package motion

import (
	"sort"

	"landmark_ekf/localization/geometry"
)

// cursor remembers where among the samples a reader last looked. It is only a hint.
type cursor int

// Reader tells apart those who ask for the motion between two instants. Each moves along steadily, so each has its own cursors.
type Reader int

// The readers.
const (
	forStep Reader = iota
	ForTwist
	ForPose
	ForLead
	forDelay
	forVelocity
	readers
)

// before returns the index of the last sample stamped at or before stamp, or -1.
func (p *preintegrator) before(stamp geometry.Time, hint *cursor) int {
	q := &p.samples
	if stamp >= p.newest {
		return q.Len() - 1
	}
	i := int(*hint) - q.Offset()
	for tries := 0; tries < 8 && i >= 0 && i < q.Len()-1; tries++ {
		switch {
		case q.At(i+1).stamp <= stamp:
			i++
		case q.At(i).stamp > stamp:
			i--
		default:
			*hint = cursor(q.Offset() + i)
			return i
		}
	}
	i = sort.Search(q.Len(), func(i int) bool { return q.At(i).stamp > stamp }) - 1
	*hint = cursor(q.Offset() + i)
	return i
}

// locate returns the samples on either side of stamp, and how far from one to the other it lies. Past the last sample
// there is no other, and the share is the time in s for which that one's rate is held.
func (p *preintegrator) locate(stamp geometry.Time, hint *cursor) (from, to *sample, share float64) {
	i := p.before(stamp, hint)
	from = p.samples.At(max(i, 0))
	switch {
	case i < 0:
		return from, from, 0
	case i == p.samples.Len()-1:
		return from, nil, float64(min(stamp.Sub(from.stamp), p.timeout)) * 1e-9
	}
	to = p.samples.At(i + 1)
	return from, to, float64(stamp-from.stamp) / float64(to.stamp-from.stamp)
}

// statisticsAt returns those of the last sample that the motion up to stamp depends on.
func (p *preintegrator) statisticsAt(stamp geometry.Time) *statistics {
	from, to, share := p.locate(stamp, &p.cursors[forStep][1])
	if to == nil || share == 0 {
		return &from.statistics
	}
	return &to.statistics
}

// movedAt returns the motion, and the seconds for which it is known, up to where locate pointed.
func movedAt(from, to *sample, share float64) (forward, sideways, turn, covered float64) {
	a := &from.moved
	if to == nil {
		return a[0] + share*from.rate[0], a[1] + share*from.rate[1], a[2] + share*from.rate[2], from.covered + share
	}
	b := &to.moved
	return a[0] + share*(b[0]-a[0]), a[1] + share*(b[1]-a[1]), a[2] + share*(b[2]-a[2]), from.covered + share*(to.covered-from.covered)
}

// movedBetween gives the motion from one instant to a later one, span seconds apart, and whether most of it is known.
func (p *preintegrator) movedBetween(from, to geometry.Time, span float64, who Reader, moved *Axes) bool {
	x0, y0, yaw0, covered0 := movedAt(p.locate(from, &p.cursors[who][0]))
	x1, y1, yaw1, covered1 := movedAt(p.locate(to, &p.cursors[who][1]))
	covered, stretch := covered1-covered0, 1.0
	if covered < 0.999*span {
		stretch = span / covered
	}
	moved[0], moved[1], moved[2] = stretch*(x1-x0), stretch*(y1-y0), stretch*(yaw1-yaw0)
	return covered >= span/2
}

// addVariances adds sign times the variances accumulated up to stamp.
func (p *preintegrator) addVariances(sum *integral, sign float64, stamp geometry.Time, hint *cursor) {
	from, to, share := p.locate(stamp, hint)
	if to == nil {
		addGapVariance(&sum.gapVariance, sign, share)
		to = from
	}
	for axis := range axes {
		sum.gapVariance[axis] += sign * (from.gapVariance[axis] + share*(to.gapVariance[axis]-from.gapVariance[axis]))
		sum.stated[axis] += sign * (from.stated[axis] + share*(to.stated[axis]-from.stated[axis]))
	}
	sum.commandSteps += sign * (from.commandSteps + share*(to.commandSteps-from.commandSteps))
}

// between is movedBetween with the variances, into an integral that starts at zero.
func (p *preintegrator) between(from, to geometry.Time, sum *integral) bool {
	if !p.movedBetween(from, to, to.SecondsSince(from), forStep, &sum.moved) {
		return false
	}
	p.addVariances(sum, 1, to, &p.cursors[forStep][1])
	p.addVariances(sum, -1, from, &p.cursors[forStep][0])
	for axis := range axes {
		sum.gapVariance[axis], sum.stated[axis] = max(sum.gapVariance[axis], 0), max(sum.stated[axis], 0)
	}
	return true
}
