// Command bench measures ekf_node beside its baselines in one run, and prints the ratios against the goals.
// scripts/bench builds and runs it.
//
// A missed goal is printed and is not a failure, since time depends on the machine. A run that did not do its job is one.
package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/alecthomas/kong"
)

// A part is a group of measurements that can be run alone.
type part struct {
	name string
	run  func(*bench) ([]row, error)
}

var parts = []part{
	{"steps", (*bench).steps},
	{"map", (*bench).mapSize},
	{"search", (*bench).search},
	{"late", (*bench).late},
	{"node", (*bench).node},
	{"worst", (*bench).worst},
	{"replay", (*bench).replay},
	{"memory", (*bench).memory},
	{"images", (*bench).images},
	{"tools", (*bench).tools},
	{"files", (*bench).files},
	{"ros1", (*bench).ros1},
	{"ros2", (*bench).ros2},
}

type bench struct {
	Parts     []string `arg:"" optional:"" help:"Any of ${parts}. The default is all."`
	Write     bool     `help:"Put the tables into docs/speed.md."`
	CPU       bool     `help:"Compare processes by CPU time instead of elapsed time, as a busy machine needs."`
	Recording string   `default:"../shared/data/truth/mrclam6-robot2" help:"Folder with bag/, landmarks.csv and start.json, for the replay part."`
	Binary    string   `required:"" hidden:""`

	work string // a temporary folder
}

func main() {
	if len(os.Args) > 1 && helpers[os.Args[1]] != nil {
		if err := helpers[os.Args[1]](os.Args[2:]); err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
		return
	}
	var b bench
	command := kong.Parse(&b, kong.Name("scripts/bench"), kong.Vars{"parts": fmt.Sprint(partNames())},
		kong.Description("Measure ekf_node beside its baselines."))
	command.FatalIfErrorf(b.run())
}

// helpers are the processes that this program starts copies of itself as.
var helpers = map[string]func(arguments []string) error{helperEcho: echoROS1, helperRawEcho: rawEchoROS1, helperCompare: compareROS1}

func partNames() (names []string) {
	for _, p := range parts {
		names = append(names, p.name)
	}
	return names
}

// Validate is called by kong.
func (b *bench) Validate() error {
	for _, name := range b.Parts {
		if !slices.Contains(partNames(), name) {
			return fmt.Errorf("there is no part %q; the parts are %v", name, partNames())
		}
	}
	return nil
}

func (b *bench) run() error {
	var failures []error
	for _, p := range parts {
		if len(b.Parts) > 0 && !slices.Contains(b.Parts, p.name) {
			continue
		}
		if err := b.runPart(p); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", p.name, err))
		}
	}
	return errors.Join(failures...)
}

func (b *bench) runPart(p part) (err error) {
	if b.work, err = os.MkdirTemp("", "bench-"+p.name); err != nil {
		return err
	}
	defer os.RemoveAll(b.work)
	start := time.Now()
	rows, err := p.run(b)
	if err != nil {
		return err
	}
	fmt.Printf("## %s (%.0f s)\n\n%s\n", p.name, time.Since(start).Seconds(), table(rows))
	if !b.Write {
		return nil
	}
	return rewritePage("docs/speed.md", map[string]string{p.name: table(rows), "machine": machine()})
}
