package localization

import (
	"math"

	"landmark_ekf/localization/kalman"
)

// The inputs of a rangeBearing, in order. Each group is present only where the sighting needs it.
const (
	inMountX = iota
	inMountY
	mountInputs
)

const (
	inRangeScale = iota
	inRangeOffset
	inDepthShare
	inRangeGrowth
	inRangeTilt
	rangeInputs
)

const (
	inBearingOffset = iota
	inBearingStretch
	inBearingCurvature
	bearingInputs
)

// minRange keeps the Jacobian finite when the robot passes over a landmark, in m.
const minRange = 1e-3

// rangeGrowthReach is the range, in m, around which the quadratic error levels off. It would swamp the rest otherwise.
const rangeGrowthReach = 20.0

// rangeBearing is the model of a sighting, with the systematic errors that real sensors have:
//
//	range   = scale·r·(1 + depth·(cos b - 1) + tilt·sin b) + offset + growth·r²
//	bearing = b + stretch·sin b + curvature·2(1 - cos b)
//
// where r and b are the true range and bearing from the mount, b with the bearing's offset. A camera that reports depth as range has depth = 1.
// The inputs are the mount, the range group and its lasting error, the bearing group and its lasting error,
// the share of the landmark's height that the range includes, and the landmark's position.
type rangeBearing struct {
	sighting Sighting
	mount    Pose
	x, y     float64 // the landmark in the map, unless surveyed
	height   float64 // m above the sensor, where the range may include it

	// lasting are the standard deviations of the lasting errors, whose states have unit variance; 0 where they have no states.
	lastingRange, lastingBearing float64
	learnsHeight, surveyed       bool
}

func (m *rangeBearing) predict(base Pose, own []float64, byPose, byOwn [][maxRows]float64) (value [maxRows]float64) {
	sin, cos := math.Sincos(base.Yaw)
	mountX, mountY := m.mount.X+own[inMountX], m.mount.Y+own[inMountY]
	armX, armY := cos*mountX-sin*mountY, sin*mountX+cos*mountY
	x, y, last := m.x, m.y, len(own)
	if m.surveyed {
		last -= 2
		x, y = own[last], own[last+1]
	}
	dx, dy := x-base.X-armX, y-base.Y-armY
	r := max(length(dx, dy), minRange)
	b := math.Atan2(dy, dx) - base.Yaw - m.mount.Yaw
	bearingAt := mountInputs
	if m.sighting.HasRange {
		bearingAt += rangeInputs
	}
	if m.lastingRange > 0 {
		bearingAt++
	}
	if m.sighting.HasBearing {
		b += own[bearingAt+inBearingOffset]
	}
	sinB, cosB := math.Sincos(b)

	clear(byOwn)
	var byRange, byBearing [maxRows]float64 // of each row, by r and by b
	row, at := 0, mountInputs
	if m.sighting.HasRange {
		in, by := own[at:], byOwn[at:]
		slant := length(r, m.height)
		heightShare := 1.0
		if m.learnsHeight {
			heightShare = own[last-1]
		}
		reach := r + heightShare*(slant-r)
		view := 1.0
		if m.sighting.HasBearing {
			view += in[inDepthShare]*(cosB-1) + in[inRangeTilt]*sinB
			by[inDepthShare][row] = in[inRangeScale] * reach * (cosB - 1)
			by[inRangeTilt][row] = in[inRangeScale] * reach * sinB
			byBearing[row] = in[inRangeScale] * reach * (in[inRangeTilt]*cosB - in[inDepthShare]*sinB)
		}
		near := 1 / (1 + r/rangeGrowthReach)
		value[row] = in[inRangeScale]*reach*view + in[inRangeOffset] + in[inRangeGrowth]*r*r*near*near - m.sighting.Range
		by[inRangeScale][row], by[inRangeOffset][row], by[inRangeGrowth][row] = reach*view, 1, r*r*near*near
		byRange[row] = in[inRangeScale]*view*(1+heightShare*(r/slant-1)) + 2*in[inRangeGrowth]*r*near*near*near
		if m.learnsHeight {
			byOwn[last-1][row] = in[inRangeScale] * view * (slant - r)
		}
		if at += rangeInputs; m.lastingRange > 0 {
			value[row] += m.lastingRange * own[at]
			byOwn[at][row] = m.lastingRange
			at++
		}
		row++
	}
	if m.sighting.HasBearing {
		in, by := own[at:], byOwn[at:]
		value[row] = kalman.WrapAngle(b-m.sighting.Bearing) + in[inBearingStretch]*sinB + in[inBearingCurvature]*2*(1-cosB)
		by[inBearingStretch][row], by[inBearingCurvature][row] = sinB, 2*(1-cosB)
		byBearing[row] = 1 + in[inBearingStretch]*cosB + in[inBearingCurvature]*2*sinB
		by[inBearingOffset] = byBearing
		if at += bearingInputs; m.lastingBearing > 0 {
			value[row] += m.lastingBearing * own[at]
			byOwn[at][row] = m.lastingBearing
		}
	}

	for row := range maxRows {
		byX := byRange[row]*dx/r - byBearing[row]*dy/(r*r) // by the landmark's position
		byY := byRange[row]*dy/r + byBearing[row]*dx/(r*r)
		byPose[stateX][row], byPose[stateY][row], byPose[stateYaw][row] = -byX, -byY, byX*armY-byY*armX-byBearing[row]
		byOwn[inMountX][row], byOwn[inMountY][row] = -byX*cos-byY*sin, byX*sin-byY*cos
		if m.surveyed {
			byOwn[last][row], byOwn[last+1][row] = byX, byY
		}
	}
	return value
}
