package check_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"landmark_ekf/internal/testenv"
)

func TestHealthyRecordingsAreQuiet(t *testing.T) {
	for _, run := range must(os.ReadDir(testenv.Data(t, "truth"))) {
		t.Run(run.Name(), func(t *testing.T) {
			t.Parallel()
			file := func(name string) string { return testenv.Data(t, "truth", run.Name(), name) }
			start := strings.TrimSpace(string(must(os.ReadFile(file("start.json")))))
			expect(t, examine(t, file("bag"), load("", "landmark_map:="+file("landmarks.csv"), "initial_pose:="+start)), "")
		})
	}
}

func TestTheFaultsOfFieldRecordingsAreFound(t *testing.T) {
	for _, c := range []struct {
		folder, bag, landmarks, assignment, pattern string
		want                                        []string
	}{
		{"tb3-tags-imu", "bag", "landmarks.yaml", "initial_pose:=[0.03, 0.02, -0.04]", `Landmark 3 disagrees.*base_link`,
			[]string{"error moved-landmark", "warning dead-twist", "warning transform", "warning transform"}},
		{"tb3-tags-spikes", "bag", "landmarks.yaml", "initial_pose:=[-0.11, 0.62, 0.06]", `126 rad/s`, []string{"warning spikes", "warning transform"}},
		{"tb3-gazebo", "bag", "landmarks.csv", "initial_pose:=[-2, -0.5, 0]", `"world"`, []string{"warning transform"}},
		{"tb3-odometry-reset", "bag", "", "", `the first is 1.5 m`, []string{"warning odometry-reset", "warning gaps", "warning gaps", "warning spikes"}},
		{"tb3-dropouts", "bag", "", "", `imu repeats itself.*longest is 4.3 s`, []string{"warning gaps", "warning gaps", "warning late", "warning late", "warning spikes", "error refused"}},
		{"husky-gps", "run.bag", "", "", `gravity.*imu.mount:=`, []string{"error transform"}},
		{"jackal-skid", "run.bag", "", "", `follows the gyro`, []string{"warning wheel-slip"}},
	} {
		t.Run(c.folder, func(t *testing.T) {
			t.Parallel()
			var assignments []string
			if c.landmarks != "" {
				assignments = []string{c.assignment, fmt.Sprint("landmark_map:=", testenv.Data(t, "field", c.folder, c.landmarks))}
			}
			expect(t, examine(t, testenv.Data(t, "field", c.folder, c.bag), load("", assignments...)), c.pattern, c.want...)
		})
	}
}

func TestACompassThatFightsTheFixesIsNamed(t *testing.T) {
	bag := testenv.Data(t, "field", "husky-gps", "run.bag")
	setup := []string{"sensors.imu:={mount: [0, -0.3, 0.52, 1.5708, 0, -1.5708], absolute_yaw: true}", "sensors.gps:={kind: gnss, topic: /fix}"}
	const named = "The compass of sensor imu was set aside"
	findings := examine(t, bag, load("", setup...))
	if !strings.HasPrefix(findings[0].Title, named) {
		t.Fatal(text(findings))
	}
	if after := text(examine(t, bag, load("", append(setup, paste(t, findings[:1])...)...))); strings.Contains(after, "sensor imu was set aside") {
		t.Error(after)
	}
}

func TestReportedCasesGetTheirCause(t *testing.T) {
	for folder, c := range map[string]struct{ want, pattern string }{
		"base-clock-2s":     {"error clock-offset", `odom is 2.00 s behind`},
		"base-clock-5s":     {"error clock-offset", `odom is 5.00 s behind`},
		"silent-kidnap":     {"warning found-elsewhere", `jumped.*5.\d\d m.*t = 1[45].\d s`},
		"zero-range-tags":   {"error refused", `distance of 0.*camera is not calibrated`},
		"zero-stamp-advice": {"error refused", `stamps of sensor imu are zero.*header.stamp`},
	} {
		t.Run(folder, func(t *testing.T) {
			t.Parallel()
			expect(t, examine(t, testenv.Data(t, "cases", folder, "bag"), load(testenv.Data(t, "cases", folder, "params.yaml"))), c.pattern, c.want)
		})
	}
}
