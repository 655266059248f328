package localization

import (
	"math"

	"landmark_ekf/localization/kalman"
)

// axis holds the states and noise levels of range, or of bearing.
type axis struct {
	calibration   []int
	lasting       [slotCount]int // 0 until the slot is first used
	white, wander [2]int
}

// join adds the states that a sighting needs.
func (s *landmarkSensor) join(sighting *Sighting) {
	f, c := s.filter, &s.config
	learn := func(name, unit string, given Prior) int { return f.addCalibration(s.index, name, unit, given) }
	white := func(name, unit string, given *float64) int { return f.addLevel(s.index, name, unit, given, whiteNoise) }
	wander := func(name, unit string, given *float64) int {
		return f.addLevel(s.index, name, unit, given, lastingNoise)
	}
	if s.offset == 0 {
		s.mount = [mountInputs]int{learn("mount_error_x", "m", c.MountErrorX), learn("mount_error_y", "m", c.MountErrorY)}
		s.offset = learn("time_offset", "s", c.TimeOffset)
	}
	if sighting.HasRange && s.ranging.calibration == nil {
		scale, offset, growth := c.RangeScale, c.RangeOffset, c.RangeGrowth
		if f.survey != nil && f.survey.rangesSetScale {
			scale.Sigma, offset.Sigma, growth.Sigma = 0, 0, 0
		}
		s.ranging.calibration = []int{
			learn("range_scale", "", scale), learn("range_offset", "m", offset),
			learn("depth_share", "", c.DepthShare), learn("range_growth", "1/m", growth), learn("range_tilt", "", c.RangeTilt),
		}
		s.ranging.white = [2]int{white("range_noise", "m", &c.RangeNoise), white("range_noise_share", "", &c.RangeNoiseShare)}
		s.ranging.wander = [2]int{wander("range_wander", "m", &c.RangeWander), wander("range_wander_share", "", &c.RangeWanderShare)}
	}
	if sighting.HasBearing && s.bearing.calibration == nil {
		s.bearing.calibration = []int{
			learn("bearing_offset", "rad", c.BearingOffset), learn("bearing_stretch", "", c.BearingStretch),
			learn("bearing_curvature", "1/rad", c.BearingCurvature),
		}
		s.bearing.white = [2]int{white("bearing_noise", "rad", &c.BearingNoise), white("bearing_noise_across", "m", &c.BearingNoiseAcross)}
		s.bearing.wander = [2]int{wander("bearing_wander", "rad", &c.BearingWander), wander("bearing_wander_across", "m", &c.BearingWanderAcross)}
	}
	if s.statedNoise == 0 && (sighting.RangeVariance > 0 || sighting.BearingVariance > 0) {
		s.statedNoise = white("stated_noise_scale", "", &c.StatedNoiseScale)
	}
}

// widestDepth is the bearing, in rad, beyond which a sensor cannot be a camera that reports depth.
const widestDepth = 1.2

// lensless is the doubt in the terms that describe a lens, for a sensor that has none. With no optical axis to be off,
// its bearing offset is only that of its mount, in rad.
const lensless, scannerOffset = 0.005, 0.012

// ruleOutLens narrows the terms that describe a lens, once the sensor has shown that it sees too widely to be a camera.
func (s *landmarkSensor) ruleOutLens(sighting *Sighting) {
	memory := &s.slots.now
	if memory.lensRuledOut || !sighting.isPoint() || math.Abs(s.config.DepthShare.Value) > 0.3 {
		return
	}
	memory.points++
	if math.Abs(kalman.WrapAngle(sighting.Bearing)) > widestDepth {
		memory.wideViews++
	}
	// A stray false sighting must not settle it.
	if 20*memory.wideViews > memory.points && memory.wideViews >= 2 {
		memory.lensRuledOut = true
		f := s.filter
		f.narrow(s.ranging.calibration[inDepthShare], 0)
		f.narrow(s.ranging.calibration[inRangeTilt], lensless)
		f.narrow(s.bearing.calibration[inBearingOffset], scannerOffset)
		f.narrow(s.bearing.calibration[inBearingStretch], lensless)
		f.narrow(s.bearing.calibration[inBearingCurvature], lensless)
	}
}
