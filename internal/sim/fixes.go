package sim

import "landmark_ekf/localization"

// FixErrors describes the errors of an absolute position, on each axis.
type FixErrors struct {
	Noise          float64 `yaml:"noise" range:"0,1e4"`          // m, white
	Drift          float64 `yaml:"drift" range:"0,1e4"`          // m, correlated
	DriftTime      float64 `yaml:"drift_time" range:"0.001,1e9"` // s
	Outliers       float64 `yaml:"outliers" range:"0,1"`         // share of fixes that are thirty times as wrong
	StatesVariance bool    `yaml:"states_variance"`              // of noise and drift together
}

// PoseFixes describes a source of absolute poses.
type PoseFixes struct {
	Timing    `yaml:",inline"`
	FixErrors `yaml:",inline"`
	YawNoise  float64 `yaml:"yaw_noise" range:"0,3.2"` // rad
}

// GNSS describes a satellite receiver.
type GNSS struct {
	Timing    `yaml:",inline"`
	FixErrors `yaml:",inline"`
	Antenna   Pose `yaml:"antenna"`
}

// DefaultPoseFixes returns a source about as good as a scan matcher.
func DefaultPoseFixes() *PoseFixes {
	return &PoseFixes{Timing{Rate: 2}, FixErrors{Noise: 0.05, DriftTime: 10, StatesVariance: true}, 0.02}
}

// DefaultGNSS returns a receiver without corrections, under an open sky.
func DefaultGNSS() *GNSS {
	return &GNSS{Timing: Timing{Rate: 2}, FixErrors: FixErrors{Noise: 0.3, Drift: 0.8, DriftTime: 60, StatesVariance: true}}
}

// draw returns a fix's error and the variance that it states.
func (e *FixErrors) draw(r random, slow *drift, t float64) (off complex128, variance float64) {
	off = r.normalPoint(e.Noise) + scale(slow.advance(r, t/e.DriftTime), e.Drift)
	if r.chance(e.Outliers) {
		off *= 30
	}
	if e.StatesVariance {
		variance = e.Noise*e.Noise + e.Drift*e.Drift
	}
	return off, variance
}

type poseSource struct {
	*PoseFixes
	origin  complex128
	slow    drift
	reading localization.PoseFix
}

func (p *poseSource) measure(r random, t float64, robot moment) localization.Reading {
	off, variance := p.draw(r, &p.slow, t)
	p.reading.Pose = place{robot.place.at + off + p.origin, robot.place.yaw + r.normal(p.YawNoise)}.pose()
	if p.StatesVariance {
		p.reading.Covariance = localization.Covariance{{0: variance}, {1: variance}, {2: p.YawNoise * p.YawNoise}}
	}
	return &p.reading
}

type receiver struct {
	*GNSS
	origin  complex128
	slow    drift
	reading localization.PositionFix
}

func (g *receiver) measure(r random, t float64, robot moment) localization.Reading {
	off, variance := g.draw(r, &g.slow, t)
	at := robot.place.then(g.Antenna.place()).at + off + g.origin
	g.reading = localization.PositionFix{X: real(at), Y: imag(at), Covariance: [2][2]float64{{0: variance}, {1: variance}}, Antenna: g.Antenna.mount()}
	return &g.reading
}
