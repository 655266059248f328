package bag

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func writeWith(t testing.TB, path string, messages []note) error {
	t.Helper()
	w, err := Create(path)
	if err != nil {
		return err
	}
	defer w.Discard()
	ids := map[string]int{}
	for _, topic := range testTopics {
		ids[topic.Name] = w.AddTopic(topic)
	}
	for _, m := range messages {
		if err := w.Write(ids[m.Topic], m.Time, []byte(m.Data)); err != nil {
			return err
		}
	}
	return w.Commit()
}

func TestWrittenBagsReadBackAndRepeat(t *testing.T) {
	messages := recording(1, 6000)
	for name, files := range map[string][]string{"out.mcap": {""}, "out": {storageFile, metadataName}} {
		first, second := filepath.Join(t.TempDir(), name), filepath.Join(t.TempDir(), "other-"+name)
		must(t, writeWith(t, first, messages))
		must(t, writeWith(t, second, messages[:10]))
		must(t, writeWith(t, second, messages)) // replaces our own
		for _, file := range files {
			if !bytes.Equal(contents(t, filepath.Join(first, file)), contents(t, filepath.Join(second, file))) {
				t.Errorf("%s/%s differs between two runs", name, file)
			}
		}
		r := expectAll(t, second, messages)
		for i, topic := range r.Topics() {
			want := testTopics[i]
			want.Encoding, want.Index, want.Count = encodingCDR, i, topic.Count
			if diff := cmp.Diff(want, *topic); diff != "" {
				t.Error(diff)
			}
		}
	}
}

func TestAnEmptyBagCanBeWritten(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	must(t, writeWith(t, path, nil))
	expectAll(t, path, nil)
}

func TestWriterLeavesOthersFilesAlone(t *testing.T) {
	root := t.TempDir()
	recorded := mcapFile(t, recording(1, 10), mcapLayout{})
	ours := filepath.Join(root, "annotated")
	must(t, writeWith(t, ours, nil))
	for output, file := range map[string]string{
		"run.mcap":  "run.mcap",
		"recording": "recording/" + storageFile,
		"thesis":    "thesis/chapter.tex",
		"annotated": "annotated/notes.txt",
		"plain":     "plain",
	} {
		path := save(t, filepath.Join(root, file), recorded)
		err := writeWith(t, filepath.Join(root, output), nil)
		if err == nil || !strings.Contains(err.Error(), "choose another name") {
			t.Errorf("writing over %s: %v", output, err)
		}
		if !bytes.Equal(contents(t, path), recorded) {
			t.Errorf("%s was changed", file)
		}
	}
	if entries, _ := os.ReadDir(root); len(entries) != 5 {
		t.Errorf("left behind: %v", entries)
	}
}
