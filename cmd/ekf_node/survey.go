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

func init() {
	addCommand("survey", "Build the landmark map from one drive or several.", &surveyCommand{})
}

type surveyCommand struct {
	Bags            []string `arg:"" name:"bag" help:"A rosbag2 folder, or a .mcap, .db3 or ROS 1 .bag file. Several make one map."`
	Output          []string `short:"o" sep:"none" required:"" placeholder:"FILE" help:"Write the map to a .csv or .yaml file, or draw it in an .html file. May be repeated."`
	IgnoreTransform bool     `help:"Leave out the map transform that another localizer put in the bag."`
	setupFlags
}

func (*surveyCommand) Help() string {
	return `Places every landmark that was sighted, with its uncertainty. The map is in the frame of a pose sensor or of the bag's map transform, so that it fits a Nav2 grid. Given a partial or faulty landmark_map, it keeps that frame, adds the new landmarks and corrects the wrong ones. If the result cannot be trusted, it says why, and writes no map.

Examples:

  ekf_node survey drive/ -o landmarks.csv -o survey.html
  ekf_node survey hall/ dock/ -o landmarks.csv
  ekf_node survey drive/ -p landmark_map:=old.csv -o new.csv
  ekf_node survey drive/ -p "sensors.pose:={topic: /mocap/pose}" -o landmarks.csv`
}

func isPage(path string) bool {
	format, _ := output.FormatOf(path)
	return format == output.HTML
}

func (c *surveyCommand) Validate() error {
	for _, path := range c.Output {
		if !isPage(path) && !slices.Contains([]string{"", ".csv", ".txt", ".yaml", ".yml"}, strings.ToLower(filepath.Ext(path))) {
			return fmt.Errorf("-o %s: a map is a .csv or .yaml file, and its picture an .html file", path)
		}
	}
	return nil
}

func (c *surveyCommand) Run() error {
	set, err := c.load()
	if err != nil {
		return err
	}
	job, err := survey.Open(c.Bags, set.Setup, survey.Options{
		Replay:          replay.Options{Resolve: set.Names.Resolve, Log: noticePrinter(), Progress: os.Stderr},
		IgnoreTransform: c.IgnoreTransform,
	})
	if err != nil {
		return err
	}
	if err := output.Guard(c.Output, nil); err != nil {
		return err
	}
	files := make([]*safefile.File, len(c.Output))
	for i, path := range c.Output {
		if files[i], err = createOutput(path, slices.Concat(job.Inputs(), set.Files)); err != nil {
			return err
		}
		defer files[i].Discard()
	}
	result, distrust := job.Run()
	if result == nil {
		return distrust
	}
	// A map that cannot be trusted is still drawn, since the picture helps to find the cause.
	var written []safefile.Output
	var paths []string
	for i, path := range c.Output {
		switch {
		case isPage(path):
			err = result.WritePage(files[i], distrust)
		case distrust != nil:
			continue
		case mapfile.IsYAML(path):
			err = mapfile.WriteYAML(files[i], result.Map())
		default:
			err = mapfile.WriteCSV(files[i], result.Map())
		}
		if err != nil {
			return safefile.Failure(path, err)
		}
		written, paths = append(written, files[i]), append(paths, path)
	}
	if distrust == nil {
		result.Summarize(os.Stdout)
	}
	if err := safefile.CommitAll(written...); err != nil {
		return err
	}
	if len(paths) > 0 {
		fmt.Fprintln(os.Stderr, "\nWrote", strings.Join(paths, ", "))
	}
	return distrust
}

// createOutput starts a command's output, which must not be among its inputs.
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
