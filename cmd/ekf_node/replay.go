package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"landmark_ekf/internal/check"
	"landmark_ekf/internal/node"
	"landmark_ekf/internal/output"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/replay"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

func init() { addCommand("replay", "Localize a recording.", &replayCommand{}) }

type replayCommand struct {
	Bag    string   `arg:"" help:"A rosbag2 folder, or a .mcap, .db3 or ROS 1 .bag file."`
	Output []string `short:"o" sep:"none" placeholder:"FILE" help:"Write a .csv, .tum, .html or .mcap file, or a rosbag2 folder. May be repeated."`
	Smooth bool     `help:"Give the best poses in hindsight, in place of those that the robot would have published."`
	Truth  string   `placeholder:"FILE|TOPIC" help:"Score the poses against a CSV or TUM file, or a topic of the bag."`
	setupFlags
}

func (*replayCommand) Help() string {
	return `Runs the node over a bag, as fast as it can be read, and sums up what each sensor delivered.

Examples:

  ekf_node replay drive/ -p landmark_map:=landmarks.csv -o report.html
  ekf_node replay drive/ --params-file robot.yaml -o poses.csv --truth /mocap/pose
  ekf_node replay drive.bag --params-file robot.yaml -r odom:=/wheel/odom --smooth -o best.tum`
}

func (c *replayCommand) Validate() error {
	for _, path := range c.Output {
		if _, err := output.FormatOf(path); err != nil {
			return err
		}
	}
	return nil
}

func (c *replayCommand) Run() error {
	set, err := c.load()
	if err != nil {
		return err
	}
	outputs := newReplayOutputs(c.Output, set)
	defer outputs.discard()
	options := replay.Options{Resolve: set.Names.Resolve, Reserved: []string{c.Truth}, Log: noticePrinter(), Progress: os.Stderr}
	outputs.attach(&options)
	var revise func(*localization.Estimate)
	if c.Smooth {
		options.Revise = func(estimate *localization.Estimate) { revise(estimate) }
	}

	// Whatever can fail quickly comes before the work.
	playback, err := replay.Open(c.Bag, set.Setup, options)
	if err != nil {
		return err
	}
	if err := output.Guard(c.Output, c.inputs(set, playback)); err != nil {
		return err
	}
	track, err := c.readTruth(playback)
	if err != nil {
		return err
	}
	if err := outputs.create(playback, track); err != nil {
		return err
	}

	if c.Smooth {
		if revise, err = replay.Hindsight(c.Bag, set.Setup, options); err != nil {
			return err
		}
	}
	if err := playback.Play(); err != nil {
		return err
	}
	playback.Summarize(os.Stdout, &outputs.outcome)
	return c.conclude(set, playback, outputs, track)
}

func (c *replayCommand) inputs(set *params.Set, playback *replay.Playback) []string {
	inputs := slices.Concat(playback.Inputs(), set.Files)
	if c.Truth != "" {
		inputs = append(inputs, c.Truth)
	}
	return inputs
}

func (c *replayCommand) readTruth(playback *replay.Playback) (truth.Track, error) {
	if c.Truth == "" {
		return nil, nil
	}
	if topic := replay.FindTopic(playback.Bag, c.Truth); topic != nil {
		return truth.ReadTopic(playback.Bag, topic)
	}
	track, err := truth.Read(c.Truth)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("--truth %s is neither a file nor a topic with messages. The bag holds\n  %s", c.Truth, replay.ListTopics(playback.Bag))
	}
	return track, err
}

func (c *replayCommand) conclude(set *params.Set, playback *replay.Playback, outputs *replayOutputs, track truth.Track) error {
	outcome := &outputs.outcome
	cause := playback.Node.Estimator().Awaiting()
	if outcome.Posed < playback.Elapsed()/2 || outcome.Poses == 0 {
		causes, err := c.causes(set)
		if err != nil {
			return err
		}
		if len(causes) > 0 {
			cause = strings.ToLower(causes[0].Title[:1]) + causes[0].Title[1:]
			fmt.Fprint(os.Stderr, "\nFor most of the run there is no pose. The checks find:\n\n")
			if err := check.Write(os.Stderr, causes); err != nil {
				return err
			}
		}
	}
	if outcome.Poses == 0 {
		// An empty trajectory must not replace an earlier one, but the report is now most wanted.
		return errors.Join(fmt.Errorf("no pose was published: %s", cause), outputs.commitReports(c.Smooth))
	}
	if track != nil && outcome.Scorer.Score().Poses == 0 {
		return fmt.Errorf("no pose can be compared with %s: the truth runs from %.1f to %.1f s and the poses from %.1f to %.1f s; "+
			"it must be on the bag's clock, with samples at most 0.5 s apart", c.Truth, float64(track[0].Stamp)/1e9,
			float64(track[len(track)-1].Stamp)/1e9, float64(outcome.First.Stamp)/1e9, float64(outcome.Last.Stamp)/1e9)
	}
	if err := outputs.commit(c.Smooth); err != nil {
		return err
	}
	if len(c.Output) > 0 {
		fmt.Fprintln(os.Stderr, "\nWrote", strings.Join(c.Output, ", "))
	}
	return nil
}

// causes returns the errors that check finds, less the lack of a pose itself. It plays the bag again, so that a good run pays nothing.
func (c *replayCommand) causes(set *params.Set) ([]check.Finding, error) {
	findings, _, err := check.Bag(c.Bag, set, replay.Options{Reserved: []string{c.Truth}, Progress: os.Stderr})
	return slices.DeleteFunc(findings, func(f check.Finding) bool { return f.Severity < check.Error || f.Fault == check.MostlyPoseless }), err
}

// noticePrinter returns a log for offline commands. It leaves out the running commentary of a live node,
// and says little of a subject that keeps coming back.
func noticePrinter() func(node.Notice) {
	const perSubject = 3
	type subject struct {
		code   node.Code
		sensor int
	}
	printed := map[subject]int{}
	return func(notice node.Notice) {
		commentary := notice.Code == node.CodeAwaiting || notice.Code == node.CodeSuspect ||
			notice.Level == node.Info && (notice.Code == node.CodeState || notice.Code == node.CodeSilent)
		about := subject{notice.Code, notice.Sensor}
		if commentary || printed[about] == perSubject && notice.Code != replay.CodeDamage {
			return
		}
		printed[about]++
		fmt.Fprintf(os.Stderr, "%s: %s\n", notice.Level, notice.Text)
	}
}
