package mapfile

import (
	"math"
	"slices"
	"strings"
	"testing"

	"landmark_ekf/internal/lineedit"
	"landmark_ekf/internal/table"
	"landmark_ekf/localization"
)

func paste(text lineedit.Text, edits []lineedit.Edit) string {
	lines := strings.Split(string(text), "\n")
	for _, hunk := range text.Hunks(edits, edits) {
		lines = slices.Replace(lines, hunk.First-1, hunk.Last, hunk.Text)
	}
	return strings.Join(lines, "\n")
}

// FuzzEdit checks that the lines which move one landmark and add another, once pasted, do that.
func FuzzEdit(f *testing.F) {
	for _, s := range slices.Concat(sameMap, foreignMaps) {
		f.Add(IsYAML(s.name), s.text)
	}
	f.Add(true, "{id: [1, 7], x: [0], y: []}")
	f.Add(true, "- {id: 7, x: 1, y: 2}")
	f.Add(true, "id:\n- 7\nx:\n- 1\ny:\n- 2")
	f.Add(false, "id,x,y,note\n7,1,2,\"a\nb\"")
	f.Fuzz(func(t *testing.T, isYAML bool, written string) {
		name := map[bool]string{false: "m.csv", true: "m.yaml"}[isYAML]
		text, _ := table.ReadText(strings.NewReader(written), csvLimit)
		editor := Editor{name, lineedit.Text(text)}
		paste(editor.Text, editor.Scale(0.001))
		// The file may have changed since it was loaded, so a bad one must not panic either.
		placed := []localization.Landmark{{ID: "7", X: 12.25, Y: -8.5}, {ID: "new", X: 1, Y: 2}}
		edits := editor.Place(placed...)
		pasted := paste(editor.Text, edits)
		if _, err := parse(strings.NewReader(text), name, flatEarth); err != nil || len(edits) == 0 {
			return
		}
		after, err := parse(strings.NewReader(pasted), name, flatEarth)
		if err != nil {
			t.Fatalf("%q became %q: %v", text, pasted, err)
		}
		for _, want := range placed {
			if !slices.ContainsFunc(after.landmarks, func(l localization.Landmark) bool {
				return l.ID == want.ID && math.Hypot(l.X-want.X, l.Y-want.Y) < 0.01
			}) {
				t.Errorf("%q became %q, which lacks %v", text, pasted, want)
			}
		}
	})
}
