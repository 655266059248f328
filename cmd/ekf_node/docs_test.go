package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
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

// TestLinks wants each link between the pages to reach a file, and the heading that it names.
func TestLinks(t *testing.T) {
	top, _ := filepath.Glob(testenv.Root("*.md"))
	docs, _ := filepath.Glob(testenv.Root("docs", "*.md"))
	if len(top) == 0 || len(docs) == 0 {
		t.Fatal("found no pages")
	}
	links := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for _, page := range append(top, docs...) {
		for _, link := range links.FindAllStringSubmatch(readPage(t, page), -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", filepath.Base(page), link[1])
			} else if anchor != "" && !slices.Contains(anchors(readPage(t, target)), anchor) {
				t.Errorf("%s links to %s#%s, which is no heading", filepath.Base(page), link[1], anchor)
			}
		}
	}
}

// anchors names a page's headings as GitHub does.
func anchors(page string) []string {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	var names []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}
