package kalman

import "math"

// WrapAngle returns the angle in [-π, π] that points the same way as a.
func WrapAngle(a float64) float64 {
	if a >= -math.Pi && a <= math.Pi {
		return a
	}
	return math.Remainder(a, 2*math.Pi)
}
