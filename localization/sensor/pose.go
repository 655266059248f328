package sensor

import (
	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/reading"
)

// PoseFix is an absolute pose of the base in the map.
type PoseFix struct {
	Pose       geometry.Pose
	Covariance geometry.Covariance
	NoYaw      bool // the source gives a position only
}

// Clone implements reading.Reading.
func (r *PoseFix) Clone() reading.Reading { c := *r; return &c }

// PoseConfig describes a source of absolute poses, such as AMCL, motion capture or a SLAM node.
type PoseConfig struct {
	FixConfig
	YawNoise float64 `param:"yaw_noise" unit:"rad" range:"0.000001,10" live:"true" help:"Error of a heading whose message states none."`
}

// DefaultPose returns the settings that suit any source of poses.
func DefaultPose() *PoseConfig {
	return &PoseConfig{
		FixConfig{
			Gate: 0.9999, PositionNoise: 0.03, NoiseScale: 0.8, WanderScale: 0.7, CorrelationTime: 5,
			MountErrorX: belief.Prior{Sigma: unstatedMountSigma}, MountErrorY: belief.Prior{Sigma: unstatedMountSigma}, TimeOffset: belief.Prior{Sigma: 0.05},
		},
		0.015,
	}
}

// Role implements reading.Model.
func (*PoseConfig) Role() reading.Role { return reading.Position }

// Errors implements FixModel.
func (c *PoseConfig) Errors() (*FixConfig, float64) { return &c.FixConfig, c.YawNoise }

// Fix implements FixModel.
func (*PoseConfig) Fix(r reading.Reading) (Fix, bool) {
	p, ok := r.(*PoseFix)
	if !ok {
		return new(GNSSConfig).Fix(r) // a position alone may be of a point away from the base's origin
	}
	return Fix{HasPosition: true, HasYaw: !p.NoYaw, Pose: p.Pose, Covariance: mat3.Matrix(p.Covariance)}, true
}
