package sensor

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/kalman"
)

const (
	// minRange keeps the Jacobian finite when the robot passes over a landmark, in m.
	minRange = 1e-3
	// growthReach is the range, in m, around which the quadratic error levels off. It would swamp the rest otherwise.
	growthReach = 20.0
)

// Target is the landmark that a sighting is held against.
type Target struct {
	X, Y, Z float64 // m, in the map
	Sigma   float64 // m: the error of its place that the map states, or 0
}

// landmarkStates are the calibration states of a landmark sensor. Each is 0 until a sighting needs it.
type landmarkStates struct {
	mountX, mountY, leanX, leanY, timeOffset                          int
	rangeScale, rangeOffset, depth, growth, tilt, height, heightError int
	bearingOffset, stretch, curvature                                 int
}

// scaledBias is a Gauss-Markov state of unit variance, and the standard deviation that it stands for. State 0 is none.
type scaledBias struct {
	state int
	sigma float64
}

// rangeBearing is the model of a sighting, with the systematic errors that real sensors have. With r and b the true range
// and bearing from the mount, b including bearingOffset, and h the landmark's height above the sensor:
//
//	reach   = r + height·(√(r² + h² + heightError) − r)
//	range   = rangeScale·reach·(1 + depth·(cos b − 1) + tilt·sin b) + rangeOffset + growth·r² + bias + anchorBias
//	bearing = b + stretch·sin b + curvature·2(1 − cos b) + bias
//
// A camera that reports depth along its axis as the range has depth = 1.
type rangeBearing struct {
	landmarkStates // with height 0 where the range is known to include all of h
	sighting       Sighting
	mount          geometry.Pose
	target         Target
	near           bool    // see predictNear
	h              float64 // m; 0 for a range along the floor

	displaced int // the first state of the landmark's displacement, or 0

	rangeBias, bearingBias, anchorBias scaledBias
}

func (m *rangeBearing) predict(base geometry.Pose, x []float64, byPose *[belief.PoseStates]mat3.Vector, H *ekf.Jacobian) (value mat3.Vector) {
	sin, cos := math.Sincos(base.Yaw)
	mountX, mountY := m.mountAt(x, &m.mount, m.sighting.Height)
	armX, armY := cos*mountX-sin*mountY, sin*mountX+cos*mountY
	dx, dy := m.target.X-base.X-armX, m.target.Y-base.Y-armY
	if m.displaced != 0 {
		dx, dy = dx+x[m.displaced], dy+x[m.displaced+1]
	}
	if m.near {
		return m.predictNear(base.Yaw, dx, dy, armX, armY, x, byPose, H)
	}
	r := max(num.Hypot(dx, dy), minRange)
	b := math.Atan2(dy, dx) - base.Yaw - m.mount.Yaw
	if m.sighting.HasBearing {
		b += x[m.bearingOffset]
	}
	sinB, cosB := math.Sincos(b)

	mountColumn := H.Columns
	byMount := H.Column[mountColumn:]
	H.Add(m.mountX, 0, 0, 0)
	H.Add(m.mountY, 0, 0, 0)
	var byR, byB mat3.Vector // the derivatives of each row by r and by b
	if m.sighting.HasRange {
		value[0], byR[0], byB[0] = m.predictRange(x, r, sinB, cosB, H)
	}
	if row := m.sighting.Rows() - 1; m.sighting.HasBearing {
		value[row] = kalman.WrapAngle(b-m.sighting.Bearing) + x[m.stretch]*sinB + x[m.curvature]*2*(1-cosB)
		byB[row] = 1 + x[m.stretch]*cosB + x[m.curvature]*2*sinB
		H.Add(m.bearingOffset, byB[0], byB[1], 0)
		addToRow(H, row, m.stretch, sinB)
		addToRow(H, row, m.curvature, 2*(1-cosB))
		value[row] += m.bearingBias.apply(x, row, H)
	}

	for row := range value {
		byX := byR[row]*dx/r - byB[row]*dy/(r*r) // by the landmark's position
		byY := byR[row]*dy/r + byB[row]*dx/(r*r)
		byPose[belief.X][row], byPose[belief.Y][row], byPose[belief.Yaw][row] = -byX, -byY, byX*armY-byY*armX-byB[row]
		byMount[0][row], byMount[1][row] = -byX*cos-byY*sin, byX*sin-byY*cos
	}
	if m.displaced != 0 {
		H.Add(m.displaced, -byPose[belief.X][0], -byPose[belief.X][1], 0)
		H.Add(m.displaced+1, -byPose[belief.Y][0], -byPose[belief.Y][1], 0)
	}
	m.addLean(H, mountColumn)
	return value
}

// predictRange returns the first row, and its derivatives by r and by b.
func (m *rangeBearing) predictRange(x []float64, r, sinB, cosB float64, H *ekf.Jacobian) (value, byR, byB float64) {
	scale, squared, height := x[m.rangeScale], r*r+m.h*m.h, 1.0
	if m.heightError != 0 {
		squared += x[m.heightError]
	}
	slant := math.Sqrt(max(squared, r*r/4))
	if m.height != 0 {
		height = x[m.height]
	}
	reach, lens, near := r+height*(slant-r), 1.0, 1/(1+r/growthReach)
	var byDepth, byTilt float64
	if m.sighting.HasBearing {
		lens += x[m.depth]*(cosB-1) + x[m.tilt]*sinB
		byDepth, byTilt, byB = scale*reach*(cosB-1), scale*reach*sinB, scale*reach*(x[m.tilt]*cosB-x[m.depth]*sinB)
	}
	value = scale*reach*lens + x[m.rangeOffset] + x[m.growth]*r*r*near*near - m.sighting.Range
	byR = scale*lens*(1+height*(r/slant-1)) + 2*x[m.growth]*r*near*near*near
	H.Add(m.rangeScale, reach*lens, 0, 0)
	H.Add(m.rangeOffset, 1, 0, 0)
	H.Add(m.depth, byDepth, 0, 0)
	H.Add(m.growth, r*r*near*near, 0, 0)
	H.Add(m.tilt, byTilt, 0, 0)
	if m.height != 0 {
		H.Add(m.height, scale*lens*(slant-r), 0, 0)
	}
	if m.heightError != 0 {
		H.Add(m.heightError, scale*lens*height/(2*slant), 0, 0)
	}
	return value + m.rangeBias.apply(x, 0, H) + m.anchorBias.apply(x, 0, H), byR, byB
}

// apply returns what the bias adds to a row, and appends its column.
func (b scaledBias) apply(x []float64, row int, H *ekf.Jacobian) float64 {
	if b.state == 0 {
		return 0
	}
	addToRow(H, row, b.state, b.sigma)
	return b.sigma * x[b.state]
}

func addToRow(H *ekf.Jacobian, row, state int, derivative float64) {
	H.Add(state, 0, 0, 0)
	H.Column[H.Columns-1][row] = derivative
}
