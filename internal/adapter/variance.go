package adapter

import (
	"math"

	"landmark_ekf/internal/tf"
	"landmark_ekf/msgs"
)

// Drivers state a variance of zero where they don't know it, -1 for a quantity that they don't have, and a huge one,
// such as 999, 9999, 1e6 or the largest float, for one that nobody should use.
const (
	hugeVariance         = 999  // of an angle or a rate
	hugePositionVariance = 9999 // m²
	unusedVariance       = 1e6  // stands for every huge variance where a reading has no other way to leave a value out
)

func usable(variance, huge float64) bool { return variance >= 0 && variance < huge }

// orUnused takes the variance of an angle or a rate.
func orUnused(variance float64) float64 {
	if usable(variance, hugeVariance) {
		return variance
	}
	return unusedVariance
}

// maxMagnitude is beyond anything measured, and small enough that products of such numbers stay finite.
const maxMagnitude = 1e12

func finite(values ...float64) bool {
	for _, v := range values {
		if !(math.Abs(v) <= maxMagnitude) {
			return false
		}
	}
	return true
}

func finiteVector(v msgs.Vector3) bool {
	return math.Abs(v.X)+math.Abs(v.Y)+math.Abs(v.Z) <= maxMagnitude
}

func finitePose(p *msgs.Pose) bool {
	return finiteVector(p.Position) && finite(p.Orientation.X, p.Orientation.Y, p.Orientation.Z, p.Orientation.W)
}

// anyNaN checks variances, for which an infinity is merely huge.
func anyNaN(values ...float64) bool {
	for _, v := range values {
		if math.IsNaN(v) {
			return true
		}
	}
	return false
}

// along returns the variance in a unit direction, given those of independent axes, or unusedVariance if the direction
// leans on an unusable axis. A slightly tilted mount thus does not let an unused axis spoil a good one.
func along(direction tf.Vector, variances [3]float64, huge float64) float64 {
	const negligible = 0.01 // of the direction's square
	sum := 0.0
	for i, share := range [3]float64{direction.X * direction.X, direction.Y * direction.Y, direction.Z * direction.Z} {
		if usable(variances[i], huge) {
			sum += share * variances[i]
		} else if share > negligible {
			return unusedVariance
		}
	}
	return sum
}

// boundedCovariance returns what is stated between two quantities, or zero if their variances make that impossible.
func boundedCovariance(stated, varianceA, varianceB float64) float64 {
	if stated*stated < varianceA*varianceB {
		return stated
	}
	return 0
}

// turned returns the covariance of a point in the plane after it is rotated by an angle.
func turned(c [2][2]float64, angle float64) [2][2]float64 {
	if angle == 0 {
		return c
	}
	sin, cos := math.Sincos(angle)
	xx, xy, yy := c[0][0], c[0][1], c[1][1]
	cross := sin*cos*(xx-yy) + (cos*cos-sin*sin)*xy
	return [2][2]float64{
		{max(0, cos*cos*xx-2*sin*cos*xy+sin*sin*yy), cross},
		{cross, max(0, sin*sin*xx+2*sin*cos*xy+cos*cos*yy)},
	}
}

var xAxis, yAxis, zAxis = tf.Vector{X: 1}, tf.Vector{Y: 1}, tf.Vector{Z: 1}
