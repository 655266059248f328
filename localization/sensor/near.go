package sensor

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/internal/mat3"
)

// nearRange is the range, in m, within which a landmark is as good as under the sensor.
const nearRange = 0.15

// predictNear is the model of a point that is right by the sensor, such as a code under a downward camera. Range and
// bearing are singular there, so the rows are Cartesian: the miss along the measured line of sight, and that across it
// over the measured range. To first order they are still range and bearing. dx and dy lead from the mount to the landmark.
func (m *rangeBearing) predictNear(yaw, dx, dy, armX, armY float64, x []float64, byPose *[belief.PoseStates]mat3.Vector, H *ekf.Jacobian) mat3.Vector {
	sin, cos := math.Sincos(yaw + m.mount.Yaw + m.sighting.Bearing - x[m.bearingOffset])
	scale, perRange := x[m.rangeScale], 1/max(m.sighting.Range, minRange)
	along, across := cos*dx+sin*dy, cos*dy-sin*dx
	byX, byY := mat3.Vector{scale * cos, -sin * perRange}, mat3.Vector{scale * sin, cos * perRange} // by the landmark's position
	byTurn := mat3.Vector{scale * across, -along * perRange}                                        // by the line of sight

	byPose[belief.X], byPose[belief.Y] = byX.Times(-1), byY.Times(-1)
	byPose[belief.Yaw] = byTurn.Plus(byX.Times(armY)).Minus(byY.Times(armX))
	sinYaw, cosYaw := math.Sincos(yaw)
	H.Add(m.mountX, -byX[0]*cosYaw-byY[0]*sinYaw, -byX[1]*cosYaw-byY[1]*sinYaw, 0)
	H.Add(m.mountY, byX[0]*sinYaw-byY[0]*cosYaw, byX[1]*sinYaw-byY[1]*cosYaw, 0)
	m.addLean(H, H.Columns-2)
	H.Add(m.rangeScale, along, 0, 0)
	H.Add(m.bearingOffset, -byTurn[0], -byTurn[1], 0)
	return mat3.Vector{scale*along - m.sighting.Range + m.rangeBias.apply(x, 0, H), across*perRange + m.bearingBias.apply(x, 1, H)}
}
