package params

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/table"
	"landmark_ekf/internal/yamlfile"
)

// Limits on a parameter file. Aliases count each time they are used.
const (
	maxKeys      = 100_000
	maxNameBytes = 1000 // of a dotted name, which also bounds the nesting
)

var fileLimit = table.Limit{Bytes: 4 << 20, Remedy: "give a file of parameters alone, and keep the map in a file of its own"}

// sectionKey holds a node's parameters in a ROS 2 file.
const sectionKey = "ros__parameters"

// entry is one name and value as the user gave it.
type entry struct {
	name   string
	value  *yaml.Node
	origin Origin
	folder string // that a relative path starts from
	// section is the node name or pattern that the entry stands under. It is empty where there is none.
	section string
	toAll   bool // it is a -p that a launch may have given to every node
	repeats int  // the line on which its section gave the name another value, or 0
}

// isShared reports whether the entry is addressed to other nodes too.
func (e entry) isShared() bool { return e.toAll || strings.Contains(path.Base(e.section), "*") }

func (e entry) errorf(format string, args ...any) error {
	return fmt.Errorf("%s: %w", e.origin, fmt.Errorf(format, args...))
}

// flattener turns nested mappings into entries with dotted names.
type flattener struct {
	entries []entry
	keys    int
}

// walk adds the entries at and below a path of keys.
func (f *flattener) walk(at entry, keys []string) error {
	at.name = strings.Join(keys, ".")
	if f.keys++; f.keys > maxKeys || len(at.name) > maxNameBytes {
		return at.errorf("the parameters are beyond the limits of %d keys and %d characters in a dotted name; remove what is not for this node", maxKeys, maxNameBytes)
	}
	if at.value.Kind != yaml.MappingNode || len(at.value.Content) == 0 {
		if len(keys) > 0 {
			f.entries = append(f.entries, at)
		}
		return nil
	}
	for key, value := range yamlfile.Pairs(at.value) {
		below, path := at, append(slices.Clip(keys), key.Value)
		below.value = value
		if at.origin.Line > 0 {
			below.origin.Line = key.Line
		}
		switch {
		case key.Value == sectionKey && len(keys) > 0 && at.section == "":
			below.section, path = strings.Join(keys, "/"), nil
			if value.Kind != yaml.MappingNode && !yamlfile.IsNull(value) {
				return below.errorf("%s must hold name: value pairs, not %s", sectionKey, yamlfile.Describe(value))
			}
		case key.Value == sectionKey:
			return below.errorf("%s must stand directly under a node's name, such as %s:", sectionKey, DefaultNode)
		case strings.HasPrefix(key.Value, "ros") && editDistance(key.Value, sectionKey) <= 3:
			return below.errorf("%s must be spelled %s, with two underscores", table.Excerpt(key.Value), sectionKey)
		}
		if err := f.walk(below, path); err != nil {
			return err
		}
	}
	return nil
}

// readFile returns the entries of every section of a parameter file.
func readFile(name string) ([]entry, error) {
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the parameter file %s: %w", name, fs.ErrNotExist)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	roots, err := yamlfile.Read(file, name, fileLimit)
	if err != nil {
		return nil, err
	}
	folder := filepath.Dir(name)
	if strings.HasPrefix(filepath.Base(name), "launch_params_") {
		folder = "" // ros2 launch wrote its arguments into a temporary folder
	}
	var f flattener
	for _, root := range roots {
		top := entry{value: root, origin: Origin{name, root.Line}, folder: folder}
		if root.Kind != yaml.MappingNode {
			return nil, top.errorf("a parameter file starts with %s: and, indented under it, %s:", DefaultNode, sectionKey)
		}
		if err := f.walk(top, nil); err != nil {
			return nil, err
		}
	}
	markRepeats(f.entries)
	return f.entries, nil
}

// markRepeats finds the names that a section sets twice, where the user surely means only one.
func markRepeats(entries []entry) {
	first := map[[2]string]entry{}
	for i, e := range entries {
		key := [2]string{e.section, e.name}
		if earlier, repeated := first[key]; repeated && e.value.Kind != yaml.MappingNode && !sameValue(earlier.value, e.value) {
			entries[i].repeats = earlier.origin.Line
		}
		first[key] = e
	}
}

func (e entry) repetition() error {
	return e.errorf("%s is also set on line %d; remove one of the two", e.name, e.repeats)
}

func sameValue(a, b *yaml.Node) bool {
	return a == b || a.Kind == b.Kind && a.Value == b.Value &&
		slices.EqualFunc(a.Content, b.Content, func(a, b *yaml.Node) bool { return a.Value == b.Value })
}

// readAssignment returns the entries of [node:]name:=value. There are several if the value is a mapping.
func readAssignment(assignment string, launched bool) ([]entry, error) {
	name, text, _ := strings.Cut(assignment, ":=")
	top := entry{value: parseScalar(text), origin: Origin{Source: "-p " + name}, toAll: launched}
	if node, rest, found := strings.Cut(name, ":"); found {
		top.section, top.toAll, name = "/**/"+node, false, rest
	}
	var f flattener
	err := f.walk(top, []string{strings.ReplaceAll(strings.TrimSpace(name), "/", ".")}) // ROS 1 nests with slashes
	return f.entries, err
}

// readTree returns the entries of a ROS 1 node's private parameters.
func readTree(tree map[string]any) ([]entry, error) {
	top := entry{value: new(yaml.Node), origin: Origin{Source: "the parameter server"}}
	if err := top.value.Encode(tree); err != nil {
		return nil, top.errorf("%w", err)
	}
	var f flattener
	err := f.walk(top, nil)
	return f.entries, err
}
