package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"

	"landmark_ekf/tools/markdown"
)

// rewritePage replaces the named blocks.
func rewritePage(path string, blocks map[string]string) error {
	for name, block := range blocks {
		if err := markdown.WriteBlock(path, name, "\n"+block+"\n"); err != nil {
			return err
		}
	}
	return nil
}

func machine() string {
	processor := runtime.GOARCH
	cpuinfo, _ := os.ReadFile("/proc/cpuinfo")
	if found := regexp.MustCompile(`model name\s*: (.*)`).FindSubmatch(cpuinfo); found != nil {
		processor = string(found[1])
	}
	return fmt.Sprintf("Measured on %d cores of %s, with %s.\n", runtime.NumCPU(), processor, runtime.Version())
}
