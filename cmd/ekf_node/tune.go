package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"

	"landmark_ekf/internal/params"
	"landmark_ekf/internal/replay"
	"landmark_ekf/internal/safefile"
	"landmark_ekf/internal/tune"
)

func init() { addCommand("tune", "Learn noise and calibration from recordings.", &tuneCommand{}) }

type tuneCommand struct {
	Bags   []string `arg:"" name:"bag" help:"Recordings of one robot: rosbag2 folders, or .mcap, .db3 or ROS 1 .bag files."`
	Output string   `short:"o" required:"" placeholder:"FILE" help:"Write the given parameters, with what was learnt, to this YAML file."`
	setupFlags
}

func (*tuneCommand) Help() string {
	return `Needs no ground truth. It reports before and after on data that it did not fit, and changes nothing where that is no better. Drive for a few minutes among the landmarks, with turns both ways and a stop of ten seconds.

Examples:

  ekf_node tune drive/ -p landmark_map:=landmarks.csv -o tuned.yaml
  ekf_node tune monday/ tuesday/ --params-file robot.yaml -o tuned.yaml`
}

func (c *tuneCommand) Validate() error {
	if err := checkParameterFileName(c.Output); err != nil {
		return err
	}
	for i, bag := range c.Bags {
		if slices.ContainsFunc(c.Bags[:i], func(other string) bool { return filepath.Clean(other) == filepath.Clean(bag) }) {
			return fmt.Errorf("%s is named twice, so it would be tested on what it taught", bag)
		}
	}
	return nil
}

func (c *tuneCommand) Run() error {
	set, err := c.load()
	if err != nil {
		return err
	}
	var recorder tune.Recorder
	playbacks, inputs, err := c.open(set, &recorder)
	if err != nil {
		return err
	}
	file, err := createOutput(c.Output, inputs)
	if err != nil {
		return err
	}
	defer file.Discard()
	for _, playback := range playbacks {
		fmt.Fprintln(os.Stderr, "Reading", playback.Path)
		recorder.Restart()
		if err := playback.Play(); err != nil {
			return err
		}
	}
	fmt.Fprintln(os.Stderr, "Learning and testing")
	bar := progressbar.NewOptions(100, progressbar.OptionSetWriter(os.Stderr), progressbar.OptionClearOnFinish(),
		progressbar.OptionSetVisibility(term.IsTerminal(int(os.Stderr.Fd()))))
	result, err := tune.Run(set, recorder.Drives, func(share float64) { _ = bar.Set(int(99 * share)) })
	_ = bar.Finish()
	if err != nil {
		return err
	}
	if err := result.Write(file, filepath.Dir(c.Output), c.title()); err != nil {
		return safefile.Failure(c.Output, err)
	}
	result.Summarize(os.Stdout)
	return commitOutput(file, c.Output)
}

// open connects every bag before any is played, so that a mistake shows at once. It also lists all that will be read.
func (c *tuneCommand) open(set *params.Set, recorder *tune.Recorder) (playbacks []*replay.Playback, inputs []string, err error) {
	options := replay.Options{Resolve: set.Names.Resolve, Log: noticePrinter(), Progress: os.Stderr}
	options.Measurement, options.Restart = recorder.Keep, recorder.Restart
	inputs = slices.Clone(set.Files)
	for _, bag := range c.Bags {
		playback, err := replay.Open(bag, set.Setup, options)
		if err != nil {
			return nil, nil, err
		}
		playbacks, inputs = append(playbacks, playback), append(inputs, playback.Inputs()...)
	}
	return playbacks, inputs, nil
}

func (c *tuneCommand) title() string {
	title := "Written by ekf_node tune, from " + strings.Join(c.Bags, ", ") + "."
	if len(c.Remap) > 0 {
		title += "\nRemaps are not parameters, so give them again: -r " + strings.Join(c.Remap, " -r ")
	}
	return title
}
