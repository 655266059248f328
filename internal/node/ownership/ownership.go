// Package ownership stores the transforms that arrive on TF, and knows whether another node publishes one of the two
// that this node may publish. A frame has one parent, so this node yields such an edge to any other publisher.
package ownership

import (
	"time"

	"landmark_ekf/internal/node/clock"
	"landmark_ekf/internal/node/frames"
	"landmark_ekf/internal/tf"
	"landmark_ekf/msgs"
)

// Timeout is how long after its last transform another node still counts as the publisher of an edge.
const Timeout = 5 * time.Second

// Edge is a transform that this node may publish.
type Edge uint8

// The edges.
const (
	MapToOdom Edge = iota
	OdomToBase
)

// edgeState is who has published an edge.
type edgeState struct {
	ours            echoFilter
	foreign, static tf.Edge // another node's last transform on /tf, and on /tf_static, that conflicts with ours
	foreignAt       clock.Event
}

// Tracker watches TF for other publishers of our edges.
type Tracker struct {
	clock  *clock.Clock
	frames *frames.Resolver
	tree   *tf.Tree
	edges  [2]edgeState // by Edge

	root         string
	baseFromRoot tf.Transform
}

// NewTracker returns a tracker that stores other nodes' transforms in tree.
func NewTracker(c *clock.Clock, names *frames.Resolver, tree *tf.Tree) *Tracker {
	t := &Tracker{clock: c, frames: names, tree: tree}
	t.Rescan()
	return t
}

// Sent remembers a transform that this node publishes, so that Receive knows it again.
func (t *Tracker) Sent(edge Edge, m *msgs.TransformStamped) { t.edges[edge].ours.remember(m) }

// Receive stores a transform in the tree, unless it is our own or the tree refuses it. Call Rescan after static ones.
func (t *Tracker) Receive(m *msgs.TransformStamped, static bool) (stored bool, err error) {
	parent, child := tf.Name(m.Header.Frame), tf.Name(m.Child)
	parentFromChild := tf.Transform{Translation: tf.Vector(m.Translation), Rotation: tf.Rotation(m.Rotation)}
	switch edge := t.conflicting(parent, child); {
	case static:
		err = t.tree.SetStatic(parent, child, parentFromChild)
	case edge != nil && edge.ours.isEcho(m):
		return false, nil
	default:
		if err = t.tree.Set(parent, child, clock.Time(m.Header.Stamp), parentFromChild); err == nil && edge != nil {
			edge.foreign, edge.foreignAt = tf.Edge{Parent: parent, Child: child}, t.clock.Mark()
		}
	}
	return err == nil, err
}

// conflicting returns the edge that a transform conflicts with, by giving a frame a second parent or by closing a loop.
func (t *Tracker) conflicting(parent, child string) *edgeState {
	switch {
	case child == t.frames.Odom(), child == t.frames.Map() && parent == t.frames.Odom():
		return &t.edges[MapToOdom]
	case child == t.root:
		return &t.edges[OdomToBase]
	}
	return nil
}

// Rescan finds the root frame, and the edges that static transforms take for good.
// Call it when the static transforms or the frames' names have changed.
func (t *Tracker) Rescan() {
	names, mapEdge, odomEdge := t.frames.Names(), &t.edges[MapToOdom], &t.edges[OdomToBase]
	mapEdge.static, odomEdge.static, t.root = tf.Edge{}, tf.Edge{}, names.Base
	for _, child := range [...]string{names.Map, names.Odom} {
		if edge, ok := t.tree.Parent(child); ok && edge.Static && t.conflicting(edge.Parent, child) == mapEdge {
			mapEdge.static = edge
		}
	}
	for edge, ok := t.tree.Parent(names.Base); ok && edge.Static; edge, ok = t.tree.Parent(edge.Parent) {
		if edge.Parent == names.Odom || edge.Parent == names.Map {
			odomEdge.static = edge
			break
		}
		t.root = edge.Parent
	}
	found, _ := t.tree.Lookup(names.Base, t.root, 0)
	t.baseFromRoot = found.Transform
}

// Frames returns the parent and the child of an edge. The child of OdomToBase is the root: the topmost frame that is
// fixed to the base, such as base_footprint where the base is base_link.
func (t *Tracker) Frames(edge Edge) (parent, child string) {
	if edge == MapToOdom {
		return t.frames.Map(), t.frames.Odom()
	}
	return t.frames.Odom(), t.root
}

// BaseFromRoot returns the pose of the root in the base frame.
func (t *Tracker) BaseFromRoot() tf.Transform { return t.baseFromRoot }

// Conflict returns the transform of another node that keeps this one from publishing an edge.
func (t *Tracker) Conflict(edge Edge) (tf.Edge, bool) {
	e := &t.edges[edge]
	if e.static.Static {
		return e.static, true
	}
	return e.foreign, t.clock.Within(e.foreignAt, Timeout)
}

// Owns reports whether this node is free to publish an edge.
func (t *Tracker) Owns(edge Edge) bool {
	_, conflict := t.Conflict(edge)
	return !conflict && t.frames.AreDistinct()
}
