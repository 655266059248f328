package check

import (
	"fmt"
	"math"
)

// examineHeading compares the turning of a source of headings with that of the odometry.
func (x *examination) examineHeading(sensor int) {
	turn := ratioOf(compare(x.motion, &x.record(sensor).heading, 0, turnOf), 0.1)
	if math.IsNaN(turn.median) || turn.median > -0.5 || turn.other >= 0 {
		return
	}
	x.blame(sensor, Finding{Error, Flipped, fmt.Sprintf("The heading of sensor %s is flipped", x.name(sensor)),
		fmt.Sprintf("While the odometry turns %.1f rad, the heading turns %.1f rad. A turn to the left must be positive in both.", turn.reference, turn.other),
		"Reverse it, unless it is the odometry that has a left turn negative. A heading from north also needs a yaw_offset of 1.5708.",
		x.changeSensor(sensor, "clockwise", !x.set.Setup.Sensors[sensor].Adapter.Clockwise)})
}
