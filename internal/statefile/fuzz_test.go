package statefile_test

import (
	"os"
	"strings"
	"testing"
)

// FuzzFile checks that no file stops a node, and that one is either left in place or set aside with a warning.
func FuzzFile(f *testing.F) {
	// An edit of a good file keeps its digests, without which nothing is restored.
	f.Add(`"format": 1`, `"format": 2`)
	f.Add("1.03", "1e308")
	f.Add(`"sensors": [`, `"sensors": [null,`)
	f.Add("{", strings.Repeat("[", 20_000))
	f.Fuzz(func(t *testing.T, old, with string) {
		prepare(t)
		good, err := os.ReadFile(path)
		check(t, err)
		check(t, os.WriteFile(path, []byte(strings.Replace(string(good), old, with, 1)), 0o600))
		recalled, log := restart(t)
		if _, err := os.Stat(path); err != nil && (!strings.Contains(log, path+".unreadable") || recalled.Pose != nil) {
			t.Errorf("the file is gone, and the node recalls %+v and says %q", recalled, log)
		}
		for _, learnt := range recalled.Calibration {
			if !(learnt.Sigma >= 0 && learnt.Sigma < 1e9) {
				t.Errorf("restored %+v", learnt)
			}
		}
	})
}
