package statefile_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/node/memory"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/statefile"
	"landmark_ekf/localization"
)

const path = "kept/state.json"

var sample = node.Memory{
	Calibration: []localization.Learnt{
		{Sensor: 0, Name: "speed_scale", Value: 1.03, Sigma: 0.001},
		{Sensor: 0, Name: "distance_noise", Value: 0.02, IsNoise: true},
		{Sensor: 1, Name: "gyro_bias", Value: 0.004, Sigma: 1e-5},
	},
	Pose: &memory.Pose{
		Stamp: 1_800_000_000_123_456_789, MapFromBase: localization.Pose{X: 1, Y: 2, Yaw: 3}, Covariance: localization.Covariance{{1}, {1: 2}, {2: 3}},
		Twist: localization.Twist{Forward: 0.5}, HasOdometry: true, OdomFromBase: localization.Pose{X: 4},
	},
	Datum: &memory.Datum{Origin: adapter.GeoPoint{Latitude: 45, Longitude: 7, Altitude: 200}, Yaw: 0.1},
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run is one life of a node.
type run struct {
	node.Store
	set    *params.Set
	finish func()
	log    string
}

func attach(assignments ...string) (*run, error) {
	args := params.Arguments{Sources: []params.Source{{Assignment: "landmark_map:=a.csv"}, {Assignment: "state_file:=" + path}}}
	for _, assignment := range assignments {
		args.Sources = append(args.Sources, params.Source{Assignment: assignment})
	}
	set, err := params.Load(args)
	if err != nil {
		return nil, err
	}
	r := &run{set: set}
	options := node.Options{Log: func(n node.Notice) { r.log += n.Text + "\n" }}
	r.finish, err = statefile.Attach(set, &options)
	r.Store = options.Store
	return r, err
}

func start(t *testing.T, assignments ...string) *run {
	t.Helper()
	r, err := attach(assignments...)
	check(t, err)
	return r
}

// restart returns what a new run recalls, and what it says.
func restart(t *testing.T, assignments ...string) (node.Memory, string) {
	t.Helper()
	r := start(t, assignments...)
	r.finish()
	return r.Recall(), r.log
}

func (r *run) keepSample() error {
	m := sample
	m.Map = r.set.Setup.Estimator.Map
	return r.Keep(m)
}

// prepare moves to a folder with two maps, and a state file of the first.
func prepare(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	check(t, os.WriteFile("a.csv", []byte("id,x,y\n1,2,3\n"), 0o600))
	check(t, os.WriteFile("b.csv", []byte("id,x,y\n1,2,4\n"), 0o600))
	r := start(t)
	check(t, r.keepSample())
	r.finish()
}

func TestWhatIsKeptComesBack(t *testing.T) {
	prepare(t)
	got, _ := restart(t)
	if diff := cmp.Diff(sample.Pose, got.Pose) + cmp.Diff(sample.Datum, got.Datum); diff != "" || len(got.Calibration) != 3 {
		t.Fatalf("%s%+v", diff, got.Calibration)
	}
	scale, bias := got.Calibration[0], got.Calibration[2]
	if scale.Value != 1.03 || scale.Sigma <= 0.001 || scale.Sigma > 0.02 || bias.Value != 0.004 || bias.Sigma != localization.DefaultIMU().GyroBias.Sigma {
		t.Errorf("got %+v and %+v", scale, bias)
	}
}

func TestWhatIsOfAnotherSetupIsNotUsed(t *testing.T) {
	prepare(t)
	for assignment, want := range map[string]string{
		"landmark_map:=b.csv":               "speed_scale distance_noise gyro_bias",
		"map_frame:=floor2":                 "speed_scale distance_noise gyro_bias",
		"sensors.gnss.datum:=[45, 7]":       "speed_scale distance_noise gyro_bias",
		"sensors.odom.topic:=visual":        "pose gyro_bias",
		"sensors.imu.mount:=[0, 0, 1]":      "pose speed_scale distance_noise",
		"sensors.imu.enabled:=false":        "pose speed_scale distance_noise",
		"sensors.odom.speed_scale:=0.9":     "pose distance_noise gyro_bias",
		"sensors.odom.speed_scale_sigma:=0": "pose distance_noise gyro_bias",
		"self_calibration:=false":           "pose distance_noise",
		"adaptive_noise:=false":             "pose speed_scale gyro_bias",
		"sensors.landmarks.gate:=0.9":       "pose speed_scale distance_noise gyro_bias",
	} {
		m, log := restart(t, assignment)
		var got []string
		if m.Pose != nil {
			got = append(got, "pose")
		}
		for _, learnt := range m.Calibration {
			got = append(got, learnt.Name)
		}
		if strings.Join(got, " ") != want || m.Pose == nil && !strings.Contains(log, "its pose is not used") {
			t.Errorf("%s: got %q, want %q; it said\n%s", assignment, got, want, log)
		}
	}
}

func TestAnUnreadableFileIsNamedAndRenamed(t *testing.T) {
	prepare(t)
	whole, err := os.ReadFile(path)
	check(t, err)
	for i, c := range []struct{ text, why string }{
		{string(whole[:len(whole)/2]), "unexpected end"},
		{"", "unexpected end"},
		{"{}", "states no format"},
		{`{"format": 2, "pose": "elsewhere"}`, "has format 2"},
		{`{"format": 1, "pose": {"in_map": [1e300, 0, 0]}}`, "not a place on Earth"},
		{strings.Repeat(" ", 2<<20), "limit of 1 MB"},
	} {
		check(t, os.WriteFile(path, []byte(c.text), 0o600))
		m, log := restart(t)
		aside := strings.TrimSuffix(fmt.Sprint(path, ".unreadable.", i+1), ".1")
		if kept, err := os.ReadFile(aside); err != nil || string(kept) != c.text || m.Pose != nil || !strings.Contains(log, c.why) || !strings.Contains(log, aside) {
			t.Errorf("%.40q: %v; it said %s", c.text, err, log)
		}
	}
}

func TestAnotherFileIsNeverTakenForTheStateFile(t *testing.T) {
	prepare(t)
	for name, want := range map[string]string{"a.csv": "one of the node's inputs", "kept": "a folder"} {
		if _, err := attach("state_file:=" + name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// writerVariable makes the test program a process that keeps the sample without pause.
const writerVariable = "STATEFILE_TEST_WRITER"

func TestMain(m *testing.M) {
	mode := os.Getenv(writerVariable)
	if mode == "" {
		os.Exit(m.Run())
	}
	r, err := attach()
	if err == nil && mode == "full" { // a write past this size fails as on a full disk
		err = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 100, Max: 100})
	}
	fmt.Println("started")
	for ; err == nil && os.Getppid() != 1; time.Sleep(50 * time.Microsecond) {
		err = r.keepSample()
	}
	fmt.Println(err)
}

func writer(t *testing.T, mode string) *exec.Cmd {
	self, err := os.Executable()
	check(t, err)
	command := exec.CommandContext(t.Context(), self)
	command.Env = append(os.Environ(), writerVariable+"="+mode)
	return command
}

func expectSample(t *testing.T) {
	t.Helper()
	if m, log := restart(t); !cmp.Equal(m.Pose, sample.Pose) {
		t.Fatalf("got %+v; it said %s", m.Pose, log)
	}
}

func TestAKillAtAnyMomentLeavesAFileThatLoads(t *testing.T) {
	prepare(t)
	for i := range 100 {
		command := writer(t, "on")
		said, err := command.StdoutPipe()
		check(t, err)
		check(t, command.Start())
		bufio.NewScanner(said).Scan()
		time.Sleep(time.Duration(i) * 100 * time.Microsecond)
		check(t, command.Process.Kill())
		_ = command.Wait() // it was killed
		expectSample(t)
	}
	prepared := start(t)
	check(t, prepared.keepSample())
	prepared.finish()
	if drafts, _ := filepath.Glob("kept/.*/*"); len(drafts) > 0 {
		t.Errorf("the next run left %q", drafts)
	}
}

func TestAFullDiskLeavesTheLastFileAndIsReported(t *testing.T) {
	prepare(t)
	if said, err := writer(t, "full").Output(); err != nil || !strings.Contains(string(said), "cannot write "+path) {
		t.Fatalf("got %v, %s", err, said)
	}
	expectSample(t)
}
