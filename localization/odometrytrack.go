package localization

import "math"

// How odometry readings become a track.

// echo tells whether odometry repeats the commanded velocity: a measured one never holds quite still.
type echo struct {
	last             Twist
	repeats, changes int
}

func (e *echo) hear(twist Twist) {
	if math.Abs(twist.Forward) > 0.04 || math.Abs(twist.Turn) > 0.1 { // a sensor's offset repeats at rest too
		if twist == e.last {
			e.repeats++
		} else {
			e.changes++
		}
	}
	e.last = twist
}

func (e *echo) commanded() bool { return e.repeats >= 10 && e.repeats > e.changes && e.changes > 1 }

// integrate takes the motion from the pose where that is alive, since it loses nothing to dropped messages.
func (o *odometry) integrate(previous, next *sample) {
	next.verdict, next.poseAlive, next.frozenFor = Used, previous.poseAlive, 0
	o.integrateMotion(previous, next)
	if o.echo.commanded() {
		next.swerved += math.Abs(next.reading.Twist.Turn - previous.reading.Twist.Turn)
	}
}

func (o *odometry) integrateMotion(previous, next *sample) {
	interval, twist := next.stamp.secondsSince(previous.stamp), &next.reading.Twist
	if !previous.reading.HasPose || !next.reading.HasPose {
		o.track.integrateRate(previous, next, forward, sideways, turn)
		return
	}
	if next.reading.Pose != previous.reading.Pose {
		next.poseAlive = true
	} else if length(twist.Forward, twist.Sideways) > 0.03 || math.Abs(twist.Turn) > 0.1 {
		next.frozenFor = previous.frozenFor + interval
		next.poseAlive = next.poseAlive && next.frozenFor < 1
	}
	if !next.poseAlive {
		o.track.integrateRate(previous, next, forward, sideways, turn)
		return
	}
	moved := motionTo(previous.reading.Pose.Between(next.reading.Pose))
	if jumped(previous, next, &moved, interval) {
		o.track.integrateRate(previous, next, forward, sideways, turn)
		next.verdict = Restarted
		return
	}
	next.progress = previous.progress
	for c := range channels {
		next.moved[c] += moved[c]
		next.rate[c] = moved[c] / interval
	}
	if interval < o.track.interval/2 { // stamps that bunch give no usable rate
		next.rate = previous.rate
	}
	distance, turned := length(moved[forward], moved[sideways]), math.Abs(moved[turn])
	if distance+turned == 0 {
		next.covered += interval
		return
	}
	next.cover(interval, &next.reading.TwistVariance, min(interval, 2*o.track.interval+0.1))
	o.poseMoves[forward] += distance
	o.poseMoves[turn] += turned
	if next.stamp.Sub(previous.stamp) > 2*o.track.patience { // the ends of a gap are known, but not the way between them
		drift := square(0.03 * (distance + 0.1*interval))
		next.doubt = next.doubt.plus(motion{drift, drift, square(0.02) * interval})
	}
}

// jumped reports whether the pose moved in a way that no robot did: the driver restarted, or was reset.
func jumped(previous, next *sample, moved *motion, interval float64) bool {
	const margin = 0.1                                                                     // s by which stamps may bunch
	if square(moved[forward])+square(moved[sideways])+square(moved[turn]) < square(0.05) { // below every limit
		return false
	}
	twist, span := next.reading.Twist.motion(), interval+margin
	speed, turnRate := max(previous.rate.distance(), twist.distance()), max(math.Abs(previous.rate[turn]), math.Abs(twist[turn]))
	if moved.distance() > 0.15+(1.5*speed+min(5*interval, 3))*span || math.Abs(moved[turn]) > 0.3+(1.5*turnRate+min(20*interval, 3))*span {
		return true
	}
	// After a gap any distance is possible, but landing on the origin is no coincidence.
	at := next.reading.Pose
	return length(at.X, at.Y) < 0.02 && moved.distance() > 0.05+2*speed*min(interval, margin)
}
