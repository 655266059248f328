package motion

import (
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/noise"
)

// LastStep describes the step that Predict has just taken: the base's displacement on each axis, and its noise.
// J gets the displacement's derivatives by the states.
func (m *Model) LastStep(J *ekf.Jacobian) (moved Axes, noises [axes]noise.Sum) {
	J.Clear(axes)
	for axis := range axes {
		var unit mat3.Vector
		unit[axis] = 1
		m.axle.toBase(&unit)
		u := &m.work.step[axis]
		u.chain(J, &unit)
		moved[axis], noises[axis] = u.value, u.noise
	}
	m.axle.toBase(&moved)
	noises[Sideways].Variance += num.Square(m.axle.lever) * noises[Turn].Variance
	return moved, noises
}

// SpeedScale returns the state that scales the first odometry's distances, or 0 until that has spoken, and whether
// those are only the command.
func (m *Model) SpeedScale() (state int, commanded bool) {
	if o := m.wheels(); o != nil {
		return o.speedScale, o.commanded()
	}
	return 0, false
}
