// Package poses publishes the estimate as a pose and as odometry: at a bounded rate, with increasing stamps, and with
// a covariance that is finite and positive definite.
package poses

import (
	"time"

	"landmark_ekf/internal/node/frames"
	"landmark_ekf/internal/node/ratelimit"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// Topic sends the message that was bound to it.
type Topic interface {
	Wanted() bool
	Send()
}

// Publisher is the state of the two pose topics.
type Publisher struct {
	frames         *frames.Resolver
	pose, odometry Topic
	limiter        ratelimit.Limiter

	offered, last localization.Time // the stamps of the last estimate, and of the last that was published
	state         localization.State
	valid         bool              // the latched pose is one to drive on
	lastPose      localization.Pose // the last one that was
	message       msgs.Odometry     // the pose topic sends a part of it
}

// NewPublisher returns a publisher of at most one pose in each period, on average.
func NewPublisher(period time.Duration, names *frames.Resolver, pose, odometry Topic) *Publisher {
	// The slack keeps stamps that jitter or bunch from being taken for too high a rate.
	return &Publisher{frames: names, pose: pose, odometry: odometry, limiter: ratelimit.New(period, max(period/2, 50*time.Millisecond))}
}

// BindPose ties the pose topic to a geometry_msgs/PoseWithCovarianceStamped.
func (p *Publisher) BindPose(b *msgs.Binder) {
	p.message.Header.Bind(b.At("header"))
	p.message.Pose.Bind(b.At("pose.pose"))
	b.Floats("pose.covariance", p.message.PoseCovariance[:])
}

// BindOdometry ties the odometry topic to a nav_msgs/Odometry.
func (p *Publisher) BindOdometry(b *msgs.Binder) { p.message.Bind(b) }

// Offer takes the stamp of an estimate, and reports whether it is new and within the rate.
func (p *Publisher) Offer(stamp localization.Time) bool {
	p.offered = stamp
	return stamp > p.last && p.limiter.Allow(int64(stamp))
}

// Record notes an estimate as published, whether or not any topic is wanted.
func (p *Publisher) Record(e *localization.Estimate) {
	if p.last = e.Stamp; e.State.HasPose() {
		p.valid, p.lastPose = true, e.Pose
	}
}

// Send publishes an estimate, whose pose is given with the base's height and tilt.
func (p *Publisher) Send(e *localization.Estimate, pose tf.Transform) {
	wantsPose, wantsOdometry := p.pose.Wanted(), p.odometry.Wanted()
	if !wantsPose && !wantsOdometry {
		return
	}
	m := &p.message
	m.Header, m.Child = msgs.Header{Stamp: int64(e.Stamp), Frame: p.frames.PoseFrame()}, p.frames.Base()
	setPose(m, pose, &e.Covariance)
	if wantsPose {
		p.pose.Send()
	}
	if wantsOdometry {
		setTwist(m, e)
		p.odometry.Send()
	}
}

func setPose(m *msgs.Odometry, pose tf.Transform, covariance *localization.Covariance) {
	m.Pose = msgs.Pose{Position: msgs.Vector3(pose.Translation), Orientation: msgs.Quaternion(pose.Rotation)}
	toROS(&m.PoseCovariance, covariance)
}

func setTwist(m *msgs.Odometry, e *localization.Estimate) {
	m.Twist = msgs.Twist{Linear: msgs.Vector3{X: e.Twist.Forward, Y: e.Twist.Sideways}, Angular: msgs.Vector3{Z: e.Twist.Turn}}
	toROS(&m.TwistCovariance, &localization.Covariance{{e.TwistVariance.Forward}, {1: e.TwistVariance.Sideways}, {2: e.TwistVariance.Turn}})
}

// Withdraw replaces the latched pose with one whose covariance says that it is unknown.
func (p *Publisher) Withdraw() {
	if !p.valid {
		return
	}
	p.valid = false
	p.last = max(p.last, localization.Time(p.message.Header.Stamp)+1)
	twistVariance := localization.Twist{Forward: unknownVariance, Sideways: unknownVariance, Turn: unknownVariance}
	p.Send(&localization.Estimate{Stamp: p.last, Covariance: unknownCovariance, TwistVariance: twistVariance}, tf.FromPose(p.lastPose))
}

// TimeJumped lets the stamps start afresh.
func (p *Publisher) TimeJumped() { p.offered, p.last, p.message.Header.Stamp = 0, 0, 0 }

// Offered returns the stamp of the last estimate, which is the estimator's clock.
func (p *Publisher) Offered() localization.Time { return p.offered }

// Stamp returns the stamp of the last estimate that was published.
func (p *Publisher) Stamp() localization.Time { return p.last }

// Pose returns the last pose that was one to drive on, and whether it still is.
func (p *Publisher) Pose() (pose localization.Pose, valid bool) { return p.lastPose, p.valid }

// State returns the state that users have been shown.
func (p *Publisher) State() localization.State { return p.state }

// SetState records the state that users are shown.
func (p *Publisher) SetState(state localization.State) { p.state = state }
