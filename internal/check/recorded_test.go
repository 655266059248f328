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
		{"tb3-dropouts", "bag", "", "", `longest is 4.3 s`, []string{"warning gaps", "warning gaps", "warning late", "warning late", "warning spikes"}},
		{"husky-gps", "run.bag", "", "", `gravity.*imu.mount: `, []string{"error transform"}},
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
