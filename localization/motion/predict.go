package motion

import (
	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
)

// Predict moves the belief along one arc, to a later instant.
func (m *Model) Predict(b *belief.Belief, to geometry.Time) {
	u := &m.work.step // the motion in the base frame, by all sensors
	calibrationVariance := m.measure(b, to, u)

	// G is the unicycle's Jacobian by the heading and by each axis of u. F follows by the chain rule, and Q = G·cov(u)·Gᵀ.
	G, dF := &m.work.G, &m.work.J
	dx, Q := m.linearize(b, u)
	dF.Clear(belief.PoseStates)
	dF.Add(belief.Yaw, G.Column[0][0], G.Column[0][1], G.Column[0][2])
	for axis := range u {
		u[axis].chain(dF, &G.Column[1+axis])
		Q.AddOuter(u[axis].noise.Variance, G.Column[1+axis])
	}
	b.Predict(belief.X, dx, dF, &Q)
	b.WrapYaw()

	m.accumulators.record(b, u, G.Column[1:])
	m.reckoning.advance(u, &m.axle, &calibrationVariance)
	m.propagateSensors(b, to, u)
}

// measure gives the motion up to an instant, and returns the part of its variance that comes from calibration.
func (m *Model) measure(b *belief.Belief, to geometry.Time, u *increment) (calibrationVariance Axes) {
	m.Declare(b)
	for _, s := range m.sources {
		if c := s.shared(); c.declared {
			c.statistics = *c.input.statisticsAt(to)
		}
	}
	span := to.SecondsSince(m.time)
	m.blend(b, m.time, to, true, u)
	m.compare(span)
	measured := u[Forward].known && u[Sideways].known && u[Turn].known
	m.fallback.takeOver(b, span, u)
	for axis := range u {
		calibrationVariance[axis] = u[axis].calibrationVariance(b)
	}
	if m.fallback.inMap.active {
		cancelHeading(u)
	}
	m.recordBlend(u, &calibrationVariance, span, measured)
	return calibrationVariance
}

// linearize fills in G, and returns the change of the pose. The UKF adds the covariance that its G leaves unexplained.
func (m *Model) linearize(b *belief.Belief, u *increment) (dx mat3.Vector, unexplained mat3.Matrix) {
	w, model := m.work, &m.work.unicycle
	model.inputs = [...]float64{b.Value(belief.Yaw), u[Forward].value, u[Sideways].value, u[Turn].value}
	model.lever = m.axle.lever
	w.G.Clear(belief.PoseStates)
	if dx = model.Evaluate(model.inputs[:], &w.G); w.unscented == nil {
		return dx, unexplained
	}
	model.variances = [...]float64{b.Variance(belief.Yaw), u[Forward].variance(b), u[Sideways].variance(b), u[Turn].variance(b)}
	return w.unscented.Fit(model, model, &w.G)
}

// propagateSensors moves every state but the pose on to the end of a step.
func (m *Model) propagateSensors(b *belief.Belief, to geometry.Time, u *increment) {
	from, span, moved := m.time, to.SecondsSince(m.time), &m.work.moved
	m.time, *moved = to, Axes{u[Forward].value, u[Sideways].value, u[Turn].value}
	m.propagateFallback(b, from, to, moved)
	if wheels := m.wheels(); wheels != nil && wheels.weight != (Axes{}) {
		m.axle.hear(&wheels.reported)
	}
	for _, s := range m.sources {
		if c := s.shared(); c.declared {
			if c.lever = m.axle.lever; c.weight != (Axes{}) {
				c.smooth(span)
			}
			s.propagate(b, moved, span)
		}
	}
}
