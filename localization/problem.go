package localization

import (
	"math"
	"time"

	"landmark_ekf/localization/kalman"
)

// model is a function of some states. It returns its value and writes a column of its Jacobian for each input.
type model interface {
	evaluate(x []float64, jacobian [][maxRows]float64) [maxRows]float64
}

// sensorModel predicts a reading, less what was read, from the base's pose when it was taken and the sensor's own states.
// It writes a column of its Jacobian for x, y, yaw, and then each of those states.
type sensorModel interface {
	predict(base Pose, own []float64, byPose, byOwn [][maxRows]float64) [maxRows]float64
}

// timing carries the filter's pose to the instant at which a reading was really taken.
type timing struct {
	offset   int     // the state of the sensor's time offset
	delay    float64 // s: that plus the odometry's lead, when shift was taken
	shift    Pose    // the base then, in the base now
	velocity motion  // about then
}

// maxDelay bounds how far a time offset may carry a reading, in s.
const maxDelay = 2

// The velocity at a reading is averaged over between these times, in s, on either side of it.
const minVelocityReach, maxVelocityReach = 0.06, 0.3

func boundedDelay(delay float64) time.Duration { return seconds(min(max(delay, -maxDelay), maxDelay)) }

// timingFor reads the motion around a reading stamped at the filter's time.
func (f *filter) timingFor(offset int) timing {
	t := timing{offset: offset, delay: f.value(offset) + f.value(f.lead)}
	variance := f.belief.variance(offset) + 2**f.belief.at(offset, f.lead) + f.belief.variance(f.lead)
	f.awayFromPivot(pivotReach)
	now := f.core.now.time
	then := now.Add(-boundedDelay(t.delay))
	var g glance
	f.glance(now, then, forDelay, &g)
	t.shift = g.moved.arc()
	// The velocity is averaged over the instants that the delay might mean, and counts only where it stands out from its noise.
	reach := min(max(1.5*math.Sqrt(max(variance, 0)), minVelocityReach), maxVelocityReach)
	f.glance(then.Add(-seconds(reach)), then.Add(seconds(reach)), forVelocity, &g)
	for c := range channels {
		if square(g.moved[c]) > 4*g.variance[c] {
			t.velocity[c] = g.moved[c] / (2 * reach)
		}
	}
	return t
}

// The inputs that every problem has after the pose. The sensor's own states follow.
const (
	inSlip = poseStates + iota
	inLead
	inOffset
	sharedInputs
)

// problem is one reading, ready to be linearized.
type problem struct {
	sensor sensorModel
	timing timing
	h      sparse
	inputs [maxInputs]float64
	white  [maxRows]noise
	// loose is the variance of errors that last, but have no state here.
	loose [maxRows]float64
}

// begin starts a problem at the filter's pose.
func (p *problem) begin(f *filter, sensor sensorModel, rows int, t *timing) {
	p.sensor, p.timing, p.loose = sensor, *t, [maxRows]float64{}
	p.h.clear(rows)
	p.read(f, stateX, stateY, stateYaw, f.slip, f.lead, t.offset)
}

// read appends states to the inputs.
func (p *problem) read(f *filter, states ...int) {
	for _, state := range states {
		p.h.state[p.h.columns], p.inputs[p.h.columns] = state, f.value(state)
		p.h.columns++
	}
}

func (p *problem) evaluate(x []float64, jacobian [][maxRows]float64) [maxRows]float64 {
	t := &p.timing
	earlier := x[inLead] + x[inOffset] - t.delay
	sin, cos := math.Sincos(x[stateYaw])
	ahead, aside := t.shift.X-earlier*t.velocity[forward], t.shift.Y-earlier*t.velocity[sideways]
	dx, dy := cos*ahead-sin*aside, sin*ahead+cos*aside
	base := Pose{x[stateX] + dx, x[stateY] + dy, x[stateYaw] + t.shift.Yaw - earlier*t.velocity[turn] - x[inSlip]}
	value := p.sensor.predict(base, x[sharedInputs:], jacobian[:poseStates], jacobian[sharedInputs:])

	vx, vy := cos*t.velocity[forward]-sin*t.velocity[sideways], sin*t.velocity[forward]+cos*t.velocity[sideways]
	for r := range maxRows {
		byX, byY, byYaw := jacobian[stateX][r], jacobian[stateY][r], jacobian[stateYaw][r]
		byDelay := -(byX*vx + byY*vy + byYaw*t.velocity[turn])
		jacobian[inSlip][r], jacobian[inLead][r], jacobian[inOffset][r] = -byYaw, byDelay, byDelay
		jacobian[stateYaw][r] = byYaw - byX*dy + byY*dx
	}
	return value
}

// linearize fills in the Jacobian, and returns the reading's prediction less the reading.
func (p *problem) linearize() [maxRows]float64 {
	return p.evaluate(p.inputs[:p.h.columns], p.h.weight[:p.h.columns])
}

// reduced is a problem over the pose alone, for matching and searching.
type reduced struct {
	rows       int
	innovation [maxRows]float64
	byPose     square3          // a row for each row of the reading
	own        [maxRows]float64 // variance of errors that this reading shares with no other
	shared     [maxRows]float64 // variance from calibration
}

// reduce linearizes the problem with the base at a given pose.
func (p *problem) reduce(b *belief, base Pose) (r reduced) {
	p.inputs[stateX], p.inputs[stateY], p.inputs[stateYaw] = base.X, base.Y, base.Yaw
	value := p.linearize()
	r.rows = p.h.rows
	for row := range r.rows {
		r.innovation[row], r.own[row] = -value[row], p.white[row].variance+p.loose[row]
		for c := range poseStates {
			r.byPose[row][c] = p.h.weight[c][row]
		}
	}
	// Calibration states are strongly correlated with one another, so their joint covariance counts.
	r.shared = b.variancesOf(&p.h, poseStates)
	return r
}

// gates are the largest normalized innovations squared that are fused, by the number of rows.
type gates [maxRows + 1]float64

func gatesFor(probability float64) (g gates) {
	for rows := 1; rows <= maxRows; rows++ {
		g[rows] = kalman.ChiSquareGate(probability, rows)
	}
	return g
}
