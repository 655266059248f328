package motion

import (
	"math"
	"time"

	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/internal/ring"
	"landmark_ekf/localization/reading"
)

const (
	// maxSamples bounds a sensor's memory: 16 s at 4 kHz. Beyond it the oldest samples go.
	maxSamples = 1 << 16
	// MinTimeout is how long a motion sensor may be quiet before it counts as silent. A slow one gets longer.
	MinTimeout = 600 * time.Millisecond
	maxTimeout = 3 * time.Second
)

// unseenAcceleration is how hard a robot may speed up or turn while nothing measures it, in m/s² and rad/s².
var unseenAcceleration = Axes{0.5, 0.1, 1}

// rates is a reading of any motion sensor. An IMU gives its acceleration as the forward rate.
type rates struct {
	twist, variance geometry.Twist
	pose            geometry.Pose
	hasPose         bool
	absent          [axes]bool // the twist does not have this axis
}

// integral is what a sensor has reported since it began. The difference of two is the motion between them.
type integral struct {
	moved        Axes
	gapVariance  Axes    // from intervals in which a rate was only assumed
	stated       Axes    // variance that the sensor states
	covered      float64 // s for which the motion is known
	commandSteps float64 // rad/s: the sum of the steps in a commanded turn rate
}

// sample is one reading, and what follows from it and the sample before it.
type sample struct {
	stamp   geometry.Time
	reading rates
	merged  int32 // further readings that came with the same stamp

	integral
	statistics
	rate      Axes    // over the interval that ends here
	poseAlive bool    // the pose has been seen to move
	frozenFor float64 // s for which the pose has stood still against the twist, or an IMU has repeated itself
	verdict   reading.Verdict
}

// preintegrator holds a sensor's recent readings in stamp order, integrated, so that the motion between any two instants
// is a difference. A late reading is inserted, and the samples after it are derived again.
type preintegrator struct {
	samples ring.Queue[sample]
	window  jitterWindow // it hears only readings that come in order
	period  float64      // s: the usual time between readings
	newest  geometry.Time
	batched geometry.Time // the last stamp that several readings shared
	timeout time.Duration
	cursors [readers][2]cursor // for the two ends of an interval
}

// Empty reports whether the sensor has not spoken yet.
func (p *preintegrator) Empty() bool { return p.samples.Len() == 0 }

func (p *preintegrator) add(stamp geometry.Time, r *rates, by Config) (verdict reading.Verdict, changedFrom geometry.Time) {
	if p.samples.Len() == maxSamples {
		p.samples.DropFirst()
	}
	i := p.before(stamp, new(cursor))
	merged := i >= 0 && p.samples.At(i).stamp == stamp
	if merged {
		if !p.samples.At(i).merge(r) {
			return reading.Repeated, stamp
		}
		i, p.batched = i-1, stamp
	} else {
		opened := p.samples.Insert(i + 1)
		opened.stamp, opened.merged = stamp, 0
		opened.reading = *r
	}
	added := p.samples.At(i + 1)
	if changedFrom = stamp; i >= 0 {
		changedFrom = p.samples.At(i).stamp
	} else {
		*added = sample{stamp: stamp, reading: added.reading, merged: added.merged, rate: axesOf(&added.reading.twist), statistics: statistics{unmeasured: r.absent}}
		added.hear(&r.twist, &geometry.Twist{})
	}
	for j := max(i+1, 1); j < p.samples.Len(); j++ {
		previous, next := p.samples.At(j-1), p.samples.At(j)
		if j == i+1 && !merged {
			next.statistics = previous.statistics
		} else { // its jitter stands
			next.repetition, next.poseMoved, next.unmeasured, next.usualStated = previous.repetition, previous.poseMoved, previous.unmeasured, previous.usualStated
		}
		next.verdict, next.frozenFor = reading.Used, 0
		by.integrate(p, previous, next)
		next.heedRaisedVariance(next.stamp.SecondsSince(previous.stamp))
	}
	verdict = added.verdict
	if i+2 == p.samples.Len() && !merged {
		p.period += 0.2 * (min(stamp.SecondsSince(changedFrom), 2*p.period+0.2) - p.period)
		p.newest, p.timeout = stamp, min(max(MinTimeout, geometry.Seconds(2.5*p.period)), maxTimeout)
		if stamp.Sub(p.window.from) >= jitterSpan {
			added.measureJitter(&p.window)
		}
	}
	return verdict, changedFrom
}

// merge takes in another reading with the same stamp, and reports whether it says anything new. A driver that stamps
// a batch at once gives the readings of the interval before that stamp: the last pose counts, and the mean rate.
func (s *sample) merge(r *rates) bool {
	if *r == s.reading {
		return false
	}
	s.merged++
	mean, share := axesOf(&s.reading.twist), 1/float64(1+s.merged)
	mean = mean.Plus(axesOf(&r.twist).Minus(mean).Times(share))
	s.reading = *r
	s.reading.twist = geometry.Twist{Forward: mean[Forward], Sideways: mean[Sideways], Turn: mean[Turn]}
	return true
}

// complete is the newest instant up to which no more readings are expected. Where batches are the rule, the last may grow yet.
func (p *preintegrator) complete() geometry.Time {
	if n := p.samples.Len(); n > 1 && p.batched >= p.samples.At(n-2).stamp {
		return p.samples.At(n - 2).stamp
	}
	return p.newest
}

// addGapVariance adds sign times the variance of the motion in an interval through which a rate was only assumed.
func addGapVariance(variance *Axes, sign, interval float64) {
	for axis := range axes {
		variance[axis] += sign * num.Square(unseenAcceleration[axis]*interval*interval/4)
	}
}

// A rate that leaps by more than spikeStep plus spikeAcceleration times its interval is a glitch.
var spikeStep, spikeAcceleration = Axes{2, 2, 3}, Axes{20, 20, 30}

// integrateTwist derives next from its twist, by the trapezoid rule. Where a checked axis has a spike, the last rate stands in.
func (p *preintegrator) integrateTwist(previous, next *sample, checked ...int) {
	interval := next.stamp.SecondsSince(previous.stamp)
	twist := &next.reading.twist
	next.integral = previous.integral
	next.rate[Forward], next.rate[Sideways], next.rate[Turn] = twist.Forward, twist.Sideways, twist.Turn
	for _, axis := range checked {
		// A leap that the next reading repeats is real.
		limit, rate := spikeStep[axis]+spikeAcceleration[axis]*interval, next.rate[axis]
		if math.Abs(rate-previous.rate[axis]) > limit && math.Abs(rate-axesOf(&previous.reading.twist)[axis]) > spikeStep[axis] {
			next.rate[axis], next.verdict = previous.rate[axis], reading.Outlier
		}
	}
	if next.stamp.Sub(previous.stamp) > 2*p.timeout {
		return
	}
	before := &previous.rate
	if next.merged > 0 { // its rate is the mean over the interval already
		before = &next.rate
	}
	for axis := range axes {
		next.moved[axis] += (next.rate[axis] + before[axis]) / 2 * interval
	}
	next.cover(interval, &next.reading.variance, interval)
	if interval > 2*p.period {
		addGapVariance(&next.gapVariance, 1, interval-2*p.period)
	}
}

// cover notes that an interval is known, by rates of the given variance that each hold for the given time.
func (i *integral) cover(interval float64, variance *geometry.Twist, holding float64) {
	i.covered += interval
	i.stated[Forward] += variance.Forward * interval * holding
	i.stated[Sideways] += variance.Sideways * interval * holding
	i.stated[Turn] += variance.Turn * interval * holding
}
