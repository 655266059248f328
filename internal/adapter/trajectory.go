package adapter

import (
	"math"
	"time"

	"landmark_ekf/localization"
	"landmark_ekf/localization/geometry"
)

// trajectory is the base's recent motion as one sensor reports it, uncalibrated. That serves corrections over a fraction of a second.
type trajectory struct {
	ring   [128]waypoint
	count  int // of all that were added
	source *Adapter
	rank   int
}

type waypoint struct {
	stamp localization.Time
	pose  localization.Pose
}

// The sources of a trajectory, worst first.
const (
	byGyro = iota
	byTwist
	byPose
)

// waypointStep is the least time between waypoints. It bounds the noise of their velocities, and makes the ring last over two seconds.
const waypointStep = 18 * time.Millisecond

func (p *trajectory) back(i int) *waypoint { return &p.ring[(p.count-1-i)%len(p.ring)] }

// takes reports whether a sensor's current message is to be the next waypoint. The best source leads until it falls silent.
func (p *trajectory) takes(source *Adapter, rank int) bool {
	if p.count > 0 {
		since := source.Stamp().Sub(p.back(0).stamp)
		if source == p.source && rank == p.rank && since > -staleAfter && since < 2*staleAfter {
			return since >= waypointStep
		} else if rank <= p.rank && since.Abs() < 2*staleAfter {
			return false
		}
	}
	p.count, p.source, p.rank = 0, source, rank
	return true
}

func (p *trajectory) add(stamp localization.Time, pose localization.Pose) {
	p.count++
	*p.back(0) = waypoint{stamp, pose}
}

func (p *trajectory) addPose(source *Adapter, pose localization.Pose) {
	if p.takes(source, byPose) {
		p.add(source.Stamp(), pose)
	}
}

func (p *trajectory) addTwist(source *Adapter, rank int, twist localization.Twist) {
	if !p.takes(source, rank) {
		return
	}
	var pose localization.Pose
	if p.count > 0 {
		pose = advanced(p.back(0).pose, twist, source.Stamp().SecondsSince(p.back(0).stamp))
	}
	p.add(source.Stamp(), pose)
}

func advanced(pose localization.Pose, twist localization.Twist, seconds float64) localization.Pose {
	return pose.Compose(geometry.Exp(twist.Forward*seconds, twist.Sideways*seconds, twist.Turn*seconds))
}

// at returns the pose at a stamp. Past the newest waypoint the velocity holds, unless that is long ago.
func (p *trajectory) at(stamp localization.Time) localization.Pose {
	const fastest, fastestTurn = 100, 20 // m/s and rad/s: more is a reset of the odometry
	kept := min(p.count, len(p.ring))
	if kept < 2 {
		return localization.Pose{}
	}
	i := 1
	for i < kept-1 && p.back(i).stamp > stamp {
		i++
	}
	from, to := p.back(i), p.back(i-1)
	forward, sideways, turn := geometry.Log(from.pose.Between(to.pose))
	rate := 1 / to.stamp.SecondsSince(from.stamp)
	twist := localization.Twist{Forward: forward * rate, Sideways: sideways * rate, Turn: turn * rate}
	if stamp.Sub(to.stamp).Abs() > 2*staleAfter || math.Hypot(twist.Forward, twist.Sideways) > fastest || math.Abs(twist.Turn) > fastestTurn {
		return to.pose
	}
	return advanced(from.pose, twist, stamp.SecondsSince(from.stamp))
}

// between returns the base at one stamp as seen from the base at another.
func (p *trajectory) between(from, to localization.Time) localization.Pose {
	return p.at(from).Between(p.at(to))
}

// hasOdometry reports whether the trajectory tells of the base's speed at a stamp.
func (p *trajectory) hasOdometry(stamp localization.Time) bool {
	return p.count > 0 && p.rank > byGyro && stamp.Sub(p.back(0).stamp).Abs() < 2*staleAfter
}
