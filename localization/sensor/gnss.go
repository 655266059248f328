package sensor

import (
	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/reading"
)

// PositionFix is an absolute position of an antenna in the map.
type PositionFix struct {
	X, Y       float64 // m
	Covariance [2][2]float64
	Antenna    Mount
}

// Clone implements reading.Reading.
func (r *PositionFix) Clone() reading.Reading { c := *r; return &c }

// GNSSConfig describes a satellite receiver.
type GNSSConfig struct{ FixConfig }

// DefaultGNSS returns the settings that suit any receiver.
func DefaultGNSS() *GNSSConfig {
	return &GNSSConfig{FixConfig{
		Gate: 0.9999, PositionNoise: 2, NoiseScale: 0.4, WanderScale: 1, CorrelationTime: 60,
		MountErrorX: belief.Prior{Sigma: unstatedMountSigma}, MountErrorY: belief.Prior{Sigma: unstatedMountSigma}, TimeOffset: belief.Prior{Sigma: 0.1},
	}}
}

// Role implements reading.Model.
func (*GNSSConfig) Role() reading.Role { return reading.Position }

// Errors implements FixModel.
func (c *GNSSConfig) Errors() (*FixConfig, float64) { return &c.FixConfig, 0 }

// Fix implements FixModel.
func (*GNSSConfig) Fix(r reading.Reading) (Fix, bool) {
	p, ok := r.(*PositionFix)
	if !ok {
		return Fix{}, false
	}
	c := &p.Covariance
	covariance := mat3.Matrix{{c[0][0], c[0][1]}, {c[1][0], c[1][1]}}
	return Fix{HasPosition: true, Pose: geometry.Pose{X: p.X, Y: p.Y}, Arm: p.Antenna.Pose, ArmUnstated: p.Antenna.Unstated, Covariance: covariance}, true
}
