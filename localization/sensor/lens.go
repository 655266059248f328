package sensor

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/kalman"
)

// widestCamera is the bearing, in rad, beyond which a sensor cannot be a camera that reports depth.
const widestCamera = 1.2

// lensless is the prior sigma of the terms that describe a lens, for a sensor that has none.
const lensless = 0.005

// lensEvidence counts the sightings with range and bearing, and those of them beyond widestCamera.
type lensEvidence struct {
	points, wide int
	ruledOut     bool
}

// ruleOutLens narrows the terms that describe a lens, once the sensor has shown that it sees too widely to be a camera.
func (s *LandmarkSensor) ruleOutLens(b *belief.Belief, sighting *Sighting) {
	e := &s.lens
	if e.ruledOut || !sighting.IsPoint() || math.Abs(s.config.DepthShare.Value) > 0.3 {
		return
	}
	e.points++
	if math.Abs(kalman.WrapAngle(sighting.Bearing)) > widestCamera {
		e.wide++
	}
	if e.ruledOut = 20*e.wide > e.points && e.wide >= 2; !e.ruledOut { // a stray false sighting must not settle it
		return
	}
	c, usual := s.config, DefaultLandmarks()
	narrow := func(state int, given, usual belief.Prior, sigma float64) {
		if given.Sigma == usual.Sigma { // a sigma that the user has set stands
			b.Narrow(state, sigma)
		}
	}
	narrow(s.depth, c.DepthShare, usual.DepthShare, 0)
	narrow(s.tilt, c.RangeTilt, usual.RangeTilt, lensless)
	narrow(s.stretch, c.BearingStretch, usual.BearingStretch, lensless)
	narrow(s.curvature, c.BearingCurvature, usual.BearingCurvature, lensless)
}
