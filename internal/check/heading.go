package check

import (
	"fmt"
	"math"
	"math/cmplx"
	"time"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/replay"
	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
)

// headingRecord is what a source of absolute headings has said, be it a heading sensor or an IMU's compass.
type headingRecord struct {
	path
	// Its differences from the published heading, summed as unit vectors, and how many are beyond any sensor's noise.
	differences   complex128
	compared, far int
}

func (w *Watcher) noteHeading(m localization.Measurement, yaw float64) {
	const recent, noise = 300 * time.Millisecond, 0.3 // rad
	r, t, pose := &w.record(m.Sensor).heading, w.seconds(m.Stamp), &w.outcome.Last
	if t > r.now.t {
		r.move(t, localization.Pose{Yaw: kalman.WrapAngle(yaw - r.now.pose.Yaw)}, w.keeping())
	}
	if since := m.Stamp.Sub(pose.Stamp); pose.State == localization.Tracking && since.Abs() < recent {
		difference := kalman.WrapAngle(yaw - pose.Pose.Yaw - pose.Twist.Turn*since.Seconds())
		if r.compared, r.differences = r.compared+1, r.differences+cmplx.Rect(1, difference); math.Abs(difference) > noise {
			r.far++
		}
	}
}

// givesHeading reports whether a sensor's absolute heading is fused.
func (x *examination) givesHeading(sensor int) bool {
	if imu, is := x.set.Setup.Sensors[sensor].Model.(*localization.IMUConfig); is {
		return imu.AbsoluteYaw
	}
	return x.set.Setup.Sensors[sensor].Kind.Role() == adapter.RoleHeading
}

// examineHeading compares the turning of a source of headings with that of the odometry.
func (x *examination) examineHeading(sensor int) {
	turn := ratioOf(compare(x.motion, &x.record(sensor).heading.path, 0, turnOf), 0.1)
	if x.clocks[sensor].apart || math.IsNaN(turn.median) || turn.median > -0.5 || turn.other >= 0 {
		return
	}
	x.blame(sensor, Finding{Error, Flipped, fmt.Sprintf("The heading of sensor %s is flipped", x.name(sensor)),
		fmt.Sprintf("While the odometry turns %.1f rad, the heading turns %.1f rad. A turn to the left must be positive in both.", turn.reference, turn.other),
		"Reverse it, unless it is the odometry that has a left turn negative. A heading from north also needs a yaw_offset of 1.5708.",
		x.changeSensor(sensor, "clockwise", params.Truth(!x.set.Setup.Sensors[sensor].Adapter.Clockwise))})
}

// examineHeadingOffset reports headings that the estimator refused, and that are all wrong by about the same angle.
func (x *examination) examineHeadingOffset(sensor int) {
	const enough, steady = 20, 0.95 // headings, and the length of their mean: a scatter of 0.3 rad
	const least = 0.05              // rad
	r := &x.record(sensor).heading
	length, offset := cmplx.Polar(r.differences / complex(float64(r.compared), 0))
	counts := replay.CountsOf(x.stats[sensor])
	refused := counts.Refused > counts.Readings/2 || len(x.events(localization.SetAside, sensor)) > 0
	if x.broken[sensor] || !x.givesHeading(sensor) || r.compared < enough || !refused || length < steady || math.Abs(offset) < max(least, math.Sqrt(-2*math.Log(length))) {
		return
	}
	x.blame(sensor, Finding{Error, HeadingOffset, fmt.Sprintf("The heading of sensor %s is off by %.2f rad", x.name(sensor), offset),
		fmt.Sprintf("The node leaves it out. Its %s differ steadily from what the other sensors show.", counted(r.compared, "heading")),
		"Its zero must be along the map's x axis, which is east with GNSS. Correct its mount, or state the offset.",
		x.changeSensor(sensor, "yaw_offset", number(kalman.WrapAngle(x.given(sensor, "yaw_offset")-offset)))})
}
