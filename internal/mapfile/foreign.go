package mapfile

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/table"
	"landmark_ekf/internal/tf"
	"landmark_ekf/internal/yamlfile"
)

// This file finds the landmarks in other tools' files: a list of things that have an id and a position, at any depth.

// found is such a list.
type found struct {
	list *yaml.Node
	key  string
	// body is the pose of what holds the list, if that has one. In TagSLAM, the list's positions are relative to it.
	body *entry
}

// search walks a document. Aliases are not followed, since the walk meets their anchors.
func (l *landmarkList) search(n *yaml.Node, at found, lists []found) []found {
	const enough = 1000
	switch {
	case len(lists) > enough:
	case n.Kind == yaml.MappingNode:
		if static := child(n, "is_static"); static != nil && strings.EqualFold(static.Value, "false") { // tags on a robot
			break
		}
		if pose, err := l.scratch().keysOf(n, 0); err == nil && pose.nested && at.key != "" {
			at.body = &pose
		}
		for i := 0; i+1 < len(n.Content); i += 2 {
			at.key = n.Content[i].Value
			lists = l.search(n.Content[i+1], at, lists)
		}
	case n.Kind == yaml.SequenceNode:
		if at.list = n; slices.ContainsFunc(n.Content, l.isLandmark) {
			return append(lists, at)
		}
		for _, item := range n.Content {
			lists = l.search(item, at, lists)
		}
	}
	return lists
}

// scratch returns a list for trying nodes whose faults may be none of the map's.
func (l *landmarkList) scratch() *landmarkList { return &landmarkList{path: l.path} }

// isLandmark reports whether an item has an id and a position, and is no group of such things. A GeoJSON point is one in any case.
func (l *landmarkList) isLandmark(item *yaml.Node) bool {
	if item = yamlfile.Resolve(item); item.Kind != yaml.MappingNode {
		return false
	}
	e, _ := l.scratch().keysOf(item, 0) // a fault in it is reported when it is read
	isGroup := func(value *yaml.Node) bool {
		if value.Kind != yaml.SequenceNode || len(value.Content) == 0 {
			return false
		}
		_, err := l.scratch().entryOf(value.Content[0])
		return err == nil
	}
	return e.hasPosition() && (e.values[fieldID] != nil || e.geographic) && (!e.nested || !slices.ContainsFunc(item.Content, isGroup))
}

var wgs84 = regexp.MustCompile(`(?i)(CRS84|\b4326)$`)

// readFound reads the lists of one document. Several are one map only if each says where it lies.
func (l *landmarkList) readFound(root *yaml.Node, lists []found) error {
	if name := child(child(child(root, "crs"), "properties"), "name"); name != nil && !wgs84.MatchString(name.Value) {
		return l.errorf(name.Line, "the coordinates are in %s; export them in WGS 84 (EPSG:4326)", table.Excerpt(name.Value))
	}
	l.isTagSLAM = child(root, "bodies") != nil
	if len(lists) > 1 && (!l.isTagSLAM || slices.ContainsFunc(lists, func(f found) bool { return f.body == nil })) {
		return l.errorf(lists[1].list.Line, "%s here and %s on line %d both list things with a position, which may be in different frames; keep one, or join them in one list at the top named landmarks",
			table.Excerpt(lists[1].key), table.Excerpt(lists[0].key), lists[0].list.Line)
	}
	for _, f := range lists {
		mapFromBody := tf.Identity
		if f.body != nil && !l.isTagSLAM && !f.body.geographic {
			return l.errorf(f.body.values[fieldX].Line, "%s may or may not be relative to this position; remove it, and give the landmarks in the map's frame", table.Excerpt(f.key))
		} else if f.body != nil && l.isTagSLAM {
			v, err := l.valuesOf(f.body)
			if err != nil {
				return err
			}
			mapFromBody.Translation = tf.Vector{X: v.numbers[fieldX], Y: v.numbers[fieldY], Z: v.numbers[fieldZ]}
			var known bool
			if mapFromBody.Rotation, known = l.rotationOf(f.body.orientation); !known && f.body.orientation != nil {
				return l.errorf(f.body.orientation.Line, "this rotation turns the landmarks below it, but cannot be read; give its x, y and z as numbers")
			}
		}
		if err := l.readList(f.list, mapFromBody); err != nil {
			return err
		}
	}
	return nil
}

// rotationOf reads a quaternion, or TagSLAM's rotation vector. Three angles could mean too many things.
func (l *landmarkList) rotationOf(n *yaml.Node) (q tf.Rotation, known bool) {
	if inner := child(n, "quaternion"); inner != nil {
		n = inner
	}
	prefix := ""
	if child(n, "qw") != nil {
		prefix = "q"
	}
	var parts [4]float64
	for i, name := range [...]string{"x", "y", "z", "w"} {
		if value := child(n, prefix+name); value != nil {
			if parts[i], known = yamlfile.Number(value); !known {
				return tf.NoRotation, false
			}
		}
	}
	if q = (tf.Rotation{X: parts[0], Y: parts[1], Z: parts[2], W: parts[3]}); child(n, prefix+"w") != nil {
		return q.Normalized()
	} else if !known || !l.isTagSLAM {
		return tf.NoRotation, false
	}
	if angle := (tf.Vector{X: q.X, Y: q.Y, Z: q.Z}).Norm(); angle > 0 {
		q.W = angle / math.Tan(angle/2)
		return q.Normalized()
	}
	return tf.NoRotation, true
}

// yawOf returns the map's yaw for a tag's rotation. With z near the vertical that is the direction of x: to the right in a flat tag,
// and out of the face in WPILib's convention. Otherwise z points out of the face.
func yawOf(mapFromTag tf.Rotation) float64 {
	if normal := mapFromTag.Apply(tf.Vector{Z: 1}); math.Abs(normal.Z) < math.Sqrt2/2 {
		return math.Atan2(normal.Y, normal.X)
	}
	return mapFromTag.Yaw()
}
