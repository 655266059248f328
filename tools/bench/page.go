package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"strings"

	"landmark_ekf/internal/safefile"
)

// rewritePage replaces the text between <!-- name --> and the next <!-- end -->, for each name.
func rewritePage(path string, blocks map[string]string) error {
	content, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	page := string(content)
	for name, block := range blocks {
		const end = "<!-- end -->"
		start := "<!-- " + name + " -->\n"
		before, rest, opened := strings.Cut(page, start)
		_, after, closed := strings.Cut(rest, end)
		if !opened || !closed {
			return fmt.Errorf("%s has no block named %s", path, name)
		}
		page = before + start + "\n" + block + "\n" + end + after
	}
	return safefile.WriteFile(path, []byte(page))
}

func machine() string {
	processor := runtime.GOARCH
	cpuinfo, _ := os.ReadFile("/proc/cpuinfo")
	if found := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(cpuinfo); found != nil {
		processor = string(found[1])
	}
	return fmt.Sprintf("Measured on %d cores of %s, with %s.\n", runtime.NumCPU(), processor, runtime.Version())
}
