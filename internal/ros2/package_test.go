//go:build ros2

package ros2_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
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
		"launch/sim.launch.py", "launch/sim_nav2.yaml", "launch/nav2.rviz",
		"params/default.yaml", "bags/warehouse/bag/metadata.yaml",
	} {
		if _, err := os.Stat(filepath.Join(share, file)); err != nil {
			t.Error(err)
		}
	}
	state := t.TempDir()
	node := d.startUnit(filepath.Join(prefix, "lib", "systemd", "system", "landmark-ekf@.service"),
		"ROS_SETUP="+filepath.Join(workspace, "install", "local_setup.sh"), "EKF_ARGUMENTS=-r ekf_pose:=amcl_pose",
		"EKF_PARAMS="+filepath.Join(share, "bags", "warehouse", "params.yaml"), "STATE_DIRECTORY="+state)
	d.startPeer().awaitInGraph("publishes /amcl_pose")
	node.awaitLog("Started on")
	node.stop(syscall.SIGTERM)
	if _, err := os.Stat(filepath.Join(state, "state.json")); err != nil {
		t.Error(err)
	}
}

// startUnit runs a systemd unit's shell command, in its environment with some overrides.
func (d *domain) startUnit(path string, overrides ...string) *process {
	d.Helper()
	unit, err := os.ReadFile(path)
	if err != nil {
		d.Fatal(err)
	}
	var script string
	for line := range strings.Lines(strings.ReplaceAll(string(unit), "\\\n", " ")) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), "="); key {
		case "Environment":
			d.env = append(d.env, strings.Trim(value, `"`))
		case "ExecStart":
			script = strings.ReplaceAll(strings.Trim(strings.TrimPrefix(value, "/bin/bash -c "), "'"), "$$", "$")
		}
	}
	d.env = append(d.env, overrides...)
	return d.start("/bin/bash", "-c", script)
}

func TestWithAnOldGoTheBuildSaysHowToGetANewOne(t *testing.T) {
	d := newDomain(t)
	old := filepath.Join(t.TempDir(), "go")
	if err := os.WriteFile(old, []byte("#!/bin/sh\necho go version go1.18.1 linux/amd64\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	said, err := d.command("cmake", "-S", testenv.Root(), "-B", t.TempDir(), "-DGO="+old).CombinedOutput()
	if err == nil || !regexp.MustCompile(`needs Go .* snap install go .*go.dev`).Match(said) {
		t.Errorf("got %v\n%s", err, said)
	}
}
