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
