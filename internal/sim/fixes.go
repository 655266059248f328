package sim

import "landmark_ekf/localization"

// FixErrors describes the errors of an absolute position, on each axis.
type FixErrors struct {
	Noise          float64 `yaml:"noise" range:"0,1e4"`             // m, white
	Drift          float64 `yaml:"drift" range:"0,1e4"`             // m, correlated
	DriftTime      float64 `yaml:"drift_time" range:"0.001,1e9"`    // s
	Outliers       float64 `yaml:"outliers" range:"0,1"`            // share of fixes that are thirty times as wrong
	StatesVariance bool    `yaml:"states_variance"`                 // of noise and drift together
	StatedScale    float64 `yaml:"stated_scale" range:"0.001,1000"` // the stated error over the true one
	Jumps          []Jump  `yaml:"jumps"`
	Spells         []Spell `yaml:"spells"`
}

// Jump is an error that lasts for a time, and that no variance states. It is along the map's axes.
type Jump struct {
	Window `yaml:",inline"`
	By     Pose `yaml:"by"`
}

// Spell is a time of another quality, which the variance states.
type Spell struct {
	Window `yaml:",inline"`
	Scale  float64 `yaml:"scale" range:"0.0001,10000"` // of noise and drift
}

func jumped(jumps []Jump, t float64) (by place) {
	for _, jump := range jumps {
		if jump.holds(t) {
			by = place{by.at + jump.By.place().at, by.yaw + jump.By.Yaw}
		}
	}
	return by
}

// PoseFixes describes a source of absolute poses.
type PoseFixes struct {
	Timing    `yaml:",inline"`
	FixErrors `yaml:",inline"`
	YawNoise  float64 `yaml:"yaw_noise" range:"0,3.2"` // rad
	NoYaw     bool    `yaml:"no_yaw"`                  // a bag has the identity for its orientation
}

// GNSS describes a satellite receiver.
type GNSS struct {
	Timing    `yaml:",inline"`
	FixErrors `yaml:",inline"`
	Antenna   Pose `yaml:"antenna"`
}

// DefaultPoseFixes returns a source about as good as a scan matcher.
func DefaultPoseFixes() *PoseFixes {
	return &PoseFixes{Timing: Timing{Rate: 2}, FixErrors: FixErrors{Noise: 0.05, DriftTime: 10, StatesVariance: true, StatedScale: 1}, YawNoise: 0.02}
}

// DefaultGNSS returns a receiver without corrections, under an open sky.
func DefaultGNSS() *GNSS {
	return &GNSS{Timing: Timing{Rate: 2}, FixErrors: FixErrors{Noise: 0.3, Drift: 0.8, DriftTime: 60, StatesVariance: true, StatedScale: 1}}
}

// draw returns a fix's error and the variance that it states.
func (e *FixErrors) draw(r random, slow *drift, t float64) (off complex128, variance float64) {
	off = r.normalPoint(e.Noise) + scale(slow.advance(r, t/e.DriftTime), e.Drift)
	if r.chance(e.Outliers) {
		off *= 30
	}
	size := 1.0
	for _, spell := range e.Spells {
		if spell.holds(t) {
			size *= spell.Scale
		}
	}
	if stated := size * e.StatedScale; e.StatesVariance {
		variance = (e.Noise*e.Noise + e.Drift*e.Drift) * stated * stated
	}
	return scale(off, size) + jumped(e.Jumps, t).at, variance
}

type poseSource struct {
	*PoseFixes
	origin  complex128
	slow    drift
	reading localization.PoseFix
}

func (p *poseSource) measure(r random, t float64, robot moment) localization.Reading {
	off, variance := p.draw(r, &p.slow, t)
	p.reading.Pose = place{robot.place.at + off + p.origin, robot.place.yaw + jumped(p.Jumps, t).yaw + r.normal(p.YawNoise)}.pose()
	if p.StatesVariance {
		stated := p.YawNoise * p.StatedScale
		p.reading.Covariance = localization.Covariance{{0: variance}, {1: variance}, {2: stated * stated}}
	}
	if p.NoYaw {
		p.reading.NoYaw, p.reading.Pose.Yaw, p.reading.Covariance[2][2] = true, 0, 0
	}
	return &p.reading
}

type receiver struct {
	*GNSS
	ground  Ground
	origin  complex128
	slow    drift
	reading localization.PositionFix
}

func (g *receiver) measure(r random, t float64, robot moment) localization.Reading {
	off, variance := g.draw(r, &g.slow, t)
	at := robot.place.then(g.Antenna.place()).at + off + g.origin
	if g.ground.Slope != 0 {
		antenna := g.ground.standing(robot.place).Compose(g.Antenna.transform(0, 0)).Translation
		at = complex(antenna.X, antenna.Y) + off + g.origin
	}
	g.reading = localization.PositionFix{X: real(at), Y: imag(at), Covariance: [2][2]float64{{0: variance}, {1: variance}}, Antenna: g.Antenna.mount()}
	return &g.reading
}
