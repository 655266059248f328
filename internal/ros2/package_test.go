//go:build ros2

package ros2_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"landmark_ekf/internal/testenv"
)

func TestColconInstallsWhereROSLooks(t *testing.T) {
	d := newDomain(t)
	workspace := t.TempDir()
	build := d.command("colcon", "build", "--paths", testenv.Root())
	build.Dir = workspace
	if said, err := build.CombinedOutput(); err != nil {
		t.Fatalf("colcon build: %v\n%s", err, said)
	}
	// ros2 run and ros2 launch ask the same index.
	find := d.command("sh", "-c", `. ./install/local_setup.sh &&
		python3 -c 'import ament_index_python as index; print(index.get_package_prefix("landmark_ekf"))'`)
	find.Dir = workspace
	said, err := find.CombinedOutput()
	if err != nil {
		t.Fatalf("finding the package: %v\n%s", err, said)
	}
	prefix := strings.TrimSpace(string(said))
	share := filepath.Join(prefix, "share", "landmark_ekf")
	for _, file := range []string{
		"launch/robot.launch.py", "launch/bag.launch.py", "launch/demo.launch.py", "launch/nav2.launch.py", "launch/ekf.rviz",
		"params/default.yaml", "bags/warehouse/bag/metadata.yaml",
	} {
		if _, err := os.Stat(filepath.Join(share, file)); err != nil {
			t.Error(err)
		}
	}
	d.start(filepath.Join(prefix, "lib", "landmark_ekf", "ekf_node"), "--params-file", filepath.Join(share, "bags", "warehouse", "params.yaml"))
	d.startPeer().awaitInGraph("publishes /ekf_pose")
}
