package localization

import (
	"math"
	"time"

	"landmark_ekf/localization/kalman"
)

// briefStep is the interval that the filter treats as one arc while the robot is quick. Each event ends a step too.
const briefStep = 100 * time.Millisecond

// stepLength is briefStep, or twice that while the robot is too slow for the shape of its path in that time to matter.
func (f *filter) stepLength() time.Duration {
	if rate := &f.coast.memory.now.rate; math.Abs(rate[forward])+math.Abs(rate[sideways]) < 0.8 && f.blended.usable {
		return 2 * briefStep
	}
	return briefStep
}

// motionSource is a sensor that measures the robot's own motion.
type motionSource interface {
	// increment gives the calibrated motion between two instants, and whether the sensor knows it.
	increment(from, to Time, into *increment) bool
	// advanced moves the sensor's own states on, after a step.
	advanced(from, to Time, moved motion)
	// judge learns noise from the sensor's own states, after a correction.
	judge()
	// calibrate turns a motion on the sensor's track into the base's.
	calibrate(moved *motion, span float64)
	sensor() *motionSensor
}

// motionSensor is what odometry and IMU share.
type motionSensor struct {
	filter *filter
	index  int
	track  track
	// weight is the sensor's part in each channel of the last blend, and share in that of the last step.
	weight, share motion
	counts        bool // it has a share
	steady        rewindable[steady]
	// reported is the uncalibrated motion in the last increment.
	reported motion
}

func (s *motionSensor) sensor() *motionSensor { return s }

// addNoise adds a channel's noise: that of its levels, or what the readings' jitter or the sensor's own claim show, if more.
func (s *motionSensor) addNoise(n *noise, c int, p *progress, span float64, levels *[2]int, first, second float64) {
	s.filter.include(n, levels, first, second)
	floor := max(s.track.jitterOver(c, s.reported[c], span), p.stated[c]*s.filter.unlearnt(levels))
	if modelled := n.part[0] + n.part[1]; floor > 2*modelled && s.filter.config.AdaptiveNoise { // both are rough, so a small excess means nothing
		n.variance += floor - modelled
	}
}

// record puts a reading on the track, and rewinds the filter if that changes motion which it has already used.
func (s *motionSensor) record(stamp Time, reading *Odometry, by integrator) {
	f := s.filter
	if f.tooLate(stamp) && !s.track.empty() {
		f.report(s.index, stamp, TooLate)
		return
	}
	verdict, changedFrom := s.track.add(stamp, reading, by)
	if verdict != Repeated {
		f.moveClock(stamp)
		f.reopen(changedFrom)
	}
	f.report(s.index, stamp, verdict)
}

// blend gives the motion between two instants by every sensor that knows it, and sets each sensor's
// weight. Channels that no sensor knows stay unknown.
func (f *filter) blend(from, to Time, into *increment) {
	into[forward].known, into[sideways].known, into[turn].known = false, false, false
	next := into // the first account needs no copying
	for i, source := range f.sources {
		weight := &source.sensor().weight
		if *weight = (motion{}); !source.increment(from, to, next) {
			continue
		}
		for c := range channels {
			switch {
			case !next[c].known:
			case next == into:
				weight[c] = 1
			case !into[c].known:
				into[c], weight[c] = next[c], 1
			default:
				weight[c] = into[c].merge(&next[c], &f.belief)
				for _, earlier := range f.sources[:i] {
					earlier.sensor().weight[c] *= 1 - weight[c]
				}
			}
		}
		next = &f.scratch.other
	}
}

// recordBlend keeps a step's weights and variances for glances. A sliver of a step is too noisy to go by.
func (f *filter) recordBlend(m *increment, doubt *motion, span float64, measured bool) {
	if measured && span < briefStep.Seconds()/4 {
		return
	}
	f.blended.usable = measured
	for c := range m {
		f.blended.noise[c], f.blended.rateBias[c] = m[c].noise.variance/span, doubt[c]/(span*span)
	}
	for _, source := range f.sources {
		s := source.sensor()
		s.share, s.counts = s.weight, s.weight != motion{}
	}
}

// stepEnd is where the next step towards an instant ends. A leap of the clock is crossed in a few strides.
func (f *filter) stepEnd(towards Time) Time {
	now := f.core.now.time
	if towards.Sub(now) > maxGap {
		return now + (towards-now)/2
	}
	return now.Add(f.stepLength())
}

// propagate moves the filter on to a later instant.
func (f *filter) propagate(to Time) {
	for f.core.now.time < to {
		f.takeCheckpoint()
		next := f.stepEnd(to)
		if to.Sub(next) < briefStep/4 { // jitter in the stamps must not leave a sliver
			next = to
		}
		f.step(next)
	}
}

// step moves the filter along one arc.
func (f *filter) step(to Time) {
	core, b, m := &f.core.now, &f.belief, &f.scratch.step
	f.recent.fresh = false
	from := core.time
	span := to.secondsSince(from)
	f.blend(from, to, m)
	measured := m[forward].known && m[sideways].known && m[turn].known
	f.coast.takeOver(span, m)
	var moved, calibration motion
	for c := range m {
		moved[c], calibration[c] = m[c].value, m[c].calibrationDoubt(b)
	}
	f.recordBlend(m, &calibration, span, measured)

	inputs, jacobian := f.scratch.inputs[:], f.scratch.jacobian[:]
	inputs[0], inputs[1], inputs[2], inputs[3] = f.value(stateYaw), moved[forward], moved[sideways], moved[turn]
	var shift [maxRows]float64
	var added square3
	if f.unscented != nil {
		shift, added = f.unscented.motion(b, m, inputs, jacobian)
	} else {
		shift = unicycle{}.evaluate(inputs, jacobian)
	}
	transition := &f.scratch.sparse
	transition.clear(poseStates)
	transition.add(stateYaw, jacobian[0])
	for c := range m {
		m[c].columns(transition, jacobian[1+c])
		addOuter(&added, m[c].noise.variance, jacobian[1+c])
	}
	if moved != (motion{}) || transition.columns > 1 {
		b.shear(stateX, transition)
	}
	for i := range poseStates {
		b.mean.now[i] += shift[i]
	}
	b.addToPose(&added)
	b.mean.now[stateYaw] = kalman.WrapAngle(b.mean.now[stateYaw])
	f.witnesses.record(m, jacobian[1:])

	core.time = to
	core.reckoning.advance(m, &calibration)
	f.coast.advanced(from, to, moved)
	for _, source := range f.sources {
		if s := source.sensor(); s.weight != (motion{}) {
			s.steady.now.follow(&s.track, &s.reported, span)
		}
		source.advanced(from, to, moved)
	}
	if elapsed := to.Sub(core.lastAgreement); elapsed >= agreementSpan {
		f.driftCalibration(elapsed.Seconds())
		f.forgetIfBent()
		f.checkAgreement(to.Add(-agreementSpan), to)
		core.lastAgreement = to
	}
	if b.tape != nil {
		b.tape.stepped()
	}
}
