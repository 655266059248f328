package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"landmark_ekf/internal/testenv"
)

// A pipe that nobody drains holds the replay midway, with its other output half written.
func TestInterruptedReplayLeavesNothing(t *testing.T) {
	folder, pipe := t.TempDir(), filepath.Join(t.TempDir(), "pipe.csv")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	replay := exec.CommandContext(t.Context(), "ekf_node", "replay", testenv.Root("bags", "warehouse", "bag"), "-o", filepath.Join(folder, "out.tum"), "-o", pipe)
	if err := replay.Start(); err != nil {
		t.Fatal(err)
	}
	reader, err := os.Open(pipe) // returns once the replay has begun both outputs
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if drafts, _ := os.ReadDir(folder); len(drafts) != 1 {
		t.Errorf("midway the folder holds %v", drafts)
	}
	if err := replay.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := replay.Wait(); replay.ProcessState.ExitCode() != exitFailed {
		t.Errorf("it ended with %v", err)
	}
	if left, _ := os.ReadDir(folder); len(left) > 0 {
		t.Errorf("it left %v", left)
	}
}

func TestOutputsAreWrittenThoughNobodyReadsTheSummary(t *testing.T) {
	bag := testenv.Root("bags", "warehouse", "bag")
	for command, name := range map[string]string{"replay": "out.csv", "survey": "out.csv", "tune": "out.yaml"} {
		folder := t.TempDir()
		output := filepath.Join(folder, name)
		reader, writer, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		reader.Close()
		run := exec.CommandContext(t.Context(), "ekf_node", command, bag, "--params-file", testenv.Root("bags", "warehouse", "params.yaml"), "-o", output)
		run.Stdout, run.Stderr = writer, writer
		err = run.Run()
		writer.Close()
		if left, _ := os.ReadDir(folder); err != nil || len(left) != 1 || left[0].Name() != filepath.Base(output) {
			t.Errorf("%s: %v, and it left %v", command, err, left)
		}
	}
}
