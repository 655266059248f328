package localization

// HeadingConfig describes a source of absolute headings, such as two antennas or a compass.
type HeadingConfig struct {
	YawNoise float64 `param:"yaw_noise" unit:"rad" range:"0.000001,10" live:"true" help:"Error of a heading whose message states none."`
}

// DefaultHeading returns the settings that suit any source of headings.
func DefaultHeading() *HeadingConfig { return &HeadingConfig{YawNoise: 0.05} }

// Heading is the base's absolute heading in the map.
type Heading struct{ Yaw, Variance float64 } // rad, rad²

// Clone implements Reading.
func (r *Heading) Clone() Reading { c := *r; return &c }

type headingSensor struct{ *fixSensor }

func (c *HeadingConfig) settings() fixSettings {
	return fixSettings{gate: 0.9999, yawSigma: c.YawNoise, correlationTime: 30, whiteShare: 0.5, lastingShare: 1, silent: true}
}

func (c *HeadingConfig) newSensor(f *filter, index int) sensor {
	f.hasCompass = true
	return headingSensor{newFixSensor(f, index, c.settings())}
}

func (s headingSensor) retune(config SensorConfig) {
	if c, ok := config.(*HeadingConfig); ok {
		s.set(c.settings())
	}
}

func (s headingSensor) accept(stamp Time, reading Reading) {
	verdict := Invalid
	if r, ok := reading.(*Heading); ok {
		verdict = Used
		s.queue(stamp, &fix{hasYaw: true, pose: Pose{Yaw: r.Yaw}, covariance: square3{2: {2: r.Variance}}})
	}
	s.filter.report(s.index, stamp, verdict)
}
