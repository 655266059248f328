package params_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/params"
	"landmark_ekf/localization"
)

var sameMap = cmp.Transformer("landmarks", func(m *localization.Map) []localization.Landmark {
	if m == nil {
		return nil
	}
	return m.Landmarks()
})

func checkWrittenFile(t *testing.T, set *params.Set, path string, file params.File) {
	t.Helper()
	var text strings.Builder
	if err := set.Write(&text, file); err != nil {
		t.Fatal(err)
	}
	write(t, path, text.String())
	again, err := loadFlags("--params-file", path)
	if err != nil {
		t.Fatalf("%v in\n%s", err, &text)
	}
	if diff := cmp.Diff(set.Setup, again.Setup, sameMap); diff != "" {
		t.Errorf("%s in\n%s", diff, &text)
	}
}

func TestAWrittenFileLoadsTheSameFromAnotherFolder(t *testing.T) {
	elsewhere := t.TempDir()
	t.Chdir(t.TempDir())
	write(t, "maps/a b.csv", "id,x,y\n1,2,3\n")
	if err := os.Symlink(elsewhere, "out"); err != nil {
		t.Fatal(err)
	}
	set, err := loadFlags("-p", "landmark_map:=maps/a b.csv", "-p", "map_frame:=on", "-p", "initial_pose:=[1,1e-7,0]",
		"-p", "sensors.7:={kind: landmarks, id_prefix: 'tag: #', fields.id: n}")
	if err != nil {
		t.Fatal(err)
	}
	for _, all := range []bool{false, true} {
		file := params.File{Header: "one\ntwo\rhistory: 1", Folder: "out", All: all, Notes: map[string]string{"map_frame": "a\nhistory: 2"}}
		checkWrittenFile(t, set, "out/tuned.yaml", file)
	}
}

func TestTheDefaultFileChangesNothing(t *testing.T) {
	set, err := loadFlags("--params-file", filepath.Join("..", "..", "params", "default.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(node.DefaultSetup(), set.Setup); diff != "" {
		t.Error(diff)
	}
	seen := map[string]bool{}
	for _, p := range set.List() {
		if p.Help == "" || seen[p.Name] {
			t.Errorf("%s has no help, or is declared twice", p.Name)
		}
		seen[p.Name] = true
	}
}
