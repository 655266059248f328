package motion

import (
	"math"
	"time"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/geometry"
)

// Model is one filter's account of the robot's motion.
type Model struct {
	sources []source
	work    *workspace
	modelState
}

// modelState is the part of a Model that is a plain value.
type modelState struct {
	time      geometry.Time
	reckoning Reckoning
	// The pose states are those that the first odometry describes: their x axis is its direction of travel, and its clock
	// may lead. These two states take them to the base. If they were part of the motion instead, the filter would learn
	// from its own linearization what no drive reveals.
	slip, lead int

	axle         axle
	lastBlend    blendRecord
	fallback     fallback
	accumulators accumulators
	lastCompared geometry.Time

	aside         uint64
	contradiction Contradiction
	contradicted  bool // it began in the last step
}

// workspace is working memory, which the copies of a Model share.
type workspace struct {
	step, between, other increment
	moved                Axes
	unicycle             unicycle
	G, J                 ekf.Jacobian
	consider             []int
	unscented            *ekf.Unscented // nil for the EKF
}

// New declares the model's own states in b. It learns process noise only if something will correct the pose.
// With unscented not nil, it linearizes through sigma points.
func New(b *belief.Belief, inputs Inputs, corrected bool, unscented *ekf.Unscented) Model {
	m := Model{work: &workspace{unscented: unscented}}
	for _, in := range inputs {
		s := in.config.newSource(common{input: in})
		if o, ok := s.(*odometer); ok {
			if m.slip == 0 {
				m.slip, m.lead = b.AddCalibration(in.owner, &o.config.SlipAngle), b.AddCalibration(in.owner, &o.config.Lead)
				o.slipAngle, o.lead = m.slip, m.lead
			}
			o.baseSlip = m.slip
		}
		m.sources = append(m.sources, s)
	}
	if m.slip == 0 {
		m.slip, m.lead = b.Append(0, 0), b.Append(0, 0)
	}
	if corrected && b.Noise.Adaptive {
		m.accumulators.declare(b)
	}
	return m
}

// CopyFrom makes m equal to other, in m's own memory.
func (m *Model) CopyFrom(other *Model) {
	if m.sources == nil {
		m.sources = make([]source, len(other.sources))
	}
	for i, s := range other.sources {
		m.sources[i] = s.copyInto(m.sources[i])
	}
	m.work, m.modelState = other.work, other.modelState
}

// Start sets the model's time to just before the first motion reading.
func (m *Model) Start(b *belief.Belief, first geometry.Time) {
	m.time, m.lastCompared = first-1, first
	m.RestartNoiseLearning(b)
}

// Declare adds the states of each sensor that has spoken since the last call.
func (m *Model) Declare(b *belief.Belief) {
	for _, s := range m.sources {
		if c := s.shared(); !c.declared && !c.input.Empty() {
			c.declared, c.statistics = true, *c.input.statisticsAt(m.time)
			s.declare(b)
		}
	}
}

// Time returns the instant that the belief describes.
func (m *Model) Time() geometry.Time { return m.time }

// Reckoning returns the dead reckoning up to that instant. The caller must not change it.
func (m *Model) Reckoning() *Reckoning { return &m.reckoning }

// SetReckoning replaces the dead reckoning by that of another model at the same instant.
func (m *Model) SetReckoning(r *Reckoning) { m.reckoning = *r }

// Slip returns the state of the angle from the base's x axis to its direction of travel.
func (m *Model) Slip() int { return m.slip }

// Lead returns the state of the time by which odometry runs ahead of the motion.
func (m *Model) Lead() int { return m.lead }

// Base returns the pose of the base: that of the state, turned from the direction of travel to the base's own axis.
func (m *Model) Base(b *belief.Belief) geometry.Pose {
	pose := b.Pose()
	pose.Yaw -= b.Value(m.slip)
	return pose
}

// ShortStep is the interval that is treated as one arc while the robot is quick. Each other reading ends a step too.
const ShortStep = 100 * time.Millisecond

// StepLength is ShortStep, or twice that while the robot is too slow for the shape of its path in that time to matter.
func (m *Model) StepLength() time.Duration {
	if rate := &m.fallback.rate; math.Abs(rate[Forward])+math.Abs(rate[Sideways]) < 0.8 && m.lastBlend.usable {
		return 2 * ShortStep
	}
	return ShortStep
}

// Measured reports whether sensors gave every axis of the last step.
func (m *Model) Measured() bool { return m.lastBlend.usable }

// Unaided reports whether no sensor has ever measured the robot's speed, so that the constant-velocity model is all there is.
func (m *Model) Unaided() bool { return !m.fallback.measured[Forward] }

// HeadingIsFree reports whether the motion says nothing of the heading, since no motion sensor has spoken.
// It allows them some seconds to start.
func (m *Model) HeadingIsFree() bool {
	const startUp = 3 // s
	return m.fallback.inMap.active && m.fallback.unknownFor[Forward] > startUp
}

// wheels returns the first odometry that has spoken, or nil.
func (m *Model) wheels() *odometer {
	for _, s := range m.sources {
		if o, ok := s.(*odometer); ok && o.declared && !o.aside {
			return o
		}
	}
	return nil
}

// accelerometer returns the first IMU that has given an acceleration, or nil.
func (m *Model) accelerometer() *gyro {
	for _, s := range m.sources {
		if g, ok := s.(*gyro); ok && g.accelerationBias != 0 && !g.aside {
			return g
		}
	}
	return nil
}
