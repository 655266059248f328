package localization

import (
	"time"

	"landmark_ekf/localization/kalman"
)

// stepLength is the longest interval that the filter treats as one arc. Steps end on its multiples, so that
// their places do not depend on the order in which messages came.
const stepLength = 100 * time.Millisecond

// motionSource is a sensor that measures the robot's own motion.
type motionSource interface {
	// increment gives the calibrated motion between two instants, and whether the sensor knows it.
	increment(from, to Time, into *increment) bool
	// advanced moves the sensor's own states on, after a step.
	advanced(from, to Time, moved motion)
	// judge learns noise from the sensor's own states, after a correction.
	judge()
	recorded() *track
}

// motionSensor is what odometry and IMU share.
type motionSensor struct {
	filter *filter
	index  int
	track  track
}

func (s *motionSensor) recorded() *track { return &s.track }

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

// blend gives the motion between two instants by every sensor that knows it. Channels that none knows stay unknown.
func (f *filter) blend(from, to Time, into *increment) {
	into[forward].known, into[sideways].known, into[turn].known = false, false, false
	first := true
	for _, source := range f.sources {
		if first {
			first = !source.increment(from, to, into)
			continue
		}
		other := &f.scratch.other
		if !source.increment(from, to, other) {
			continue
		}
		for c := range channels {
			if other[c].known && into[c].known {
				into[c].merge(&other[c], &f.belief)
			} else if other[c].known {
				into[c] = other[c]
			}
		}
	}
}

// motionBetween gives the motion from one instant to another, earlier or later, without changing the filter.
// The result is valid until the next call.
func (f *filter) motionBetween(from, to Time) (*increment, motion) {
	m := &f.scratch.peek
	if from == to {
		*m = increment{}
		return m, motion{}
	}
	early, late := min(from, to), max(from, to)
	f.blend(early, late, m)
	f.coast.fill(late.secondsSince(early), m)
	if to < from {
		return m, m.motion().times(-1)
	}
	return m, m.motion()
}

// propagate moves the filter on to a later instant.
func (f *filter) propagate(to Time) {
	for now := &f.core.now.time; *now < to; {
		f.takeCheckpoint()
		next := stepStart(*now).Add(stepLength)
		if to.Sub(next) > maxGap { // a leap of the clock is crossed in a few strides
			next = *now + (to-*now)/2
		}
		f.step(min(next, to))
	}
}

// stepStart returns the last multiple of stepLength at or before t.
func stepStart(t Time) Time {
	const length = Time(stepLength)
	return t - (t%length+length)%length
}

// step moves the filter along one arc.
func (f *filter) step(to Time) {
	core, b, m := &f.core.now, &f.belief, &f.scratch.step
	from := core.time
	span := to.secondsSince(from)
	f.blend(from, to, m)
	f.coast.takeOver(span, m)
	moved := m.motion()

	inputs, jacobian := [4]float64{f.value(stateYaw), moved[forward], moved[sideways], moved[turn]}, f.scratch.jacobian[:4]
	var shift [maxRows]float64
	var added square3
	copy(f.scratch.inputs[:], inputs[:])
	if f.unscented != nil {
		shift, added = f.unscented.motion(b, m, f.scratch.inputs[:4], jacobian)
	} else {
		shift = unicycle{}.evaluate(f.scratch.inputs[:4], jacobian)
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
		for j := range i + 1 {
			*b.at(i, j) += added[i][j]
		}
	}
	b.mean.now[stateYaw] = kalman.WrapAngle(b.mean.now[stateYaw])
	f.witnesses.record(m, jacobian[1:])

	core.time, core.reckoning = to, core.reckoning.after(moved, m, b)
	f.coast.advanced(from, to, moved)
	for _, source := range f.sources {
		source.advanced(from, to, moved)
	}
	if elapsed := to.Sub(core.lastAgreement); elapsed >= agreementSpan {
		f.driftCalibration(elapsed.Seconds())
		f.checkAgreement(to.Add(-agreementSpan), to)
		core.lastAgreement = to
	}
	if b.tape != nil {
		b.tape.stepped()
	}
}
