package kalman

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// ChiSquareGate returns the squared Mahalanobis distance that holds the given share of a Gaussian
// with dof dimensions. It is +Inf for a share of 1. It iterates, so keep its result on a hot path.
func ChiSquareGate(probability float64, dof int) float64 {
	switch {
	case probability >= 1:
		return math.Inf(1)
	case probability <= 0 || dof <= 0:
		return 0
	case dof == 2:
		return -2 * math.Log1p(-probability)
	}
	return distuv.ChiSquared{K: float64(dof)}.Quantile(probability)
}

// Ellipse is a region around a mean in the plane.
type Ellipse struct {
	Major, Minor float64 // half-axes
	Angle        float64 // rad in [-π/2, π/2], from x to the major axis
}

// ConfidenceEllipse returns the ellipse that holds the given share of a Gaussian in the plane.
func ConfidenceEllipse(varX, covXY, varY, probability float64) Ellipse {
	gate := ChiSquareGate(probability, 2)
	middle, half := (varX+varY)/2, math.Hypot((varX-varY)/2, covXY)
	return Ellipse{
		Major: math.Sqrt(gate * (middle + half)),
		Minor: math.Sqrt(gate * max(middle-half, 0)),
		Angle: math.Atan2(2*covXY, varX-varY) / 2,
	}
}
