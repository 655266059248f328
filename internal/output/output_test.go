package output

import (
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"landmark_ekf/localization"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var sample = localization.Estimate{
	Stamp: 1700000000_000000007, State: localization.DeadReckoning, Pose: localization.Pose{X: 5400000.25, Y: -0.001, Yaw: math.Pi},
	Covariance: localization.Covariance{{1, 2e-9, 3}, {2e-9, 4, -5}, {3, -5, 6}}, Twist: localization.Twist{Forward: 0.5, Sideways: -1e-9, Turn: -2},
}

func TestRows(t *testing.T) {
	want := "1700000000.000000007,5400000.250000,-0.001000,3.141593,1.000000000e+00,2.000000000e-09,3.000000000e+00," +
		"4.000000000e+00,-5.000000000e+00,6.000000000e+00,0.500000,0.000000,-2.000000,dead reckoning\n"
	if got := string(appendCSV(nil, &sample)); got != want {
		t.Errorf("got  %swant %s", got, want)
	}
	want = "1700000000.000000007 5400000.250000 -0.001000 0.000000 0.000000 0.000000 1.000000 0.000000\n"
	if got := string(appendTUM(nil, &sample)); got != want {
		t.Errorf("got  %swant %s", got, want)
	}
	row := make([]byte, 0, 256)
	if allocations := testing.AllocsPerRun(10, func() { appendCSV(row, &sample) }); allocations > 0 {
		t.Errorf("a row allocates %v times", allocations)
	}
}

func TestNumbersReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.Float64().Draw(t, "value")
		text := string(appendMillionths(nil, ' ', value)[1:])
		if back, err := strconv.ParseFloat(text, 64); err != nil || math.Abs(back-value) > 5e-7+1e-15*math.Abs(value) {
			t.Fatalf("%v was written as %s", value, text)
		}
	})
}

func TestTrajectoryKeepsEveryRowInOrder(t *testing.T) {
	for _, rows := range []int{0, 1, batchRows, 2*batchRows*batchesBehind + 1} {
		path := filepath.Join(t.TempDir(), "poses.csv")
		trajectory, err := CreateTrajectory(path, CSV)
		if err != nil {
			t.Fatal(err)
		}
		want := []byte(csvHeader)
		for i := range rows {
			estimate := localization.Estimate{Stamp: localization.Time(i)}
			trajectory.Add(&estimate)
			want = appendCSV(want, &estimate)
		}
		if err := trajectory.Commit(); err != nil {
			t.Fatal(err)
		}
		trajectory.Discard()
		if got, _ := os.ReadFile(path); string(got) != string(want) {
			t.Errorf("%d rows: got %d bytes, which differ from the %d wanted", rows, len(got), len(want))
		}
	}
}

func TestGuard(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, err := range []error{
		os.MkdirAll("run/bag", 0o777), os.WriteFile("run/bag/a.mcap", nil, 0o666), os.WriteFile("map.csv", nil, 0o666),
		os.Symlink("map.csv", "soft.csv"), os.Link("map.csv", "hard.csv"), os.Symlink("run", "alias"),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	inputs := []string{"run/bag", "run/bag/a.mcap", "map.csv"}
	for outputs, refused := range map[string]bool{
		"out.csv out.tum out": false, "run/bag/poses.csv": false, "run/out.mcap": false, "run/bag2": false,
		"./map.csv": true, "soft.csv": true, "hard.csv": true, "alias/bag/": true, "run": true, ".": true, "run/bag/b.mcap": true,
		"out.csv ./out.csv": true, "run/new.csv alias/new.csv": true, "out/poses.csv out": true,
	} {
		if err := Guard(strings.Fields(outputs), inputs); (err != nil) != refused {
			t.Errorf("%s: %v", outputs, err)
		}
	}
}
