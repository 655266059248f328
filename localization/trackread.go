package localization

import "sort"

// Reading a track between two instants.

// cursor remembers where on a track a caller last looked. It is only a hint.
type cursor int

// purpose tells apart the callers that read a track, each of which moves along it steadily.
type purpose int

const (
	forStep purpose = iota
	forTwist
	forPose
	forLead
	forDelay
	forVelocity
	purposes
)

// before returns the index of the last sample stamped at or before stamp, or -1.
func (t *track) before(stamp Time, hint *cursor) int {
	q := &t.samples
	if stamp >= t.newest {
		return q.count - 1
	}
	i := int(*hint) - q.head
	for tries := 0; tries < 8 && i >= 0 && i < q.count-1; tries++ {
		switch {
		case q.at(i+1).stamp <= stamp:
			i++
		case q.at(i).stamp > stamp:
			i--
		default:
			*hint = cursor(q.head + i)
			return i
		}
	}
	i = sort.Search(q.count, func(i int) bool { return q.at(i).stamp > stamp }) - 1
	*hint = cursor(q.head + i)
	return i
}

// locate returns the samples on either side of stamp, and how far from one to the other it lies. Past the last sample
// there is no other, and the share is the time in s for which that one's rate is held.
func (t *track) locate(stamp Time, hint *cursor) (from, to *sample, share float64) {
	i := t.before(stamp, hint)
	from = t.samples.at(max(i, 0))
	switch {
	case i < 0:
		return from, from, 0
	case i == t.samples.count-1:
		return from, nil, float64(min(stamp.Sub(from.stamp), t.patience)) * 1e-9
	}
	to = t.samples.at(i + 1)
	return from, to, float64(stamp-from.stamp) / float64(to.stamp-from.stamp)
}

// movedAt returns the motion, and the seconds for which it is known, up to where locate pointed.
func movedAt(from, to *sample, share float64) (ahead, aside, about, covered float64) {
	a := &from.moved
	if to == nil {
		return a[0] + share*from.rate[0], a[1] + share*from.rate[1], a[2] + share*from.rate[2], from.covered + share
	}
	b := &to.moved
	return a[0] + share*(b[0]-a[0]), a[1] + share*(b[1]-a[1]), a[2] + share*(b[2]-a[2]), from.covered + share*(to.covered-from.covered)
}

// movedBetween gives the motion from one instant to a later one, and whether the track knows most of it.
func (t *track) movedBetween(from, to Time, span float64, why purpose, moved *motion) bool {
	x0, y0, yaw0, covered0 := movedAt(t.locate(from, &t.cursors[why][0]))
	x1, y1, yaw1, covered1 := movedAt(t.locate(to, &t.cursors[why][1]))
	covered, stretch := covered1-covered0, 1.0
	if covered < 0.999*span {
		stretch = span / covered
	}
	moved[0], moved[1], moved[2] = stretch*(x1-x0), stretch*(y1-y0), stretch*(yaw1-yaw0)
	return covered >= span/2
}

// addDoubt adds sign times the variances accumulated up to stamp.
func (t *track) addDoubt(sum *progress, sign float64, stamp Time, hint *cursor) {
	from, to, share := t.locate(stamp, hint)
	if to == nil {
		addUnseenDoubt(&sum.doubt, sign, share)
		to = from
	}
	for c := range channels {
		sum.doubt[c] += sign * (from.doubt[c] + share*(to.doubt[c]-from.doubt[c]))
		sum.stated[c] += sign * (from.stated[c] + share*(to.stated[c]-from.stated[c]))
	}
	sum.swerved += sign * (from.swerved + share*(to.swerved-from.swerved))
}

// between is movedBetween with the variances, into a progress that starts at zero.
func (t *track) between(from, to Time, p *progress) bool {
	span := to.secondsSince(from)
	if !t.movedBetween(from, to, span, forStep, &p.moved) {
		return false
	}
	t.addDoubt(p, 1, to, &t.cursors[forStep][1])
	t.addDoubt(p, -1, from, &t.cursors[forStep][0])
	for c := range channels {
		p.doubt[c], p.stated[c] = max(p.doubt[c], 0), max(p.stated[c], 0)
	}
	return true
}
