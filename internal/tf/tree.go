package tf

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"landmark_ekf/localization"
)

// The limits of a Tree.
const (
	// History is how far back a stamped edge can be looked up. It is tf2's default.
	History = 10 * time.Second
	// MaxFrames bounds the static edges, and separately the stamped ones. Beyond it the least used are forgotten.
	MaxFrames = 2048
	// MaxNameLength bounds a frame's name, in bytes.
	MaxNameLength = 255

	minEdgeSamples = 16
	maxEdgeSamples = 1 << 14 // History at 1.6 kHz
	maxGrowth      = 1 << 17 // samples beyond minEdgeSamples over all edges: 8 MB
)

// The reasons for which a Tree refuses a transform.
var (
	ErrFrameName = errors.New("a frame name is empty or too long")
	ErrTransform = errors.New("the transform is not finite or its quaternion is zero")
	ErrCycle     = errors.New("the transform would close a cycle of frames")
)

// Name returns a frame's name without the leading slash that ROS 1 publishers often add. Every method of Tree applies it.
func Name(frame string) string { return strings.TrimPrefix(frame, "/") }

// Tree is the frames heard so far. Its zero value is empty and ready. It copies the names that it keeps,
// so a caller's may point into a message buffer. Once its frames are known, nothing allocates.
type Tree struct {
	edges   map[string]*edge // by child
	statics int
	growth  int    // samples allocated beyond minEdgeSamples an edge
	uses    uint64 // counts calls, to tell which edges are idle
}

type edge struct {
	child, parent string
	static        bool
	fixed         Transform // parentFromChild, if static
	history       history   // otherwise
	lastUse       uint64
	lookedUp      bool
}

// Edge describes the link from a frame to its parent.
type Edge struct {
	Parent, Child string
	Static        bool
	Stamp         localization.Time // of the last transform heard; zero if static
}

// SetStatic records a transform from /tf_static, which holds at all times.
func (t *Tree) SetStatic(parent, child string, parentFromChild Transform) error {
	e, err := t.link(parent, child, true, 0, &parentFromChild)
	if err == nil {
		e.fixed = parentFromChild
	}
	return err
}

// Set records a transform from /tf. Stamps may come in any order. As with SetStatic, a new parent replaces the old one.
func (t *Tree) Set(parent, child string, stamp localization.Time, parentFromChild Transform) error {
	e, err := t.link(parent, child, false, stamp, &parentFromChild)
	if err != nil {
		return err
	}
	h := &e.history
	h.forget(stamp)
	if size := len(h.ring); h.count == size && size < maxEdgeSamples && t.growth+size <= maxGrowth {
		h.grow()
		t.growth += size
	}
	h.add(sample{stamp, parentFromChild})
	return nil
}

// link checks and normalizes a transform, and returns the edge that is to hold it.
func (t *Tree) link(parent, child string, static bool, stamp localization.Time, transform *Transform) (*edge, error) {
	parent, child = Name(parent), Name(child)
	if parent == "" || child == "" || max(len(parent), len(child)) > MaxNameLength {
		return nil, ErrFrameName
	}
	var ok bool
	if *transform, ok = transform.Normalized(); !ok {
		return nil, ErrTransform
	}
	e := t.edges[child]
	if e == nil || e.parent != parent || e.static != static {
		if !t.avoidCycle(parent, child, static, stamp) {
			return nil, ErrCycle
		}
		e = t.insert(strings.Clone(parent), strings.Clone(child), static)
	}
	t.uses++
	e.lastUse = t.uses
	return e, nil
}

// avoidCycle reports whether child may hang from parent. A stamped edge that stands in the way and has
// fallen silent gives way, so that a wrong transform does not shut out the right one for good.
func (t *Tree) avoidCycle(parent, child string, static bool, stamp localization.Time) bool {
	var silent *edge
	for frame := parent; frame != child; {
		e := t.edges[frame]
		if e == nil {
			return true
		}
		if !e.static && !static && since(stamp, e.history.lastAdded).Abs() > History {
			silent = e
		}
		frame = e.parent
	}
	t.remove(silent)
	return silent != nil
}

func (t *Tree) insert(parent, child string, static bool) *edge {
	if t.edges == nil {
		t.edges = map[string]*edge{}
	}
	t.remove(t.edges[child])
	t.makeRoom(static)
	e := &edge{parent: parent, child: child, static: static}
	if static {
		t.statics++
	} else {
		e.history.ring = make([]sample, minEdgeSamples)
	}
	t.edges[child] = e
	return e
}

func (t *Tree) remove(e *edge) {
	if e == nil {
		return
	}
	if e.static {
		t.statics--
	} else {
		t.growth -= len(e.history.ring) - minEdgeSamples
	}
	delete(t.edges, e.child)
}

// makeRoom forgets half of the edges of one sort when there are too many: first those that no lookup has
// needed, then the longest idle. Static edges are sent only once, so stamped ones never displace them.
func (t *Tree) makeRoom(static bool) {
	count := t.statics
	if !static {
		count = len(t.edges) - t.statics
	}
	if count < MaxFrames {
		return
	}
	worth := func(e *edge) uint64 {
		if e.lookedUp {
			return t.uses + e.lastUse
		}
		return e.lastUse
	}
	edges := slices.DeleteFunc(slices.Collect(maps.Values(t.edges)), func(e *edge) bool { return e.static != static })
	slices.SortFunc(edges, func(a, b *edge) int { return int(worth(a) - worth(b)) })
	for _, e := range edges[:count/2] {
		t.remove(e)
	}
}

// Parent returns the edge above a frame, if it has one.
func (t *Tree) Parent(child string) (Edge, bool) {
	e := t.edges[Name(child)]
	if e == nil {
		return Edge{}, false
	}
	return e.describe(), true
}

func (e *edge) describe() Edge {
	return Edge{Parent: e.parent, Child: e.child, Static: e.static, Stamp: e.history.lastAdded}
}

// Edges lists every edge, in the order of the children's names.
func (t *Tree) Edges() []Edge {
	edges := make([]Edge, 0, len(t.edges))
	for _, child := range slices.Sorted(maps.Keys(t.edges)) {
		edges = append(edges, t.edges[child].describe())
	}
	return edges
}

// Reset forgets the stamped edges, as when a bag loops. Static ones stay, because nobody sends them again.
func (t *Tree) Reset() {
	for _, e := range t.edges {
		if !e.static {
			t.remove(e)
		}
	}
}
