package localization

import (
	"math"
	"time"
)

// IMUConfig describes an inertial unit. The gyro's white noise is measured from its readings.
type IMUConfig struct {
	AbsoluteYaw bool `param:"absolute_yaw" help:"Fuse the IMU's orientation as a heading in the map."`

	GyroNoise        float64 `param:"gyro_noise" unit:"rad/√s" range:"0.0000001,10" live:"true" help:"Random error in heading after 1 s, unless the readings' jitter shows more."`
	GyroNoiseInTurns float64 `param:"gyro_noise_in_turns" unit:"rad/√rad" range:"0.0000001,10" live:"true" help:"Random error in heading after turning 1 rad."`
	YawNoise         float64 `param:"yaw_noise" unit:"rad" range:"0.000001,10" live:"true" help:"Error of an absolute yaw whose message states none."`

	GyroBias         Prior `param:"gyro_bias" unit:"rad/s" range:"-1,1" help:"Yaw rate that the gyro reports at rest."`
	GyroScale        Prior `param:"gyro_scale" range:"0.1,10" help:"True turn over the gyro's."`
	AccelerationBias Prior `param:"acceleration_bias" unit:"m/s²" range:"-10,10" help:"Forward acceleration reported at rest."`
}

// DefaultIMU returns the settings that suit any IMU.
func DefaultIMU() *IMUConfig {
	return &IMUConfig{
		GyroNoise: 0.001, GyroNoiseInTurns: 0.004, YawNoise: 0.05,
		GyroBias: Prior{0, 0.02}, GyroScale: Prior{1, 0.03}, AccelerationBias: Prior{0, 0.3},
	}
}

const (
	// Biases move with temperature and tilt, so they drift faster than other calibration.
	gyroBiasDrift, accelerationBiasDrift = 1e-5, 1e-3
	// accelerationNoise is the variance in speed, in m²/s² each second, from tilt and vibration that no bias explains.
	accelerationNoise = 0.05 * 0.05
	// maxFrozen is for how long, in s, a noisy IMU may repeat one reading exactly.
	maxFrozen = 0.25
	// yawInterval thins absolute yaws, whose error changes slowly.
	yawInterval = 100 * time.Millisecond
)

// imu is the model of an IMUConfig.
type imu struct {
	motionSensor
	config IMUConfig

	bias, scale, accelerationBias int // states; the last is 0 until an acceleration arrives
	noise                         [2]int

	changes, repeats int // readings that differ from the last, and that briefly do not

	compass *fixSensor
	lastYaw Time
}

func (c *IMUConfig) newSensor(f *filter, index int) sensor {
	s := &imu{motionSensor: motionSensor{filter: f, index: index}, config: *c}
	f.checkpoints.parts = append(f.checkpoints.parts, &s.steady)
	if c.AbsoluteYaw {
		s.compass = newFixSensor(f, index, compassSettings(c))
		f.hasCompass = true
	}
	return s
}

func compassSettings(c *IMUConfig) fixSettings {
	return fixSettings{gate: 0.9999, yawSigma: c.YawNoise, correlationTime: 30, whiteShare: 0.5, lastingShare: 1, silent: true}
}

func (s *imu) retune(config SensorConfig) {
	if assign(&s.config, config); s.compass != nil {
		s.compass.set(compassSettings(&s.config))
	}
}

func (s *imu) join() {
	f, c := s.filter, &s.config
	s.bias = f.addBias(s.index, "gyro_bias", "rad/s", c.GyroBias, gyroBiasDrift)
	s.scale = f.addCalibration(s.index, "gyro_scale", "", c.GyroScale)
	s.noise = [2]int{
		f.addLevel(s.index, "gyro_noise", "rad/√s", &c.GyroNoise, motionNoise),
		f.addLevel(s.index, "gyro_noise_in_turns", "rad/√rad", &c.GyroNoiseInTurns, motionNoise),
	}
	f.sources = append(f.sources, s)
}

func (r *IMU) valid() bool {
	return (!r.HasYawRate || within(maxRate, r.YawRate) && validVariances(r.YawRateVariance)) &&
		(!r.HasYaw || within(maxCoordinate, r.Yaw) && validVariances(r.YawVariance)) &&
		(!r.HasAcceleration || within(maxRate, r.Acceleration))
}

func (s *imu) accept(stamp Time, reading Reading) {
	f := s.filter
	r, ok := reading.(*IMU)
	if !ok || !r.valid() || !r.HasYawRate && (!r.HasYaw || s.compass == nil) {
		f.report(s.index, stamp, Invalid)
		return
	}
	if r.HasYaw && s.compass != nil && stamp.Sub(s.lastYaw).Abs() >= yawInterval {
		s.lastYaw = stamp
		s.compass.queue(stamp, &fix{hasYaw: true, pose: Pose{Yaw: r.Yaw}, covariance: square3{2: {2: r.YawVariance}}})
	}
	if !r.HasYawRate {
		f.report(s.index, stamp, Used)
		return
	}
	if s.track.empty() {
		s.join()
	}
	rates := Odometry{HasTwist: true, Twist: Twist{Turn: r.YawRate}, TwistVariance: Twist{Turn: r.YawRateVariance}}
	if r.HasAcceleration {
		rates.Twist.Forward = r.Acceleration
		if s.accelerationBias == 0 {
			s.accelerationBias = f.addBias(s.index, "acceleration_bias", "m/s²", s.config.AccelerationBias, accelerationBiasDrift)
		}
		if f.accelerometer == nil {
			f.accelerometer = s
		}
	}
	s.record(stamp, &rates, s)
}

func (s *imu) integrate(previous, next *sample) {
	next.verdict, next.frozenFor = Used, 0
	if next.reading.Twist != previous.reading.Twist {
		s.changes++
	} else if next.frozenFor = previous.frozenFor + next.stamp.secondsSince(previous.stamp); next.frozenFor <= maxFrozen {
		s.repeats++
	}
	// A driver that has hung sends its last reading for ever. A simulated IMU without noise repeats itself from the start.
	if next.frozenFor > maxFrozen && s.changes > 4*s.repeats && next.reading.Twist.Turn != 0 {
		next.progress, next.rate, next.verdict = previous.progress, motion{}, Repeated
		return
	}
	s.track.integrateRate(previous, next, turn)
}

func (s *imu) calibrate(moved *motion, span float64) {
	moved[turn] = s.filter.value(s.scale) * (moved[turn] - s.filter.value(s.bias)*span)
}

func (s *imu) increment(from, to Time, into *increment) bool {
	var p progress
	if !s.track.between(from, to, &p) {
		return false
	}
	f, span := s.filter, to.secondsSince(from)
	s.reported[turn] = p.moved[turn] - f.value(s.bias)*span
	sure := s.steady.now.sure(&s.track, turn, s.reported[turn], span)
	if square(sure) < standOut*f.belief.variance(s.bias)*span*span {
		sure = 0
	}
	s.calibrate(&p.moved, span)
	into[forward].known, into[sideways].known = false, false
	about := &into[turn]
	about.begin(p.moved[turn], p.doubt[turn])
	s.addNoise(&about.noise, turn, &p, span, &s.noise, span, math.Abs(sure))
	about.depend(s.scale, sure)
	about.depend(s.bias, -f.value(s.scale)*span)
	return true
}

// speedChange gives the change in forward speed between two instants, and whether it was measured.
func (s *imu) speedChange(from, to Time, into *channel) bool {
	var p progress
	if !s.track.between(from, to, &p) {
		return false
	}
	span := to.secondsSince(from)
	into.begin(p.moved[forward], p.doubt[forward]+(s.track.jitter[forward]+accelerationNoise)*span)
	into.add(s.filter, s.accelerationBias, -span)
	return true
}

func (s *imu) advanced(Time, Time, motion) {}

func (s *imu) judge() {}
