// Package num holds the scalar arithmetic that the estimator's packages share.
package num

import "math"

// Square returns x².
func Square(x float64) float64 { return x * x }

// Hypot is math.Hypot without its guard against overflow, which bounded inputs do not need.
func Hypot(x, y float64) float64 { return math.Sqrt(x*x + y*y) }

// Within reports whether every value is a number no larger in size than limit.
func Within(limit float64, values ...float64) bool {
	for _, v := range values {
		if !(math.Abs(v) <= limit) {
			return false
		}
	}
	return true
}
