//go:build peers

package adapter_test

import (
	"path/filepath"
	"strings"
	"testing"

	"landmark_ekf/internal/testenv"
	"landmark_ekf/internal/truth"
)

func TestEveryDetectorGivesTheSameTrajectory(t *testing.T) {
	dir, ekfNode := t.TempDir(), testenv.Binary(t)
	simulated := filepath.Join(dir, "run")
	run(t, ekfNode, "simulate", "testdata/run.yaml", "-o", simulated)
	run(t, "python3", "testdata/detectors.py", testenv.Root("msgs"), filepath.Join(simulated, "bag"), dir)

	replay := func(bag, example, assignments string) truth.Track {
		output := filepath.Join(dir, "poses.csv")
		args := []string{"replay", filepath.Join(dir, bag), "-o", output}
		if example != "" {
			args = append(args, "--params-file", testenv.Root("params", example))
		}
		args = append(args, "-p", "landmark_map:="+filepath.Join(simulated, "landmarks.csv"), "-p", "initial_pose:=[0,0,0]")
		for assignment := range strings.FieldsSeq(assignments) {
			args = append(args, "-p", "sensors."+assignment)
		}
		run(t, ekfNode, args...)
		return readTrack(t, output)
	}
	tracks := map[string]truth.Track{"mrpt": replay("mrpt", "", "")}
	if rms, _ := distance(t, tracks["mrpt"], readTrack(t, filepath.Join(simulated, "truth.csv"))); rms > 0.05 {
		t.Fatalf("the reference is %.3f m from the truth", rms)
	}

	// Types that tell the estimator the same must give the same poses, but for rounding. Where its task differs (whether
	// a range includes height, no ids, a calibration for each camera), poses may differ by a part of their own error.
	const same, alike = 1e-4, 0.01 // m: at worst, and as a root mean square
	for _, c := range []struct{ bag, sameAs, example, assignments string }{
		{"landmark_msgs", "mrpt", "", ""},
		{"unseen", "mrpt", "", "landmarks.fields.list:=blips landmarks.fields.id:=label landmarks.fields.range:=distance_mm " +
			"landmarks.fields.bearing:=azimuth_deg landmarks.id_prefix:=P landmarks.length_unit:=mm landmarks.angle_unit:=deg landmarks.clockwise:=true"},
		{"aruco", "", "", ""},
		{"mrpt_elevated", "aruco", "", ""},
		{"vision", "aruco", "", ""},
		{"cartographer", "aruco", "", ""},
		{"apriltag_ros1.bag", "aruco", "", ""},
		{"tag_frames", "aruco", "turtlebot3_apriltags.yaml", "landmarks.max_range:=0"},
		{"reflectors", "", "reflectors.yaml", ""},
		{"two_cameras_on_tf", "", "", "landmarks.topic:=/tf"},
		{"two_cameras", "", "", "landmarks.topic:=left second.kind:=landmarks second.topic:=right"},
		{"two_cameras_on_tf", "two_cameras", "", "landmarks.topic:=/tf landmarks.only_frame:=left second.kind:=landmarks second.topic:=/tf second.only_frame:=right"},
	} {
		tracks[c.bag] = replay(c.bag, c.example, c.assignments)
		rms, _ := distance(t, tracks["mrpt"], tracks[c.bag])
		if t.Logf("%-18s %.4f m RMS from mrpt", c.bag, rms); rms > alike {
			t.Errorf("%s gives another trajectory", c.bag)
		}
		if c.sameAs != "" {
			if _, worst := distance(t, tracks[c.sameAs], tracks[c.bag]); worst > same {
				t.Errorf("%s is up to %.6f m from %s", c.bag, worst, c.sameAs)
			}
		}
	}
}
