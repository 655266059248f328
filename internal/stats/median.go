// Package stats summarizes series of any length for the offline tools.
package stats

import (
	"math"
	"slices"
)

// Median returns the middle value, or the mean of the middle two. It is NaN where there are none.
func Median[T ~float64 | ~int64](values []T) float64 {
	return MedianOf(values, func(v T) float64 { return float64(v) })
}

// MedianOf returns the Median of a figure over items.
func MedianOf[T any](items []T, figure func(T) float64) float64 {
	if len(items) == 0 {
		return math.NaN()
	}
	figures := make([]float64, len(items))
	for i, item := range items {
		figures[i] = figure(item)
	}
	slices.Sort(figures)
	return (figures[len(figures)/2] + figures[(len(figures)-1)/2]) / 2
}
