package motion

import (
	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/reading"
)

// UnusedVariance is the least variance that marks a component of a twist that the driver does not measure.
const UnusedVariance = 999

// Odometry is the base's own account of its motion. The estimator uses whichever part is alive.
type Odometry struct {
	HasPose, HasTwist bool
	Pose              geometry.Pose  // odomFromBase
	Twist             geometry.Twist // in the base frame
	TwistVariance     geometry.Twist
}

// Clone implements reading.Reading.
func (r *Odometry) Clone() reading.Reading { c := *r; return &c }

// OdometryConfig describes wheel or visual odometry. Each noise is where learning starts.
type OdometryConfig struct {
	DistanceNoise        float64 `param:"distance_noise" unit:"m/√m" range:"0.000001,10" live:"true" help:"Random error in distance after driving 1 m."`
	DistanceNoiseInTurns float64 `param:"distance_noise_in_turns" unit:"m/√rad" range:"0.000001,10" live:"true" help:"Random error in distance after turning 1 rad."`
	SidewaysNoise        float64 `param:"sideways_noise" unit:"m/√m" range:"0.000001,10" live:"true" help:"Random sideways slip after driving 1 m."`
	SidewaysNoiseInTurns float64 `param:"sideways_noise_in_turns" unit:"m/√rad" range:"0.000001,10" live:"true" help:"Random sideways slip after turning 1 rad."`
	HeadingNoise         float64 `param:"heading_noise" unit:"rad/√m" range:"0.000001,10" live:"true" help:"Random error in heading after driving 1 m."`
	HeadingNoiseInTurns  float64 `param:"heading_noise_in_turns" unit:"rad/√rad" range:"0.000001,10" live:"true" help:"Random error in heading after turning 1 rad."`
	SpeedWander          float64 `param:"speed_wander" unit:"m/s" range:"0.000001,10" live:"true" help:"Error in speed that lasts some seconds."`
	SpeedWanderShare     float64 `param:"speed_wander_share" range:"0.000001,10" live:"true" help:"Error in speed that lasts some seconds, as a share of the speed."`

	SpeedScale    belief.Prior `param:"speed_scale" range:"0.1,10" help:"True distance over reported distance."`
	SidewaysScale belief.Prior `param:"sideways_scale" range:"0.1,10" help:"What multiplies speed_scale for sideways motion, as on mecanum wheels."`
	TurnScale     belief.Prior `param:"turn_scale" range:"0.01,10" help:"True turn over reported turn."`
	Curvature     belief.Prior `param:"curvature" unit:"rad/m" range:"-10,10" help:"How much the robot veers left while it reports driving straight. Left at its default, its sigma narrows in proportion to any speed above 1 m/s."`
	TurnBias      belief.Prior `param:"turn_bias" unit:"rad/s" range:"-1,1" help:"How fast the reported heading drifts left with time, as where the driver takes it from a gyro."`
	TurnSlowdown  belief.Prior `param:"turn_slowdown" unit:"m/rad" range:"-10,10" help:"Distance lost to slip for each radian turned."`
	SlipAngle     belief.Prior `param:"slip_angle" unit:"rad" range:"-1,1" help:"How far left of its x axis the base really travels. Left at its default, the sigma of any odometry but the first is 0.05."`
	Lead          belief.Prior `param:"lead" unit:"s" range:"-2,2" help:"How long odometry runs ahead of the motion. Only the first odometry's counts. Left at its default, its sigma widens for odometry that repeats the commanded velocity."`
}

const (
	defaultLeadSigma      = 0.01  // s
	defaultCurvatureSigma = 0.018 // rad/m
	// A wheeled base heads the way that it rolls. Any further odometry has a mount of its own, which may be askew. In rad.
	defaultSlipSigma, mountedSlipSigma = 0.004, 0.05
)

// DefaultOdometry returns the settings that suit any odometry.
func DefaultOdometry() *OdometryConfig {
	return &OdometryConfig{
		DistanceNoise: 0.008, DistanceNoiseInTurns: 0.015, SidewaysNoise: 0.008, SidewaysNoiseInTurns: 0.005,
		HeadingNoise: 0.005, HeadingNoiseInTurns: 0.01, SpeedWander: 0.004, SpeedWanderShare: 0.015,
		SpeedScale: belief.Prior{Value: 1, Sigma: 0.06}, TurnScale: belief.Prior{Value: 1, Sigma: 0.12}, Curvature: belief.Prior{Sigma: defaultCurvatureSigma},
		SidewaysScale: belief.Prior{Value: 1, Sigma: 0.15},
		TurnBias:      belief.Prior{Sigma: 0.003}, TurnSlowdown: belief.Prior{Sigma: 0.1}, SlipAngle: belief.Prior{Sigma: defaultSlipSigma}, Lead: belief.Prior{Sigma: defaultLeadSigma},
	}
}

// Role implements reading.Model.
func (*OdometryConfig) Role() reading.Role { return reading.Motion }
