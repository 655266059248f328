package check

import (
	"math"
	"slices"
)

// medianOf returns the median of a figure over items, or NaN where there are none.
func medianOf[T any](items []T, figure func(T) float64) float64 {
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

func median(figures []float64) float64 {
	return medianOf(figures, func(v float64) float64 { return v })
}

// thinned keeps an even sample of a stream of any length.
type thinned[T any] struct {
	kept     []T
	count    int
	halvings int
}

func (t *thinned[T]) add(item T) {
	const capacity = 2048
	if t.count++; (t.count-1)%(1<<t.halvings) != 0 {
		return
	}
	if t.kept = append(t.kept, item); len(t.kept) == capacity {
		for i := range capacity / 2 {
			t.kept[i] = t.kept[2*i]
		}
		t.kept = t.kept[:capacity/2]
		t.halvings++
	}
}

// maxShift is the greatest clock offset that is sought in the readings. A greater one shows in the arrival times.
const maxShift = 5.0 // s

// bestShift returns the shift in time, to 0.01 s, that costs least.
func bestShift(cost func(shift float64) float64) (best float64) {
	least := cost(0)
	for _, grid := range []struct{ step, reach float64 }{{0.1, maxShift}, {0.01, 0.1}} {
		centre, steps := best, int(math.Round(grid.reach/grid.step))
		for i := -steps; i <= steps; i++ {
			shift := centre + float64(i)*grid.step
			if c := cost(shift); c < least {
				best, least = shift, c
			}
		}
	}
	return best
}
