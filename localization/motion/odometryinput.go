package motion

import (
	"math"

	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/reading"
)

// Valid reports whether the reading has a pose or a twist, and only numbers that a robot can report.
func (r *Odometry) Valid() bool {
	t, v := &r.Twist, &r.TwistVariance
	return (r.HasPose || r.HasTwist) && (!r.HasPose || reading.ValidPose(r.Pose)) &&
		(!r.HasTwist || num.Within(reading.MaxRate, t.Forward, t.Sideways, t.Turn) && reading.ValidVariances(v.Forward, v.Sideways, v.Turn))
}

func (*OdometryConfig) convert(r reading.Reading, into *rates) bool {
	o, ok := r.(*Odometry)
	if !ok || !o.Valid() {
		return false
	}
	into.pose, into.hasPose = o.Pose, o.HasPose
	into.twist, into.variance = o.Twist, o.TwistVariance
	if !o.HasTwist {
		into.twist, into.variance = geometry.Twist{}, geometry.Twist{}
	}
	into.absent[Forward] = dropUnused(&into.twist.Forward, &into.variance.Forward)
	into.absent[Turn] = dropUnused(&into.twist.Turn, &into.variance.Turn)
	dropUnused(&into.twist.Sideways, &into.variance.Sideways) // a base that measures no sideways motion makes none
	return true
}

func dropUnused(rate, variance *float64) (unused bool) {
	if unused = *variance >= UnusedVariance; unused {
		*rate, *variance = 0, 0
	}
	return unused
}

func (*OdometryConfig) integrate(p *preintegrator, previous, next *sample) {
	twist, last := &next.reading.twist, &previous.reading.twist
	next.hear(twist, last)
	for axis := range axes { // an axis that the twist lacks is still measured if the pose shows it
		next.unmeasured[axis] = next.reading.absent[axis] && !next.poseMoved[axis]
	}
	// The pose loses nothing to dropped messages, so it goes first.
	if !poseIsAlive(previous, next) {
		p.integrateTwist(previous, next, Forward, Sideways, Turn)
	} else {
		p.integratePose(previous, next)
	}
	if next.commanded() {
		next.commandSteps += math.Abs(twist.Turn - last.Turn)
	}
}

// poseIsAlive reports whether the pose has moved, and has not since stood still for a second against the twist.
func poseIsAlive(previous, next *sample) bool {
	next.poseAlive = previous.poseAlive
	switch twist := &next.reading.twist; {
	case !previous.reading.hasPose || !next.reading.hasPose:
		return false
	case next.reading.pose != previous.reading.pose:
		next.poseAlive = true
	case num.Hypot(twist.Forward, twist.Sideways) > 0.03 || math.Abs(twist.Turn) > 0.1:
		next.frozenFor = previous.frozenFor + next.stamp.SecondsSince(previous.stamp)
		next.poseAlive = next.poseAlive && next.frozenFor < 1
	}
	return next.poseAlive
}

// slowInterval is the time between poses, in s, beyond which a constant rate describes the way between them poorly.
const slowInterval = 0.35

func (p *preintegrator) integratePose(previous, next *sample) {
	interval := next.stamp.SecondsSince(previous.stamp)
	var moved Axes
	moved[Forward], moved[Sideways], moved[Turn] = geometry.Log(previous.reading.pose.Between(next.reading.pose))
	if jumped(previous, next, &moved, interval) {
		p.integrateTwist(previous, next, Forward, Sideways, Turn)
		next.verdict = reading.Restarted
		return
	}
	next.integral = previous.integral
	for axis := range axes {
		next.moved[axis] += moved[axis]
		next.rate[axis] = moved[axis] / interval
	}
	if interval < p.period/2 { // stamps that bunch give no usable rate
		next.rate = previous.rate
	}
	driven := distance(&moved)
	if driven == 0 && moved[Turn] == 0 {
		next.covered += interval
		return
	}
	next.cover(interval, &next.reading.variance, min(interval, 2*p.period+0.1))
	next.poseMoved[Forward], next.poseMoved[Turn] = next.poseMoved[Forward] || driven > 0, next.poseMoved[Turn] || moved[Turn] != 0
	for axis := 0; axis < axes && interval > slowInterval; axis++ { // nothing says when in the interval the rate changed
		next.gapVariance[axis] += num.Square((next.rate[axis] - previous.rate[axis]) * min(interval, 1) / 5)
	}
	if next.stamp.Sub(previous.stamp) > 2*p.timeout { // the ends of a gap are known, but not the way between them
		drift := num.Square(0.03 * (driven + 0.1*interval))
		next.gapVariance = next.gapVariance.Plus(Axes{drift, drift, num.Square(0.02) * interval})
	}
}

// jumped reports whether the pose moved in a way that no robot did: the driver restarted, or was reset.
func jumped(previous, next *sample, moved *Axes, interval float64) bool {
	if num.Square(moved[Forward])+num.Square(moved[Sideways])+num.Square(moved[Turn]) < num.Square(0.05) { // below every limit
		return false
	}
	const margin = 0.1 // s by which stamps may bunch
	twist, span := axesOf(&next.reading.twist), interval+margin
	speed, turnRate := max(distance(&previous.rate), distance(&twist)), max(math.Abs(previous.rate[Turn]), math.Abs(twist[Turn]))
	if distance(moved) > 0.15+(1.5*speed+min(5*interval, 3))*span || math.Abs(moved[Turn]) > 0.3+(1.5*turnRate+min(20*interval, 3))*span {
		return true
	}
	// After a gap any distance is possible, but landing on the origin is no coincidence.
	at := next.reading.pose
	return num.Hypot(at.X, at.Y) < 0.02 && distance(moved) > 0.05+2*speed*min(interval, margin)
}
