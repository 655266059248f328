package localization

// GNSSConfig describes a satellite receiver.
type GNSSConfig struct{ FixConfig }

// DefaultGNSS returns the settings that suit any receiver.
func DefaultGNSS() *GNSSConfig {
	return &GNSSConfig{FixConfig{Gate: 0.9999, PositionNoise: 2, NoiseScale: 0.4, WanderScale: 1, CorrelationTime: 60, TimeOffset: Prior{0, 0.1}}}
}

type gnssSensor struct {
	*fixSensor
	config GNSSConfig
}

func (c *GNSSConfig) newSensor(f *filter, index int) sensor {
	f.global = true
	return &gnssSensor{newFixSensor(f, index, c.settings(0)), *c}
}

func (s *gnssSensor) retune(config SensorConfig) {
	assign(&s.config, config)
	s.set(s.config.settings(0))
}

func (s *gnssSensor) accept(stamp Time, reading Reading) {
	r, ok := reading.(*PositionFix)
	if !ok {
		s.filter.report(s.index, stamp, Invalid)
		return
	}
	c := &r.Covariance
	s.queue(stamp, &fix{hasPosition: true, pose: Pose{X: r.X, Y: r.Y}, arm: r.Antenna.Pose, covariance: square3{{c[0][0], c[0][1]}, {c[1][0], c[1][1]}}})
}
