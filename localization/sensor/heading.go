package sensor

import (
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/reading"
)

// Heading is the base's absolute heading in the map.
type Heading struct{ Yaw, Variance float64 } // rad, rad²

// Clone implements reading.Reading.
func (r *Heading) Clone() reading.Reading { c := *r; return &c }

// HeadingConfig describes a source of absolute headings, such as two antennas or a compass.
type HeadingConfig struct {
	YawNoise float64 `param:"yaw_noise" unit:"rad" range:"0.000001,10" live:"true" help:"Error of a heading whose message states none."`
}

// DefaultHeading returns the settings that suit any source of headings.
func DefaultHeading() *HeadingConfig { return &HeadingConfig{YawNoise: 0.05} }

// headingErrors are no parameters: little in a drive could show a user what to set.
var headingErrors = FixConfig{Gate: 0.9999, NoiseScale: 0.5, WanderScale: 1, CorrelationTime: 30}

// Role implements reading.Model.
func (*HeadingConfig) Role() reading.Role { return reading.Heading }

// Errors implements FixModel.
func (c *HeadingConfig) Errors() (*FixConfig, float64) { return &headingErrors, c.YawNoise }

// Fix implements FixModel.
func (*HeadingConfig) Fix(r reading.Reading) (Fix, bool) {
	h, ok := r.(*Heading)
	if !ok {
		return Fix{}, false
	}
	return headingFix(h.Yaw, h.Variance), true
}

func headingFix(yaw, variance float64) Fix {
	return Fix{HasYaw: true, Pose: geometry.Pose{Yaw: yaw}, Covariance: *mat3.Diagonal(0, 0, variance)}
}
