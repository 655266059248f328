package localization

// PoseConfig describes a source of absolute poses, such as AMCL, motion capture or a SLAM node.
type PoseConfig struct {
	FixConfig
	YawNoise float64 `param:"yaw_noise" unit:"rad" range:"0.000001,10" live:"true" help:"Error of a heading whose message states none."`
}

// FixConfig is what sources of poses and satellite receivers share.
type FixConfig struct {
	Gate            float64 `param:"gate" range:"0.5,1" live:"true" help:"Share of good fixes that the outlier gate lets through."`
	PositionNoise   float64 `param:"position_noise" unit:"m" range:"0.000001,1000" live:"true" help:"Error of a position, on each axis, whose message states none."`
	NoiseScale      float64 `param:"noise_scale" range:"0.001,1000" live:"true" help:"Random part of a fix's error, over the stated error."`
	WanderScale     float64 `param:"wander_scale" range:"0.001,1000" live:"true" help:"Lasting part of a fix's error, over the stated error."`
	CorrelationTime float64 `param:"correlation_time" unit:"s" range:"0.01,10000" live:"true" help:"How long the lasting part lasts."`
	TimeOffset      Prior   `param:"time_offset" unit:"s" range:"-2,2" help:"A message's stamp less the instant that it shows."`
}

func (c *FixConfig) settings(yawSigma float64) fixSettings {
	return fixSettings{
		gate: c.Gate, positionSigma: c.PositionNoise, yawSigma: yawSigma, correlationTime: c.CorrelationTime,
		whiteShare: c.NoiseScale, lastingShare: c.WanderScale, timeOffset: c.TimeOffset,
	}
}

// DefaultPose returns the settings that suit any source of poses.
func DefaultPose() *PoseConfig {
	return &PoseConfig{
		FixConfig{Gate: 0.9999, PositionNoise: 0.03, NoiseScale: 0.8, WanderScale: 0.7, CorrelationTime: 5, TimeOffset: Prior{0, 0.05}},
		0.015,
	}
}

type poseSensor struct {
	*fixSensor
	config PoseConfig
}

func (c *PoseConfig) newSensor(f *filter, index int) sensor {
	f.global = true
	return &poseSensor{newFixSensor(f, index, c.settings(c.YawNoise)), *c}
}

func (s *poseSensor) retune(config SensorConfig) {
	assign(&s.config, config)
	s.set(s.config.settings(s.config.YawNoise))
}

func (s *poseSensor) accept(stamp Time, reading Reading) {
	if r, ok := reading.(*PoseFix); ok {
		s.queue(stamp, &fix{hasPosition: true, hasYaw: !r.NoYaw, pose: r.Pose, covariance: r.Covariance})
	} else {
		s.filter.report(s.index, stamp, Invalid)
	}
}
