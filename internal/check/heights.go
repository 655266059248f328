package check

import (
	"fmt"
	"math"

	"landmark_ekf/internal/replay"
)

// examineHeights reports that the estimator had to learn how high the landmarks are.
func (x *examination) examineHeights() {
	const least, sigmas = 1, 4 // m²: less hardly shows in a range
	for _, learnt := range x.playback.Node.Estimator().Calibration() {
		if learnt.Name != "height_error" || math.Abs(learnt.Value-learnt.Given.Value) < max(least, sigmas*learnt.Sigma) {
			continue
		}
		meaning := "The landmarks are nearer to its height than the map has them."
		if learnt.Value > 0 {
			meaning = fmt.Sprintf("If the map has them at its own height, they are %.1f m above or below it.", math.Sqrt(learnt.Value))
		}
		x.blame(learnt.Sensor, Finding{Warning, Heights, fmt.Sprintf("The ranges of sensor %s contradict the heights in the map", x.name(learnt.Sensor)),
			fmt.Sprintf("The node learns a height_error of %s. %s", replay.Quantity(learnt), meaning),
			fmt.Sprintf("Give each landmark's z in %s, and the sensor's height in its mount. Or state what was learnt.", x.mapPath()),
			x.changeSensor(learnt.Sensor, learnt.Name, number(learnt.Value))})
	}
}
