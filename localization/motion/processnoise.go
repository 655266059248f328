package motion

import (
	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/noise"
)

// Process noise is accumulated for between these times, in s, and learnt from as soon as updates have revealed minRevealed of it.
const minAccumulation, maxAccumulation, minRevealed = 3.0, 60.0, 0.8

// maxAccumulated bounds the variance components that one accumulator tells apart: those of four sensors.
const maxAccumulated = 8

// accumulator is a state that sums the process noise put into one axis of the motion. Updates reveal some of that sum,
// and its size is evidence of the noise level.
type accumulator struct {
	state    int
	since    geometry.Time
	variance float64 // of the sum, before any update
	count    int
	ids      [maxAccumulated]noise.ID
	parts    [maxAccumulated]float64 // of variance, from each component
}

type accumulators struct {
	enabled       bool
	axis          [axes]accumulator
	sourcesLearnt geometry.Time
}

func (a *accumulators) declare(b *belief.Belief) {
	a.enabled = true
	for axis := range axes {
		a.axis[axis].state = b.Append(0, 0)
	}
}

// record adds a step's noise, which entered the pose through the columns G.
func (a *accumulators) record(b *belief.Belief, u *increment, G []mat3.Vector) {
	for axis := 0; axis < axes && a.enabled; axis++ {
		n, sum := &u[axis].noise, &a.axis[axis]
		for i := range belief.PoseStates {
			b.AddCovariance(sum.state, i, G[axis][i]*n.Variance)
		}
		b.AddCovariance(sum.state, sum.state, n.Variance)
		sum.variance += n.Variance
		for i, part := range n.Parts {
			if part > 0 {
				sum.add(n.IDs[i], part)
			}
		}
	}
}

func (a *accumulator) add(id noise.ID, part float64) {
	for i := range a.count {
		if a.ids[i] == id {
			a.parts[i] += part
			return
		}
	}
	if a.count < maxAccumulated {
		a.ids[a.count], a.parts[a.count] = id, part
		a.count++
	}
}

func (a *accumulator) restart(b *belief.Belief, now geometry.Time) {
	b.Reset(a.state, 0, 0)
	a.since, a.variance, a.count = now, 0, 0
}

// LearnNoise follows an update. It learns from each accumulator that has run for long enough and been revealed well enough.
func (m *Model) LearnNoise(b *belief.Belief) {
	a := &m.accumulators
	if !a.enabled {
		return
	}
	for axis := range axes {
		sum := &a.axis[axis]
		elapsed := m.time.SecondsSince(sum.since)
		if elapsed < minAccumulation {
			continue
		}
		evidence := b.Evidence(sum.state, sum.variance, 1)
		if evidence.Explained < minRevealed && elapsed < maxAccumulation {
			continue
		}
		for i := range sum.count {
			b.Noise.Score(sum.ids[i], sum.parts[i]/sum.variance, evidence)
		}
		sum.restart(b, m.time)
	}
	if m.time.SecondsSince(a.sourcesLearnt) >= minAccumulation {
		a.sourcesLearnt = m.time
		for _, s := range m.sources {
			if s.shared().declared {
				s.learn(b)
			}
		}
	}
}

// RestartNoiseLearning drops the process noise that has been accumulated, so that nothing is learnt from it.
func (m *Model) RestartNoiseLearning(b *belief.Belief) {
	for axis := 0; axis < axes && m.accumulators.enabled; axis++ {
		m.accumulators.axis[axis].restart(b, m.time)
	}
}
