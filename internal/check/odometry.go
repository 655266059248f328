package check

import (
	"fmt"
	"math"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/stats"
	"landmark_ekf/localization"
)

// Beyond any ground robot.
const (
	absurdSpeed    = 60 // m/s
	absurdTurnRate = 15 // rad/s
)

type odometryRecord struct {
	byPose, byTwist       path
	last                  localization.Odometry
	messages              int
	poseMoves, twistMoves int     // messages that tell of motion
	repeats               int     // of those, twists that are exactly the one before
	travel, movedAt       float64 // since the robot last counted as moving, and when that was

	spikes          int
	worstSpike      localization.Twist
	restarts        int
	fromZero        bool // a jump landed near the origin
	firstRestartAt  float64
	firstRestartGap float64 // m
	lastStep        float64 // m
}

func (r *odometryRecord) add(t float64, reading *localization.Odometry, keep bool) {
	interval := t - r.byTwist.now.t
	if r.messages++; r.messages == 1 || interval < 0 {
		r.last, interval, keep = *reading, 0, false
	}
	twist := reading.Twist
	if speed := math.Hypot(twist.Forward, twist.Sideways); speed > absurdSpeed || math.Abs(twist.Turn) > absurdTurnRate {
		if r.spikes++; speed+math.Abs(twist.Turn) > math.Abs(r.worstSpike.Forward)+math.Abs(r.worstSpike.Turn) {
			r.worstSpike = localization.Twist{Forward: speed, Turn: twist.Turn}
		}
	}
	var step localization.Pose
	if reading.HasPose && r.last.HasPose {
		step = r.last.Pose.Between(reading.Pose)
	}
	interval = min(interval, maxPathStep)
	reckoned := localization.Pose{X: twist.Forward * interval, Y: twist.Sideways * interval, Yaw: twist.Turn * interval}
	r.byPose.move(t, step, keep)
	r.byTwist.move(t, reckoned, keep)
	if twist != (localization.Twist{}) && twist == r.last.Twist {
		r.repeats++
	}
	r.last, r.lastStep = *reading, distanceOf(step)

	const still, moved = 1e-5, 0.02 // m + rad
	byPose, byTwist := r.lastStep+math.Abs(step.Yaw), distanceOf(reckoned)+math.Abs(reckoned.Yaw)
	if byPose > still {
		r.poseMoves++
	}
	if byTwist > still {
		r.twistMoves++
	}
	if r.travel += max(byPose, byTwist); r.travel > moved {
		r.travel, r.movedAt = 0, t
	}
}

// echoesCommand reports whether the twist is too steady to have been measured. It then runs ahead of the motion.
func (r *odometryRecord) echoesCommand() bool { return r.repeats > r.twistMoves/3 }

// restart notes that the estimator took the last step for a jump.
func (r *odometryRecord) restart(t float64) {
	r.fromZero = r.fromZero || distanceOf(r.last.Pose) < r.lastStep/2
	if r.restarts++; r.restarts == 1 {
		r.firstRestartAt, r.firstRestartGap = t, r.lastStep
	}
}

func (x *examination) examineOdometry(sensor int) {
	r, name := &x.record(sensor).odometry, x.name(sensor)
	motion, usesTwist := &r.byPose, r.poseMoves < r.twistMoves/10
	if usesTwist {
		motion = &r.byTwist
	}
	if sensor == x.odometry {
		x.motion = motion.scaled(x.given(sensor, "speed_scale"), x.given(sensor, "turn_scale"))
	}
	var speeds, turnRates []float64
	for _, second := range compare(motion, motion, 0, distanceOf) {
		speeds = appendAbove(speeds, second.reference, 0.05)
	}
	for _, second := range compare(motion, motion, 0, turnOf) {
		turnRates = appendAbove(turnRates, math.Abs(second.reference), 0.05)
	}
	switch speed, turnRate := stats.Median(speeds), stats.Median(turnRates); {
	case speed > absurdSpeed:
		x.blame(sensor, Finding{Severity: Error, Fault: LengthUnit, Title: fmt.Sprintf("Sensor %s is not in metres", name),
			Evidence: fmt.Sprintf("It has the robot driving at %.0f m/s.", speed), Remedy: "Have its driver publish metres."})
	case usesTwist && (turnRate > absurdTurnRate/3 || r.spikes > r.twistMoves/10):
		x.blame(sensor, Finding{Severity: Error, Fault: Degrees, Title: fmt.Sprintf("Sensor %s gives its turn rate in degrees", name),
			Evidence: fmt.Sprintf("It has the robot turning at up to %.0f rad/s.", math.Abs(r.worstSpike.Turn)), Remedy: "Have its driver publish radians a second."})
	case !usesTwist && r.last.HasTwist && x.twistDisagrees(sensor):
	case r.spikes > 0:
		x.blame(sensor, Finding{Severity: Warning, Fault: Spikes, Title: fmt.Sprintf("The twist of sensor %s has spikes", name),
			Evidence: fmt.Sprintf("It is beyond any robot in %s of %d, and reaches %.1f m/s with %.0f rad/s.", counted(r.spikes, "message"), r.messages, r.worstSpike.Forward, r.worstSpike.Turn),
			Remedy:   "The node leaves them out. A driver that does not wrap its change of heading at ±π makes such spikes."})
	}
	if config := &x.set.Setup.Sensors[sensor].Adapter; sensor == x.odometry && (x.broken[sensor] || !config.Uses(adapter.Forward) || !config.Uses(adapter.Turn)) {
		x.motion = &path{} // nothing can be judged against it
	} else if r.restarts > 0 {
		severity, verb := Warning, "restarts in mid-run"
		if !r.fromZero {
			const several = 3
			if verb = "jumps"; r.restarts < several {
				severity = Note
			}
		}
		x.blame(sensor, Finding{Severity: severity, Fault: OdometryReset, Title: fmt.Sprintf("Sensor %s %s", name, verb),
			Evidence: fmt.Sprintf("Its pose makes %s; the first is %.1f m, at %.1f s into the run.", counted(r.restarts, "jump"), r.firstRestartGap, r.firstRestartAt),
			Remedy:   "The node follows it from its new pose, but other users of the odometry frame may not. Look for the cause in its driver."})
	}
}

func appendAbove(figures []float64, figure, least float64) []float64 {
	if figure > least {
		return append(figures, figure)
	}
	return figures
}

// twistDisagrees compares an odometry's twist with the change of its own pose.
func (x *examination) twistDisagrees(sensor int) bool {
	r := &x.record(sensor).odometry
	distance := ratioOf(compare(&r.byPose, &r.byTwist, 0, distanceOf), 0.03)
	turn := ratioOf(compare(&r.byPose, &r.byTwist, 0, turnOf), 0.1)
	f := Finding{
		Severity: Warning,
		Evidence: fmt.Sprintf("While its pose moves %.1f m and turns %.1f rad, its twist adds up to %.1f m and %.1f rad.", distance.reference, turn.reference, distance.other, turn.other),
		Remedy:   "The node follows the pose. Correct the driver too, since controllers such as Nav2's read the twist.",
	}
	const dead = 0.1
	off := func(ratio float64) bool { return ratio < 0.5 || ratio > 2 }
	switch {
	case math.Abs(distance.median) < dead || math.Abs(turn.median) < dead:
		f.Fault, f.Title = DeadTwist, "The twist of sensor %s is dead"
	case inDegrees(turn.median):
		f.Fault, f.Title = Degrees, "The twist of sensor %s is in degrees"
	case off(distance.median) || off(turn.median):
		f.Fault, f.Title = WrongTwist, "The twist of sensor %s contradicts its pose"
	default:
		return false
	}
	f.Title = fmt.Sprintf(f.Title, x.name(sensor))
	x.blame(sensor, f)
	return true
}

const degreesPerRadian = 180 / math.Pi

// inDegrees reports whether a ratio of two turns is nearer to 57 than slip could bring it.
func inDegrees(ratio float64) bool { return math.Abs(ratio) > degreesPerRadian/8 }
