package adapter

import (
	"math"
	"strings"

	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

// This file decides whether positions have the axes of the frame that they name. A tag detector gives optical ones, and labels
// them with the image's frame, which may have body axes. TF cannot tell: the body frame of a camera that looks ahead
// lies just as the optical frame of one that looks up.

// ErrAxesUndecided refuses sightings that could lie in two quite different places.
const ErrAxesUndecided Refusal = "its axes are unknown until the robot moves"

// axes says how positions lie against the frame that they name.
type axes int8

const (
	undecided     axes = 0
	asLabelled    axes = 1  // they have the frame's axes, be those body or optical
	opticalInBody axes = -1 // they are optical, and the frame has body axes
)

const (
	votesToDecide = 5 // more messages for one answer than for the other, so that a wild one decides nothing
	maxAxesCases  = 64
)

// bodyFromOptical turns z forward, x right, y down into x forward, y left, z up (REP 103).
var bodyFromOptical = tf.Rotation{X: -0.5, Y: 0.5, Z: -0.5, W: 0.5}

// looksOptical reports whether a frame on the base has its y axis near the vertical, as a frame with body axes seldom would.
func looksOptical(baseFromFrame tf.Rotation) bool {
	return math.Abs(baseFromFrame.Apply(yAxis).Z) > 0.5
}

// axesCase is what is known of the axes of one frame.
type axesCase struct {
	origin  origin // of the mount: another one opens the case again
	decided axes
	votes   int // the sum of the messages' axes
	clues   axesClues
}

// axesOf returns the axes of a group's positions. Until they are decided, only a message that shows them itself is used.
func (l *landmarks) axesOf(g *group, place *placed, frame string) axes {
	if !l.fields.isCartesian() || l.config.Axes == "body" {
		return asLabelled
	}
	c := l.axesCases[frame]
	if c == nil || c.origin != place.origin {
		if len(l.axesCases) >= maxAxesCases {
			clear(l.axesCases)
		}
		c = &axesCase{origin: place.origin, decided: l.plainAxes(place, frame)}
		l.axesCases[frame] = c
	}
	if c.decided != undecided {
		return c.decided
	}
	vote := l.vote(&c.clues, g, place, frame)
	if c.votes += int(vote); c.votes*int(vote) <= 0 {
		return undecided
	}
	if c.votes*int(vote) >= votesToDecide {
		c.decided = vote
		l.announce(vote, place, frame)
	}
	return vote
}

// plainAxes returns the axes where the set-up leaves no real doubt, or where no sighting could remove it.
func (l *landmarks) plainAxes(place *placed, frame string) axes {
	const mostly = 0.7 // of a unit vector: within 45°
	x, y, z := place.Rotation.Apply(xAxis), place.Rotation.Apply(yAxis), place.Rotation.Apply(zAxis)
	stated, named, lying := l.config.Axes == "optical", strings.Contains(frame, "optical"), looksOptical(place.Rotation)
	switch {
	case lying && (!stated || math.Abs(x.X) < mostly): // with x ahead, it may be the body frame of a camera on its side
		return asLabelled
	case place.isLineOfSight():
		if stated && !lying {
			return opticalInBody
		}
	case named && z.Z < mostly: // with z up, the name may be all that was made optical
		return asLabelled
	case stated && !named && math.Abs(y.Y) > mostly && z.Z > -mostly:
		return opticalInBody
	}
	switch {
	case l.fields.ID != "" && !l.tracked:
		return undecided
	case stated || l.expectsOptical(place, frame):
		return opticalInBody
	}
	return asLabelled
}

// isLineOfSight reports whether a mount is that of the sensor itself, with x along its line of sight, and not that of a frame.
func (p *placed) isLineOfSight() bool { return p.origin == byParameter || p.origin == byAssumption }

// expectsOptical reports whether the positions are likely to be optical against a mount that has body axes.
func (l *landmarks) expectsOptical(place *placed, frame string) bool {
	return place.isLineOfSight() && !looksOptical(place.Rotation) && (l.camera || strings.Contains(frame, "optical"))
}

// vote returns what one message shows.
func (l *landmarks) vote(clues *axesClues, g *group, place *placed, frame string) axes {
	// Cosines of the angle from z. No camera finds a tag 80° off its axis, and most find them within 45°.
	const widestView, usualView = 0.17, 0.7
	clues.begin(l.env.ground.place(place.Transform, g.stamp), l.env.lastOdometry())
	seen, beside, ahead := 0, 0, 0
	for i := range g.detections {
		d := &g.detections[i]
		p := tf.Vector(d.position).Scale(l.config.metres())
		if !finiteVector(d.position) || p.Norm() < minRange {
			continue
		}
		seen++
		if p.Z < widestView*p.Norm() {
			beside++
			continue
		}
		if p.Z > usualView*p.Norm() {
			ahead++
		}
		clues.add(d.label, p, l.mapped(d.id))
	}
	switch shown := clues.verdict(); {
	case 2*beside > seen && l.config.Axes == "auto":
		return asLabelled
	case shown == undecided && 2*ahead > seen && l.expectsOptical(place, frame):
		return opticalInBody
	default:
		return shown
	}
}

// lastOdometry returns the newest odomFromBase, or nil.
func (e *Environment) lastOdometry() *localization.Pose {
	if e.leader != nil {
		if o, ok := e.leader.converter.(*odometry); ok && o.reading.HasPose {
			return &o.reading.Pose
		}
	}
	return nil
}

// mapped returns the map's landmark, or nil.
func (l *landmarks) mapped(id string) *localization.Landmark {
	if m := l.env.Landmarks; m != nil {
		if i, found := m.Find(id); found {
			return &m.Landmarks()[i]
		}
	}
	return nil
}

// announce tells of a decision that goes against the set-up.
func (l *landmarks) announce(decided axes, place *placed, frame string) {
	expected := l.config.Axes == "optical" || l.expectsOptical(place, frame)
	switch {
	case expected == (decided == opticalInBody) || !l.once("axes"):
	case decided == opticalInBody:
		l.sayf("its positions are optical (z forward) although %q has body axes, so they are turned: have the camera name its optical frame, or set axes to optical", frame)
	case place.isLineOfSight():
		l.sayf("its positions have the axes of its mount, so they are not turned as a camera's would be: set axes to body")
	default:
		l.sayf("%q is an optical frame already, so its positions are not turned again: leave axes out", frame)
	}
}
