package localization

import (
	"math"
	"time"
)

// agreementSpan is the interval over which motion sensors are compared: long enough to swamp the jitter of their stamps.
const agreementSpan = time.Second

// agreementGate is the squared number of standard deviations beyond which a disagreement is slip, and teaches nothing.
const agreementGate = 16

// checkAgreement calibrates the motion sensors against each other: two accounts of one motion differ only by their errors.
// This is how a gyro's bias is learnt without landmarks.
func (f *filter) checkAgreement(from, to Time) {
	if len(f.sources) < 2 {
		return
	}
	defer f.carryLever(f.belief.pose())
	first, second := &f.scratch.step, &f.scratch.other
	for i, source := range f.sources {
		for _, other := range f.sources[:i] {
			for _, c := range [...]int{forward, turn} {
				if source.increment(from, to, first) && other.increment(from, to, second) && first[c].known && second[c].known {
					if c == turn {
						f.shieldGyro(first, second)
						f.shieldGyro(second, first)
					}
					f.reconcile(&first[c], &second[c])
				}
			}
		}
	}
	if f.accelerometer != nil && f.wheels != nil && f.accelerometer.speedChange(from, to, &first[forward]) {
		if change := &second[forward]; f.wheelSpeedChange(from, to, change) {
			f.reconcile(&first[forward], change)
		}
	}
}

// shieldGyro keeps wheels from teaching a gyro, unless they stand quite still, or drive straight and have never been seen to
// skid badly. Wheels that turn or creep slip in ways that no calibration describes. They still learn from the gyro.
func (f *filter) shieldGyro(wheels, gyro *increment) {
	if !wheels[turn].slips || gyro[turn].slips {
		return
	}
	driven, turned := math.Abs(wheels[forward].value), math.Abs(wheels[turn].value) // in agreementSpan
	inTurns := wheels[turn].noise.level[1]
	skids := f.levels.now[inTurns].variance > square(0.15)
	still := driven < 0.001 && turned < 0.002
	straight := driven > 0.05 && turned < 0.03 && !skids
	if straight { // one bad second must not set the bias
		gyro[turn].noise.variance += square(0.04)
	}
	if !still && !straight {
		gyro[turn].noise.variance, gyro[turn].terms = gyro[turn].doubt(&f.belief), 0
	}
}

// wheelSpeedChange gives the change in speed between two instants by the odometry, and whether that knows it.
func (f *filter) wheelSpeedChange(from, to Time, into *channel) bool {
	var before, after progress
	track := &f.wheels.track
	if !track.between(from.Add(-briefStep), from, &before) || !track.between(to.Add(-briefStep), to, &after) {
		return false
	}
	span := briefStep.Seconds()
	change := f.value(f.wheels.speedScale) * (after.moved[forward] - before.moved[forward]) / span
	into.begin(change, (before.doubt[forward]+after.doubt[forward]+2*track.jitter[forward]*span)/(span*span)+square(0.2*change))
	return true
}

// reconcile fuses the fact that two channels describe the same motion.
func (f *filter) reconcile(a, b *channel) {
	h := &f.scratch.sparse
	h.clear(1)
	a.columns(h, [maxRows]float64{1})
	b.columns(h, [maxRows]float64{-1})
	spread := f.belief.project(h)
	spread[0][0] += a.noise.variance + b.noise.variance
	innovation := b.value - a.value
	surprise := square(innovation) / spread[0][0]
	for _, c := range [...]*channel{a, b} {
		// Wheels that disagree with a gyro are noisier than was thought. Agreement proves nothing, as they may be one source.
		if share := c.noise.variance / spread[0][0]; c.slips && surprise > 4 {
			f.learn(&c.noise, evidence{share * surprise, share, 1})
		} else if c.slips {
			f.relax(&c.noise, evidence{share * surprise, share, 1})
		}
	}
	if whiten, ok := whitening(&spread, 1); ok && surprise < agreementGate {
		f.belief.correct(h, &whiten, [maxRows]float64{innovation})
	}
}

// relax is learn, but only for levels that stand above their parameters.
func (f *filter) relax(n *noise, e evidence) {
	raised := *n
	for i, index := range n.level {
		if f.levels.now[index].variance <= square(f.layout.levels[index].was) {
			raised.part[i] = 0
		}
	}
	f.learn(&raised, e)
}
