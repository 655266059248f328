package motion

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
)

// While no sensor measures it, a rate is a Gauss-Markov state that starts from its last value.
var (
	fallbackTime  = Axes{4, 1, 1.5}     // s
	fallbackSigma = Axes{0.5, 0.1, 0.5} // m/s and rad/s, unless the robot has been seen to go faster
)

// fallback is the constant-velocity model that stands in for silent motion sensors.
type fallback struct {
	state       [axes]int   // of each rate; 0 until first needed
	active      [axes]bool  // the state is in use
	rate, sigma Axes        // as last measured, and its usual size
	measured    [axes]bool  // ever
	unknownFor  Axes        // s
	inMap       mapVelocity // stands in for the first two rates
}

// fill supplies the axes of u that no sensor knows.
func (f *fallback) fill(b *belief.Belief, span float64, u *increment) {
	for axis := range u {
		if u[axis].known {
			continue
		}
		lasting := min(span, fallbackTime[axis])
		variance := num.Square(max(fallbackSigma[axis], f.sigma[axis])) * span * lasting * lasting / fallbackTime[axis]
		if f.active[axis] {
			u[axis].begin(0, variance)
			u[axis].add(b, f.state[axis], lasting)
		} else {
			u[axis].begin(f.rate[axis]*lasting, variance)
		}
	}
	if f.inMap.active {
		f.inMap.fill(b, span, u)
	}
}

// takeOver is fill for a step: it first gives each newly unknown rate its state.
func (f *fallback) takeOver(b *belief.Belief, span float64, u *increment) {
	for axis := range u {
		if f.unknownFor[axis] += span; u[axis].known {
			f.unknownFor[axis], f.measured[axis], f.inMap.active = 0, true, false
		}
	}
	for axis := range u {
		// A brief gap, such as between the first readings of two sensors, is not worth a state.
		active := f.unknownFor[axis] > 0.25
		if unsensed := f.measured == [axes]bool{}; active && unsensed && axis != Turn {
			if f.inMap.state == 0 {
				f.inMap.begin(b)
			}
			continue
		}
		if active && !f.active[axis] {
			if f.state[axis] == 0 {
				f.state[axis] = b.Append(0, 0)
			}
			variance := num.Square(fallbackSigma[axis])
			if f.measured[axis] {
				variance = num.Square(0.5*unseenAcceleration[axis]) + num.Square(0.1*f.rate[axis])
			}
			b.Reset(f.state[axis], f.rate[axis], variance)
		}
		f.active[axis] = active
	}
	f.fill(b, span, u)
}

// propagateFallback moves the rates on after a step. An accelerometer, where there is one, drives the speed.
func (m *Model) propagateFallback(b *belief.Belief, from, to geometry.Time, moved *Axes) {
	f, span := &m.fallback, to.SecondsSince(from)
	if f.inMap.active {
		f.inMap.propagate(b, span)
	}
	for axis, active := range f.active {
		if f.inMap.active && axis != Turn {
			continue
		}
		if !active {
			f.rate[axis] += min(span/0.1, 1) * (moved[axis]/span - f.rate[axis])
			f.sigma[axis] = max(f.sigma[axis]*(1-min(span/600, 1)), 0.7*math.Abs(f.rate[axis]))
			continue
		}
		change, dF := &m.work.other[Forward], &m.work.J
		if imu := m.accelerometer(); axis == Forward && imu != nil && imu.speedChange(b, from, to, change) {
			dF.Clear(1)
			change.chain(dF, &mat3.Vector{1})
			b.Predict(f.state[axis], mat3.Vector{change.value}, dF, &mat3.Matrix{{change.noise.Variance}})
			continue
		}
		kept := math.Exp(-span / fallbackTime[axis])
		b.Scale(f.state[axis], kept, (1-kept*kept)*num.Square(max(fallbackSigma[axis], f.sigma[axis])))
	}
}
