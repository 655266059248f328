package association

import (
	"math"

	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/sensor"
)

// poseGaussian is a Kalman filter over a correction to the pose alone.
type poseGaussian struct {
	x mat3.Vector
	P mat3.Matrix
}

// update fuses a residual one row at a time, and returns its normalized innovation squared and its log density.
func (g *poseGaussian) update(r *sensor.Residual) (nis, logDensity float64) {
	determinant := 1.0
	for row := range r.Rows {
		PHt := g.P.Apply(r.H[row])
		S := mat3.Dot(PHt, r.H[row]) + r.Own[row] + r.Shared[row]
		y := r.Y[row] - mat3.Dot(r.H[row], g.x)
		g.x = g.x.Plus(PHt.Times(y / S))
		g.P.AddOuter(-1/S, PHt)
		nis, determinant = nis+y*y/S, determinant*2*math.Pi*S
	}
	return nis, -(nis + math.Log(determinant)) / 2
}
