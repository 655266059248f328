package sensor

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/noise"
)

// FixSensor is one filter's model of a source of fixes. It is a plain value. The error of a fix is partly white and partly
// a Gauss-Markov bias, so that averaging many does not claim more than the source knows.
type FixSensor struct {
	owner belief.Owner
	model FixModel

	motionStates
	timeOffset, mount int
	bias              [belief.PoseStates]int // 0 until needed
	white, biasSize   noise.Pair             // only the first of each is used
	claim             statedError
	biasScale         float64 // the bias's variance over the claim's, as it was learnt at the last fix

	lastAt   geometry.Time
	lastPose geometry.Pose
	varies   bool    // its fixes have not all been the same
	decayed  float64 // correlation lengths between the last two fixes
}

// NewFixSensor returns the model of the sensor with this index.
func NewFixSensor(index int, model FixModel) FixSensor {
	return FixSensor{owner: belief.Owner{Index: index, Settings: model}, model: model}
}

// Config returns the sensor's errors.
func (s *FixSensor) Config() *FixConfig { c, _ := s.model.Errors(); return c }

// TimeOffset returns the state of the sensor's time offset.
func (s *FixSensor) TimeOffset() int { return s.timeOffset }

// LastAt returns the stamp of the last fix.
func (s *FixSensor) LastAt() geometry.Time { return s.lastAt }

// Declare adds the states and noise levels that a fix needs.
func (s *FixSensor) Declare(b *belief.Belief, fix *Fix) {
	if c := s.Config(); s.timeOffset == 0 {
		s.timeOffset = s.note(b.AddCalibration(s.owner, &c.TimeOffset))
		s.white[0] = b.AddNoiseLevel(s.owner, &c.NoiseScale, noise.White)
		s.biasSize[0] = b.AddNoiseLevel(s.owner, &c.WanderScale, noise.StatedBias)
	}
	if c := s.Config(); fix.ArmUnstated && s.mount == 0 {
		s.mount = s.note(b.AddCalibration(s.owner, &c.MountErrorX))
		s.note(b.AddCalibration(s.owner, &c.MountErrorY))
	}
	first, end := fix.Rows()
	for i := first; i < end; i++ {
		if s.bias[i] == 0 {
			s.bias[i] = b.Append(0, 1)
		}
	}
}

// statedBy returns the covariance of a fix over its rows, with the assumed error where it states none.
func (s *FixSensor) statedBy(fix *Fix) (stated mat3.Matrix) {
	first, end := fix.Rows()
	for i := range end - first {
		copy(stated[i][:], fix.Covariance[first+i][first:end])
		if stated[i][i] == 0 {
			stated[i][i] = num.Square(s.assumed(first + i))
		}
		stated[i][i] += 1e-8 // no source is as good as some claim
	}
	return stated
}

// assumed is the error of x, y or yaw where a fix states none.
func (s *FixSensor) assumed(axis int) float64 {
	config, yawNoise := s.model.Errors()
	if axis == belief.Yaw {
		return yawNoise
	}
	return config.PositionNoise
}

// scaleOf is the variance of the bias over a claim's. A receiver that smooths its output seems better than it is,
// so no claim is discounted below a good receiver's error.
func (s *FixSensor) scaleOf(b *belief.Belief, fix *Fix, claim *statedError) float64 {
	const good = 0.7 // of the error that is assumed where none is stated
	first, _ := fix.Rows()
	return max(b.Noise.Variance(s.biasSize[0]), num.Square(s.Config().WanderScale)*min(num.Square(good*s.assumed(first))/claim.covariance[0][0], 1))
}

// Advance moves the bias on to a fix's stamp. It reports whether the fix only repeats the last one bit for bit.
func (s *FixSensor) Advance(b *belief.Belief, stamp geometry.Time, fix *Fix) (repeated bool) {
	s.decayed = math.Abs(stamp.SecondsSince(s.lastAt) / s.Config().CorrelationTime)
	renewed := s.claim.follow(s.statedBy(fix), s.decayed)
	scale := s.scaleOf(b, fix, &s.claim)
	for _, state := range s.bias {
		if state == 0 {
			continue
		}
		if b.Decay(state, s.decayed+renewed); scale < s.biasScale { // what has been estimated so far keeps its size in metres
			b.Scale(state, math.Sqrt(s.biasScale/scale), 0)
		}
	}
	s.biasScale = b.Noise.Variance(s.biasSize[0])
	// A source that has never said anything else is exact and at rest, as in a simulator. It has not hung.
	repeated = fix.HasPosition && s.lastPose == fix.Pose && s.varies
	s.varies = s.varies || s.lastAt != 0 && s.lastPose != fix.Pose
	s.lastAt, s.lastPose = stamp, fix.Pose
	return repeated
}

// Measure makes a fix the measurement m.
func (s *FixSensor) Measure(b *belief.Belief, o *Observation, t *motion.Timing, m *Measurement) {
	first, end := o.Fix.Rows()
	stated, claim := s.statedBy(&o.Fix), s.claim
	claim.follow(stated, 0) // the fix may be an old one, or withheld
	lasting, scale := &claim.covariance, s.scaleOf(b, &o.Fix, &claim)
	root, ok := lasting.Cholesky(end - first)
	if !ok { // only the variances can be trusted
		root = *mat3.Diagonal(math.Sqrt(lasting[0][0]), math.Sqrt(lasting[1][1]), math.Sqrt(lasting[2][2]))
	}
	m.fix = fixModel{fix: o.Fix, bias: s.bias, mount: s.mount, L: root.Times(math.Sqrt(scale))}
	m.begin(&m.fix, end-first, t)
	for i := range end - first {
		m.White[i] = b.Noise.Sum(s.white, stated[i][i], 0)
		aged := 2 * (1 - math.Exp(-o.Age/s.Config().CorrelationTime)) // the bias of an old fix is no longer the one that the states hold
		m.Unmodelled[i] = (flickerNoise*claim.flicker + scale*aged) * lasting[i][i]
	}
}

// LearnBias estimates the size of the bias from its states, after a fix has been fused.
func (s *FixSensor) LearnBias(b *belief.Belief, fix *Fix) {
	size := b.Noise.Sum(s.biasSize, 1, 0)
	first, end := fix.Rows()
	for _, state := range s.bias[first:end] {
		b.Noise.Learn(&size, b.Evidence(state, 1, min(3*s.decayed, 1)))
	}
	b.Noise.AtLeast(s.biasSize[0], flickerBias*math.Sqrt(s.claim.flicker))
	// White noise is learnt in seconds and a bias in minutes. A source that misstates the one misstates the other.
	b.Noise.Follow(s.biasSize[0], s.white[0])
}

// AssumedVariance is that of a fix's position where it states none, and otherwise 0.
func (s *FixSensor) AssumedVariance(fix *Fix) float64 {
	if fix.Covariance[belief.X][belief.X] > 0 {
		return 0
	}
	return num.Square(s.Config().PositionNoise)
}

// StepBias lets the bias jump, with the given variance in units of its own.
func (s *FixSensor) StepBias(b *belief.Belief, variance float64) {
	for _, state := range s.bias {
		if state != 0 {
			b.AddCovariance(state, state, variance)
		}
	}
}
