package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/sim/simbag"
)

func init() {
	addCommand("simulate", "Write a simulated bag, with its map, its truth and its parameters.", &simulateCommand{})
}

type simulateCommand struct {
	Scenario string   `arg:"" help:"The name of a built-in scenario, or a YAML file."`
	Output   string   `short:"o" placeholder:"DIR" help:"The folder to write."`
	Print    bool     `xor:"result" required:"" help:"Print the scenario's YAML instead, to start your own from."`
	Seed     *uint64  `placeholder:"N" help:"Use this seed instead of the scenario's."`
	Duration *float64 `placeholder:"SECONDS" help:"Run for this long instead of the scenario's duration."`
}

func (*simulateCommand) Help() string {
	var help strings.Builder
	help.WriteString("Built-in scenarios:\n\n")
	for _, name := range sim.Names() {
		fmt.Fprintf(&help, "  %-11s%s\n", name, sim.Description(name))
	}
	return help.String() + `
Examples:

  ekf_node simulate warehouse -o run
  ekf_node replay run/bag --params-file run/params.yaml --truth run/truth.csv
  ekf_node simulate room --print > mine.yaml
  ekf_node simulate mine.yaml --seed 7 -o run`
}

func (c *simulateCommand) Validate() error {
	if c.Print == (c.Output != "") {
		return errors.New("give either -o DIR or --print")
	}
	return nil
}

func (c *simulateCommand) Run() error {
	text, err := sim.Text(c.Scenario)
	if err != nil {
		return err
	}
	if c.Print {
		_, err := os.Stdout.Write(text)
		return err
	}
	scenario, err := sim.ParseFile(c.Scenario, text)
	if err != nil {
		return err
	}
	if c.Seed != nil {
		scenario.Seed = *c.Seed
	}
	if c.Duration != nil {
		scenario.Duration = *c.Duration
	}
	discardOnSignal()
	if err := simbag.Write(c.Output, scenario); err != nil {
		return fmt.Errorf("simulating %s: %w", c.Scenario, err)
	}
	in := func(name string) string { return filepath.Join(c.Output, name) }
	fmt.Printf("Wrote %g s to %s. To localize it:\n  ekf_node replay %s --params-file %s --truth %s\n",
		scenario.Duration, c.Output, in(simbag.BagFolder), in(simbag.ParamsFile), in(simbag.TruthFile))
	return nil
}
