package motion

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/noise"
	"landmark_ekf/localization/reading"
)

// IMU is an inertial reading, already rotated into the base frame.
type IMU struct {
	HasYawRate, HasYaw, HasAcceleration bool
	YawRate, YawRateVariance            float64 // rad/s
	Yaw, YawVariance                    float64 // rad: the base's absolute heading in the map
	Acceleration                        float64 // m/s², forward, without gravity
}

// Clone implements reading.Reading.
func (r *IMU) Clone() reading.Reading { c := *r; return &c }

// Valid reports whether the parts that the reading has are numbers that a robot can report.
func (r *IMU) Valid() bool {
	return (!r.HasYawRate || num.Within(reading.MaxRate, r.YawRate) && reading.ValidVariances(r.YawRateVariance)) &&
		(!r.HasYaw || num.Within(reading.MaxCoordinate, r.Yaw) && reading.ValidVariances(r.YawVariance)) &&
		(!r.HasAcceleration || num.Within(reading.MaxRate, r.Acceleration))
}

// IMUConfig describes an inertial unit. The gyro's white noise is measured from its readings.
type IMUConfig struct {
	AbsoluteYaw bool `param:"absolute_yaw" help:"Fuse the IMU's orientation as a heading in the map."`

	GyroNoise        float64 `param:"gyro_noise" unit:"rad/√s" range:"0.0000001,10" live:"true" help:"Random error in heading after 1 s, unless the readings' jitter shows more."`
	GyroNoiseInTurns float64 `param:"gyro_noise_in_turns" unit:"rad/√rad" range:"0.0000001,10" live:"true" help:"Random error in heading after turning 1 rad."`
	YawNoise         float64 `param:"yaw_noise" unit:"rad" range:"0.000001,10" live:"true" help:"Error of an absolute yaw whose message states none."`

	GyroBias         belief.Prior `param:"gyro_bias" unit:"rad/s" range:"-1,1" help:"Yaw rate that the gyro reports at rest."`
	GyroScale        belief.Prior `param:"gyro_scale" range:"0.1,10" help:"True turn over the gyro's."`
	AccelerationBias belief.Prior `param:"acceleration_bias" unit:"m/s²" range:"-10,10" help:"Forward acceleration reported at rest."`
}

// DefaultIMU returns the settings that suit any IMU.
func DefaultIMU() *IMUConfig {
	return &IMUConfig{
		GyroNoise: 0.001, GyroNoiseInTurns: 0.004, YawNoise: 0.05,
		GyroBias: belief.Prior{Sigma: 0.02}, GyroScale: belief.Prior{Value: 1, Sigma: 0.03}, AccelerationBias: belief.Prior{Sigma: 0.3},
	}
}

// Role implements reading.Model.
func (*IMUConfig) Role() reading.Role { return reading.Motion }

const (
	// Biases move with temperature and tilt, so they drift faster than other calibration.
	gyroBiasDrift, accelerationBiasDrift = 1e-5, 1e-3
	// accelerationNoise is the variance in speed, in m²/s² each second, from tilt and vibration that no bias explains.
	accelerationNoise = 0.05 * 0.05
	// minTurnRate is the rate, in rad/s, below which a gyro shows nothing of its scale. Over hours, noise would pass for less.
	minTurnRate = 0.01
	// maxFrozen is for how long, in s, a noisy IMU may repeat one reading exactly.
	maxFrozen = 0.25
)

func (*IMUConfig) convert(r reading.Reading, into *rates) bool {
	imu, ok := r.(*IMU)
	if !ok || !imu.Valid() || !imu.HasYawRate {
		return false
	}
	into.twist.Turn, into.variance.Turn, into.absent[Turn] = imu.YawRate, imu.YawRateVariance, imu.YawRate == 0
	if into.twist.Forward, into.absent[Forward] = 0, !imu.HasAcceleration || imu.Acceleration == 0; imu.HasAcceleration {
		into.twist.Forward = imu.Acceleration
	}
	return true
}

func (*IMUConfig) integrate(p *preintegrator, previous, next *sample) {
	next.unmeasured[Forward] = next.unmeasured[Forward] && next.reading.absent[Forward]
	if next.reading.twist != previous.reading.twist {
		next.changes++
	} else if next.frozenFor = previous.frozenFor + next.stamp.SecondsSince(previous.stamp); next.frozenFor <= maxFrozen {
		next.repeats++
	}
	// A rate that has never been anything but 0 is a field that nobody filled in.
	next.unmeasured[Turn] = next.unmeasured[Turn] && next.reading.absent[Turn]
	// A driver that has hung sends its last reading for ever. A simulated IMU without noise repeats itself from the start.
	if next.frozenFor > maxFrozen && next.changes > 4*next.repeats && next.reading.twist.Turn != 0 {
		next.integral, next.rate, next.verdict = previous.integral, Axes{}, reading.Repeated
		return
	}
	p.integrateTwist(previous, next, Turn)
}

// gyro is the model of an IMU. With g the integral of its yaw rate:
//
//	turn = scale·(g − bias·Δt)
type gyro struct {
	common
	config *IMUConfig

	bias, scale, accelerationBias int // states; the last is 0 until an acceleration arrives
	noise                         noise.Pair
}

func (c *IMUConfig) newSource(shared common) source { return &gyro{common: shared, config: c} }

func (g *gyro) copyInto(into source) source { return copySource(g, into) }

func (g *gyro) declare(b *belief.Belief) {
	c, owner := g.config, g.input.owner
	g.bias = b.AddDrifting(owner, &c.GyroBias, gyroBiasDrift)
	g.scale = b.AddCalibration(owner, &c.GyroScale)
	g.noise = b.AddNoisePair(owner, &c.GyroNoise, &c.GyroNoiseInTurns, noise.Process)
	g.declareAccelerometer(b)
}

func (g *gyro) declareAccelerometer(b *belief.Belief) {
	if g.accelerationBias == 0 && !g.unmeasured[Forward] {
		g.accelerationBias = b.AddDrifting(g.input.owner, &g.config.AccelerationBias, accelerationBiasDrift)
	}
}

func (g *gyro) calibrate(b *belief.Belief, moved *Axes, span float64) {
	moved[Turn] = b.Value(g.scale) * (moved[Turn] - b.Value(g.bias)*span)
}

func (g *gyro) increment(b *belief.Belief, from, to geometry.Time, into *increment) bool {
	var sum integral
	if !g.input.between(from, to, &sum) {
		return false
	}
	span := to.SecondsSince(from)
	g.reported[Turn] = sum.moved[Turn] - b.Value(g.bias)*span
	clean := g.denoised(Turn, g.reported[Turn], span)
	if num.Square(clean) < (significant*b.Variance(g.bias)+minTurnRate*minTurnRate)*span*span {
		clean = 0
	}
	g.calibrate(b, &sum.moved, span)
	into[Forward].known, into[Sideways].known = false, false
	turn := &into[Turn]
	turn.begin(sum.moved[Turn], sum.gapVariance[Turn])
	g.addNoise(b, &turn.noise, Turn, &sum, span, &g.noise, span, math.Abs(clean))
	turn.known = !g.unmeasured[Turn]
	turn.depend(g.scale, clean)
	turn.depend(g.bias, -b.Value(g.scale)*span)
	return true
}

// speedChange gives the change in forward speed between two instants by the accelerometer, and whether it was measured.
func (g *gyro) speedChange(b *belief.Belief, from, to geometry.Time, into *displacement) bool {
	var sum integral
	if !g.input.between(from, to, &sum) {
		return false
	}
	span := to.SecondsSince(from)
	into.begin(sum.moved[Forward], sum.gapVariance[Forward]+(g.jitter[Forward]+accelerationNoise)*span)
	into.add(b, g.accelerationBias, -span)
	return true
}

func (g *gyro) propagate(b *belief.Belief, _ *Axes, _ float64) { g.declareAccelerometer(b) }

func (g *gyro) learn(*belief.Belief) {}
