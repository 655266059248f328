package mapfile

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/tf"
	"landmark_ekf/internal/yamlfile"
	"landmark_ekf/localization"
)

const yamlForms = "a map is a list of {id, x, y}, or the lists landmarks: {id: [], x: [], y: []}"

func (l *landmarkList) readYAML(r io.Reader) error {
	roots, err := yamlfile.Read(r, l.path, yamlLimit)
	if err != nil {
		return err
	}
	for _, root := range roots {
		root, lists, err := l.locate(root)
		switch {
		case err != nil:
		case lists != nil:
			err = l.readFound(root, lists)
		case root.Kind == yaml.SequenceNode:
			err = l.readList(root, tf.Identity)
		case root.Kind == yaml.MappingNode:
			err = l.readParallelLists(root)
		case !yamlfile.IsNull(root):
			err = l.errorf(root.Line, "%s; a CSV file's name must end in .csv", yamlForms)
		}
		if err != nil {
			return err
		}
	}
	// Rotations that are all the identity were never filled in.
	for i := 0; l.rotations > 0 && l.rotations == l.identities && i < len(l.landmarks); i++ {
		l.landmarks[i].Yaw, l.landmarks[i].HasYaw = 0, false
	}
	return nil
}

// locate returns the node that holds a document's landmarks in one of our own forms, or else the lists of another tool's.
func (l *landmarkList) locate(document *yaml.Node) (root *yaml.Node, lists []found, err error) {
	if root, err = l.unwrap(document); err != nil {
		return nil, nil, err
	}
	if own, _ := l.scratch().keysOf(root, maxNesting); own.values[fieldID] != nil && own.values[fieldID].Kind == yaml.SequenceNode {
		return root, nil, nil
	}
	if lists = l.search(root, found{}, nil); len(lists) == 1 && lists[0].list == root {
		lists = nil
	}
	return root, lists, nil
}

// unwrap descends to the key landmarks, also through the two levels that a ROS 2 parameter file puts around it.
func (l *landmarkList) unwrap(root *yaml.Node) (*yaml.Node, error) {
	at := root
	for range 3 {
		var found *yaml.Node
		for key, value := range yamlfile.Pairs(at) {
			if strings.EqualFold(key.Value, "landmarks") {
				if found != nil {
					return nil, l.errorf(key.Line, "the key landmarks appears twice; join the two")
				}
				found = value
			}
		}
		if found != nil {
			return found, nil
		}
		if at.Kind != yaml.MappingNode || len(at.Content) != 2 {
			break
		}
		at = yamlfile.Resolve(at.Content[1])
	}
	return root, nil
}

// reserve makes room for the first list at once, since growing would add to the peak that the parser's nodes make.
func (l *landmarkList) reserve(count int) {
	if len(l.landmarks) == 0 && count <= MaxLandmarks {
		l.landmarks, l.lines = make([]localization.Landmark, 0, count), make(map[string]int, count)
	}
}

func (l *landmarkList) readList(list *yaml.Node, mapFromList tf.Transform) error {
	mappings := 0
	for _, item := range list.Content {
		if item.Kind == yaml.MappingNode {
			mappings++
		}
	}
	l.reserve(mappings)
	for _, item := range list.Content {
		if yamlfile.IsNull(item) {
			continue
		}
		e, err := l.entryOf(item)
		if err != nil && isGeoJSON(item, "Feature") && !isGeoJSON(child(item, "geometry"), "Point") {
			continue // a wall or an area
		} else if err != nil {
			return err
		}
		if err := l.addEntry(&e, mapFromList); err != nil {
			return err
		}
	}
	return nil
}

func (l *landmarkList) readParallelLists(mapping *yaml.Node) error {
	e, err := l.entryOf(mapping)
	if err != nil {
		return err
	}
	lists := &e.values
	var lengths []string
	uneven := false
	if yaws := lists[fieldYaw]; yaws != nil && (yaws.Kind != yaml.SequenceNode || len(yaws.Content) != len(lists[fieldID].Content)) {
		l.yawFault, lists[fieldYaw] = cmp.Or(l.yawFault, l.errorf(yaws.Line, "yaw is not a list with one entry for every landmark")), nil
	}
	for field, list := range lists[:fieldYaw] {
		if list == nil {
			continue
		}
		if list.Kind != yaml.SequenceNode {
			return l.errorf(list.Line, "%s is %s, not a list; %s", columns[field].Name, yamlfile.Describe(list), yamlForms)
		}
		lengths = append(lengths, fmt.Sprintf("%s has %d", columns[field].Name, len(list.Content)))
		uneven = uneven || len(list.Content) != len(lists[fieldID].Content)
	}
	if uneven {
		return l.errorf(lists[fieldID].Line, "the lists differ in length: %s; each needs one entry for every landmark", strings.Join(lengths, ", "))
	}
	l.reserve(len(lists[fieldID].Content))
	for i := range lists[fieldID].Content {
		if err := l.addEntry(new(e.at(i)), tf.Identity); err != nil {
			return err
		}
	}
	return nil
}

// valuesOf reads an entry's numbers.
func (l *landmarkList) valuesOf(e *entry) (v values, err error) {
	names := columns[:]
	if e.geographic {
		names = geographicColumns
	}
	for field := fieldX; field < fieldYaw; field++ {
		value, ok := e.values[field], false
		if value == nil || names[field].Optional && yamlfile.IsNull(value) {
			continue
		}
		if v.numbers[field], ok = yamlfile.Number(value); !ok {
			unit := map[string]string{"m": "metres", "deg": "degrees"}[names[field].Unit]
			return v, l.errorf(value.Line, "%s is %s, which is not a number; give %s, such as 1.25", names[field].Name, yamlfile.Describe(value), unit)
		}
	}
	if value := e.values[fieldYaw]; value != nil && !yamlfile.IsNull(value) && l.yawFault == nil {
		yaw, ok := yamlfile.Number(value)
		scale, _ := columns[fieldYaw].Titled(e.yawKey.Value)
		if l.setYaw(&v, value.Line, yaw*scale, nil); !ok {
			l.yawFault = l.errorf(value.Line, "yaw is %s, which is not a number", yamlfile.Describe(value))
		}
	}
	if !e.geographic {
		return v, nil
	}
	altitude := math.NaN()
	if e.altitude != nil {
		if number, ok := yamlfile.Number(e.altitude); ok {
			altitude = number
		}
	}
	return v, l.project(e.values[fieldX].Line, &v, altitude)
}

func (l *landmarkList) addEntry(e *entry, mapFromList tf.Transform) error {
	v, err := l.valuesOf(e)
	if err != nil {
		return err
	}
	n := &v.numbers
	if mapFromList != tf.Identity && !e.geographic {
		at := mapFromList.Apply(tf.Vector{X: n[fieldX], Y: n[fieldY], Z: n[fieldZ]})
		if n[fieldX], n[fieldY], n[fieldZ] = at.X, at.Y, at.Z; v.hasYaw {
			n[fieldYaw] = mapFromList.Rotation.Compose(tf.FromYaw(n[fieldYaw])).Yaw()
		}
	}
	if e.orientation != nil && !v.hasYaw {
		if listFromTag, known := l.rotationOf(e.orientation); known {
			n[fieldYaw], v.hasYaw = yawOf(mapFromList.Rotation.Compose(listFromTag)), true
			if l.rotations++; listFromTag == tf.NoRotation {
				l.identities++
			}
		}
	}
	id := e.values[fieldID]
	if id.Kind != yaml.ScalarNode || yamlfile.IsNull(id) {
		return l.errorf(id.Line, "id is %s; give a number or a name", yamlfile.Describe(id))
	}
	return l.add(id.Line, id.Value, v)
}

var plainInteger = regexp.MustCompile(`^-?\d{1,18}$`)

func yamlID(id string) string {
	if plainInteger.MatchString(id) {
		return id
	}
	return strconv.QuoteToASCII(id)
}

// WriteYAML writes a map as a list of landmarks. The keys z and sigma are there if some landmark needs them.
func WriteYAML(w io.Writer, landmarks []localization.Landmark) error {
	out, written := bufio.NewWriter(w), writtenFields(landmarks)
	fmt.Fprintln(out, "landmarks:")
	for _, landmark := range landmarks {
		pairs := []string{"id: " + yamlID(landmark.ID)}
		for _, field := range written[1:] {
			if value := cell(landmark, field); value != "" {
				pairs = append(pairs, columns[field].Name+": "+value)
			}
		}
		fmt.Fprintf(out, "  - {%s}\n", strings.Join(pairs, ", "))
	}
	return out.Flush()
}
