package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"landmark_ekf/internal/mapfile"
	"landmark_ekf/internal/output"
	"landmark_ekf/internal/replay"
	"landmark_ekf/internal/safefile"
	"landmark_ekf/internal/survey"
)

func init() { addCommand("survey", "Build the landmark map from a drive.", &surveyCommand{}) }

type surveyCommand struct {
	Bag             string `arg:"" help:"A rosbag2 folder, or a .mcap, .db3 or ROS 1 .bag file."`
	Output          string `short:"o" required:"" placeholder:"FILE" help:"Write the map to this .csv or .yaml file."`
	IgnoreTransform bool   `help:"Leave out the map transform that another localizer put in the bag."`
	setupFlags
}

func (*surveyCommand) Help() string {
	return `Places every landmark that was sighted, with its uncertainty. The map is in the frame of a pose sensor or of the bag's map transform, so that it fits a Nav2 grid. Given a partial or faulty landmark_map, it keeps that frame, adds the new landmarks and corrects the wrong ones.

Examples:

  ekf_node survey drive/ -o landmarks.csv
  ekf_node survey drive/ -p landmark_map:=old.csv -o new.csv
  ekf_node survey drive/ -p "sensors.pose:={topic: /mocap/pose}" -o landmarks.csv`
}

func (c *surveyCommand) Validate() error {
	if !slices.Contains([]string{"", ".csv", ".txt", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(c.Output))) {
		return fmt.Errorf("-o %s: a map is a .csv or .yaml file", c.Output)
	}
	return nil
}

func (c *surveyCommand) Run() error {
	set, err := c.load()
	if err != nil {
		return err
	}
	job, err := survey.Open(c.Bag, set.Setup, survey.Options{
		Replay:          replay.Options{Resolve: set.Names.Resolve, Log: noticePrinter(), Progress: os.Stderr},
		IgnoreTransform: c.IgnoreTransform,
	})
	if err != nil {
		return err
	}
	file, err := createOutput(c.Output, slices.Concat(job.Playback.Inputs(), set.Files))
	if err != nil {
		return err
	}
	defer file.Discard()
	result, err := job.Run()
	if err != nil {
		return err
	}
	write := mapfile.WriteCSV
	if mapfile.IsYAML(c.Output) {
		write = mapfile.WriteYAML
	}
	if err := write(file, result.Map()); err != nil {
		return safefile.Failure(c.Output, err)
	}
	result.Summarize(os.Stdout)
	return commitOutput(file, c.Output)
}

// createOutput starts a command's one output, which must not be among its inputs.
func createOutput(path string, inputs []string) (*safefile.File, error) {
	for _, input := range slices.Clone(inputs) { // a bag's index is part of it, even where it is not read
		inputs = append(inputs, filepath.Join(filepath.Dir(input), "metadata.yaml"))
	}
	if err := output.Guard([]string{path}, inputs); err != nil {
		return nil, err
	}
	discardOnSignal()
	return safefile.Create(path)
}

func commitOutput(file *safefile.File, path string) error {
	if err := file.Commit(); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "\nWrote", path)
	return nil
}
