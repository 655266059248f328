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
	frozenFor float64 // s for which the pose has stood still against the twist, or an IMU has repeated itself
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
