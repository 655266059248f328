package motion

import (
	"cmp"
	"math"
	"slices"
	"time"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/noise"
)

// crossCheckSpan is the interval over which motion sensors are compared: long enough to swamp the jitter of their stamps.
const crossCheckSpan = time.Second

// crossCheckGate is the normalized innovation squared beyond which a difference is slip, and teaches no calibration.
const crossCheckGate = 16

// Due reports whether it is time for CrossCheck, and how many seconds have passed since the last.
func (m *Model) Due() (elapsed float64, due bool) {
	return m.time.Sub(m.lastCompared).Seconds(), m.time.Sub(m.lastCompared) >= crossCheckSpan
}

// CrossCheck calibrates the motion sensors against each other: two measurements of one motion differ only by their errors.
// This is how a gyro's bias is learnt without landmarks.
func (m *Model) CrossCheck(b *belief.Belief) {
	if m.lastCompared = m.time; b.Noise.Held {
		return
	}
	from, to, before, compared := m.time.Add(-crossCheckSpan), m.time, b.Pose(), false
	first, second := &m.work.step, &m.work.other
	for i, one := range m.sources {
		for _, other := range m.sources[:i] {
			if !one.shared().usable() || !other.shared().usable() {
				continue
			}
			both := func() bool { return one.increment(b, from, to, first) && other.increment(b, from, to, second) }
			if compared = true; !both() {
				continue
			}
			if first[Forward].known && second[Forward].known {
				m.equate(b, &first[Forward], &second[Forward], nil)
				both() // with the calibration as it is now
			}
			if first[Turn].known && second[Turn].known {
				m.equate(b, &first[Turn], &second[Turn], cmp.Or(unreliableTurn(b, first, second), unreliableTurn(b, second, first)))
			}
		}
	}
	if imu, wheels := m.accelerometer(), m.wheels(); imu != nil && wheels != nil &&
		imu.speedChange(b, from, to, &first[Forward]) && wheels.speedChange(b, from, to, &second[Forward]) {
		m.equate(b, &first[Forward], &second[Forward], nil)
	}
	if compared {
		b.Realign(before, 0, &m.work.J)
	}
}

// unreliableTurn returns the wheels' turn if it may be calibrated by the gyro's, but must not calibrate that in return.
// Wheels that turn or creep slip in ways that no calibration describes. They are reliable only while they stand quite
// still, or drive straight and have never skidded badly.
func unreliableTurn(b *belief.Belief, wheels, gyro *increment) *displacement {
	if !wheels[Turn].slips || gyro[Turn].slips {
		return nil
	}
	driven, turned := math.Abs(wheels[Forward].value), math.Abs(wheels[Turn].value) // in crossCheckSpan
	skids := b.Noise.Variance(wheels[Turn].noise.IDs[1]) > num.Square(0.15)         // the noise in turns
	still := driven < 0.001 && turned < 0.002
	straight := driven > 0.05 && turned < 0.03 && !skids
	if straight { // one bad second must not set the bias
		gyro[Turn].noise.Variance += num.Square(0.04)
	}
	if still || straight {
		return nil
	}
	return &wheels[Turn]
}

// speedChange gives the change in speed between two instants by the odometry, and whether that knows it.
func (o *odometer) speedChange(b *belief.Belief, from, to geometry.Time, into *displacement) bool {
	var before, after integral
	if !o.input.between(from.Add(-ShortStep), from, &before) || !o.input.between(to.Add(-ShortStep), to, &after) {
		return false
	}
	span := ShortStep.Seconds()
	change := b.Value(o.speedScale) * (after.moved[Forward] - before.moved[Forward]) / span
	into.begin(change, (before.gapVariance[Forward]+after.gapVariance[Forward]+2*o.jitter[Forward]*span)/(span*span)+num.Square(0.2*change))
	return true
}

// equate fuses the pseudo-measurement that two displacements are equal. If only is not nil, its states alone are updated.
func (m *Model) equate(b *belief.Belief, first, second, only *displacement) {
	H := &m.work.J
	H.Clear(1)
	first.chain(H, &mat3.Vector{1})
	second.chain(H, &mat3.Vector{-1})
	in := ekf.Innovation{Y: mat3.Vector{second.value - first.value}}
	b.Innovate(H, &mat3.Matrix{{first.noise.Variance + second.noise.Variance}}, &in)
	if math.IsInf(in.NIS, 1) {
		return
	}
	for _, d := range [...]*displacement{first, second} {
		// Wheels that disagree with a gyro are noisier than was thought. Agreement proves nothing, as the two may be one source.
		share := d.noise.Variance / in.S[0][0]
		if evidence := (noise.Evidence{Squared: share * in.NIS, Explained: share, Weight: 1}); d.slips && in.NIS > 4 {
			b.Noise.Learn(&d.noise, evidence)
		} else if d.slips {
			b.Noise.LearnAboveParameter(&d.noise, evidence)
		}
	}
	if in.NIS >= crossCheckGate || !b.Calibrates() || only != nil && !b.MayConsider() {
		return
	}
	consider := m.work.consider[:0]
	for state := 0; only != nil && state < b.Size(); state++ {
		if !slices.Contains(only.state[:only.terms], state) {
			consider = append(consider, state)
		}
	}
	m.work.consider = consider
	b.Update(H, &in, consider)
}
