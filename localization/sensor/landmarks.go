package sensor

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/noise"
)

// LandmarkSensor is one filter's model of a sensor of range, bearing or both. It is a plain value.
type LandmarkSensor struct {
	owner  belief.Owner
	config *LandmarkConfig

	landmarkStates
	motionStates
	ranges, bearings, yaws axisNoise
	statedScale            noise.ID // of the variances that messages state
	hasStated, hasYaws     bool

	biases     biasTable
	anchors    [maxAnchors]anchor
	displaced  displaced
	relevelled float64 // as of the last sighting
	lever      float64 // see steadyHeight
	lens       lensEvidence
}

// axisNoise holds the noise levels of range, of bearing or of a tag's yaw. Each has a fixed part, and one that depends on the range.
type axisNoise struct{ white, bias noise.Pair }

// NewLandmarkSensor returns the model of the sensor with this index.
func NewLandmarkSensor(index int, config *LandmarkConfig) LandmarkSensor {
	return LandmarkSensor{owner: belief.Owner{Index: index, Settings: config}, config: config}
}

// Config returns the sensor's settings.
func (s *LandmarkSensor) Config() *LandmarkConfig { return s.config }

// TimeOffset returns the state of the sensor's time offset.
func (s *LandmarkSensor) TimeOffset() int { return s.timeOffset }

// HasBearings reports whether the sensor has ever given one.
func (s *LandmarkSensor) HasBearings() bool { return s.bearingOffset != 0 }

// RangeScale returns the state of the scale of its ranges, or 0.
func (s *LandmarkSensor) RangeScale() int { return s.rangeScale }

// Declare adds the states and noise levels that a sighting needs, and notes what it shows of the sensor's lens.
func (s *LandmarkSensor) Declare(b *belief.Belief, sighting *Sighting, mount *Mount) {
	c, owner := s.config, s.owner
	if s.timeOffset == 0 {
		s.mountX = s.addMountError(b, &c.MountErrorX, mount, defaultMountSigma, unstatedMountSigma)
		s.mountY = s.addMountError(b, &c.MountErrorY, mount, defaultMountSigma, unstatedMountSigma)
		s.timeOffset = s.note(b.AddCalibration(owner, &c.TimeOffset))
	}
	if sighting.HasRange && s.rangeScale == 0 {
		s.rangeScale = b.AddCalibration(owner, &c.RangeScale)
		s.rangeOffset = b.AddCalibration(owner, &c.RangeOffset)
		s.depth = b.AddCalibration(owner, &c.DepthShare)
		s.growth = b.AddCalibration(owner, &c.RangeGrowth)
		s.tilt = b.AddCalibration(owner, &c.RangeTilt)
		s.ranges.white = b.AddNoisePair(owner, &c.RangeNoise, &c.RangeNoiseShare, noise.White)
		s.ranges.bias = b.AddNoisePair(owner, &c.RangeWander, &c.RangeWanderShare, noise.Bias)
	}
	if sighting.HasBearing && s.bearingOffset == 0 {
		s.bearingOffset = s.addMountError(b, &c.BearingOffset, mount, defaultBearingSigma, unstatedBearingSigma)
		s.stretch = b.AddCalibration(owner, &c.BearingStretch)
		s.curvature = b.AddCalibration(owner, &c.BearingCurvature)
		s.bearings.white = b.AddNoisePair(owner, &c.BearingNoise, &c.BearingNoiseAcross, noise.White)
		s.bearings.bias = b.AddNoisePair(owner, &c.BearingWander, &c.BearingWanderAcross, noise.Bias)
	}
	if !s.hasStated && (sighting.RangeVariance > 0 || sighting.BearingVariance > 0) {
		s.statedScale, s.hasStated = b.AddNoiseLevel(owner, &c.StatedNoiseScale, noise.White), true
	}
	s.declareLean(b, sighting, mount)
	s.ruleOutLens(b, sighting)
}

// Measure makes a sighting the measurement m. Its biases are the states of a claim, or with none count as noise.
func (s *LandmarkSensor) Measure(b *belief.Belief, o *Observation, target Target, t *motion.Timing, claim *Claim, m *Measurement) {
	sighting, model := &o.Sighting, &m.rangeBearing
	if o.Range == RangeUnstated && sighting.HasRange && target.Z != o.Mount.Z && s.height == 0 {
		s.height = b.AddCalibration(s.owner, &s.config.HeightShare)
	}
	if !sighting.HasBearing && o.Range != RangePlanar && s.heightError == 0 {
		s.declareHeightError(b, target.Z, sighting.Range)
	}
	model.landmarkStates, model.sighting, model.mount, model.target, model.h = s.landmarkStates, *sighting, o.Mount.Pose, target, 0
	if o.Range != RangePlanar {
		model.h = target.Z - o.Mount.Z
	}
	if o.Range != RangeUnstated || model.h == 0 {
		model.height = 0
	}
	if model.anchorBias = (scaledBias{}); sighting.HasBearing || o.Range == RangePlanar {
		model.heightError = 0
	}
	model.displaced = s.displaced.stateOf(o.Landmark)
	model.sighting.Height = s.steadyHeight(sighting.Height)
	model.near = sighting.IsPoint() && model.h == 0 && sighting.Range < nearRange
	m.begin(model, sighting.Rows(), t)
	m.ErrsLong = !sighting.HasBearing

	// Noise is sized by the predicted range where the pose is known: the measured one would favour sightings that fall short.
	distance := sighting.Range
	if claim.held || !sighting.HasRange {
		distance = num.Hypot(target.X-b.Value(belief.X), target.Y-b.Value(belief.Y))
		if sighting.HasRange {
			distance = min(max(distance, sighting.Range/2), 2*sighting.Range)
		}
	}
	if distance = max(distance, 0.1); model.near {
		distance = max(sighting.Range, minRange)
	}
	squared, surveyed := num.Square(distance), num.Square(target.Sigma)
	if sighting.HasRange {
		s.setNoise(b, m, 0, &s.ranges, squared, sighting.RangeVariance, surveyed)
		model.rangeBias = claim.bias(claim.rangeState, m, 0)
	}
	if !sighting.HasBearing && b.Calibrates() {
		if model.anchorBias = (scaledBias{s.anchorState(o.Landmark), s.config.AnchorBias}); model.anchorBias.state == 0 {
			m.Unmodelled[0] += num.Square(s.config.AnchorBias)
		}
	}
	if row := m.H.Rows - 1; sighting.HasBearing {
		s.setNoise(b, m, row, &s.bearings, 1/squared, sighting.BearingVariance, surveyed/squared)
		model.bearingBias, m.Repeats[row] = claim.bias(claim.bearingState, m, row), claim.sameBearing
	}
}

// setNoise sets the white noise of a row and the size of its bias. Shape scales the parts that depend on the range.
func (s *LandmarkSensor) setNoise(b *belief.Belief, m *Measurement, row int, n *axisNoise, shape, stated, surveyed float64) {
	m.White[row].Variance, m.Bias[row].Variance = 0, surveyed
	if stated > 0 {
		// A stated variance leads. A little of the learnt one stays, for drivers that state next to nothing.
		b.Noise.Include(&m.White[row], &noise.Pair{s.statedScale, n.white[0]}, stated, 0.05)
	} else {
		b.Noise.Include(&m.White[row], &n.white, 1, shape)
	}
	b.Noise.Include(&m.Bias[row], &n.bias, 1, shape)
}

// Point returns where a sighting with range and bearing puts its landmark, in the frame of the pose states.
// It is an approximate inverse of the model. Slip is the state of the slip angle.
func (s *LandmarkSensor) Point(b *belief.Belief, o *Observation, slip int) geometry.Pose {
	x, bearing := b.Mean(), o.Sighting.Bearing
	sin, cos := math.Sincos(bearing)
	bearing -= x[s.stretch]*sin + x[s.curvature]*2*(1-cos)
	sin, cos = math.Sincos(bearing - x[s.bearingOffset] + o.Mount.Yaw)
	scale := x[s.rangeScale] * (1 + x[s.depth]*(math.Cos(bearing)-1))
	r := (o.Sighting.Range - x[s.rangeOffset]) / min(max(scale, 0.3), 3)
	forward, left := s.mountAt(x, &o.Mount.Pose, o.Sighting.Height)
	inBase := geometry.Pose{X: forward + r*cos, Y: left + r*sin}
	return geometry.Pose{Yaw: -x[slip]}.Compose(inBase)
}

// Tolerance is how far, in m, noise and calibration may put that point from its landmark.
func (s *LandmarkSensor) Tolerance(b *belief.Belief, sighting *Sighting) float64 {
	squared := num.Square(sighting.Range)
	along := b.Noise.Sum(s.ranges.white, 1, squared).Variance + b.Noise.Sum(s.ranges.bias, 1, squared).Variance
	across := b.Noise.Sum(s.bearings.white, squared, 1).Variance + b.Noise.Sum(s.bearings.bias, squared, 1).Variance
	if sighting.RangeVariance > 0 && sighting.BearingVariance > 0 {
		along, across = max(along, sighting.RangeVariance), max(across, sighting.BearingVariance*squared)
	}
	scale := b.Variance(s.rangeScale) + 0.02*b.Variance(s.depth)
	return 0.15 + 3*math.Sqrt(along+across+scale*squared)
}
