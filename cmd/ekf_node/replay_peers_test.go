//go:build peers

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"landmark_ekf/internal/testenv"
)

// outputOf runs a program in the present folder, and returns its standard output.
func outputOf(t *testing.T, program string, args ...string) string {
	t.Helper()
	var complaints strings.Builder
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stderr = &complaints
	said, err := command.Output()
	if err != nil {
		t.Fatalf("%s %s: %v\n%s", program, args, err, &complaints)
	}
	return string(said)
}

func TestPeersReadReplayOutputs(t *testing.T) {
	t.Chdir(t.TempDir())
	run := testenv.Root("bags", "warehouse")
	replay := []string{"replay", run + "/bag", "--params-file", run + "/params.yaml", "-o", "out.csv", "-o", "out.tum", "-o", "out", "-o", "out.mcap"}
	for _, args := range [][]string{replay, append(slices.Clone(replay), "--smooth")} {
		outputOf(t, "ekf_node", args...)
		outputOf(t, "python3", testenv.Root("cmd", "ekf_node", "testdata", "peers", "read_outputs.py"), "out.csv", "out.tum", "out", "out.mcap")
	}
}

func TestPeersConversionsReplayAlike(t *testing.T) {
	t.Chdir(t.TempDir())
	run := testenv.Root("bags", "warehouse")
	poses := func(bag string) string {
		outputOf(t, "ekf_node", "replay", bag, "--params-file", run+"/params.yaml", "-o", "out.csv")
		text, err := os.ReadFile("out.csv")
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	want := poses(run + "/bag")
	for _, conversion := range [][]string{
		{"--src", run + "/bag", "--dst", "ros1.bag"},
		{"--src", "ros1.bag", "--dst", "ros2-sqlite3", "--dst-storage", "sqlite3"},
		{"--src", "ros1.bag", "--dst", "ros2-mcap", "--dst-storage", "mcap"},
	} {
		outputOf(t, "python3", append([]string{"-m", "rosbags.convert"}, conversion...)...)
		if poses(conversion[3]) != want {
			t.Errorf("%s gives other poses than the bag that it was made from", conversion[3])
		}
	}
}

// The recordings come with a scorer that shares no code with ours.
func TestPeersScoreAsTheSummaryDoes(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"mrclam6-robot1", "woods"} {
		run := testenv.Data(t, "truth", name)
		start, err := os.ReadFile(run + "/start.json")
		if err != nil {
			t.Fatal(err)
		}
		summary := outputOf(t, "ekf_node", "replay", run+"/bag", "-p", "landmark_map:="+run+"/landmarks.csv", "-p", "initial_pose:="+string(start),
			"--truth", run+"/truth.csv", "-o", "out.csv")
		var score struct{ Position, Heading, Spread, In95, Coverage float64 }
		if err := json.Unmarshal([]byte(outputOf(t, "python3", testenv.Data(t, "..", "score.py"), "out.csv", run+"/truth.csv")), &score); err != nil {
			t.Fatal(err)
		}
		for _, figure := range []struct {
			before          string
			want, tolerance float64
		}{
			{"truth, over", 100 * score.Coverage, 0.51}, {"\n  position ", score.Position, 1.1e-4}, {"\n  heading ", score.Heading, 1.1e-4},
			{"claims", score.Spread, 1.1e-4}, {"holds the truth", 100 * score.In95, 0.07},
		} {
			var got float64
			_, after, _ := strings.Cut(summary, figure.before)
			if _, err := fmt.Sscan(after, &got); err != nil || max(got-figure.want, figure.want-got) > figure.tolerance {
				t.Errorf("%s: %s %v, but score.py gives %v", name, figure.before, got, figure.want)
			}
		}
	}
}
