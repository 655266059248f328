package node

import (
	"cmp"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/tf"
)

// Frames are the names of the frames that the node relates.
type Frames struct{ Map, Odom, Base string }

// renameAfter is the number of odometry messages in a row that change the frames' names.
const renameAfter = 10

// naming holds the frames' names, and the odometry that they come from.
type naming struct {
	Frames
	source *sensor // nil until an odometry has named them

	proposed  [2]string // other names that source has begun to use
	proposals int

	isOpen bool // the wait for the first odometry is over
	opened bool // and the backlogs have not been retried since

	stamp        Time // of source's last pose; 0 if none
	odomFromBase tf.Transform
}

// Frames returns the frame names in use.
func (n *Node) Frames() Frames { return n.naming.Frames }

func (g *naming) open() { g.isOpen, g.opened = true, g.opened || !g.isOpen }

// firstOdometry returns the odometry with the best claim among those that are connected.
func (n *Node) firstOdometry() *sensor {
	for _, s := range n.ranked {
		if s.role == adapter.RoleOdometry && s.adapter != nil {
			return s
		}
	}
	return nil
}

// awaitsOdometry reports whether a sensor must wait, because the first odometry will name the base and set the time.
func (n *Node) awaitsOdometry(s *sensor) bool {
	if n.naming.isOpen {
		return false
	}
	first := n.firstOdometry()
	return first != nil && first != s
}

func (n *Node) mayName(s *sensor) bool {
	return s.role == adapter.RoleOdometry && (n.naming.source == nil || s.rank < n.naming.source.rank)
}

// offerBase hides a base frame that was only assumed from an odometry that is about to name the real one.
func (n *Node) offerBase(s *sensor) {
	if n.mayName(s) && s.tally.messageType == typeOdometry && s.Adapter.Mount == nil {
		n.environment.Base = tf.Name(n.config.BaseFrame)
	}
}

// hearFrames takes the frames' names from the current odometry message, and reports whether its sensor is their source.
func (n *Node) hearFrames(s *sensor) bool {
	g := &n.naming
	g.open()
	odom, base := s.current.adapter.Frames()
	names := [2]string{odom, base}
	switch {
	case n.mayName(s) && base != "":
		g.source, g.proposed, g.proposals = s, names, renameAfter
		n.nameFrames(odom, base)
	case s != g.source:
		return false
	case names != g.proposed:
		g.proposed, g.proposals = names, 1
	case g.proposals < renameAfter:
		if g.proposals++; g.proposals == renameAfter {
			n.nameFrames(odom, base)
		}
	}
	return true
}

// hearBase takes the base's pose, with its height and tilt, from the current odometry message.
func (n *Node) hearBase(s *sensor, stamp Time) {
	g := &n.naming
	odomFromBase, ok := s.current.adapter.OdomFromBase()
	if !ok {
		return
	}
	if g.stamp == 0 {
		n.keepOdomContinuous()
	}
	g.stamp, g.odomFromBase = stamp, odomFromBase
}

// nameFrames applies the parameters and the defaults to the names that odometry gave.
func (n *Node) nameFrames(odom, base string) {
	n.naming.Frames = Frames{
		Map:  n.environment.Map,
		Odom: cmp.Or(tf.Name(n.config.OdomFrame), odom, "odom"),
		Base: cmp.Or(tf.Name(n.config.BaseFrame), base, "base_link"),
	}
	n.environment.Base = n.naming.Base
	n.surveyStaticEdges()
}

// poseFrame returns the frame of the published poses.
func (n *Node) poseFrame() string {
	if n.estimator.Global() {
		return n.naming.Map
	}
	return n.naming.Odom
}
