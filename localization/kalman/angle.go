package kalman

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// WrapAngle returns the angle in [-π, π] that points the same way as a.
func WrapAngle(a float64) float64 {
	if a >= -math.Pi && a <= math.Pi {
		return a
	}
	return math.Remainder(a, 2*math.Pi)
}

// wrapAngles wraps the listed entries in place.
func wrapAngles(values []float64, angles []int) {
	for _, i := range angles {
		values[i] = WrapAngle(values[i])
	}
}

// difference returns a − b, the short way round for the listed entries.
func difference(a, b []float64, angles []int) *mat.VecDense {
	d := floats.SubTo(make([]float64, len(a)), a, b)
	wrapAngles(d, angles)
	return mat.NewVecDense(len(d), d)
}
