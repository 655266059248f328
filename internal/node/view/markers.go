package view

import (
	"math"
	"slices"

	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
	"landmark_ekf/msgs"
)

// The constants of visualization_msgs/Marker.
const (
	shapeCylinder  = 3
	shapeLineStrip = 4
	shapeLineList  = 5
	shapeSpheres   = 7
	shapeText      = 9
	shapeTriangles = 11
	actionDelete   = 2
)

// marker is visualization_msgs/Marker.
type marker struct {
	header            msgs.Header
	namespace, text   string
	id, shape, action int64
	pose              msgs.Pose
	scale             msgs.Vector3
	colour            colour
	points            []msgs.Vector3
	colours           []colour // of the points
}

type colour struct{ r, g, b, a float64 }

// The colours stay apart for the colour-blind, and on RViz's dark background.
var (
	blue   = colour{0.34, 0.71, 0.91, 1}
	green  = colour{0.2, 0.85, 0.55, 1}
	amber  = colour{1, 0.72, 0.1, 1}
	red    = colour{0.95, 0.25, 0.15, 1}
	violet = colour{0.8, 0.3, 0.95, 1}
	grey   = colour{0.6, 0.6, 0.6, 1}
	white  = colour{0.95, 0.95, 0.95, 1}
)

func (c *colour) bind(b *msgs.Binder) {
	b.Float("r", &c.r)
	b.Float("g", &c.g)
	b.Float("b", &c.b)
	b.Float("a", &c.a)
}

func (c colour) faded(alpha float64) colour { return colour{c.r, c.g, c.b, alpha} }

// BindMarkers ties the markers to a visualization_msgs/MarkerArray.
func (v *View) BindMarkers(b *msgs.Binder) {
	msgs.List(b, "markers", &v.markers, func(b *msgs.Binder, m *marker) {
		m.header.Bind(b.At("header"))
		b.String("ns", &m.namespace)
		b.Int("id", &m.id)
		b.Int("type", &m.shape)
		b.Int("action", &m.action)
		m.pose.Bind(b.At("pose"))
		m.scale.Bind(b.At("scale"))
		m.colour.bind(b.At("color"))
		msgs.List(b, "colors", &m.colours, func(b *msgs.Binder, c *colour) { c.bind(b) })
		b.String("text", &m.text)
		msgs.List(b, "points", &m.points, func(b *msgs.Binder, point *msgs.Vector3) { point.Bind(b) })
	})
}

// add appends a marker at the origin, reusing the memory of the last update's. The pointer lasts until the next call.
func (v *View) add(header msgs.Header, namespace string, id int, shape int64, c colour) *marker {
	v.markers = slices.Grow(v.markers, 1)[:len(v.markers)+1]
	m := &v.markers[len(v.markers)-1]
	*m = marker{header: header, namespace: namespace, id: int64(id), shape: shape, colour: c, points: m.points[:0], colours: m.colours[:0]}
	m.pose.Orientation.W = 1
	return m
}

// drawLandmarks numbers its markers by place in the list, so only a smaller map leaves any to be deleted.
func (v *View) drawLandmarks(header msgs.Header, robot localization.Pose) {
	suspects := v.suspects()
	for id, near := range v.findNearest(robot) {
		l, c := &v.landmarks[near.index], blue
		if slices.ContainsFunc(suspects, func(s localization.Suspect) bool { return s.Landmark == near.index }) {
			c = red
		}
		height := max(l.Z, 2*v.unit)
		post := v.add(header, "landmarks", id, shapeCylinder, c)
		post.pose.Position, post.scale = msgs.Vector3{X: l.X, Y: l.Y, Z: height / 2}, msgs.Vector3{X: v.unit, Y: v.unit, Z: height}
		// The label stands beside its post as well as above it, so that it can be read from straight overhead.
		label := v.add(header, "ids", id, shapeText, white)
		label.pose.Position, label.scale.Z, label.text = msgs.Vector3{X: l.X, Y: l.Y + 1.4*v.unit, Z: height + 1.6*v.unit}, 1.6*v.unit, l.ID
	}
	for id := len(v.nearest); id < v.drawn; id++ {
		v.add(header, "landmarks", id, shapeCylinder, blue).action = actionDelete
		v.add(header, "ids", id, shapeText, white).action = actionDelete
	}
	v.drawn = len(v.nearest)
}

// dart is the robot's shape in units of View.unit: two triangles, counter-clockwise so that they face up.
var dart = [...]msgs.Vector3{{X: 1.8}, {X: -1.2, Y: 1.1}, {X: -0.6}, {X: 1.8}, {X: -0.6}, {X: -1.2, Y: -1.1}}

// drawRobot draws the pose and its 95 % ellipse, coloured by the state. A lost robot stays, red, where it was last.
func (v *View) drawRobot(scene *Scene) {
	header := scene.Header
	c := [...]colour{localization.Waiting: grey, localization.Tracking: white, localization.DeadReckoning: amber, localization.Lost: red}[scene.State]
	robot := v.add(header, "robot", 0, shapeTriangles, c)
	robot.pose, robot.scale = poseAt(scene.Pose, v.unit/4), msgs.Vector3{X: v.unit, Y: v.unit, Z: v.unit}
	for _, corner := range dart { // RViz shades a surface to half its brightness unless its corners are coloured
		robot.points, robot.colours = append(robot.points, corner), append(robot.colours, c)
	}
	if !scene.Valid && scene.State != localization.Lost {
		robot.action = actionDelete
	}

	if !scene.Valid {
		v.add(header, "ellipse", 0, shapeCylinder, violet).action = actionDelete
		v.add(header, "ellipse", 1, shapeLineStrip, violet).action = actionDelete
		return
	}
	// The ellipse lies above the robot, since it is often the smaller of the two.
	covariance := scene.Covariance
	ellipse := kalman.ConfidenceEllipse(covariance[0][0], covariance[0][1], covariance[1][1], 0.95)
	const thinnest = 1e-3 // m; RViz complains of a zero scale
	major, minor := max(ellipse.Major, thinnest), max(ellipse.Minor, thinnest)
	place := poseAt(localization.Pose{X: scene.Pose.X, Y: scene.Pose.Y, Yaw: ellipse.Angle}, v.unit/2)
	fill := v.add(header, "ellipse", 0, shapeCylinder, violet.faded(0.35))
	fill.pose, fill.scale = place, msgs.Vector3{X: 2 * major, Y: 2 * minor, Z: thinnest}
	outline := v.add(header, "ellipse", 1, shapeLineStrip, violet)
	outline.pose, outline.scale.X = place, v.unit/12
	const segments = 48
	for i := range segments + 1 {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / segments)
		outline.points = append(outline.points, msgs.Vector3{X: major * cos, Y: minor * sin})
	}
}
