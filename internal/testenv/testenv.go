// Package testenv gives tests the things that lie outside their package: the repository, the recordings
// in ../shared/data and the built executable. Only tests import it.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// Root returns a path inside the repository.
func Root(elem ...string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(append([]string{filepath.Dir(file), "..", ".."}, elem...)...)
}

// Data returns a path inside the folder of real recordings, and skips the test where that folder is absent.
func Data(t testing.TB, elem ...string) string {
	t.Helper()
	folder := Root("..", "shared", "data")
	if _, err := os.Stat(folder); err != nil {
		t.Skipf("no recordings: %v", err)
	}
	return filepath.Join(append([]string{folder}, elem...)...)
}

// Binary returns the path of ekf_node, built from this tree. The file lives in Go's build cache,
// so all test packages share one link and nothing is left to remove.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var build = sync.OnceValues(func() (string, error) {
	// "go run" keeps the executable in the cache, and with -n names it instead of running it.
	var last string
	for _, args := range [][]string{{"run", "./cmd/ekf_node", "--version"}, {"run", "-n", "./cmd/ekf_node"}} {
		command := exec.Command("go", args...)
		command.Dir, command.Env = Root(), append(os.Environ(), "CGO_ENABLED=0")
		said, err := command.CombinedOutput()
		if err != nil {
			return "", fmt.Errorf("building ekf_node: %w\n%s", err, said)
		}
		last = strings.TrimSpace(string(said))
	}
	path := last[strings.LastIndexByte(last, '\n')+1:]
	_, err := os.Stat(path)
	return path, err
})
