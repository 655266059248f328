package adapter

import (
	"math"

	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

// axesClues places landmarks over the ground under both axes, and sees which of the two makes sense. It needs no pose in the map.
type axesClues struct {
	groundFromLabelled, groundFromOptical tf.Transform
	looksDown                             [2]bool // the line of sight, under each of the axes

	odomFromGround *localization.Pose // nil without a pose from odometry

	first    [16]twoPlaces // a ring of where landmarks were first seen
	next     int
	previous twoPlaces // the last mapped landmark of this message
	sum      int       // of the axes that this message's clues speak for
}

// twoPlaces is a landmark in the ground frame: as labelled, and as optical in a body frame.
type twoPlaces struct {
	label  string
	at     [2]tf.Vector // m
	mapped *localization.Landmark

	inOdom  [2]localization.Pose
	hasOdom bool
}

// begin starts a message.
func (c *axesClues) begin(groundFromFrame tf.Transform, odomFromGround *localization.Pose) {
	const steeplyDown = -0.7
	c.groundFromLabelled, c.groundFromOptical = groundFromFrame, groundFromFrame.Compose(tf.Transform{Rotation: bodyFromOptical})
	c.looksDown = [2]bool{c.groundFromLabelled.Rotation.Apply(zAxis).Z < steeplyDown, c.groundFromOptical.Rotation.Apply(zAxis).Z < steeplyDown}
	c.odomFromGround, c.previous, c.sum = odomFromGround, twoPlaces{}, 0
}

// add takes a position in metres, and its landmark if the map has it.
func (c *axesClues) add(label string, position tf.Vector, mapped *localization.Landmark) {
	seen := twoPlaces{label: label, at: [2]tf.Vector{c.groundFromLabelled.Apply(position), c.groundFromOptical.Apply(position)}, mapped: mapped}
	if seen.hasOdom = c.odomFromGround != nil; seen.hasOdom {
		for i, at := range seen.at {
			seen.inOdom[i] = c.odomFromGround.Compose(localization.Pose{X: at.X, Y: at.Y})
		}
	}
	distance := position.Norm()
	if first := c.firstSight(&seen); first != nil {
		c.sum += int(byStandingStill(&seen, first, distance))
	}
	if mapped != nil {
		c.sum += int(c.byMappedHeight(&seen, distance) + bySpacing(&seen, &c.previous, distance))
		c.previous = seen
	}
}

// verdict returns what most of the message's clues speak for.
func (c *axesClues) verdict() axes { return axes(max(-1, min(c.sum, 1))) }

// firstSight returns where a landmark was first seen, or nil if this is that time.
func (c *axesClues) firstSight(seen *twoPlaces) *twoPlaces {
	if seen.label == "" {
		return nil
	}
	for i := range c.first {
		if c.first[i].label == seen.label {
			return &c.first[i]
		}
	}
	c.first[c.next], c.next = *seen, (c.next+1)%len(c.first)
	return nil
}

// byStandingStill uses that a landmark keeps its height while the robot drives, and also its place if odometry can tell.
func byStandingStill(seen, first *twoPlaces, distance float64) axes {
	rise := func(i int) float64 { return seen.at[i].Z - first.at[i].Z }
	if shown := fitting(rise(0), rise(1), distance); shown != undecided || !seen.hasOdom || !first.hasOdom {
		return shown
	}
	move := func(i int) float64 {
		return tf.Vector{X: seen.inOdom[i].X - first.inOdom[i].X, Y: seen.inOdom[i].Y - first.inOdom[i].Y, Z: rise(i)}.Norm()
	}
	return fitting(move(0), move(1), distance)
}

// byMappedHeight trusts a height of 0 only under a camera that looks down, as that is also what a map without heights holds.
func (c *axesClues) byMappedHeight(seen *twoPlaces, distance float64) axes {
	if height := seen.mapped.Z; height != 0 {
		return fitting(seen.at[0].Z-height, seen.at[1].Z-height, distance)
	}
	const axleHeight = 0.15 // m by which the base frame may be above the floor
	for i, reading := range [2]axes{asLabelled, opticalInBody} {
		if c.looksDown[i] && math.Abs(seen.at[i].Z) < axleHeight {
			return reading
		}
	}
	return undecided
}

// bySpacing uses that two landmarks are as far apart in the plane as the map has them.
func bySpacing(a, b *twoPlaces, distance float64) axes {
	if b.mapped == nil {
		return undecided
	}
	spacing := math.Hypot(a.mapped.X-b.mapped.X, a.mapped.Y-b.mapped.Y)
	miss := func(i int) float64 { return math.Hypot(a.at[i].X-b.at[i].X, a.at[i].Y-b.at[i].Y) - spacing }
	return fitting(miss(0), miss(1), max(distance, spacing))
}

// fitting returns the axes that fit, if the others miss by more than a camera errs at that distance. All three are in metres.
func fitting(labelledMiss, opticalMiss, distance float64) axes {
	const good, bad = 0.05, 0.15 // shares of the distance
	switch labelled, optical := math.Abs(labelledMiss)/distance, math.Abs(opticalMiss)/distance; {
	case labelled < good && optical > bad:
		return asLabelled
	case optical < good && labelled > bad:
		return opticalInBody
	}
	return undecided
}
