package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"landmark_ekf/internal/testenv"
)

func readPage(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// TestTutorial follows the offline steps with the tutorial's own commands and YAML, and wants what it promises.
func TestTutorial(t *testing.T) {
	page := readPage(t, testenv.Root("docs", "tutorial.md"))
	_, offline, _ := strings.Cut(page, "## 2.")
	offline, _, _ = strings.Cut(offline, "## 6.")
	blocks := regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(offline, -1)
	if len(blocks) != 5 {
		t.Fatalf("steps 2 to 5 have %d blocks, want 5", len(blocks))
	}
	topics, survey, mapLine, checkAndReplay, tune := blocks[0][1], blocks[1][1], blocks[2][1], blocks[3][1], blocks[4][1]
	check, replay, _ := strings.Cut(checkAndReplay, "\n")
	script := strings.Join([]string{
		"symlink drive -> $BAG",
		survey, "stdout '^19 landmarks'", "exists survey.html",
		"cp mapped.yaml robot.yaml",
		check, "stdout slipped", "stdout '^No faults'",
		replay, `stdout '^Last pose in map.*\(tracking\)'`, "exists report.html",
		tune, "grep speed_scale tuned.yaml",
		"-- robot.yaml --", topics,
		"-- mapped.yaml --", strings.Replace(topics, "    sensors:", mapLine+"    sensors:", 1),
	}, "\n")
	file := filepath.Join(t.TempDir(), "tutorial.txtar")
	if err := os.WriteFile(file, []byte(script), 0o600); err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{Files: []string{file}, Setup: func(env *testscript.Env) error {
		env.Setenv("BAG", testenv.Root("bags", "warehouse", "bag"))
		return nil
	}})
}
