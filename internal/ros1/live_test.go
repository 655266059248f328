//go:build ros1

package ros1

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"landmark_ekf/internal/testenv"
)

// TestLive runs each script in testdata as a rospy peer, with a master of its own, against a node built with the race detector.
func TestLive(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "landmark_ekf")
	build := exec.Command("go", "build", "-race", "-o", filepath.Join(folder, "ekf_node"), "./cmd/ekf_node")
	build.Dir, build.Env = testenv.Root(), append(os.Environ(), "CGO_ENABLED=1")
	if said, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	for _, name := range []string{"package.xml", "launch", "bags"} {
		if err := os.Symlink(testenv.Root(name), filepath.Join(folder, name)); err != nil {
			t.Fatal(err)
		}
	}
	scripts, _ := filepath.Glob("testdata/test_*.py")
	if len(scripts) == 0 {
		t.Fatal("no scripts")
	}
	for _, script := range scripts {
		t.Run(strings.TrimSuffix(strings.TrimPrefix(script, "testdata/test_"), ".py"), func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
			defer cancel()
			peer := exec.CommandContext(ctx, "/usr/bin/python3", "-B", script) // Debian's ROS is for Debian's Python
			peer.Env = append(os.Environ(), "ROS_PACKAGE_PATH="+folder, "ROS_HOME="+t.TempDir(), "GORACE=halt_on_error=1 atexit_sleep_ms=0")
			peer.WaitDelay = time.Second
			said, err := peer.CombinedOutput()
			t.Logf("%s", said)
			if err != nil {
				t.Error(err)
			}
		})
	}
}
