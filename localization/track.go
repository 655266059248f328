package localization

import (
	"math"
	"sort"
	"time"
)

const (
	// maxTrackSamples bounds a track's memory: 16 s at 4 kHz. Beyond it the oldest samples go.
	maxTrackSamples = 1 << 16
	// minPatience is how long a motion sensor may be quiet before it counts as silent. A slow one gets longer.
	minPatience = 600 * time.Millisecond
	maxPatience = 3 * time.Second
	// jitterSpan is the interval over which a track measures its own roughness.
	jitterSpan = 100 * time.Millisecond
)

// unseenAcceleration is how hard a robot may speed up or turn while nothing measures it, in m/s² and rad/s².
var unseenAcceleration = motion{0.5, 0.1, 1}

// progress is what a motion sensor has reported since it began. The difference of two is the motion between them.
type progress struct {
	moved   motion
	doubt   motion  // variance beyond the noise model, from gaps
	stated  motion  // variance that the sensor states
	covered float64 // s for which the motion is known
	swerved float64 // rad/s: the sum of the steps in a commanded turn rate
}

// sample is one reading on a track.
type sample struct {
	stamp   Time
	reading Odometry // an IMU fills in the twist: its acceleration as the forward rate, and its yaw rate

	// The rest follows from the reading and the sample before it.
	progress
	rate      motion  // over the interval that ends here
	poseAlive bool    // the pose has been seen to move
	frozenFor float64 // s for which the pose has stood still against the twist
	verdict   Verdict
}

// integrator derives a sample from the one before it.
type integrator interface {
	integrate(previous, next *sample)
}

// track is a motion sensor's recent readings in stamp order, integrated, so that the filter can read the
// motion between any two instants.
type track struct {
	samples  queue[sample]
	interval float64 // s: the usual time between readings
	newest   Time
	patience time.Duration
	cursors  [purposes][2]cursor // for the two ends of an interval

	// jitter is the variance per second of the readings' white noise, from the median second difference of their rates.
	jitter     motion
	jitterFrom Time
	jitterSeen int
	jitterAt   motion
	lastRates  [2]motion
}

func (t *track) empty() bool { return t.samples.count == 0 }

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
	for tries := 0; ; tries++ {
		if tries == 8 || i < 0 || i >= q.count-1 {
			i = sort.Search(q.count, func(i int) bool { return q.at(i).stamp > stamp }) - 1
			break
		}
		if q.at(i+1).stamp <= stamp {
			i++
		} else if q.at(i).stamp > stamp {
			i--
		} else {
			break
		}
	}
	*hint = cursor(q.head + i)
	return i
}

// add inserts a reading. It returns its verdict, and the instant from which the track has changed.
func (t *track) add(stamp Time, reading *Odometry, by integrator) (verdict Verdict, changedFrom Time) {
	i := t.before(stamp, new(cursor))
	changedFrom = stamp
	if i >= 0 {
		if changedFrom = t.samples.at(i).stamp; changedFrom == stamp {
			return Repeated, stamp
		}
	}
	added := t.samples.insert(i + 1)
	added.stamp, added.reading = stamp, *reading
	if i < 0 {
		*added = sample{stamp: stamp, reading: *reading, rate: reading.Twist.motion()}
	}
	for j := max(i+1, 1); j < t.samples.count; j++ {
		by.integrate(t.samples.at(j-1), t.samples.at(j))
	}
	verdict = added.verdict
	if i+2 == t.samples.count {
		t.noteNewest(stamp.secondsSince(changedFrom))
	}
	if t.samples.count > maxTrackSamples {
		t.samples.dropFirst()
	}
	return verdict, changedFrom
}

func (t *track) noteNewest(interval float64) {
	last := t.samples.last()
	t.interval += 0.2 * (min(interval, 2*t.interval+0.2) - t.interval)
	t.newest, t.patience = last.stamp, min(max(minPatience, seconds(2.5*t.interval)), maxPatience)
	if last.stamp.Sub(t.jitterFrom) >= jitterSpan {
		t.measureJitter(last)
	}
}

func (t *track) measureJitter(last *sample) {
	span := last.stamp.secondsSince(t.jitterFrom)
	rate := last.moved.minus(t.jitterAt).times(1 / span)
	if t.jitterSeen++; t.jitterSeen > 3 {
		const medianOfSquare = 0.455 // of a standard normal
		step := 1 + max(0.1, 4/float64(t.jitterSeen))
		for c := range channels {
			seen := square(rate[c]-2*t.lastRates[0][c]+t.lastRates[1][c]) / 6 * min(span, 1) / medianOfSquare
			if seen > t.jitter[c] {
				t.jitter[c] = max(t.jitter[c]*step, seen/30)
			} else {
				t.jitter[c] = max(t.jitter[c]/step, 1e-14)
			}
		}
	}
	t.jitterFrom, t.jitterAt, t.lastRates = last.stamp, last.moved, [2]motion{rate, t.lastRates[0]}
}

// forget drops the samples that no instant from stamp on needs.
func (t *track) forget(stamp Time) {
	for t.samples.count > 2 && t.samples.at(1).stamp <= stamp {
		t.samples.dropFirst()
	}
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

// jitterOver is the variance that jitter gives a motion. Readings that say nothing moved have none.
func (t *track) jitterOver(c int, moved, span float64) float64 {
	if moved == 0 {
		return 0
	}
	return t.jitter[c] * span
}

// addUnseenDoubt adds sign times the variance of the motion in an interval through which a rate was only assumed.
func addUnseenDoubt(doubt *motion, sign, interval float64) {
	for c := range channels {
		doubt[c] += sign * square(unseenAcceleration[c]*interval*interval/4)
	}
}

// A rate that leaps by more than spikeStep plus spikeAcceleration times its interval is a glitch.
var spikeStep, spikeAcceleration = motion{2, 2, 3}, motion{20, 20, 30}

// integrateRate derives next from its twist. Where the twist is a spike, the last rate stands in for it.
func (t *track) integrateRate(previous, next *sample, checked ...int) {
	interval := next.stamp.secondsSince(previous.stamp)
	twist, last, variance := &next.reading.Twist, &previous.reading.Twist, &next.reading.TwistVariance
	next.progress = previous.progress
	next.rate[forward], next.rate[sideways], next.rate[turn] = twist.Forward, twist.Sideways, twist.Turn
	for _, c := range checked {
		// A leap that the next reading repeats is real.
		limit, rate := spikeStep[c]+spikeAcceleration[c]*interval, next.rate[c]
		if math.Abs(rate-previous.rate[c]) > limit && math.Abs(rate-last.motion()[c]) > spikeStep[c] {
			next.rate[c], next.verdict = previous.rate[c], Outlier
		}
	}
	if next.stamp.Sub(previous.stamp) > 2*t.patience {
		return
	}
	for c := range channels {
		next.moved[c] += (next.rate[c] + previous.rate[c]) / 2 * interval
	}
	next.cover(interval, variance, interval)
	if interval > 2*t.interval {
		addUnseenDoubt(&next.doubt, 1, interval-2*t.interval)
	}
}

// cover notes that an interval is known, by rates of the given variance that each hold for the given time.
func (p *progress) cover(interval float64, variance *Twist, holding float64) {
	p.covered += interval
	p.stated[forward] += variance.Forward * interval * holding
	p.stated[sideways] += variance.Sideways * interval * holding
	p.stated[turn] += variance.Turn * interval * holding
}
