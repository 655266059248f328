package filter

import (
	"math"
	"time"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/kalman"
	"landmark_ekf/localization/motion"
)

const (
	// twistSpan is the interval over which the reported twist is averaged.
	twistSpan = 40 * time.Millisecond
	// linearLead is the odometry's lead, in s, up to which the velocity alone makes up for it.
	linearLead = 0.03
	// slipAmbiguity is the share of the slip angle that may really be a sensor mounted askew. No drive tells the two apart.
	slipAmbiguity = 0.45
	stampJitter   = 0.01 // s: how well a pose's stamp is known
	// delayAmbiguity is the share of a sensor's time offset that may really be the odometry's, up to maxOdometryDelay seconds.
	delayAmbiguity, maxOdometryDelay = 0.7, 0.04
)

// The entries of a Marginal after the pose.
const (
	slip = belief.PoseStates + iota
	lead
	// MarginalSize counts the states that an estimate reads.
	MarginalSize
)

// Marginal is the Gaussian over the pose, the slip angle and the lead.
type Marginal struct {
	Mean       [MarginalSize]float64
	Covariance [MarginalSize][MarginalSize]float64
}

// MarginalStates lists the states of a Marginal.
func (f *Filter) MarginalStates() [MarginalSize]int {
	return [...]int{belief.X, belief.Y, belief.Yaw, slip: f.Motion.Slip(), lead: f.Motion.Lead()}
}

// cache holds what estimates read of the filter. That changes far less often than they are asked for.
type cache struct {
	fresh    bool
	marginal Marginal
	sin, cos float64 // of its heading
}

// Marginal returns the filter's own. The caller must not change it.
func (f *Filter) Marginal() *Marginal {
	c := &f.cache
	if !c.fresh {
		states := f.MarginalStates()
		for i, state := range states {
			c.marginal.Mean[i] = f.Belief.Value(state)
			for j, other := range states[:i+1] {
				c.marginal.Covariance[i][j] = f.Belief.Covariance(state, other)
				c.marginal.Covariance[j][i] = c.marginal.Covariance[i][j]
			}
		}
		c.sin, c.cos = math.Sincos(c.marginal.Mean[belief.Yaw])
		c.fresh = true
	}
	return &c.marginal
}

// Extrapolation carries the filter's pose to an instant near its own time.
type Extrapolation struct {
	Twist, TwistVariance geometry.Twist
	// Reckoned is the motion up to that instant by the odometry's clock.
	Reckoned geometry.Pose

	shift      geometry.Pose // the same by the true clock
	variance   motion.Axes   // of shift
	velocity   motion.Axes
	hiddenLead float64 // s: the part of that which is no state
	lead       float64 // s, as shift took it to be
	// The variance, of position on each axis and of heading, from errors that the filter cannot see.
	unseenPosition, unseenYaw float64
	unseenDelay               float64 // s², likewise
}

// Extrapolate reads the motion from the filter's time to stamp.
func (f *Filter) Extrapolate(stamp geometry.Time, e *Extrapolation) {
	b, m := &f.Belief, &f.Motion
	e.hiddenLead = f.hiddenLead
	if e.lead = b.Value(m.Lead()) + e.hiddenLead; math.Abs(e.lead) <= linearLead {
		e.lead = 0
	}
	then := stamp.Add(-motion.BoundedDelay(e.lead))
	var d motion.Delta
	m.Between(b, then.Add(-twistSpan), then, motion.ForTwist, &d)
	const rate = float64(time.Second) / float64(twistSpan)
	forward, sideways, turn := rate*d.Moved[motion.Forward], rate*d.Moved[motion.Sideways], rate*d.Moved[motion.Turn]
	angle := b.Value(m.Slip())
	along := 1 - angle*angle/2
	e.velocity[motion.Forward], e.velocity[motion.Sideways], e.velocity[motion.Turn] = forward, sideways, turn
	e.Twist = geometry.Twist{Forward: along*forward - angle*sideways, Sideways: angle*forward + along*sideways, Turn: turn}
	e.TwistVariance = geometry.Twist{
		Forward: rate * rate * d.Variance[motion.Forward], Sideways: rate * rate * d.Variance[motion.Sideways], Turn: rate * rate * d.Variance[motion.Turn],
	}

	m.Between(b, m.Time(), stamp, motion.ForPose, &d)
	e.Reckoned = motion.Arc(&d.Moved)
	if e.shift = e.Reckoned; then != stamp {
		m.Between(b, m.Time(), then, motion.ForLead, &d)
		e.shift = motion.Arc(&d.Moved)
	}
	e.variance, e.unseenPosition, e.unseenYaw = d.Variance, f.mapVariance+f.rivalVariance, 0
	e.unseenDelay = num.Square(min(delayAmbiguity*math.Abs(f.learntDelay), maxOdometryDelay))
	if f.headingFromBearings {
		e.unseenYaw = num.Square(slipAmbiguity * (angle - b.Prior(m.Slip()).Value))
	}
}

// Pose gives the pose of the base and its covariance at the end of an extrapolation.
func (f *Filter) Pose(e *Extrapolation, pose *geometry.Pose, c *geometry.Covariance) {
	m := f.Marginal()
	e.apply(m, f.cache.sin, f.cache.cos, pose, c)
}

// Apply is Filter.Pose for another marginal than the filter's.
func (e *Extrapolation) Apply(m *Marginal, pose *geometry.Pose, c *geometry.Covariance) {
	sin, cos := math.Sincos(m.Mean[belief.Yaw])
	e.apply(m, sin, cos, pose, c)
}

func (e *Extrapolation) apply(m *Marginal, sin, cos float64, pose *geometry.Pose, c *geometry.Covariance) {
	const X, Y, Yaw = belief.X, belief.Y, belief.Yaw
	v := &e.velocity
	vx, vy, turning := cos*v[motion.Forward]-sin*v[motion.Sideways], sin*v[motion.Forward]+cos*v[motion.Sideways], v[motion.Turn]
	dx, dy := cos*e.shift.X-sin*e.shift.Y, sin*e.shift.X+cos*e.shift.Y
	later := e.lead - m.Mean[lead] - e.hiddenLead
	pose.X, pose.Y = m.Mean[X]+dx+later*vx, m.Mean[Y]+dy+later*vy
	pose.Yaw = kalman.WrapAngle(m.Mean[Yaw] + e.shift.Yaw + later*turning - m.Mean[slip])

	// The covariance is J·P·Jᵀ + Q, written out. In J, x moves with the heading by −dy and y by dx, the heading moves against
	// the slip angle, and all three move against the lead by their velocities. These are the rows of J·P.
	var x, y, yaw [MarginalSize]float64
	for k := range MarginalSize {
		p := &m.Covariance[k]
		x[k] = p[X] - dy*p[Yaw] - vx*p[lead]
		y[k] = p[Y] + dx*p[Yaw] - vy*p[lead]
		yaw[k] = p[Yaw] - p[slip] - turning*p[lead]
	}
	forward, sideways, turn, jitter := e.variance[motion.Forward], e.variance[motion.Sideways], e.variance[motion.Turn], num.Square(stampJitter)+e.unseenDelay
	xx := x[X] - dy*x[Yaw] - vx*x[lead] + jitter*vx*vx + forward*cos*cos + sideways*sin*sin + turn*dy*dy/4
	xy := x[Y] + dx*x[Yaw] - vy*x[lead] + jitter*vx*vy + (forward-sideways)*sin*cos - turn*dx*dy/4
	yy := y[Y] + dx*y[Yaw] - vy*y[lead] + jitter*vy*vy + forward*sin*sin + sideways*cos*cos + turn*dx*dx/4
	xa := x[Yaw] - x[slip] - turning*x[lead] + jitter*vx*turning - turn*dy/2
	ya := y[Yaw] - y[slip] - turning*y[lead] + jitter*vy*turning + turn*dx/2
	aa := yaw[Yaw] - yaw[slip] - turning*yaw[lead] + jitter*turning*turning + turn

	// An uncertain heading bends the distribution of the position into an arc, which an ellipse must be wider to hold.
	// The arc's depth has a mean square of 3/4 of this product, and a long tail. The last terms cover what rounding could take away.
	wider := e.unseenPosition + min(aa, 1)*(xx+yy) + 1e-9*(xx+yy) + 1e-12
	xx, yy, aa = xx+wider, yy+wider, aa+e.unseenYaw+1e-9*aa+1e-12
	if minor := xx*yy - xy*xy; !(xx > 0 && minor > 0 && aa*minor > xx*ya*ya+yy*xa*xa-2*xy*xa*ya) {
		xx, yy, aa, xy, xa, ya = math.Abs(xx), math.Abs(yy), math.Abs(aa), 0, 0, 0
	}
	c[0][0], c[0][1], c[0][2], c[1][0], c[1][1], c[1][2], c[2][0], c[2][1], c[2][2] = xx, xy, xa, xy, yy, ya, xa, ya, aa
}
