package sensor

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/kalman"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/noise"
)

const (
	// flatShare is the error of a turn about the tag's normal, over that of its tilt, which is what gives an upright tag's yaw.
	flatShare = 0.3
	// mirrorShare is the share of upright tags that a detector gives mirrored about the line of sight.
	mirrorShare = 0.1
)

// YawOf returns the observation of heading that a sighting of a tag makes, where the map gives the tag this yaw.
// It is a fix of heading that has a landmark, and keeps the sighting's range and bearing without measuring them.
func YawOf(o *Observation, yaw float64) Observation {
	heading := *o
	heading.Sighting.HasRange, heading.Sighting.HasBearing = false, false
	heading.Fix = Fix{HasYaw: true, Pose: geometry.Pose{Yaw: kalman.WrapAngle(yaw - o.Mount.Yaw - o.Sighting.Yaw)}}
	return heading
}

// IsTagYaw reports whether the observation is from YawOf.
func (o *Observation) IsTagYaw() bool { return o.Fix.HasYaw && o.Sighting.Attitude != NoAttitude }

// tagYaw is the model of a tag's yaw as a sensor sees it:
//
//	seen = the tag's yaw in the map − the mount's + bearingOffset + bias
type tagYaw struct {
	heading       float64 // rad: of the base, if the sighting had no error
	mirrored      float64 // rad: what to add to the seen yaw if it was mirrored
	bearingOffset int
	bias          scaledBias
}

func (m *tagYaw) predict(base geometry.Pose, x []float64, byPose *[belief.PoseStates]mat3.Vector, H *ekf.Jacobian) mat3.Vector {
	*byPose = [belief.PoseStates]mat3.Vector{belief.Yaw: {-1}}
	H.Add(m.bearingOffset, 1, 0, 0)
	return mat3.Vector{kalman.WrapAngle(m.heading-base.Yaw+x[m.bearingOffset]) + m.bias.apply(x, 0, H)}
}

// DeclareYaw adds the noise levels of a tag's yaw.
func (s *LandmarkSensor) DeclareYaw(b *belief.Belief) {
	if c := s.config; !s.hasYaws {
		s.yaws.white = b.AddNoisePair(s.owner, &c.TagYawNoise, &c.TagYawNoiseGrowth, noise.White)
		s.yaws.bias, s.hasYaws = b.AddNoisePair(s.owner, &c.TagYawWander, &c.TagYawWanderGrowth, noise.Bias), true
	}
}

// MeasureYaw makes a tag's yaw the measurement m. Its bias is a state of the sighting's claim, or with none counts as noise.
func (s *LandmarkSensor) MeasureYaw(b *belief.Belief, o *Observation, t *motion.Timing, claim *Claim, m *Measurement) {
	sighting, model, size := &o.Sighting, &m.tagYaw, num.Square(flatShare)
	*model = tagYaw{heading: o.Fix.Pose.Yaw, bearingOffset: s.bearingOffset}
	if sighting.Attitude == Upright {
		size, model.mirrored = 1, 2*kalman.WrapAngle(sighting.Bearing+math.Pi-sighting.Yaw)
	}
	m.begin(model, 1, t)
	growth := size * (num.Square(sighting.Range) + num.Square(sighting.Height))
	m.White[0], m.Bias[0] = b.Noise.Sum(s.yaws.white, size, growth), b.Noise.Sum(s.yaws.bias, size, growth)
	if claim.held {
		if state := &s.biases.entries[claim.entry].yawState; *state == 0 {
			*state = b.Append(0, 1)
		}
		claim.yawState = s.biases.entries[claim.entry].yawState
	}
	model.bias = claim.bias(claim.yawState, m, 0)
}

// Unmirror takes the innovation of a tag's yaw. It makes the measurement the mean of the yaw and its mirror image, by
// their probabilities, with their spread as noise (probabilistic data association). It reports whether that changed it.
func (m *Measurement) Unmirror(in *ekf.Innovation) bool {
	y, other := in.Y[0], kalman.WrapAngle(in.Y[0]+m.tagYaw.mirrored)
	weight := 1 / (1 + (1-mirrorShare)/mirrorShare*math.Exp((other*other-y*y)/(2*in.S[0][0])))
	if m.tagYaw.mirrored == 0 || !(weight > 1e-3) {
		return false
	}
	m.tagYaw.heading -= weight * (other - y)
	m.Unmodelled[0] += weight * (1 - weight) * num.Square(other-y)
	return true
}

// LearnYawBias estimates the size of the bias from its state, after a tag's yaw has been fused.
func (c *Claim) LearnYawBias(b *belief.Belief, m *Measurement) {
	if c.held {
		b.Noise.Learn(&m.Bias[0], b.Evidence(c.yawState, 1, min(c.decayed, 1)))
	}
}
