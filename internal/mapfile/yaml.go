package mapfile

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/table"
	"landmark_ekf/internal/yamlfile"
	"landmark_ekf/localization"
)

const yamlForms = "a map is a list of {id, x, y}, or the lists landmarks: {id: [], x: [], y: []}"

// maxKeys bounds a mapping, which aliases could otherwise make us read a million times.
const maxKeys = 100

// fields holds the value of each of a landmark's keys, or nil, and last the key of its yaw, which may name a unit.
type fields [fieldCount + 1]*yaml.Node

const yawKey = fieldCount

// at takes one landmark out of parallel lists.
func (f fields) at(i int) (entry fields) {
	entry[yawKey] = f[yawKey]
	for field, list := range f[:fieldCount] {
		if list != nil && i < len(list.Content) {
			entry[field] = yamlfile.Resolve(list.Content[i])
		}
	}
	return entry
}

func (l *landmarkList) readYAML(r io.Reader) error {
	roots, err := yamlfile.Read(r, l.path, yamlLimit)
	if err != nil {
		return err
	}
	for _, root := range roots {
		root, err = l.unwrap(root)
		switch {
		case err != nil:
		case root.Kind == yaml.SequenceNode:
			err = l.readList(root)
		case root.Kind == yaml.MappingNode:
			err = l.readParallelLists(root)
		case !yamlfile.IsNull(root):
			err = l.errorf(root.Line, "%s; a CSV file's name must end in .csv", yamlForms)
		}
		if err != nil {
			return err
		}
	}
	return nil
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

// fieldsOf picks a landmark's keys out of a mapping. Other keys, such as a tag's size, are the user's own.
func (l *landmarkList) fieldsOf(mapping *yaml.Node) (fields, error) {
	var found, aliased fields
	count := 0
	for key, value := range yamlfile.Pairs(mapping) {
		name := strings.ToLower(key.Value)
		if count++; count > maxKeys {
			return found, l.errorf(key.Line, "more than the limit of %d keys; %s", maxKeys, yamlForms)
		}
		if strings.HasPrefix(name, "yaw") {
			l.noteYaw(&found, key, value)
		}
		for field, column := range columns[:fieldYaw] {
			switch {
			case name == column.Name && found[field] != nil:
				return found, l.errorf(key.Line, "the key %s appears twice; start each landmark of a list with a dash", name)
			case name == column.Name:
				found[field] = value
			case slices.Contains(column.Aliases, name) && aliased[field] == nil:
				aliased[field] = value
			case strings.HasPrefix(name, column.Name+":"):
				return found, l.errorf(key.Line, "%s needs a space after its colon", table.Excerpt(key.Value))
			}
		}
		if _, isNumber := yamlfile.Number(key); isNumber && yamlfile.IsNull(value) {
			return found, l.errorf(key.Line, "%s stands alone after a comma; write decimals with a point", key.Value)
		}
	}
	for field, column := range columns {
		if found[field] == nil {
			found[field] = aliased[field]
		}
		if found[field] == nil && !column.Optional {
			return found, l.errorf(mapping.Line, "%s is missing; %s", column.Name, yamlForms)
		}
	}
	return found, nil
}

// noteYaw takes a key that may be the yaw's.
func (l *landmarkList) noteYaw(found *fields, key, value *yaml.Node) {
	switch scale, named := columns[fieldYaw].Titled(key.Value); {
	case strings.HasPrefix(strings.ToLower(key.Value), "yaw:"):
		l.yawFault = cmp.Or(l.yawFault, l.errorf(key.Line, "%s needs a space after its colon", table.Excerpt(key.Value)))
	case !named:
	case scale == 0:
		l.yawFault = cmp.Or(l.yawFault, l.errorf(key.Line, "the unit of %s is not known; give it in rad or deg", table.Excerpt(key.Value)))
	case found[fieldYaw] != nil:
		l.yawFault = cmp.Or(l.yawFault, l.errorf(key.Line, "the yaw is given twice; remove one"))
	default:
		found[fieldYaw], found[yawKey] = value, key
	}
}

// reserve makes room for the first list at once, since growing would add to the peak that the parser's nodes make.
func (l *landmarkList) reserve(count int) {
	if len(l.landmarks) == 0 && count <= MaxLandmarks {
		l.landmarks, l.lines = make([]localization.Landmark, 0, count), make(map[string]int, count)
	}
}

func (l *landmarkList) readList(list *yaml.Node) error {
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
		found, err := l.fieldsOf(item)
		if err != nil {
			return err
		}
		if err := l.addNodes(found); err != nil {
			return err
		}
	}
	return nil
}

func (l *landmarkList) readParallelLists(mapping *yaml.Node) error {
	lists, err := l.fieldsOf(mapping)
	if err != nil {
		return err
	}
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
		if err := l.addNodes(lists.at(i)); err != nil {
			return err
		}
	}
	return nil
}

func (l *landmarkList) addNodes(entry fields) error {
	var v values
	for field := fieldX; field < fieldYaw; field++ {
		value, ok := entry[field], false
		if value == nil || columns[field].Optional && yamlfile.IsNull(value) {
			continue
		}
		if v.numbers[field], ok = yamlfile.Number(value); !ok {
			return l.errorf(value.Line, "%s is %s, which is not a number; give metres, such as 1.25", columns[field].Name, yamlfile.Describe(value))
		}
	}
	if value := entry[fieldYaw]; value != nil && !yamlfile.IsNull(value) && l.yawFault == nil {
		yaw, ok := yamlfile.Number(value)
		scale, _ := columns[fieldYaw].Titled(entry[yawKey].Value)
		if l.setYaw(&v, value.Line, yaw*scale, nil); !ok {
			l.yawFault = l.errorf(value.Line, "yaw is %s, which is not a number", yamlfile.Describe(value))
		}
	}
	id := entry[fieldID]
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
