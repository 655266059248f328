package view

import (
	"cmp"
	"math"
	"slices"

	"landmark_ekf/localization"
)

// maxDrawnLandmarks is what RViz draws with labels at its full frame rate. Of a larger map, the nearest are drawn.
const maxDrawnLandmarks = 300

type nearLandmark struct {
	index    int
	distance float64 // squared, m²
}

// findNearest lists the landmarks to draw, in the map's order. It prunes as it goes, so a large map is never sorted.
func (v *View) findNearest(robot localization.Pose) []nearLandmark {
	near, limit := v.nearest[:0], math.Inf(1)
	prune := func() {
		if len(near) > maxDrawnLandmarks {
			slices.SortFunc(near, func(a, b nearLandmark) int { return cmp.Compare(a.distance, b.distance) })
			near, limit = near[:maxDrawnLandmarks], near[maxDrawnLandmarks].distance
		}
	}
	for i := range v.landmarks {
		dx, dy := v.landmarks[i].X-robot.X, v.landmarks[i].Y-robot.Y
		if distance := dx*dx + dy*dy; distance <= limit {
			if near = append(near, nearLandmark{i, distance}); len(near) == 4*maxDrawnLandmarks {
				prune()
			}
		}
	}
	prune()
	slices.SortFunc(near, func(a, b nearLandmark) int { return a.index - b.index })
	v.nearest = near
	return near
}
