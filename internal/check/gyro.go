package check

import (
	"fmt"
	"math"

	"landmark_ekf/internal/params"
	"landmark_ekf/internal/stats"
)

// examineGyro compares a gyro with the turning of the odometry.
func (x *examination) examineGyro(sensor int) {
	gyro, name, config := &x.record(sensor).gyro, x.name(sensor), x.set.Setup.Sensors[sensor].Adapter
	// Correlation finds the clock's offset whatever the unit and the sign.
	mismatch := func(shift float64) float64 {
		var cross, wheels, rates float64
		for _, s := range compare(x.motion, gyro, shift, turnOf) {
			cross, wheels, rates = cross+s.reference*s.other, wheels+s.reference*s.reference, rates+s.other*s.other
		}
		return 1 - cross*cross/(wheels*rates)
	}
	shift := bestShift(mismatch)
	if !x.settleClock(sensor, shift, func(other float64) bool { return mismatch(shift) < min(0.2, mismatch(other)/3) }) {
		return
	}
	if before, after := mismatch(0), mismatch(shift); after < 0.2 && after < before/3 && before > 0.02 {
		x.clockOffset(sensor, shift, fmt.Sprintf("Its yaw rate correlates with the odometry's by %.3f as stamped, and by %.3f when shifted.", math.Sqrt(1-before), math.Sqrt(1-after)))
	} else {
		shift = 0
	}

	turn := ratioOf(compare(x.motion, gyro, shift, turnOf), 0.1)
	if math.IsNaN(turn.median) {
		return
	}
	evidence := fmt.Sprintf("While the odometry turns %.1f rad, the gyro turns %.1f rad.", turn.reference, turn.other)
	scale := turn.median * x.given(sensor, "gyro_scale")
	degrees, radians := inDegrees(scale), config.AngleUnit == "deg" && math.Abs(scale) < 2/degreesPerRadian
	if degrees || radians {
		f := Finding{Error, Degrees, fmt.Sprintf("The gyro of sensor %s is in degrees", name), evidence, "State its unit.", x.changeSensor(sensor, "angle_unit", params.Text("deg"))}
		if scale /= degreesPerRadian; radians {
			f.Title, f.Changes = fmt.Sprintf("The gyro of sensor %s is in radians, not degrees", name), x.changeSensor(sensor, "angle_unit", params.Text("rad"))
			scale *= degreesPerRadian * degreesPerRadian
		}
		x.blame(sensor, f)
	}
	const dead, slipping = 0.03, 0.75
	// Noisy wheels seem to turn more where they are picked out for turning, so slip is measured where the gyro turns.
	size := math.Abs(scale)
	if byGyro := ratioOf(compare(gyro, x.motion, -shift, turnOf), 0.1); !x.broken[sensor] && byGyro.other > 0 {
		size = x.given(sensor, "gyro_scale") * byGyro.reference / byGyro.other
		size = stats.Median([]float64{size, math.Abs(scale), 1}) // the milder of the two
	}
	switch {
	case size < dead && math.Abs(turn.other) < dead*turn.reference:
		x.blame(sensor, Finding{Error, BadSensor, fmt.Sprintf("The gyro of sensor %s does not see the robot turn", name), evidence,
			"Check its driver and its mount, or turn it off.", x.changeSensor(sensor, "enabled", params.Truth(false))})
	case scale < 0 && turn.other < 0:
		x.blame(sensor, Finding{Error, Flipped, fmt.Sprintf("The gyro of sensor %s is flipped", name), evidence + " A turn to the left must be positive in both.",
			"Reverse it, unless it is the odometry that has a left turn negative.", x.changeSensor(sensor, "clockwise", params.Truth(!config.Clockwise))})
	case !x.broken[sensor] && (size < slipping || size > 1/slipping):
		f := Finding{Severity: Warning, Fault: WheelSlip, Title: fmt.Sprintf("The wheels of sensor %s slip in turns", x.name(x.odometry)), Evidence: evidence,
			Remedy: "The node follows the gyro. On a skid-steered base this is normal; otherwise correct the driver's wheel separation."}
		if steady := math.Abs(turn.other/turn.reference/size-1) < 0.15; steady {
			f.Remedy += " Or state the ratio."
			f.Changes = x.changeSensor(x.odometry, "turn_scale", number(size*x.given(x.odometry, "turn_scale")))
		}
		x.blame(x.odometry, f)
		x.motion = x.motion.scaled(1, size)
	}
}

// examineTilt reports an IMU whose tilt stays the same however the robot turns, as no slope's would.
func (x *examination) examineTilt(sensor int) {
	const least = 3 // degrees
	if askew := x.stats[sensor].Seen.Askew * degreesPerRadian; askew > least && !x.broken[sensor] {
		x.blame(sensor, Finding{Severity: Warning, Fault: TurnedMount, Title: fmt.Sprintf("Sensor %s is mounted askew", x.name(sensor)),
			Evidence: fmt.Sprintf("It shows a tilt of %.1f° whichever way the robot faces. Until the first turns of each run, the node takes that for a slope.", askew),
			Remedy:   "Correct the roll and the pitch of its mount, or calibrate it on level ground."})
	}
}
