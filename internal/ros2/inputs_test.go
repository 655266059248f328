//go:build ros2

package ros2_test

import (
	"math"
	"os"
	"path/filepath"
	"testing"

	"landmark_ekf/internal/sim/simbag"
	"landmark_ekf/internal/truth"
)

func TestABareLaserOnASlopeWithOdometryOnlyOnTF(t *testing.T) {
	d, dir := newDomain(t), filepath.Join(t.TempDir(), "run")
	const scenario = `
duration: 8
ground: {slope: 0.1}
drive: {moves: [{for: 1}, {for: 7, forward: 0.5, turn: 0.3}]}
landmarks: {scatter: 12, area: {min: {x: -6, y: -6}, max: {x: 6, y: 6}}}
odometry: {only_transform: true, speed_scale: 1.1}
imu: {orientation: true, gyro_scale: -1}
detectors: [{max_range: 20, range_noise: 0.01, laser: {beams: 720, bright: 200, dull: 50, walls: {min: {x: -7, y: -7}, max: {x: 7, y: 7}}}}]`
	if err := os.WriteFile(dir+".yaml", []byte(scenario), 0o600); err != nil {
		t.Fatal(err)
	}
	setUp := []string{"--params-file", filepath.Join(dir, simbag.ParamsFile), "-p", "sensors.odom.topic:=/tf", "-p", "sensors.imu.use:=[tilt, acceleration]",
		"-p", "sensors.compass:={kind: pose, topic: ground_truth, use: [yaw]}"}
	for _, args := range [][]string{{"simulate", dir + ".yaml", "-o", dir}, append([]string{"replay", filepath.Join(dir, simbag.BagFolder), "-o", dir + ".csv"}, setUp...)} {
		if said, err := d.command(d.binary(), args...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", args[0], err, said)
		}
	}
	replayed, err := truth.Read(dir + ".csv")
	if err != nil {
		t.Fatal(err)
	}
	want := replayed[len(replayed)-1]

	d.startNode(append(setUp, "-p", "use_sim_time:=true")...)
	p := d.startPeer()
	p.subscribe("/ekf_pose", poseType, "reliable")
	p.playBag(filepath.Join(dir, simbag.BagFolder))
	got := await(p, "/ekf_pose", func(p pose) bool { return p.Header.Stamp >= int64(want.Stamp)-1000 }).transform().Planar()
	if miss := math.Hypot(got.X-want.Pose.X, got.Y-want.Pose.Y); !(miss < 0.005) {
		t.Errorf("the last pose is %+v, and replay has %+v", got, want.Pose)
	}
}
