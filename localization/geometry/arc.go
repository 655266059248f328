package geometry

import "math"

// ArcFactors returns sin(a)/a and (1 − cos a)/a, and their derivatives by a.
func ArcFactors(a float64) (along, across, dAlong, dAcross float64) {
	if a2 := a * a; a2 < 0.01 { // the closed forms cancel near zero, and the series is exact to rounding
		along = 1 - a2*(1.0/6-a2*(1.0/120-a2*(1.0/5040-a2*(1.0/362880))))
		across = a * (0.5 - a2*(1.0/24-a2*(1.0/720-a2*(1.0/40320))))
		dAlong = -a * (1.0/3 - a2*(1.0/30-a2*(1.0/840-a2*(1.0/45360))))
		dAcross = 0.5 - a2*(1.0/8-a2*(1.0/144-a2*(1.0/5760)))
		return along, across, dAlong, dAcross
	}
	sin, cos := math.Sincos(a)
	along, across = sin/a, (1-cos)/a
	return along, across, (cos - along) / a, (sin - across) / a
}

// Exp returns the pose reached from the origin by moving at a constant twist: the exponential map of SE(2).
func Exp(forward, sideways, turn float64) Pose {
	along, across, _, _ := ArcFactors(turn)
	return Pose{along*forward - across*sideways, across*forward + along*sideways, turn}
}

// Log is the inverse of Exp.
func Log(p Pose) (forward, sideways, turn float64) {
	along, across, _, _ := ArcFactors(p.Yaw)
	norm := along*along + across*across
	return (along*p.X + across*p.Y) / norm, (along*p.Y - across*p.X) / norm, p.Yaw
}
