package localization

import (
	"cmp"
	"math"
	"slices"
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
			both := func() bool { return source.increment(from, to, first) && other.increment(from, to, second) }
			if !both() {
				continue
			}
			if first[forward].known && second[forward].known {
				f.reconcile(&first[forward], &second[forward], nil)
				both() // with the calibration as it is now
			}
			if first[turn].known && second[turn].known {
				f.reconcile(&first[turn], &second[turn], cmp.Or(f.onlyLearns(first, second), f.onlyLearns(second, first)))
			}
		}
	}
	if f.accelerometer != nil && f.wheels != nil && f.accelerometer.speedChange(from, to, &first[forward]) {
		if change := &second[forward]; f.wheelSpeedChange(from, to, change) {
			f.reconcile(&first[forward], change, nil)
		}
	}
}

// onlyLearns returns the wheels' turn if it may learn from the gyro's but not teach it. Wheels that turn or creep slip in ways
// that no calibration describes. They teach only while they stand quite still, or drive straight and have never skidded badly.
func (f *filter) onlyLearns(wheels, gyro *increment) *channel {
	if !wheels[turn].slips || gyro[turn].slips {
		return nil
	}
	driven, turned := math.Abs(wheels[forward].value), math.Abs(wheels[turn].value) // in agreementSpan
	inTurns := wheels[turn].noise.level[1]
	skids := f.levels.now[inTurns].variance > square(0.15)
	still := driven < 0.001 && turned < 0.002
	straight := driven > 0.05 && turned < 0.03 && !skids
	if straight { // one bad second must not set the bias
		gyro[turn].noise.variance += square(0.04)
	}
	if still || straight {
		return nil
	}
	return &wheels[turn]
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

// reconcile fuses the fact that two channels describe the same motion. If one of them is a pupil, only its states learn.
func (f *filter) reconcile(a, b, pupil *channel) {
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
	whiten, ok := whitening(&spread, 1)
	if !ok || surprise >= agreementGate || pupil != nil && f.belief.tape != nil {
		return
	}
	white := f.belief.correct(h, &whiten, [maxRows]float64{innovation})
	if pupil != nil {
		held := f.scratch.held[:0]
		for state := range f.belief.size() {
			if !slices.Contains(pupil.state[:pupil.terms], state) {
				held = append(held, state)
			}
		}
		f.belief.hold(held, 1, white)
		f.scratch.held = held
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
