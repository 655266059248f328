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

const (
	// slipAmbiguity is the share of the slip angle that may really be a sensor mounted askew. No drive tells the two apart.
	slipAmbiguity = 0.45
	stampJitter   = 0.01 // s: how well a pose's stamp is known
	// bendShare is how much of the position's variance, for each rad² of the heading's, lies across its ellipse.
	bendShare = 0.5
)

// outlook carries the filter's pose to the instant of an estimate.
type outlook struct {
	shift    Pose   // the base then, in the base at the filter's time
	variance motion // of that shift
	velocity motion
	lead     float64 // s, as it was taken to be
	// The variance, of position on each axis and of heading, from errors that the filter cannot see.
	position, yaw float64
}

// recent is what estimates read of the filter. It changes far less often than they are asked for.
type recent struct {
	fresh      bool
	marginal   marginal
	sin, cos   float64 // of its heading
	continuous struct {
		Pose
		sin, cos float64
	}
}

func (f *filter) refreshRecent() {
	r := &f.recent
	if r.fresh {
		return
	}
	r.fresh, r.continuous.Pose = true, f.continuousFromReckoned.Compose(f.core.now.reckoning.pose)
	f.marginal(&r.marginal)
	r.sin, r.cos = math.Sincos(f.value(stateYaw))
	r.continuous.sin, r.continuous.cos = math.Sincos(r.continuous.Yaw)
}

// lookOut fills in all of an estimate but its pose and covariance.
func (f *filter) lookOut(stamp Time, e *Estimate, o *outlook) {
	core := &f.core.now
	f.refreshRecent()
	if lead := f.value(f.lead); math.Abs(lead) > linearLead {
		o.lead = lead
	}
	then := stamp.Add(-boundedDelay(o.lead))
	var g glance
	f.glance(then.Add(-twistSpan), then, forTwist, &g)
	const rate = float64(time.Second) / float64(twistSpan)
	o.velocity[forward], o.velocity[sideways], o.velocity[turn] = rate*g.moved[forward], rate*g.moved[sideways], rate*g.moved[turn]
	e.TwistVariance = Twist{rate * rate * g.variance[forward], rate * rate * g.variance[sideways], rate * rate * g.variance[turn]}
	slip := f.value(f.slip)
	along := 1 - slip*slip/2
	e.Stamp, e.State = stamp, f.watchdog.state(stamp)
	e.Twist = Twist{along*o.velocity[forward] - slip*o.velocity[sideways], slip*o.velocity[forward] + along*o.velocity[sideways], o.velocity[turn]}

	f.glance(core.time, stamp, forPose, &g)
	o.shift = g.moved.arc()
	e.Continuous = f.recent.continuous.composeBy(o.shift, f.recent.continuous.sin, f.recent.continuous.cos)
	if then != stamp {
		f.glance(core.time, then, forLead, &g)
		o.shift = g.moved.arc()
	}
	o.variance = g.variance
	o.position = core.surveyVariance
	if core.headingFromBearings {
		o.yaw = square(slipAmbiguity * (slip - f.layout.terms[f.slip].given.Value))
	}
}

func (f *filter) estimate(stamp Time) (e Estimate) {
	if !f.started {
		return e
	}
	var o outlook
	f.lookOut(stamp, &e, &o)
	if e.State == Waiting {
		return e
	}
	o.apply(&f.recent.marginal, f.recent.sin, f.recent.cos, &e)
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

// apply gives e its pose and covariance. Sin and cos are those of the marginal's heading.
func (o *outlook) apply(m *marginal, sin, cos float64, e *Estimate) {
	vx, vy, turning := cos*o.velocity[forward]-sin*o.velocity[sideways], sin*o.velocity[forward]+cos*o.velocity[sideways], o.velocity[turn]
	dx, dy := cos*o.shift.X-sin*o.shift.Y, sin*o.shift.X+cos*o.shift.Y
	later := o.lead - m.mean[inLead]
	e.Pose.X, e.Pose.Y = m.mean[stateX]+dx+later*vx, m.mean[stateY]+dy+later*vy
	e.Pose.Yaw = kalman.WrapAngle(m.mean[stateYaw] + o.shift.Yaw + later*turning - m.mean[inSlip])

	// The rows of J·P, where x moves with the heading by -dy and y by dx, the heading against the slip angle,
	// and all three against the lead by their velocities.
	var x, y, yaw [marginalSize]float64
	for k := range marginalSize {
		p := &m.covariance[k]
		x[k] = p[stateX] - dy*p[stateYaw] - vx*p[inLead]
		y[k] = p[stateY] + dx*p[stateYaw] - vy*p[inLead]
		yaw[k] = p[stateYaw] - p[inSlip] - turning*p[inLead]
	}
	ahead, aside, about, jitter := o.variance[forward], o.variance[sideways], o.variance[turn], square(stampJitter)
	xx := x[stateX] - dy*x[stateYaw] - vx*x[inLead] + jitter*vx*vx + ahead*cos*cos + aside*sin*sin + about*dy*dy/4
	xy := x[stateY] + dx*x[stateYaw] - vy*x[inLead] + jitter*vx*vy + (ahead-aside)*sin*cos - about*dx*dy/4
	yy := y[stateY] + dx*y[stateYaw] - vy*y[inLead] + jitter*vy*vy + ahead*sin*sin + aside*cos*cos + about*dx*dx/4
	xa := x[stateYaw] - x[inSlip] - turning*x[inLead] + jitter*vx*turning - about*dy/2
	ya := y[stateYaw] - y[inSlip] - turning*y[inLead] + jitter*vy*turning + about*dx/2
	aa := yaw[stateYaw] - yaw[inSlip] - turning*yaw[inLead] + jitter*turning*turning + about

	// A doubt in heading bends the doubt in position into an arc, which an ellipse must be wider to hold.
	// The last terms cover what rounding could take away.
	wider := o.position + min(aa, 1)*(xx+yy)*bendShare + 1e-9*(xx+yy) + 1e-12
	xx, yy, aa = xx+wider, yy+wider, aa+o.yaw+1e-9*aa+1e-12
	if minor := xx*yy - xy*xy; !(xx > 0 && minor > 0 && aa*minor > xx*ya*ya+yy*xa*xa-2*xy*xa*ya) {
		xx, yy, aa, xy, xa, ya = math.Abs(xx), math.Abs(yy), math.Abs(aa), 0, 0, 0
	}
	c := &e.Covariance
	c[0][0], c[0][1], c[0][2], c[1][0], c[1][1], c[1][2], c[2][0], c[2][1], c[2][2] = xx, xy, xa, xy, yy, ya, xa, ya, aa
}
