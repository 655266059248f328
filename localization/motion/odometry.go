package motion

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/noise"
)

const (
	// speedBiasTime is the correlation time of the Gauss-Markov bias in speed, in s.
	speedBiasTime = 8.0
	// commandedLeadSigma is the prior sigma of the lead of odometry that is only the command, in s. Motors take time to obey.
	commandedLeadSigma = 0.4
	// Its noise is at least this, in m/√s and rad/√s, and in rad for the root of each rad/s by which the command steps.
	commandedSpeedNoise, commandedTurnNoise, commandStepNoise = 0.012, 0.015, 0.05
	// creep is the speed, in m/s, below which a robot is all but still.
	creep = 0.01
)

// odometer is the model of wheel or visual odometry. With d, s and a the reported distance, sideways distance and turn of the axle:
//
//	forward  = speedScale·d − turnSlowdown·|a|·sign(d) + speedBias·Δt
//	sideways = speedScale·sidewaysScale·s + (slipAngle − that of the first odometry)·d
//	turn     = turnScale·a + curvature·d − turnBias·Δt
type odometer struct {
	common
	config *OdometryConfig

	// States. The first odometry defines the filter's direction of travel and its clock: baseSlip and lead are its own.
	speedScale, turnScale, curvature, turnBias, turnSlowdown, slipAngle, speedBias, baseSlip, lead int
	sidewaysScale                                                                                  int // 0 until the base has moved sideways

	noise         [axes]noise.Pair
	speedBiasSize noise.Pair

	leadWidened bool
	lastBias    noise.Sum // the size of the speed bias when the robot last moved
	biasDecayed float64   // correlation lengths since the bias was last learnt from
}

func (c *OdometryConfig) newSource(shared common) source { return &odometer{common: shared, config: c} }

func (o *odometer) copyInto(into source) source { return copySource(o, into) }

func (o *odometer) declare(b *belief.Belief) {
	c, owner := o.config, o.input.owner
	o.speedScale = b.AddCalibration(owner, &c.SpeedScale)
	o.turnScale = b.AddCalibration(owner, &c.TurnScale)
	o.curvature = b.AddCalibration(owner, &c.Curvature)
	o.turnBias = b.AddCalibration(owner, &c.TurnBias)
	o.turnSlowdown = b.AddCalibration(owner, &c.TurnSlowdown)
	if o.slipAngle == 0 {
		if o.slipAngle = b.AddCalibration(owner, &c.SlipAngle); c.SlipAngle.Sigma == defaultSlipSigma {
			b.Widen(o.slipAngle, mountedSlipSigma)
		}
	}
	if c.SidewaysScale.Value != 1 {
		o.sidewaysScale = b.AddCalibration(owner, &c.SidewaysScale)
	}
	o.speedBias = b.Append(0, 1)
	o.noise[Forward] = b.AddNoisePair(owner, &c.DistanceNoise, &c.DistanceNoiseInTurns, noise.Process)
	o.noise[Sideways] = b.AddNoisePair(owner, &c.SidewaysNoise, &c.SidewaysNoiseInTurns, noise.Process)
	o.noise[Turn] = b.AddNoisePair(owner, &c.HeadingNoise, &c.HeadingNoiseInTurns, noise.Process)
	o.speedBiasSize = b.AddNoisePair(owner, &c.SpeedWander, &c.SpeedWanderShare, noise.Process)
}

func (o *odometer) calibrate(b *belief.Belief, moved *Axes, span float64) {
	x, d, s, a := b.Mean(), moved[Forward], moved[Sideways]-o.lever*moved[Turn], moved[Turn]
	moved[Forward] = x[o.speedScale]*d + x[o.turnSlowdown]*slowing(d, a) + x[o.speedBias]*o.biasDistance(b, d, span)
	moved[Sideways] = x[o.speedScale]*o.strafe(b)*s + (x[o.slipAngle]-x[o.baseSlip])*d
	moved[Turn] = x[o.turnScale]*a + x[o.curvature]*d - x[o.turnBias]*o.drifting(a, span)
}

func (o *odometer) increment(b *belief.Belief, from, to geometry.Time, into *increment) bool {
	var sum integral
	if !o.input.between(from, to, &sum) {
		return false
	}
	span, commanded := to.SecondsSince(from), o.commanded()
	o.reported = sum.moved
	clean := sum.moved
	for axis := 0; axis < axes && !commanded; axis++ {
		clean[axis] = o.denoised(axis, sum.moved[axis], span)
	}
	clean[Sideways] -= o.lever * clean[Turn]
	driven, turned := distance(&clean), math.Abs(clean[Turn])
	if commanded { // nothing measures how well the motors obey, and they do so least when the command changes
		moving := span * min(1, (driven+turned)/span/0.02)
		sum.gapVariance[Forward] += num.Square(commandedSpeedNoise) * moving
		sum.gapVariance[Turn] += num.Square(commandedTurnNoise)*moving + num.Square(commandStepNoise)*max(sum.commandSteps, 0)
	}
	o.calibrate(b, &sum.moved, span)
	for axis := range axes {
		into[axis].begin(sum.moved[axis], sum.gapVariance[axis])
		o.addNoise(b, &into[axis].noise, axis, &sum, span, &o.noise[axis], driven, turned)
		into[axis].known = !o.unmeasured[axis]
	}
	forward, sideways, turn := &into[Forward], &into[Sideways], &into[Turn]
	forward.depend(o.speedScale, clean[Forward])
	forward.depend(o.turnSlowdown, slowing(clean[Forward], clean[Turn]))
	forward.depend(o.speedBias, o.biasDistance(b, o.reported[Forward], span))
	sideways.depend(o.speedScale, o.strafe(b)*clean[Sideways])
	if o.sidewaysScale != 0 {
		sideways.depend(o.sidewaysScale, b.Value(o.speedScale)*clean[Sideways])
	}
	if o.slipAngle != o.baseSlip {
		sideways.depend(o.slipAngle, clean[Forward])
		sideways.depend(o.baseSlip, -clean[Forward])
	}
	turn.depend(o.turnScale, clean[Turn])
	turn.depend(o.curvature, clean[Forward])
	turn.depend(o.turnBias, -o.drifting(o.reported[Turn], span))
	turn.slips = true
	return true
}

// strafe is the sideways scale.
func (o *odometer) strafe(b *belief.Belief) float64 {
	if o.sidewaysScale == 0 {
		return 1
	}
	return b.Value(o.sidewaysScale)
}

// drifting is for how long the heading may have drifted. One that stands quite still, or is only commanded, has no gyro behind it.
func (o *odometer) drifting(turn, span float64) float64 {
	if turn == 0 || o.commanded() {
		return 0
	}
	return span
}

// slowing is the distance lost for each m/rad of turn slowdown. It fades out where the robot turns on the spot.
func slowing(forward, turn float64) float64 {
	if turn == 0 {
		return 0
	}
	return -math.Abs(turn) * forward / (math.Abs(forward) + 0.02*math.Abs(turn) + 1e-12)
}

// biasShape gives the coefficients of speedBiasSize for the distance that the bias adds. Wheels that report no travel have none.
func biasShape(forward, span float64) (fixed, proportional float64) {
	return min(span*span, num.Square(forward/creep)), forward * forward
}

// biasDistance is the standard deviation of the distance that the speed bias adds.
func (o *odometer) biasDistance(b *belief.Belief, forward, span float64) float64 {
	fixed, proportional := biasShape(forward, span)
	return math.Sqrt(b.Noise.Variance(o.speedBiasSize[0])*fixed + b.Noise.Variance(o.speedBiasSize[1])*proportional)
}

func (o *odometer) propagate(b *belief.Belief, moved *Axes, span float64) {
	// Until its lever is known, a base frame that is away from the axle seems to move sideways in a turn.
	if r := &o.reported; o.sidewaysScale == 0 && math.Abs(o.denoised(Sideways, r[Sideways], span)-o.lever*r[Turn]) > creep*span+math.Abs(r[Turn])+0.1*math.Abs(r[Forward]) {
		o.sidewaysScale = b.AddCalibration(o.input.owner, &o.config.SidewaysScale)
	}
	o.narrowCurvature(b, math.Abs(moved[Forward])/span)
	b.Decay(o.speedBias, span/speedBiasTime)
	if moved[Forward] != 0 {
		fixed, proportional := biasShape(moved[Forward], span)
		o.lastBias = b.Noise.Sum(o.speedBiasSize, fixed, proportional)
		o.biasDecayed += span / speedBiasTime
	}
	if commanded := o.commanded(); o.lead != 0 && commanded != o.leadWidened {
		o.leadWidened = commanded
		o.setLeadPrior(b)
	}
}

// narrowCurvature keeps the prior of the curvature to what a vehicle of this speed could have: a fast one is wide, and
// would be undrivable if it veered as a small robot may. A sigma that the user has set stands.
func (o *odometer) narrowCurvature(b *belief.Belief, speed float64) {
	const small = 1 // m/s: up to which a robot may be a small one
	if sigma := defaultCurvatureSigma * small / speed; sigma < 0.8*b.Prior(o.curvature).Sigma && o.config.Curvature.Sigma == defaultCurvatureSigma {
		b.Tighten(o.curvature, sigma)
	}
}

// setLeadPrior widens the lead while the odometry is only the command, and starts it again when it turns out not to be.
// A sigma that the user has set stands.
func (o *odometer) setLeadPrior(b *belief.Belief) {
	switch prior := b.Prior(o.lead); {
	case prior.Sigma != defaultLeadSigma:
	case o.leadWidened:
		b.AddCovariance(o.lead, o.lead, num.Square(commandedLeadSigma))
	default:
		b.Narrow(o.lead, prior.Sigma)
	}
}

func (o *odometer) learn(b *belief.Belief) {
	b.Noise.Learn(&o.lastBias, b.Evidence(o.speedBias, 1, min(o.biasDecayed, 1)))
	o.biasDecayed = 0
}

// LearnsWheels reports whether an odometry's scale and curvature are being learnt.
func (m *Model) LearnsWheels(b *belief.Belief) bool {
	o := m.wheels()
	return o != nil && b.Calibrates() && b.Prior(o.speedScale).Sigma > 0 && b.Prior(o.curvature).Sigma > 0
}

// ChangeWheels lets those two jump, with the given variances. LearnsWheels must be true.
func (m *Model) ChangeWheels(b *belief.Belief, scale, curvature float64) {
	o := m.wheels()
	b.AddCovariance(o.speedScale, o.speedScale, scale)
	b.AddCovariance(o.curvature, o.curvature, curvature)
}
