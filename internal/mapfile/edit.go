package mapfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/lineedit"
	"landmark_ekf/internal/table"
	"landmark_ekf/internal/yamlfile"
	"landmark_ekf/localization"
)

// Editor proposes changes to a map that has been read, in the layout that its file has.
// Its methods return no edit where the file's syntax allows none, as with YAML's anchors, or for a large YAML file.
type Editor struct {
	Path string
	Text lineedit.Text
}

// Place returns the edits that give each landmark this x and y, to a centimetre. One that the map lacks is added.
func (e Editor) Place(landmarks ...localization.Landmark) []lineedit.Edit {
	if IsYAML(e.Path) {
		return e.placeInYAML(landmarks)
	}
	rows, err := table.Open(string(e.Text), e.Path, columns[:]...)
	if err != nil {
		return nil
	}
	place := func(l localization.Landmark) map[int]string {
		return map[int]string{fieldX: rows.Spell(fieldX, l.X), fieldY: rows.Spell(fieldY, l.Y)}
	}
	var edits []lineedit.Edit
	absent, end := slices.Clone(landmarks), 0
	for rows.Next() {
		end = rows.RowEnd()
		if l, found := take(&absent, strings.TrimPrefix(rows.Text(fieldID), textMark)); found {
			edits = append(edits, lineedit.Edit{From: e.Text.Offset(rows.Line(), 1), To: end, Text: rows.ChangedRow(place(l))})
		}
	}
	for _, l := range absent {
		cells := place(l)
		cells[fieldID] = asText(l.ID)
		edits = append(edits, lineedit.Edit{From: end, Text: rows.NewRow(cells), NewLine: true})
	}
	return edits
}

// take removes from a list the landmark whose id is written so.
func take(landmarks *[]localization.Landmark, written string) (l localization.Landmark, found bool) {
	id := ID(written)
	i := slices.IndexFunc(*landmarks, func(l localization.Landmark) bool { return l.ID == id })
	if i < 0 {
		return l, false
	}
	l = (*landmarks)[i]
	*landmarks = slices.Delete(*landmarks, i, i+1)
	return l, true
}

// Scale returns the edits that multiply every length by a factor: a CSV file's header, or each number of a short YAML file.
func (e Editor) Scale(factor float64) []lineedit.Edit {
	const longest = 50 // landmarks: nobody pastes more
	if IsYAML(e.Path) {
		entries, _ := e.yamlEntries()
		if len(entries) > longest {
			return nil
		}
		var edits yamlEdits
		for _, entry := range entries {
			for field, value := range entry.values {
				if value == nil || columns[field].Unit != "m" {
					continue
				}
				if length, given := yamlfile.Number(value); given {
					edits.add(yamlfile.Replace(e.Text, value, strconv.FormatFloat(length*factor, 'f', 3, 64)))
				}
			}
		}
		return edits.all()
	}
	rows, err := table.Open(string(e.Text), e.Path, columns[:]...)
	if err != nil {
		return nil
	}
	line, header, possible := rows.ScaledHeader("m", factor)
	if !possible {
		return nil
	}
	return []lineedit.Edit{{From: e.Text.Offset(line, 1), To: e.Text.Offset(line+1, 1) - 1, Text: header}}
}

// yamlEdits are edits that are of use only together.
type yamlEdits struct {
	edits  []lineedit.Edit
	failed bool
}

func (y *yamlEdits) add(edit lineedit.Edit, possible bool) {
	y.edits, y.failed = append(y.edits, edit), y.failed || !possible
}

func (y *yamlEdits) all() []lineedit.Edit {
	if y.failed {
		return nil
	}
	return y.edits
}

// yamlEntries returns the nodes of each landmark, and the last list or mapping of lists that holds them.
// There are none where the file's numbers are not the map's own.
func (e Editor) yamlEntries() (entries []entry, holder *yaml.Node) {
	list := &landmarkList{path: e.Path}
	roots, _ := yamlfile.Read(strings.NewReader(string(e.Text)), e.Path, table.Limit{Bytes: maxReparsedBytes}) // a file that fails has no entries
	for _, root := range roots {
		root, lists, err := list.locate(root)
		switch {
		case len(lists) > 1, len(lists) == 1 && lists[0].body != nil:
			return nil, nil
		case len(lists) == 1:
			root = lists[0].list
		case err != nil || yamlfile.IsNull(root):
			continue
		}
		if holder = root; root.Kind == yaml.SequenceNode {
			for _, item := range root.Content {
				if one, err := list.entryOf(item); err == nil {
					entries = append(entries, one)
				}
			}
		} else if all, err := list.entryOf(root); err == nil {
			for i := range min(len(all.values[fieldID].Content), len(all.values[fieldX].Content), len(all.values[fieldY].Content)) {
				entries = append(entries, all.at(i))
			}
		}
	}
	if slices.ContainsFunc(entries, func(one entry) bool { return one.geographic }) {
		return nil, nil
	}
	return entries, holder
}

func (e Editor) placeInYAML(landmarks []localization.Landmark) []lineedit.Edit {
	entries, holder := e.yamlEntries()
	if holder == nil {
		return nil
	}
	var edits yamlEdits
	metres := func(length float64) string { return strconv.FormatFloat(length, 'f', 2, 64) }
	absent := slices.Clone(landmarks)
	for _, entry := range entries {
		if l, found := take(&absent, entry.values[fieldID].Value); found {
			edits.add(yamlfile.Replace(e.Text, entry.values[fieldX], metres(l.X)))
			edits.add(yamlfile.Replace(e.Text, entry.values[fieldY], metres(l.Y)))
		}
	}
	if len(absent) > 0 && slices.ContainsFunc(entries, func(one entry) bool { return one.nested }) {
		return nil // the tool that the file is for could not read an entry in our form
	}
	for _, l := range absent {
		if holder.Kind == yaml.SequenceNode {
			form := "{id: %s, x: %s, y: %s}"
			if strings.HasSuffix(strings.ToLower(e.Path), ".json") {
				form = `{"id": %s, "x": %s, "y": %s}`
			}
			edits.add(yamlfile.Append(e.Text, holder, fmt.Sprintf(form, yamlID(l.ID), metres(l.X), metres(l.Y))))
			continue
		}
		lists, _ := (&landmarkList{}).entryOf(holder)
		values := map[int]string{fieldID: yamlID(l.ID), fieldX: metres(l.X), fieldY: metres(l.Y)}
		values[fieldYaw] = "null"
		for field, list := range lists.values {
			if list != nil && list.Kind == yaml.SequenceNode {
				edits.add(yamlfile.Append(e.Text, list, cmp.Or(values[field], "0.0")))
			}
		}
	}
	return edits.all()
}
