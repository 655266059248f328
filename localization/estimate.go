package localization

import (
	"math"
	"time"

	"landmark_ekf/localization/kalman"
)

// twistSpan is the interval over which the reported twist is averaged.
const twistSpan = 40 * time.Millisecond

var (
	// slipAmbiguity is the share of the slip angle that may really be a sensor mounted askew. No drive tells the two apart.
	slipAmbiguity = 0.3
	stampJitter   = 0.01 // s
)

// outlook carries the filter's pose to the instant of an estimate.
type outlook struct {
	shift    Pose   // the base then, in the base at the filter's time
	variance motion // of that shift
	velocity motion
	// reported is the variance, of position on each axis and of heading, from errors that the filter cannot see.
	position, yaw float64
}

// lookOut fills in all of an estimate but its pose and covariance.
func (f *filter) lookOut(stamp Time, e *Estimate) (o outlook) {
	core := &f.core.now
	then := stamp
	if f.wheels != nil {
		then = stamp.Add(-seconds(min(max(f.value(f.wheels.lead), -maxDelay), maxDelay)))
	}
	m, moved := f.motionBetween(then.Add(-twistSpan), then)
	rate := 1 / twistSpan.Seconds()
	o.velocity = moved.times(rate)
	e.Stamp, e.State, e.Twist = stamp, f.watchdog.state(stamp), o.velocity.twist()
	e.TwistVariance = motion{m[0].doubt(&f.belief), m[1].doubt(&f.belief), m[2].doubt(&f.belief)}.times(rate * rate).twist()

	m, moved = f.motionBetween(core.time, then)
	o.shift = moved.arc()
	for c := range m {
		if o.variance[c] = m[c].noise.variance; then > core.time {
			o.variance[c] = m[c].doubt(&f.belief)
		}
	}
	e.Continuous = f.continuousFromReckoned.Compose(core.reckoning.pose.Compose(o.shift))
	o.position = core.surveyVariance
	if core.headingFromBearings && f.wheels != nil {
		o.yaw = square(slipAmbiguity * (f.value(f.wheels.slipAngle) - f.wheels.config.SlipAngle.Value))
	}
	return o
}

func (f *filter) estimate(stamp Time) (e Estimate) {
	if !f.started {
		return e
	}
	o := f.lookOut(stamp, &e)
	if e.State == Waiting {
		return e
	}
	m := f.marginal()
	e.Pose, e.Covariance = o.apply(f.belief.pose(), &m)
	return e
}

// marginal is the covariance of the pose and the odometry's lead. Only its lower triangle is read.
type marginal [poseStates + 1][poseStates + 1]float64

func (f *filter) marginalStates() [poseStates + 1]int {
	states := [...]int{stateX, stateY, stateYaw, stateYaw}
	if f.wheels != nil {
		states[poseStates] = f.wheels.lead
	}
	return states
}

func (f *filter) marginal() (m marginal) {
	states := f.marginalStates()
	for i, state := range states {
		for j, other := range states[:i+1] {
			m[i][j] = *f.belief.at(state, other)
		}
	}
	if f.wheels == nil {
		m[poseStates] = [poseStates + 1]float64{}
	}
	return m
}

// apply returns the pose and its covariance at the outlook's instant.
func (o *outlook) apply(base Pose, m *marginal) (Pose, Covariance) {
	sin, cos := math.Sincos(base.Yaw)
	dx, dy := cos*o.shift.X-sin*o.shift.Y, sin*o.shift.X+cos*o.shift.Y
	velocity := [maxRows]float64{cos*o.velocity[forward] - sin*o.velocity[sideways], sin*o.velocity[forward] + cos*o.velocity[sideways], o.velocity[turn]}
	swing := square3{{1, 0, -dy}, {0, 1, dx}, {0, 0, 1}}
	prior := square3{{m[0][0], m[1][0], m[2][0]}, {m[1][0], m[1][1], m[2][1]}, {m[2][0], m[2][1], m[2][2]}}
	half := timesTransposed(&swing, &prior)
	c := timesTransposed(&half, &swing)
	withLead := apply(&swing, [maxRows]float64(m[poseStates][:]))
	for i := range poseStates {
		for j := range poseStates {
			c[i][j] -= withLead[i]*velocity[j] + velocity[i]*withLead[j]
		}
	}
	addOuter(&c, m[poseStates][poseStates]+square(stampJitter), velocity)
	addOuter(&c, o.variance[forward], [maxRows]float64{cos, sin, 0})
	addOuter(&c, o.variance[sideways], [maxRows]float64{-sin, cos, 0})
	addOuter(&c, o.variance[turn], [maxRows]float64{-dy / 2, dx / 2, 1})
	// A doubt in heading bends the doubt in position into an arc, which an ellipse must be wider to hold.
	bend := min(c[2][2], 1) * (c[0][0] + c[1][1]) * bendShare
	c[0][0], c[1][1], c[2][2] = c[0][0]+o.position+bend, c[1][1]+o.position+bend, c[2][2]+o.yaw
	for i := range poseStates { // what rounding could take away
		c[i][i] = c[i][i]*(1+1e-9) + 1e-12
	}
	if _, ok := cholesky(&c, poseStates); !ok {
		c = square3{{math.Abs(c[0][0])}, {1: math.Abs(c[1][1])}, {2: math.Abs(c[2][2])}}
	}
	return Pose{base.X + dx, base.Y + dy, kalman.WrapAngle(base.Yaw + o.shift.Yaw)}, c
}

var bendShare = 0.5
