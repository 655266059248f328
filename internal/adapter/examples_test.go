package adapter_test

import (
	"math"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"landmark_ekf/internal/testenv"
	"landmark_ekf/internal/truth"
)

func run(t *testing.T, name string, args ...string) {
	t.Helper()
	if output, err := exec.Command(name, args...).CombinedOutput(); err != nil {
		t.Fatalf("%s %v: %v\n%s", name, args, err, output)
	}
}

// distance returns the root mean square and the largest distance from the poses of one track to another.
func distance(t *testing.T, from, to truth.Track) (rms, worst float64) {
	t.Helper()
	count := 0
	for _, sample := range from {
		if other, ok := to.At(sample.Stamp); ok {
			d := math.Hypot(sample.Pose.X-other.X, sample.Pose.Y-other.Y)
			rms, worst, count = rms+d*d, max(worst, d), count+1
		}
	}
	if count < len(from)*98/100 {
		t.Fatalf("only %d of %d poses are in both tracks", count, len(from))
	}
	return math.Sqrt(rms / float64(count)), worst
}

func readTrack(t *testing.T, path string) truth.Track {
	t.Helper()
	track, err := truth.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	return track
}

// The example with AprilTags needs a bag that only the peers test writes.
func TestTheExampleFilesLocalizeTheirRobots(t *testing.T) {
	for example, c := range map[string]struct {
		scenario, args string
		within         float64 // m, as a root mean square
	}{
		"reflectors.yaml": {"reflectors", "-r reflectors:=landmarks -p landmark_map:=MAP", 0.1},
		"uwb.yaml":        {"beacons", "-r uwb:=landmarks -p landmark_map:=MAP", 0.5},
		"outdoor.yaml":    {"tunnel", "-r imu/data:=imu -r fix:=gnss -p sensors.gnss.datum:=[45,10]", 5},
	} {
		dir, ekfNode := filepath.Join(t.TempDir(), "run"), testenv.Binary(t)
		run(t, ekfNode, "simulate", c.scenario, "--duration", "50", "-o", dir)
		args := []string{"replay", filepath.Join(dir, "bag"), "--params-file", testenv.Root("params", example), "-o", dir + ".csv"}
		for arg := range strings.FieldsSeq(c.args) {
			args = append(args, strings.Replace(arg, "MAP", filepath.Join(dir, "landmarks.csv"), 1))
		}
		run(t, ekfNode, args...)
		poses, want := readTrack(t, dir+".csv"), readTrack(t, filepath.Join(dir, "truth.csv"))
		rms, _ := distance(t, poses, want)
		covered := poses[len(poses)-1].Stamp.Sub(poses[0].Stamp).Seconds()
		if t.Logf("%s: %.3f m over %.0f s", example, rms, covered); rms > c.within || covered < 25 {
			t.Errorf("%s does not localize its robot", example)
		}
	}
}
