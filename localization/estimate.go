package localization

import (
	"math"
	"time"

	"landmark_ekf/localization/kalman"
)

// twistSpan is the interval over which the reported twist is averaged.
const twistSpan = 40 * time.Millisecond

// linearLead is the odometry's lead, in s, up to which the velocity alone makes up for it.
const linearLead = 0.03

var (
	// slipAmbiguity is the share of the slip angle that may really be a sensor mounted askew. No drive tells the two apart.
	slipAmbiguity = 0.4
	stampJitter   = 0.01 // s
)

// outlook carries the filter's pose to the instant of an estimate.
type outlook struct {
	shift    Pose   // the base then, in the base at the filter's time
	variance motion // of that shift
	velocity motion
	lead     float64 // s, as it was taken to be
	// reported is the variance, of position on each axis and of heading, from errors that the filter cannot see.
	position, yaw float64
}

// lookOut fills in all of an estimate but its pose and covariance.
func (f *filter) lookOut(stamp Time, e *Estimate) (o outlook) {
	core := &f.core.now
	if lead := f.value(f.lead); math.Abs(lead) > linearLead {
		o.lead = lead
	}
	then := stamp.Add(-boundedDelay(o.lead))
	var g glance
	f.glance(then.Add(-twistSpan), then, &g)
	const rate = float64(time.Second) / float64(twistSpan)
	o.velocity[forward], o.velocity[sideways], o.velocity[turn] = rate*g.moved[forward], rate*g.moved[sideways], rate*g.moved[turn]
	e.TwistVariance = Twist{rate * rate * g.variance[forward], rate * rate * g.variance[sideways], rate * rate * g.variance[turn]}
	slip := f.value(f.slip)
	along := 1 - slip*slip/2
	e.Stamp, e.State = stamp, f.watchdog.state(stamp)
	e.Twist = Twist{along*o.velocity[forward] - slip*o.velocity[sideways], slip*o.velocity[forward] + along*o.velocity[sideways], o.velocity[turn]}

	f.glance(core.time, stamp, &g)
	o.shift = g.moved.arc()
	e.Continuous = f.continuousFromReckoned.Compose(core.reckoning.pose.Compose(o.shift))
	if then != stamp {
		f.glance(core.time, then, &g)
		o.shift = g.moved.arc()
	}
	o.variance = g.variance
	o.position = core.surveyVariance
	if core.headingFromBearings {
		o.yaw = square(slipAmbiguity * (slip - f.layout.terms[f.slip].given.Value))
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
	var m marginal
	f.marginal(&m)
	e.Pose, e.Covariance = o.apply(&m)
	return e
}

// base is the state's pose, turned from the direction of travel to the base's own axis.
func (f *filter) base() Pose {
	pose := f.belief.pose()
	pose.Yaw -= f.value(f.slip)
	return pose
}

// marginalSize counts the states that an estimate reads: the pose, the slip angle and the lead, in a problem's order.
const marginalSize = inLead + 1

// marginal is a Gaussian over those states.
type marginal struct {
	mean       [marginalSize]float64
	covariance [marginalSize][marginalSize]float64
}

func (f *filter) marginalStates() [marginalSize]int {
	return [...]int{stateX, stateY, stateYaw, f.slip, f.lead}
}

func (f *filter) marginal(m *marginal) {
	states := f.marginalStates()
	for i, state := range states {
		m.mean[i] = f.value(state)
		for j, other := range states[:i+1] {
			m.covariance[i][j] = *f.belief.at(state, other)
			m.covariance[j][i] = m.covariance[i][j]
		}
	}
}

// apply returns the pose and its covariance at the outlook's instant.
func (o *outlook) apply(m *marginal) (Pose, Covariance) {
	yaw := m.mean[stateYaw]
	sin, cos := math.Sincos(yaw)
	velocity := [maxRows]float64{cos*o.velocity[forward] - sin*o.velocity[sideways], sin*o.velocity[forward] + cos*o.velocity[sideways], o.velocity[turn]}
	dx, dy := cos*o.shift.X-sin*o.shift.Y, sin*o.shift.X+cos*o.shift.Y
	later := o.lead - m.mean[inLead]
	pose := Pose{
		m.mean[stateX] + dx + later*velocity[0], m.mean[stateY] + dy + later*velocity[1],
		kalman.WrapAngle(yaw + o.shift.Yaw + later*velocity[2] - m.mean[inSlip]),
	}
	// Each row of the Jacobian is the identity's, plus a multiple of one more state, less the velocity times the lead.
	also, by := [poseStates]int{stateYaw, stateYaw, inSlip}, [poseStates]float64{-dy, dx, -1}
	var c square3
	for i := range poseStates {
		var row [marginalSize]float64
		for k := range row {
			row[k] = m.covariance[i][k] + by[i]*m.covariance[also[i]][k] - velocity[i]*m.covariance[inLead][k]
		}
		for j := range i + 1 {
			c[i][j] = row[j] + by[j]*row[also[j]] - velocity[j]*row[inLead]
			c[j][i] = c[i][j]
		}
	}
	addOuter(&c, square(stampJitter), velocity)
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
	return pose, c
}

var bendShare = 1.0
