package check

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/lineedit"
	"landmark_ekf/internal/mapfile"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/table"
	"landmark_ekf/internal/yamlfile"
)

// Change is text to paste as it stands: whole lines of a file, with their indentation, or a flag.
type Change struct {
	File string // empty for the command line
	lineedit.Hunk

	edit lineedit.Edit // in File; the hunk is made of it once all findings are known
}

// Instruction says where the text goes.
func (c Change) Instruction() string {
	switch {
	case c.File == "":
		return "At the end of the command line, add"
	case c.Adds():
		return fmt.Sprintf("Below %s:%d, add", c.File, c.Last)
	case c.Last > c.First:
		return fmt.Sprintf("Replace %s:%d-%d with", c.File, c.First, c.Last)
	}
	return fmt.Sprintf("Replace %s:%d with", c.File, c.First)
}

// number rounds to a hundredth, since no finding knows more.
func number(x float64) params.Value { return params.Number(math.Round(100*x)/100 + 0) }

func numbers(list ...float64) params.Value {
	for i, x := range list {
		list[i] = math.Round(1e4*x)/1e4 + 0 // + 0 turns -0 into 0
	}
	return params.Numbers(list...)
}

// change returns what gives a parameter a value, or nothing if the set-up would not load with it.
func (q *inquiry) change(name string, value params.Value) []Change {
	if _, err := q.set.With("check", params.Change{Name: name, Value: value}); err != nil {
		return nil
	}
	if parameter, _ := q.set.Get(name); parameter.Origin.Given() {
		if key, old, _ := q.written(parameter); key != nil {
			if edit, possible := yamlfile.Set(q.text(parameter.Origin.Source), key, old, value.YAML()); possible {
				return []Change{{File: parameter.Origin.Source, edit: edit}}
			}
		}
	} else {
		// ROS 2 takes a dotted name beside nested ones, so one line at the end of the node's section will do.
		for _, other := range slices.Backward(q.set.List()) {
			if _, _, section := q.written(other); section != nil {
				if edit, possible := yamlfile.Append(q.text(other.Origin.Source), section, name+": "+value.YAML()); possible {
					return []Change{{File: other.Origin.Source, edit: edit}}
				}
			}
		}
	}
	return []Change{{Hunk: lineedit.Hunk{Text: "-p " + shellWord(name+":="+value.YAML())}}}
}

func (q *inquiry) changeSensor(sensor int, name string, value params.Value) []Change {
	return q.change(params.SensorParameter(q.name(sensor), name), value)
}

var plainWord = regexp.MustCompile(`^[\w./:=-]+$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// written finds a parameter in its file, with the mapping that holds the node's parameters.
// It follows no alias, since a change there would reach other parameters too.
func (q *inquiry) written(parameter params.Parameter) (key, value, section *yaml.Node) {
	if parameter.Origin.Line == 0 {
		return nil, nil, nil
	}
	var search func(mapping, top *yaml.Node, prefix string)
	search = func(mapping, top *yaml.Node, prefix string) {
		for i := 0; mapping.Kind == yaml.MappingNode && mapping.Anchor == "" && i+1 < len(mapping.Content); i += 2 {
			switch k, v := mapping.Content[i], mapping.Content[i+1]; {
			case k.Value == "ros__parameters":
				search(v, v, "")
			case prefix+k.Value == parameter.Name && k.Line == parameter.Origin.Line:
				key, value, section = k, v, top
			default:
				search(v, top, prefix+k.Value+".")
			}
		}
	}
	text := q.text(parameter.Origin.Source)
	roots, _ := yamlfile.Read(strings.NewReader(string(text)), parameter.Origin.Source, table.Limit{Bytes: int64(len(text))}) // a file that fails has no roots
	for _, root := range roots {
		search(root, root, "")
	}
	return key, value, section
}

// text returns a file of the set-up. It is empty if the file cannot be read a second time, as a pipe cannot.
func (q *inquiry) text(path string) lineedit.Text {
	if _, read := q.texts[path]; !read {
		q.texts[path], _ = lineedit.Read(path)
	}
	return q.texts[path]
}

// changeMap returns the changes that some edits of the map make.
func (q *inquiry) changeMap(edits func(mapfile.Editor) []lineedit.Edit) (changes []Change) {
	for _, edit := range edits(mapfile.Editor{Path: q.mapPath(), Text: q.text(q.mapPath())}) {
		changes = append(changes, Change{File: q.mapPath(), edit: edit})
	}
	return changes
}

// spellChanges turns edits into lines. Where two findings change one line, both show it with both changes.
func (q *inquiry) spellChanges() {
	const longest = 4000 // bytes: more is past pasting
	all := map[string][]lineedit.Edit{}
	for _, f := range q.findings {
		for _, c := range f.Changes {
			all[c.File] = append(all[c.File], c.edit)
		}
	}
	for i := range q.findings {
		f := &q.findings[i]
		if len(f.Changes) == 0 || f.Changes[0].File == "" {
			continue
		}
		var own []lineedit.Edit
		for _, c := range f.Changes {
			own = append(own, c.edit)
		}
		file := f.Changes[0].File
		f.Changes = nil
		for _, hunk := range q.text(file).Hunks(own, all[file]) {
			f.Changes = append(f.Changes, Change{File: file, Hunk: hunk})
		}
		if slices.ContainsFunc(f.Changes, func(c Change) bool { return len(c.Text) > longest }) {
			f.Changes = nil
		}
	}
}
