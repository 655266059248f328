package localization

import "math"

// While no sensor measures it, a rate is a Gauss-Markov state that starts from its last value.
var (
	coastTime  = motion{4, 1, 1.5}     // s
	coastSigma = motion{0.5, 0.1, 0.5} // m/s and rad/s, unless the robot has been seen to go faster
)

// coast stands in for silent motion sensors.
type coast struct {
	filter *filter
	state  [channels]int // 0 until first needed
	memory rewindable[coastMemory]
}

type coastMemory struct {
	blind       [channels]bool
	rate, sigma motion
	measured    [channels]bool // ever
	unknownFor  motion         // s
}

// fill supplies the channels of m that no sensor knows.
func (k *coast) fill(span float64, m *increment) {
	memory := &k.memory.now
	for c := range m {
		if m[c].known {
			continue
		}
		lasting := min(span, coastTime[c])
		doubt := square(max(coastSigma[c], memory.sigma[c])) * span * lasting * lasting / coastTime[c]
		if memory.blind[c] {
			m[c].begin(0, doubt)
			m[c].add(k.filter, k.state[c], lasting)
		} else {
			m[c].begin(memory.rate[c]*lasting, doubt)
		}
	}
}

// takeOver is fill for a step: it first gives each newly unknown rate its state.
func (k *coast) takeOver(span float64, m *increment) {
	f, memory := k.filter, &k.memory.now
	for c := range m {
		// A brief gap, such as between the first readings of two sensors, is not worth a state.
		if memory.unknownFor[c] += span; m[c].known {
			memory.unknownFor[c], memory.measured[c] = 0, true
		}
		blind := memory.unknownFor[c] > 0.25
		if blind && !memory.blind[c] {
			if k.state[c] == 0 {
				k.state[c] = f.addState(0, 0)
			}
			variance := square(coastSigma[c])
			if memory.measured[c] {
				variance = square(0.5*unseenAcceleration[c]) + square(0.1*memory.rate[c])
			}
			f.belief.reset(k.state[c], memory.rate[c], variance)
		}
		memory.blind[c] = blind
	}
	k.fill(span, m)
}

// advanced moves the rates on after a step. An accelerometer, where there is one, drives the speed.
func (k *coast) advanced(from, to Time, moved motion) {
	f, memory, span := k.filter, &k.memory.now, to.secondsSince(from)
	for c, blind := range memory.blind {
		if !blind {
			memory.rate[c] += min(span/0.1, 1) * (moved[c]/span - memory.rate[c])
			memory.sigma[c] = max(memory.sigma[c]*(1-min(span/600, 1)), 0.7*math.Abs(memory.rate[c]))
			continue
		}
		state, change := k.state[c], &f.scratch.other[forward]
		if c == forward && f.accelerometer != nil && f.accelerometer.speedChange(from, to, change) {
			transition := &f.scratch.sparse
			transition.clear(1)
			change.columns(transition, [maxRows]float64{1})
			f.belief.shear(state, transition)
			f.belief.mean.now[state] += change.value
			*f.belief.at(state, state) += change.noise.variance
			continue
		}
		kept := math.Exp(-span / coastTime[c])
		f.belief.scale(state, kept, (1-kept*kept)*square(max(coastSigma[c], memory.sigma[c])))
	}
}
