package check

import "math"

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
