package node

import (
	"time"

	"landmark_ekf/internal/tf"
	"landmark_ekf/msgs"
)

const (
	// rivalLife is how long an edge stays another node's after its last transform.
	rivalLife = 5 * time.Second
	// rememberedTransforms covers the delay of our own transforms on their way back: seconds, at any usual rate.
	rememberedTransforms = 2048
)

// claim is our side of an edge that we may publish.
type claim struct {
	sent  []signature // a ring
	count int

	rival, staticRival tf.Edge
	rivalHeard         event
}

// signature tells our own transform from another node's, since a message does not name its sender.
type signature struct {
	stamp   int64
	x, y, z float64 // of the translation, and of the quaternion
}

func signatureOf(t *msgs.TransformStamped) signature {
	return signature{t.Header.Stamp, t.Translation.X, t.Translation.Y, t.Rotation.Z}
}

func (c *claim) remember(t *msgs.TransformStamped) {
	if c.sent == nil {
		c.sent = make([]signature, rememberedTransforms)
	}
	c.sent[c.count%rememberedTransforms] = signatureOf(t)
	c.count++
}

func (c *claim) isEcho(t *msgs.TransformStamped) bool {
	heard := signatureOf(t)
	for i := c.count - 1; i >= max(c.count-rememberedTransforms, 0); i-- {
		if c.sent[i%rememberedTransforms] == heard {
			return true
		}
	}
	return false
}

// rivalOf returns the transform of another node that stands in the way of a claim.
func (n *Node) rivalOf(c *claim) (tf.Edge, bool) {
	if c.staticRival.Static {
		return c.staticRival, true
	}
	return c.rival, n.clock.within(c.rivalHeard, rivalLife)
}

// claimOn returns the claim that a transform would collide with, by giving a frame a second parent or by closing a loop.
func (n *Node) claimOn(parent, child string) *claim {
	switch g := &n.naming; {
	case child == g.Odom, child == g.Map && parent == g.Odom:
		return &n.transforms.mapEdge
	case child == n.transforms.robotRoot:
		return &n.transforms.odomEdge
	}
	return nil
}

func (n *Node) receiveTransforms(list []msgs.TransformStamped, static bool) {
	changed := false
	for i := range list {
		t := &list[i]
		parent, child := tf.Name(t.Header.Frame), tf.Name(t.Child)
		parentFromChild := tf.Transform{Translation: tf.Vector(t.Translation), Rotation: tf.Rotation(t.Rotation)}
		var err error
		switch c := n.claimOn(parent, child); {
		case static:
			err = n.tree.SetStatic(parent, child, parentFromChild)
		case c != nil && c.isEcho(t):
			continue
		default:
			if err = n.tree.Set(parent, child, Time(t.Header.Stamp), parentFromChild); err == nil && c != nil {
				c.rival, c.rivalHeard = tf.Edge{Parent: parent, Child: child}, n.clock.event()
			}
		}
		changed = changed || err == nil
		if err != nil && n.mayLog(subject{CodeTransform, NoSensor, err.Error()}, rarely) {
			n.logf(Warning, CodeTransform, "the transform from %.80q to %.80q was refused: %v", parent, child, err)
		}
	}
	if static {
		n.surveyStaticEdges()
	}
	if changed {
		n.settleCorrection()
		n.retryAll()
	}
}

// surveyStaticEdges finds the edges that others own for good, and the top of the rigid body that the base is part of.
// That is the frame to hang from the odometry frame: base_footprint, say, where the base is base_link.
func (n *Node) surveyStaticEdges() {
	t, g := &n.transforms, &n.naming
	t.mapEdge.staticRival, t.odomEdge.staticRival, t.robotRoot = tf.Edge{}, tf.Edge{}, g.Base
	for _, child := range [...]string{g.Map, g.Odom} {
		if edge, ok := n.tree.Parent(child); ok && edge.Static && n.claimOn(edge.Parent, child) == &t.mapEdge {
			t.mapEdge.staticRival = edge
		}
	}
	for edge, ok := n.tree.Parent(g.Base); ok && edge.Static; edge, ok = n.tree.Parent(edge.Parent) {
		if edge.Parent == g.Odom || edge.Parent == g.Map {
			t.odomEdge.staticRival = edge
			break
		}
		t.robotRoot = edge.Parent
	}
	found, _ := n.tree.Lookup(g.Base, t.robotRoot, 0)
	t.baseFromRoot = found.Transform
}

// areFramesDistinct reports whether the names allow a chain. Odometry may be labelled with the map frame, or with one name twice.
func (n *Node) areFramesDistinct() bool {
	g := &n.naming
	return g.Odom != g.Base && (!n.estimator.Global() || g.Map != g.Odom && g.Map != g.Base)
}

func (n *Node) wishesMapEdge() bool { return n.config.PublishMapTF && n.estimator.Global() }

func (n *Node) owns(c *claim) bool {
	_, contested := n.rivalOf(c)
	return !contested && n.areFramesDistinct()
}
