package yamlfile

import (
	"fmt"
	"strings"
	"testing"

	"landmark_ekf/internal/table"
)

func TestNodesAreCountedInEveryStyle(t *testing.T) {
	for text, nodes := range map[string]int{
		"[0, -1, 2]": 3, "{a, b}": 4, "- {id: 1, x: 2, y: 3}": 7, "- id: 1\n  x: 2\n  y: 3": 7, `[{"a":1},{"a":2}]`: 6, "? a\n? b": 4,
	} {
		if lineOverLimit(text, nodes) != 0 || lineOverLimit(text, nodes-1) != 1+strings.Count(text, "\n") {
			t.Errorf("%q is not counted as %d nodes below its root", text, nodes)
		}
	}
}

func TestEachLimitNamesItsPlace(t *testing.T) {
	list := func(item string, count int) string { return "[" + strings.Repeat(item+",", count) + "]\n" }
	var keys strings.Builder
	for i := range maxDecodedKeys + 1 {
		fmt.Fprintf(&keys, "k%d: 0\n", i)
	}
	for text, want := range map[string]string{
		"a:\n  " + list("0", maxNodes):                            "f.yaml:2: the file has more than the limit of 4500000 keys and values; cut it",
		"a: &a " + list("0", 10_000) + "b: " + list("*a", 10_000): "f.yaml:2: the aliases are beyond the limits",
		"a: &a " + list("0", 1000) + "b: " + list("*a", 1000):     "f.yaml:1: more than the limit of 1000000 keys and values",
		strings.Repeat("[", 200) + strings.Repeat("]", 200):       "f.yaml:1: nested deeper than the limit",
		"a: &a [*a]":   "f.yaml:1: an alias stands within its own anchor",
		keys.String():  "f.yaml:1: a mapping has more than the limit of 1000 keys",
		"a: 1\na: 2\n": `f.yaml:2: the key "a" is also on line 1`,
	} {
		roots, err := Read(strings.NewReader(text), "f.yaml", table.Limit{Bytes: 16 << 20, Remedy: "cut it"})
		if err == nil {
			err = Decode(roots[0], "f.yaml", &struct{}{})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: got %v, want %q", text, err, want)
		}
	}
}
