package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"landmark_ekf/internal/ros2/livesim"
	"landmark_ekf/internal/sim"
	"landmark_ekf/internal/sim/simbag"
)

func init() {
	addCommand("simulate", "Write a simulated bag, with its map, its truth and its parameters, or drive the robot live.", &simulateCommand{})
}

type simulateCommand struct {
	Scenario string   `arg:"" help:"The name of a built-in scenario, or a YAML file."`
	Output   string   `short:"o" placeholder:"DIR" help:"The folder to write."`
	Print    bool     `help:"Print the scenario's YAML instead, to start your own from."`
	Seed     *uint64  `placeholder:"N" help:"Use this seed instead of the scenario's."`
	Duration *float64 `placeholder:"SECONDS" help:"Run for this long instead of the scenario's duration."`

	Live       bool     `group:"Live on ROS 2" help:"Be a robot that obeys cmd_vel, until stopped. The folder then gets no bag, but a grid for Nav2."`
	UseSimTime bool     `group:"Live on ROS 2" help:"Keep time by another node's /clock."`
	Remap      []string `group:"Live on ROS 2" short:"r" sep:"none" placeholder:"FROM:=TO" help:"Remap a topic, or set __node or __ns."`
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
  ekf_node simulate mine.yaml --seed 7 -o run
  ekf_node simulate warehouse --live -o run
  ekf_node --ros-args --params-file run/params.yaml`
}

func (c *simulateCommand) Validate() error {
	switch {
	case c.Live && c.Print:
		return errors.New("give either --live or --print")
	case !c.Live && c.Print == (c.Output != ""):
		return errors.New("give either -o DIR or --print, or --live")
	case !c.Live && (c.UseSimTime || len(c.Remap) > 0):
		return errors.New("--use-sim-time and --remap need --live")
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
	} else if c.Live {
		scenario.Duration = sim.Endless
	}
	if c.Live {
		return runOnROS2(func(ctx context.Context) error { return c.runLive(ctx, scenario) }, "leave out --live to write a bag")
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

func (c *simulateCommand) runLive(ctx context.Context, scenario sim.Scenario) error {
	robot, err := sim.NewRobot(scenario)
	if err != nil {
		return fmt.Errorf("simulating %s: %w", c.Scenario, err)
	}
	return livesim.Run(ctx, robot, livesim.Options{Remaps: c.Remap, SimTime: c.UseSimTime, Ready: func() error {
		if c.Output == "" {
			return nil
		}
		if err := simbag.WriteLive(c.Output, robot); err != nil {
			return err
		}
		// sim.launch.py starts the node when it sees this.
		fmt.Printf("To localize the robot:\n  ekf_node --ros-args --params-file %s\n", filepath.Join(c.Output, simbag.ParamsFile))
		return nil
	}})
}
