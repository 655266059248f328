package sensor

import (
	"math"

	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
)

const (
	// newSolution is the factor by which a stated standard deviation must change for a fix to be of a new kind, such as RTK.
	newSolution = 5
	// The stated covariance is forgotten, and its flicker is averaged, over these parts of a correlation length.
	statedMemory, flickerMemory = 0.25, 0.1
	// A claim flickers as satellites come and go, as among buildings or trees. The fixes then jump, however smooth they
	// are in between, and reflections lead them further astray than they state. In stated variances, these give the
	// jumps for each unit of flicker, and the least bias for each unit of its root.
	flickerNoise, flickerBias = 12, 16
)

// statedError is the covariance that a source of fixes has stated of late, which sizes its bias. If that size followed
// every claim, the filter would seem to see the bias in how the fixes answer it.
type statedError struct {
	covariance mat3.Matrix
	flicker    float64 // the mean square of the share by which claims have fallen short of it
}

// follow takes what the next fix states, so many correlation lengths after the last. The covariance rises at once, and
// falls slowly except to a new kind of solution. The smaller of two errors is a part of the larger, so a sudden change
// renews the bias by some correlation lengths, which follow returns.
func (e *statedError) follow(stated mat3.Matrix, lengths float64) (renewed float64) {
	c, change := &e.covariance, stated.Plus(e.covariance.Times(-1))
	*c = c.Plus(change.Times(1 - math.Exp(-lengths/statedMemory)))
	rise, fall := 0.0, math.Inf(1) // of the variances
	for i := range stated {
		if stated[i][i] > 0 {
			rise, fall = max(rise, stated[i][i]/c[i][i]), min(fall, c[i][i]/stated[i][i])
		}
	}
	if leap := max(rise, fall); leap > newSolution*newSolution {
		*e = statedError{covariance: stated}
		return math.Log(leap) / 2
	}
	e.flicker += (1 - math.Exp(-lengths/flickerMemory)) * (num.Square(1-1/max(fall, 1)) - e.flicker)
	*c = c.Times(max(rise, 1))
	return math.Log(max(rise, 1)) / 2
}
