package sensor

import (
	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/reading"
)

// LandmarkConfig describes a sensor of range, bearing or both. Each noise is where learning starts.
type LandmarkConfig struct {
	Gate           float64 `param:"gate" range:"0.5,1" live:"true" help:"Share of good sightings that the outlier gate lets through."`
	ClutterDensity float64 `param:"clutter_density" unit:"1/m²" range:"0.000001,100" live:"true" help:"How thickly false sightings without an id are strewn."`
	BlindDistance  float64 `param:"blind_distance" unit:"m" range:"0.1,1000000" live:"true" help:"How far the robot may drive past landmarks that it does not see, after several have vanished at once. By then it is lost, since it may have been carried off."`

	RangeNoise         float64 `param:"range_noise" unit:"m" range:"0.000001,100" live:"true" help:"Random error of a range."`
	RangeNoiseShare    float64 `param:"range_noise_share" range:"0.000001,1" live:"true" help:"Random error of a range, as a share of it."`
	BearingNoise       float64 `param:"bearing_noise" unit:"rad" range:"0.000001,1" live:"true" help:"Random error of a bearing."`
	BearingNoiseAcross float64 `param:"bearing_noise_across" unit:"m" range:"0.000001,100" live:"true" help:"Random error across the line of sight, which matters for near landmarks."`
	StatedNoiseScale   float64 `param:"stated_noise_scale" range:"0.001,1000" live:"true" help:"True random error over the one that a message states."`

	RangeWander         float64 `param:"range_wander" unit:"m" range:"0.000001,100" live:"true" help:"Error of a range that lasts while the view stays the same."`
	RangeWanderShare    float64 `param:"range_wander_share" range:"0.000001,1" live:"true" help:"Error of a range that lasts, as a share of it."`
	BearingWander       float64 `param:"bearing_wander" unit:"rad" range:"0.000001,1" live:"true" help:"Error of a bearing that lasts while the view stays the same."`
	BearingWanderAcross float64 `param:"bearing_wander_across" unit:"m" range:"0.000001,100" live:"true" help:"Error across the line of sight that lasts."`
	AnchorBias          float64 `param:"anchor_bias" unit:"m" range:"0,100" help:"For ranges alone: the size of the steady error that each landmark has of its own, such as a radio's antenna delay."`

	TagYawNoise        float64 `param:"tag_yaw_noise" unit:"rad" range:"0.000001,1" live:"true" help:"Random error of the yaw of a tag on a wall. On the floor or the ceiling it is 0.3 of that, as are the next three."`
	TagYawNoiseGrowth  float64 `param:"tag_yaw_noise_growth" unit:"rad/m" range:"0.000001,1" live:"true" help:"Random error of a tag's yaw, for each metre of distance."`
	TagYawWander       float64 `param:"tag_yaw_wander" unit:"rad" range:"0.000001,1" live:"true" help:"Error of a tag's yaw that lasts while the view stays the same."`
	TagYawWanderGrowth float64 `param:"tag_yaw_wander_growth" unit:"rad/m" range:"0.000001,1" live:"true" help:"Error of a tag's yaw that lasts, for each metre of distance."`

	RangeScale       belief.Prior `param:"range_scale" range:"0.1,10" help:"Reported range over true range."`
	RangeOffset      belief.Prior `param:"range_offset" unit:"m" range:"-100,100" help:"Reported range less true range, after scaling."`
	RangeGrowth      belief.Prior `param:"range_growth" unit:"1/m" range:"-1,1" help:"Error of a range that grows with its square."`
	RangeTilt        belief.Prior `param:"range_tilt" range:"-1,1" help:"How much longer ranges read to the left than to the right, as from a lens off its axis."`
	DepthShare       belief.Prior `param:"depth_share" range:"-2,2" help:"1 where a camera reports depth along its axis as the range, 0 for a true range."`
	HeightShare      belief.Prior `param:"height_share" range:"-2,2" help:"1 where a range includes the landmark's height, 0 where it is along the floor. Used where the message type does not say."`
	HeightError      belief.Prior `param:"height_error" unit:"m²" range:"-1000,1000" help:"For ranges alone: what the map lacks of the square of the landmarks' height above the sensor. Left at its default, its sigma widens where the map gives no height."`
	BearingOffset    belief.Prior `param:"bearing_offset" unit:"rad" range:"-3.2,3.2" help:"Reported bearing less true bearing, straight ahead. Left at its default, its sigma is 0.15 where no mount is stated."`
	BearingStretch   belief.Prior `param:"bearing_stretch" range:"-1,1" help:"How much wider than true the bearings are, as from a wrong focal length."`
	BearingCurvature belief.Prior `param:"bearing_curvature" unit:"1/rad" range:"-1,1" help:"Error of a bearing that grows with its square."`
	MountErrorX      belief.Prior `param:"mount_error_x" unit:"m" range:"-10,10" help:"How far ahead of its stated mount the sensor is. Left at its default, its sigma is 0.3 where no mount is stated."`
	MountErrorY      belief.Prior `param:"mount_error_y" unit:"m" range:"-10,10" help:"How far left of its stated mount the sensor is. Likewise."`
	MountLeanX       belief.Prior `param:"mount_lean_x" unit:"rad" range:"-0.5,0.5" help:"How far the top of the sensor leans forward of its stated mount. It matters for landmarks well above or below."`
	MountLeanY       belief.Prior `param:"mount_lean_y" unit:"rad" range:"-0.5,0.5" help:"How far it leans left."`
	TimeOffset       belief.Prior `param:"time_offset" unit:"s" range:"-2,2" help:"A message's stamp less the instant that it shows."`
}

// DefaultLandmarks returns the settings that suit any landmark sensor.
func DefaultLandmarks() *LandmarkConfig {
	return &LandmarkConfig{
		Gate: 0.9999, ClutterDensity: 0.02, BlindDistance: 6,
		RangeNoise: 0.25, RangeNoiseShare: 0.015, BearingNoise: 0.02, BearingNoiseAcross: 0.01, StatedNoiseScale: 1,
		RangeWander: 0.015, RangeWanderShare: 0.007, BearingWander: 0.007, BearingWanderAcross: 0.008,
		TagYawNoise: 0.03, TagYawNoiseGrowth: 0.02, TagYawWander: 0.015, TagYawWanderGrowth: 0.005,
		AnchorBias: 0.06, HeightError: belief.Prior{Sigma: defaultHeightSigma},
		RangeScale: belief.Prior{Value: 1, Sigma: 0.05}, RangeOffset: belief.Prior{Sigma: 0.05}, RangeGrowth: belief.Prior{Sigma: 0.0015},
		RangeTilt: belief.Prior{Sigma: 0.015}, DepthShare: belief.Prior{Sigma: 0.6}, HeightShare: belief.Prior{Value: 0.5, Sigma: 0.5},
		BearingOffset: belief.Prior{Sigma: defaultBearingSigma}, BearingStretch: belief.Prior{Sigma: 0.015}, BearingCurvature: belief.Prior{Sigma: 0.08},
		MountErrorX: belief.Prior{Sigma: defaultMountSigma}, MountErrorY: belief.Prior{Sigma: defaultMountSigma},
		MountLeanX: belief.Prior{Sigma: 0.025}, MountLeanY: belief.Prior{Sigma: 0.025}, TimeOffset: belief.Prior{Sigma: 0.04},
	}
}

// Role implements reading.Model.
func (*LandmarkConfig) Role() reading.Role { return reading.Landmarks }
