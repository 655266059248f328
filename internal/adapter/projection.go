package adapter

import (
	"math"

	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// This file projects a detection onto the plane. The estimator's sensor frame is level, sits where the sensor does,
// and has its x axis under the direction in which the sensor looks.

// view is how a sensor lies at one instant.
type view struct {
	mount         localization.Mount
	levelFromData tf.Transform // from the frame of the detections
	isLevel       bool         // that is the identity
}

// lastView spares a sensor that has not moved the trigonometry.
type lastView struct {
	positions axes
	place     placed
	view      view
}

func (l *landmarks) setView(g *group, frame string) (err error) {
	v, stamp := &g.view, g.stamp
	var place *placed
	if l.fields.isCartesian() {
		place, err = l.mount(frame, stamp, l.variables.mount)
	} else {
		place, err = l.bodyMount(frame, stamp, l.variables.mount)
	}
	if err != nil {
		return err
	}
	if place.origin == inWorld {
		*v, err = l.viewOfWorld(frame, stamp)
		return err
	}
	positions := l.axesOf(g, place, frame)
	if g.withheld = positions == undecided; g.withheld {
		return nil
	}
	if last := &l.lastView; l.env.ground.moves() || last.positions != positions || last.place != *place {
		*last = lastView{positions, *place, l.viewFrom(place, positions, stamp)}
	}
	*v = l.lastView.view
	v.mount.Unstated, v.mount.Relevelled = place.isGuess(frame), l.env.ground.inclinometer.relevelled
	return nil
}

func (l *landmarks) viewFrom(place *placed, positions axes, stamp localization.Time) view {
	// The body is the sensor with x forward. Angles are always measured from it, whichever frame the message names.
	baseFromBody, bodyFromData := place.Transform, tf.NoRotation
	optical := positions == opticalInBody
	if !optical && looksOptical(place.Rotation) {
		baseFromBody.Rotation, optical = place.Rotation.Compose(bodyFromOptical.Inverse()), true
	}
	if optical && l.fields.isCartesian() {
		bodyFromData = bodyFromOptical
	}
	groundFromBody := l.env.ground.place(baseFromBody, stamp)
	v := view{mount: localization.Mount{Pose: groundFromBody.Planar(), Z: groundFromBody.Translation.Z}, levelFromData: tf.Transform{Rotation: bodyFromData}}
	if q := groundFromBody.Rotation; q.X != 0 || q.Y != 0 {
		v.mount.Yaw = headingOf(baseFromBody.Rotation)
		v.levelFromData.Rotation = tf.FromYaw(-v.mount.Yaw).Compose(q).Compose(bodyFromData)
	}
	v.isLevel = v.levelFromData == tf.Identity
	return v
}

// headingOf returns the direction of a sensor's x axis on the base. Where that is near the vertical, a slight tilt would swing it
// anywhere, so the y axis gives it.
func headingOf(baseFromBody tf.Rotation) float64 {
	const steep = 0.9
	if math.Abs(baseFromBody.Apply(xAxis).Z) < steep {
		return baseFromBody.Yaw()
	}
	left := baseFromBody.Apply(yAxis)
	return math.Atan2(-left.X, left.Y)
}

// viewOfWorld serves a detector that has already moved its positions into the odometry frame: they are moved back to the base.
func (l *landmarks) viewOfWorld(frame string, stamp localization.Time) (view, error) {
	if frame == l.env.Map {
		return view{}, ErrInMapFrame
	}
	baseFromWorld, ok := l.env.Tree.Lookup(l.env.Base, frame, stamp)
	switch {
	case (!ok || baseFromWorld.Gap > 0) && l.mounts.mayWait():
		return view{}, ErrNoMount
	case !ok || baseFromWorld.Gap != 0:
		return view{}, ErrInWorldFrame
	}
	return view{levelFromData: l.env.ground.place(baseFromWorld.Transform, stamp)}, nil
}

// minRange is the least distance in the plane at which a bearing means anything.
const minRange = 1e-6 // m

func (l *landmarks) fromPosition(s *localization.Sighting, d *detection, v *view) error {
	if !finiteVector(d.position) {
		return ErrNotFinite
	}
	unit := l.config.metres()
	p := v.levelFromData.Apply(tf.Vector(d.position).Scale(unit))
	distance := math.Sqrt(p.X*p.X + p.Y*p.Y)
	if p.Norm() < minRange || d.position == (msgs.Vector3{}) {
		return ErrNoRange
	}
	if distance < minRange { // straight under or over the sensor, where any bearing will do
		p.X, p.Y, distance = minRange, 0, minRange
	}
	s.Height = p.Z
	l.setYaw(s, d, v, p)
	s.HasRange, s.HasBearing, s.Range, s.Bearing = true, true, distance, math.Atan2(p.Y, p.X)*l.config.leftward()
	s.RangeVariance, s.BearingVariance = signedSquare(d.rangeSigma*unit), signedSquare(d.bearingSigma*l.config.radians())
	if d.xx != 0 {
		dataFromLevel := v.levelFromData.Rotation.Inverse()
		outward := tf.Vector{X: p.X / distance, Y: p.Y / distance}
		s.RangeVariance = d.varianceAlong(dataFromLevel.Apply(outward), unit)
		s.BearingVariance = d.varianceAlong(dataFromLevel.Apply(zAxis.Cross(outward)), unit)
		if s.BearingVariance != unusedVariance {
			s.BearingVariance /= distance * distance
		}
	}
	return nil
}

// varianceAlong returns the variance of the position in a direction, in m².
func (d *detection) varianceAlong(u tf.Vector, unit float64) float64 {
	variance := along(u, [3]float64{d.xx, d.yy, d.zz}, hugePositionVariance/(unit*unit))
	if variance == unusedVariance || d.xx < 0 {
		return unusedVariance
	}
	variance += 2 * (u.X*u.Y*boundedCovariance(d.xy, d.xx, d.yy) + u.X*u.Z*boundedCovariance(d.xz, d.xx, d.zz) + u.Y*u.Z*boundedCovariance(d.yz, d.yy, d.zz))
	return max(variance, 0) * unit * unit
}

// fromAngles projects the range only if flatten is set: without an elevation, nothing says how much of it is height.
func (l *landmarks) fromAngles(s *localization.Sighting, d *detection, v *view, flatten bool) error {
	if !finite(d.rng, d.bearing, d.elevation) {
		return ErrNotFinite
	}
	metres, radians := l.config.metres(), l.config.radians()
	s.HasRange, s.Range, s.RangeVariance = d.rng > 0, d.rng*metres, signedSquare(d.rangeSigma*metres)
	s.HasBearing, s.Bearing, s.BearingVariance = l.fields.Bearing != "", d.bearing*radians*l.config.leftward(), signedSquare(d.bearingSigma*radians)
	// A bearing beside a range of zero is all that the sensor knows. Two zeros are an empty entry.
	if l.fields.Range != "" && l.usesRange && (d.rng < 0 || d.rng == 0 && d.bearing == 0) {
		return ErrNoRange
	}
	if v.isLevel && !flatten {
		return nil // not wrapped, so that degrees taken for radians can be recognized
	}
	elevation := d.elevation * radians
	if l.pitchDown {
		elevation = -elevation
	}
	sinBearing, cosBearing := math.Sincos(s.Bearing)
	sinElevation, cosElevation := math.Sincos(elevation)
	direction := v.levelFromData.Rotation.Apply(tf.Vector{X: cosElevation * cosBearing, Y: cosElevation * sinBearing, Z: sinElevation})
	if s.Bearing = math.Atan2(direction.Y, direction.X); flatten {
		s.Range, s.Height = s.Range*math.Hypot(direction.X, direction.Y), s.Range*direction.Z
	}
	return nil
}

// signedSquare turns a standard deviation into a variance, and keeps the sign that marks a quantity absent.
func signedSquare(sigma float64) float64 { return sigma * math.Abs(sigma) }
