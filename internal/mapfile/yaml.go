package mapfile

import (
	"bufio"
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

// fields holds the value of each of a landmark's keys, or nil.
type fields [fieldCount]*yaml.Node

// at takes one landmark out of parallel lists.
func (f fields) at(i int) (entry fields) {
	for field, list := range f {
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
		for field, column := range columns {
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
	for field, list := range lists {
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
	var numbers [fieldCount]float64
	for field := fieldX; field < fieldCount; field++ {
		value, ok := entry[field], false
		if value == nil || columns[field].Optional && yamlfile.IsNull(value) {
			continue
		}
		if numbers[field], ok = yamlfile.Number(value); !ok {
			return l.errorf(value.Line, "%s is %s, which is not a number; give metres, such as 1.25", columns[field].Name, yamlfile.Describe(value))
		}
	}
	id := entry[fieldID]
	if id.Kind != yaml.ScalarNode || yamlfile.IsNull(id) {
		return l.errorf(id.Line, "id is %s; give a number or a name", yamlfile.Describe(id))
	}
	return l.add(id.Line, id.Value, numbers)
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
	out, count := bufio.NewWriter(w), writtenFields(landmarks)
	fmt.Fprintln(out, "landmarks:")
	for _, landmark := range landmarks {
		pairs := cells(yamlID(landmark.ID), landmark)[:count]
		for field := range pairs {
			pairs[field] = columns[field].Name + ": " + pairs[field]
		}
		fmt.Fprintf(out, "  - {%s}\n", strings.Join(pairs, ", "))
	}
	return out.Flush()
}
