package tf

import (
	"time"

	"landmark_ekf/localization"
)

// Found is the result of a lookup.
type Found struct {
	Transform
	// Static says that every edge on the way is static.
	Static bool
	// Gap is zero if every edge on the way is known at the stamp. Otherwise an edge was held at its nearest
	// sample, and Gap is the largest time from such a sample to the stamp: positive if the stamp is later, so
	// that waiting may close it, and negative if it is earlier.
	Gap time.Duration
}

// Lookup returns targetFromSource, which is source's pose in target, at a stamp. It reports false if no
// chain of edges joins the two frames. A frame is always joined to itself.
func (t *Tree) Lookup(target, source string, stamp localization.Time) (Found, bool) {
	target, source = Name(target), Name(source)
	found := Found{Transform: Identity, Static: true}
	if target == source {
		return found, true
	}
	if e := t.edges[source]; e != nil && e.parent == target {
		found.Transform = t.cross(e, stamp, &found)
		return found, true
	}
	targetRoot, targetDepth := t.root(target)
	sourceRoot, sourceDepth := t.root(source)
	if targetRoot != sourceRoot {
		return Found{Transform: Identity}, false
	}
	// Climb only to the common ancestor, so that the edges above it add neither rounding nor a gap.
	ancestorFromTarget, ancestorFromSource := Identity, Identity
	for target != source {
		if sourceDepth >= targetDepth {
			e := t.edges[source]
			ancestorFromSource = t.cross(e, stamp, &found).Compose(ancestorFromSource)
			source, sourceDepth = e.parent, sourceDepth-1
		} else {
			e := t.edges[target]
			ancestorFromTarget = t.cross(e, stamp, &found).Compose(ancestorFromTarget)
			target, targetDepth = e.parent, targetDepth-1
		}
	}
	found.Transform = ancestorFromTarget.Inverse().Compose(ancestorFromSource)
	return found, true
}

func (t *Tree) root(frame string) (root string, depth int) {
	for e := t.edges[frame]; e != nil; e = t.edges[frame] {
		frame, depth = e.parent, depth+1
	}
	return frame, depth
}

// cross returns an edge's parentFromChild, and notes in found how well it is known.
func (t *Tree) cross(e *edge, stamp localization.Time, found *Found) Transform {
	t.uses++
	e.lastUse, e.lookedUp = t.uses, true
	if e.static {
		return e.fixed
	}
	parentFromChild, gap := e.history.lookup(stamp)
	found.Static = false
	if gap.Abs() > found.Gap.Abs() {
		found.Gap = gap
	}
	return parentFromChild
}
