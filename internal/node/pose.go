package node

import (
	"math"

	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

const (
	// unestimatedVariance stands for height, roll and pitch and for their rates, which pass through or are zero.
	unestimatedVariance = 1e-4
	// leastVariance keeps a covariance positive definite where the estimator has no doubt at all, as at the start of odometry.
	leastVariance = 1e-12
)

// lostCovariance says that the robot may be anywhere and face any way.
var lostCovariance = localization.Covariance{{1e6}, {1: 1e6}, {2: math.Pi * math.Pi / 3}}

// poses is the state of the pose outputs.
type poses struct {
	limiter  limiter
	reached  Time // the estimator's clock
	last     Time // the stamp of the last output
	state    localization.State
	estimate localization.Estimate // the one being published
	standing bool                  // the latched pose is one to drive on
	pose     localization.Pose     // the last that was
	message  msgs.Odometry
}

func (p *poses) bindPose(b *msgs.Binder) {
	p.message.Header.Bind(b.At("header"))
	p.message.Pose.Bind(b.At("pose.pose"))
	b.Floats("pose.covariance", p.message.PoseCovariance[:])
}

// publishEstimate publishes the estimator's belief, if it is new and due.
func (n *Node) publishEstimate() {
	p := &n.poses
	e := &p.estimate
	*e = n.estimator.Estimate()
	if p.reached = e.Stamp; e.Stamp <= p.last || !p.limiter.allow(int64(e.Stamp)) {
		return
	}
	if n.options.Revise != nil {
		n.options.Revise(e)
	}
	if !makePublishable(e) {
		n.recoverEstimator()
		return
	}
	p.last = e.Stamp
	n.enterState(e.State)
	if !e.State.HasPose() {
		n.withdrawPose()
	} else if p.standing, p.pose = true, e.Pose; n.options.Estimate != nil {
		n.options.Estimate(e)
	}
	if n.options.Publisher == nil {
		return
	}
	place := n.placeBase(e)
	if e.State.HasPose() {
		n.sendPose(e, withAttitude(e.Pose, place.odomFromBase))
	}
	n.publishTransforms(e, &place)
	n.updateView()
}

func (n *Node) sendPose(e *localization.Estimate, pose tf.Transform) {
	wantsPose, wantsOdometry := n.wants(OutputPose), n.wants(OutputOdometry)
	if !wantsPose && !wantsOdometry {
		return
	}
	m := &n.poses.message
	m.Header, m.Child = msgs.Header{Stamp: int64(e.Stamp), Frame: n.poseFrame()}, n.naming.Base
	m.Pose = msgs.Pose{Position: msgs.Vector3(pose.Translation), Orientation: msgs.Quaternion(pose.Rotation)}
	spread(&m.PoseCovariance, &e.Covariance)
	if wantsPose {
		n.send(OutputPose)
	}
	if wantsOdometry {
		m.Twist = msgs.Twist{Linear: msgs.Vector3{X: e.Twist.Forward, Y: e.Twist.Sideways}, Angular: msgs.Vector3{Z: e.Twist.Turn}}
		spread(&m.TwistCovariance, &localization.Covariance{{e.TwistVariance.Forward}, {1: e.TwistVariance.Sideways}, {2: e.TwistVariance.Turn}})
		n.send(OutputOdometry)
	}
}

// withdrawPose replaces the latched pose with one whose covariance says that it is worthless.
func (n *Node) withdrawPose() {
	p := &n.poses
	n.transforms.forgetCorrection()
	if !p.standing {
		return
	}
	p.standing = false
	p.last = max(p.last, Time(p.message.Header.Stamp)+1)
	unknown := localization.Twist{Forward: lostCovariance[0][0], Sideways: lostCovariance[0][0], Turn: lostCovariance[0][0]}
	n.sendPose(&localization.Estimate{Stamp: p.last, Covariance: lostCovariance, TwistVariance: unknown}, tf.FromPose(p.pose))
}

// spread writes a planar covariance into ROS's 6 by 6 matrix.
func spread(matrix *[36]float64, planar *localization.Covariance) {
	for i, row := range [...]int{0, 1, 5} {
		for j, column := range [...]int{0, 1, 5} {
			matrix[6*row+column] = planar[i][j]
		}
	}
	matrix[14], matrix[21], matrix[28] = unestimatedVariance, unestimatedVariance, unestimatedVariance
}

// withAttitude gives a planar pose the height and tilt of a base.
func withAttitude(pose localization.Pose, base tf.Transform) tf.Transform {
	raised := tf.FromPose(pose)
	raised.Translation.Z = base.Translation.Z
	if q := base.Rotation; q.X != 0 || q.Y != 0 {
		raised.Rotation = tf.FromYaw(pose.Yaw - q.Yaw()).Compose(q)
	}
	return raised
}

// makePublishable mends what rounding may have done to an estimate's covariance. It reports false if a number is not finite.
func makePublishable(e *localization.Estimate) bool {
	v, c := &e.TwistVariance, &e.Covariance
	sum := e.Continuous.X + e.Continuous.Y + e.Continuous.Yaw
	if e.State.HasPose() {
		sum += e.Pose.X + e.Pose.Y + e.Pose.Yaw + e.Twist.Forward + e.Twist.Sideways + e.Twist.Turn + v.Forward + v.Sideways + v.Turn +
			c[0][0] + c[0][1] + c[0][2] + c[1][1] + c[1][2] + c[2][2]
	}
	if !isFinite(sum) {
		return false
	}
	*v = localization.Twist{Forward: max(v.Forward, leastVariance), Sideways: max(v.Sideways, leastVariance), Turn: max(v.Turn, leastVariance)}
	for i := range 3 {
		c[i][i] = max(c[i][i], leastVariance)
	}
	for inflation := 1e-8; e.State.HasPose() && !isPositiveDefinite(c); inflation *= 10 {
		if inflation > 1 {
			c[0][1], c[0][2], c[1][2] = 0, 0, 0
			break
		}
		for i := range 3 {
			c[i][i] *= 1 + inflation
		}
	}
	c[1][0], c[2][0], c[2][1] = c[0][1], c[0][2], c[1][2]
	return true
}

// isPositiveDefinite eliminates the upper triangle, with a margin so that a consumer's own factorization succeeds too.
func isPositiveDefinite(c *localization.Covariance) bool {
	const margin = 1e-9
	yy := c[1][1] - c[0][1]*c[0][1]/c[0][0]
	ya := c[1][2] - c[0][1]*c[0][2]/c[0][0]
	return yy > margin*c[1][1] && c[2][2]-c[0][2]*c[0][2]/c[0][0]-ya*ya/yy > margin*c[2][2]
}

func isFinite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
