package localization

import (
	"math"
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

	// jitter is the variance per second of the readings' white noise, from the median second difference of their rates.
	jitter     motion
	jitterFrom Time
	jitterSeen int
	jitterAt   motion
	lastRates  [2]motion
}

func (t *track) empty() bool { return t.samples.count == 0 }

// before returns the index of the last sample stamped at or before stamp, or -1.
func (t *track) before(stamp Time) int {
	low, high := t.samples.count-1, t.samples.count
	for reach := 4; low >= 0 && t.samples.at(low).stamp > stamp; reach *= 4 { // most look-ups are near the end
		low, high = max(low-reach, -1), low
	}
	for high-low > 1 {
		if middle := (low + high) / 2; t.samples.at(middle).stamp <= stamp {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

// add inserts a reading. It returns its verdict, and the instant from which the track has changed.
func (t *track) add(stamp Time, reading *Odometry, by integrator) (verdict Verdict, changedFrom Time) {
	i := t.before(stamp)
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

// accumulate adds sign times the progress at stamp to sum. Past the last sample, its rate is held for a while.
func (t *track) accumulate(sum *progress, sign float64, stamp Time) {
	i := t.before(stamp)
	from := t.samples.at(max(i, 0))
	if i < 0 || from.stamp == stamp {
		sum.addScaled(sign, &from.progress)
		return
	}
	if i == t.samples.count-1 {
		held := min(stamp.Sub(from.stamp), t.patience).Seconds()
		sum.addScaled(sign, &from.progress)
		sum.addScaled(sign, &progress{moved: from.rate.times(held), doubt: unseenDoubt(held), covered: held})
		return
	}
	to := t.samples.at(i + 1)
	share := float64(stamp-from.stamp) / float64(to.stamp-from.stamp)
	sum.addScaled(sign*(1-share), &from.progress)
	sum.addScaled(sign*share, &to.progress)
}

func (p *progress) addScaled(k float64, o *progress) {
	for c := range channels {
		p.moved[c] += k * o.moved[c]
		p.doubt[c] += k * o.doubt[c]
		p.stated[c] += k * o.stated[c]
	}
	p.covered += k * o.covered
	p.swerved += k * o.swerved
}

// between gives the progress from one instant to a later one, and whether the track knows most of it.
func (t *track) between(from, to Time, p *progress) bool {
	if t.empty() {
		return false
	}
	*p = progress{}
	t.accumulate(p, 1, to)
	t.accumulate(p, -1, from)
	span := to.secondsSince(from)
	if p.covered < span/2 {
		return false
	}
	if p.covered < 0.999*span {
		p.moved = p.moved.times(span / p.covered)
	}
	for c := range channels {
		if math.Abs(p.moved[c]) < 1e-8 { // rounding in the running totals is not motion
			p.moved[c] = 0
		}
		// What a sensor states of its noise includes the jitter, which is measured.
		p.doubt[c], p.stated[c] = max(p.doubt[c], 0)+t.jitter[c]*span, max(p.stated[c]-t.jitter[c]*span, 0)
	}
	return true
}

// significant returns the part of a motion that stands out from the track's jitter. Calibration learns from that part
// alone, since noise taken for motion would drag every scale towards zero.
func (t *track) significant(moved motion, span float64) motion {
	for c := range channels {
		if !t.standsOut(c, moved[c], span, 0) {
			moved[c] = 0
		}
	}
	return moved
}

// standsOut reports whether a motion is larger than the jitter, and a further variance, could make it.
func (t *track) standsOut(c int, moved, span, variance float64) bool {
	jitter := t.jitter[c] * span
	if t.jitterSeen < 20 { // not yet known well
		jitter *= 4
	}
	return square(moved) > 16*(jitter+variance)
}

// unseenDoubt is the variance of the motion in an interval through which a rate was only assumed.
func unseenDoubt(interval float64) motion {
	reach := unseenAcceleration.times(interval * interval / 4)
	return motion{square(reach[0]), square(reach[1]), square(reach[2])}
}

// A rate that leaps by more than spikeStep plus spikeAcceleration times its interval is a glitch.
var spikeStep, spikeAcceleration = motion{2, 2, 3}, motion{20, 20, 30}

// integrateRate derives next from its twist. Where the twist is a spike, the last rate stands in for it.
func (t *track) integrateRate(previous, next *sample, checked ...int) {
	interval := next.stamp.secondsSince(previous.stamp)
	next.progress, next.rate = previous.progress, next.reading.Twist.motion()
	for _, c := range checked {
		// A leap that the next reading repeats is real.
		limit, rate := spikeStep[c]+spikeAcceleration[c]*interval, next.rate[c]
		if math.Abs(rate-previous.rate[c]) > limit && math.Abs(rate-previous.reading.Twist.motion()[c]) > spikeStep[c] {
			next.rate[c], next.verdict = previous.rate[c], Outlier
		}
	}
	if interval > 2*t.patience.Seconds() {
		return
	}
	mean := next.rate.plus(previous.rate).times(0.5)
	next.addScaled(1, &progress{moved: mean.times(interval), stated: next.reading.TwistVariance.motion().times(interval * interval), covered: interval})
	next.doubt = next.doubt.plus(unseenDoubt(max(0, interval-2*t.interval)))
}
