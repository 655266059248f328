package memory

import (
	"math"
	"time"

	"landmark_ekf/localization"
)

// Period is how often the memory is kept. A node that is killed loses up to that much motion.
const Period = 2 * time.Second

const (
	// Odometry that is within atOrigin of its origin, in m plus rad, has just been restarted.
	atOrigin = 0.05
	// After a gap up to shortGap, odometry that moved no faster than topSpeed, in m/s plus rad/s, ran on.
	shortGap, topSpeed = time.Minute, 3.0
	// driftShare is the sigma of odometry that nothing corrected, as a share of the motion.
	driftShare = 0.03
)

// size measures a motion in m plus rad.
func size(motion localization.Pose) float64 {
	return math.Hypot(motion.X, motion.Y) + math.Abs(motion.Yaw)
}

// RanOn reports whether odometry that now reads odomFromBase went on from this pose, and did not restart at its origin.
// Where nothing else tells, the shorter motion is the likelier.
func (p *Pose) RanOn(stamp localization.Time, odomFromBase localization.Pose) bool {
	onward, afresh, gap := size(p.OdomFromBase.Between(odomFromBase)), size(odomFromBase), stamp.Sub(p.Stamp)
	isInReach := gap >= 0 && gap <= shortGap && onward <= topSpeed*gap.Seconds()
	return onward <= afresh || isInReach && afresh > atOrigin
}

// Carry moves the pose on by what the odometry has done since.
func (p *Pose) Carry(stamp localization.Time, odomFromBase localization.Pose) (localization.Pose, localization.Covariance) {
	if p.RanOn(stamp, odomFromBase) {
		return p.after(p.OdomFromBase.Between(odomFromBase), 0)
	}
	return p.after(odomFromBase, Period)
}

// InPlace returns the pose for a robot that has no odometry to carry it by.
func (p *Pose) InPlace() (localization.Pose, localization.Covariance) {
	return p.after(localization.Pose{}, Period)
}

// after composes a motion with the pose. Before that motion the robot may have kept its speed, unseen, for some time.
func (p *Pose) after(motion localization.Pose, unseen time.Duration) (localization.Pose, localization.Covariance) {
	pose, c := p.MapFromBase.Compose(motion), p.Covariance
	// The covariance is J·P·Jᵀ, where J adds the heading's lever arm to x and y.
	lever := [3]float64{p.MapFromBase.Y - pose.Y, pose.X - p.MapFromBase.X, 0}
	for i := range c {
		for j := range c {
			c[i][j] += lever[i]*p.Covariance[2][j] + p.Covariance[i][2]*lever[j] + lever[i]*p.Covariance[2][2]*lever[j]
		}
	}
	distance := math.Hypot(driftShare*math.Hypot(motion.X, motion.Y), math.Hypot(p.Twist.Forward, p.Twist.Sideways)*unseen.Seconds())
	turn := min(math.Hypot(driftShare*size(motion), p.Twist.Turn*unseen.Seconds()), math.Pi)
	c[0][0], c[1][1], c[2][2] = c[0][0]+distance*distance, c[1][1]+distance*distance, c[2][2]+turn*turn
	return pose, c
}
