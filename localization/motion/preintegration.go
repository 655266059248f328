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
	changedFrom = stamp
	if i >= 0 {
		if changedFrom = p.samples.At(i).stamp; changedFrom == stamp {
			return reading.Repeated, stamp
		}
	}
	added := p.samples.Insert(i + 1)
	added.stamp = stamp
	added.reading = *r
	if i < 0 {
		*added = sample{stamp: stamp, reading: *r, rate: axesOf(&r.twist), statistics: statistics{unmeasured: r.absent}}
	}
	for j := max(i+1, 1); j < p.samples.Len(); j++ {
		previous, next := p.samples.At(j-1), p.samples.At(j)
		if j == i+1 {
			next.statistics = previous.statistics
		} else { // its jitter stands
			next.repetition, next.poseMoved, next.unmeasured = previous.repetition, previous.poseMoved, previous.unmeasured
		}
		next.verdict, next.frozenFor = reading.Used, 0
		by.integrate(p, previous, next)
	}
	verdict = added.verdict
	if i+2 == p.samples.Len() {
		p.period += 0.2 * (min(stamp.SecondsSince(changedFrom), 2*p.period+0.2) - p.period)
		p.newest, p.timeout = stamp, min(max(MinTimeout, geometry.Seconds(2.5*p.period)), maxTimeout)
		if stamp.Sub(p.window.from) >= jitterSpan {
			added.measureJitter(&p.window)
		}
	}
	return verdict, changedFrom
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
	for axis := range axes {
		next.moved[axis] += (next.rate[axis] + previous.rate[axis]) / 2 * interval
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
