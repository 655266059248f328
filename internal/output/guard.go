package output

import (
	"fmt"
	"os"
	"path/filepath"
)

// Guard refuses outputs that would replace an input or one another, or that would join an input bag's folder as one of its files.
func Guard(outputs, inputs []string) error {
	for i, path := range outputs {
		format, _ := FormatOf(path)
		for _, input := range inputs {
			if holds(path, input) {
				return fmt.Errorf("-o %s would overwrite the input %s; choose another name", path, input)
			}
			if format == MCAP && same(filepath.Dir(path), input) {
				return fmt.Errorf("-o %s would become part of the bag %s; write it to another folder", path, input)
			}
		}
		for j, other := range outputs {
			if i != j && holds(path, other) {
				return fmt.Errorf("-o %s would overwrite -o %s; give each output a place of its own", path, other)
			}
		}
	}
	return nil
}

// holds reports whether inner is outer, or lies in it.
func holds(outer, inner string) bool {
	for path := realPath(inner); path != filepath.Dir(path); path = filepath.Dir(path) {
		if same(outer, path) {
			return true
		}
	}
	return false
}

func same(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	if errA != nil || errB != nil {
		return realPath(a) == realPath(b)
	}
	return os.SameFile(infoA, infoB)
}

// realPath follows the links in as much of a path as exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	} else if parent := filepath.Dir(filepath.Clean(path)); parent != path {
		path = filepath.Join(realPath(parent), filepath.Base(path))
	}
	absolute, _ := filepath.Abs(path)
	return absolute
}
