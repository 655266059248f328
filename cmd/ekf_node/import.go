package main

import (
	"fmt"

	"landmark_ekf/internal/migrate"
	"landmark_ekf/internal/safefile"
)

func init() { addCommand("import", "Convert robot_localization's parameter files.", &importCommand{}) }

type importCommand struct {
	Files  []string `arg:"" name:"file" help:"YAML files of one robot, for ROS 1 or ROS 2: one filter, or two with navsat_transform_node."`
	Output string   `short:"o" required:"" placeholder:"FILE" help:"Write our parameter file here."`
}

func (*importCommand) Help() string {
	return `It lists what it left out and why, here and at the top of the new file. Remaps are not in these files, so compare the topics with your launch file.

Examples:

  ekf_node import ekf.yaml -o robot.yaml
  ekf_node import ekf_odom.yaml ekf_map.yaml navsat.yaml -o robot.yaml`
}

func (c *importCommand) Validate() error { return checkParameterFileName(c.Output) }

func (c *importCommand) Run() error {
	result, err := migrate.Convert(c.Files)
	if err != nil {
		return err
	}
	file, err := createOutput(c.Output, c.Files)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := result.Write(file); err != nil {
		return safefile.Failure(c.Output, err)
	}
	fmt.Print(result.Report())
	return commitOutput(file, c.Output)
}
