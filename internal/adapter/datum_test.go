package adapter_test

import (
	"math"
	"testing"

	"landmark_ekf/internal/adapter"
)

func TestAPointComesBackFromTheEarthWithinAMillimetre(t *testing.T) {
	worst := 0.0
	for _, origin := range [][]float64{{0, 0}, {45, 7, 3000}, {-33.9, 151.2}, {64, -179.99, -400}, {89.99, 10}} {
		var env adapter.Environment
		env.ShareDatum(&adapter.Config{Datum: origin, DatumYaw: 0.7})
		for _, point := range [][2]float64{{0, 0}, {12.3, -45.6}, {-9000, 20_000}, {100_000, 150_000}} {
			onEarth, there := env.Datum().ToEarth(point[0], point[1], env.Altitude())
			x, y, back := env.Datum().ToMap(onEarth)
			miss := math.Hypot(x-point[0], y-point[1])
			if worst = max(worst, miss); !there || !back || !(miss < 1e-3) {
				t.Errorf("at %v, %v came back as %v, %v", origin, point, x, y)
			}
		}
	}
	t.Logf("the worst miss is %.2g m", worst)
}
