package adapter_test

import (
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"landmark_ekf/internal/mapfile"
	"landmark_ekf/internal/testenv"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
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

func TestASurveyFromRawScans(t *testing.T) {
	dir, ekfNode := filepath.Join(t.TempDir(), "run"), testenv.Binary(t)
	run(t, ekfNode, "simulate", "testdata/forklift.yaml", "--duration", "30", "-o", dir)
	run(t, ekfNode, "survey", filepath.Join(dir, "bag"), "-o", dir+".csv")
	got, err := mapfile.Read(dir + ".csv")
	want, wantErr := mapfile.Read(filepath.Join(dir, "landmarks.csv"))
	if err != nil || wantErr != nil || len(got.Landmarks()) != len(want.Landmarks()) {
		t.Fatalf("got %v, %v and %v", got, err, wantErr)
	}
	// The survey chooses its own frame, so the maps are compared by the distances within them.
	spans := func(m *localization.Map) (all []float64) {
		for i, a := range m.Landmarks() {
			for _, b := range m.Landmarks()[:i] {
				all = append(all, math.Hypot(a.X-b.X, a.Y-b.Y))
			}
		}
		slices.Sort(all)
		return all
	}
	if diff := cmp.Diff(spans(want), spans(got), cmpopts.EquateApprox(0, 0.015)); diff != "" {
		t.Error(diff)
	}
}

// The example with AprilTags needs a bag that only the peers test writes.
func TestTheExampleFilesLocalizeTheirRobots(t *testing.T) {
	for example, c := range map[string]struct {
		scenario, args string
		within         float64 // m, as a root mean square
	}{
		"reflectors.yaml":       {"reflectors", "-r reflectors:=landmarks -p landmark_map:=MAP", 0.1},
		"laser_reflectors.yaml": {"testdata/forklift.yaml", "-r scan:=landmarks -p landmark_map:=MAP", 0.02},
		"floor_codes.yaml":      {"testdata/floor.yaml", "-r aruco_detections:=landmarks -p landmark_map:=MAP", 0.02},
		"rtk_two_antennas.yaml": {"testdata/hillside.yaml", "-r fix:=gnss -p sensors.gnss.datum:=[45,10]", 0.04},
		"uwb.yaml":              {"beacons", "-r uwb:=landmarks -p landmark_map:=MAP", 0.5},
		"outdoor.yaml":          {"tunnel", "-r imu/data:=imu -r fix:=gnss -p sensors.gnss.datum:=[45,10]", 5},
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
