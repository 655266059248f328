package main

import (
	"io"
	"slices"

	"landmark_ekf/internal/output"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/replay"
	"landmark_ekf/internal/report"
	"landmark_ekf/internal/safefile"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

// replayOutputs is everything that listens to a replay: the summary's outcome, and each -o.
type replayOutputs struct {
	paths []string
	set   *params.Set

	outcome      replay.Outcome
	trajectories []*output.Trajectory
	bags         output.Bags
	recorder     *report.Recorder // nil unless a report is wanted
	reports      []*safefile.File
	files        []safefile.Output // all but the reports
}

func newReplayOutputs(paths []string, set *params.Set) *replayOutputs {
	return &replayOutputs{paths: paths, set: set, bags: output.Bags{Resolve: set.Names.Resolve}}
}

func (o *replayOutputs) has(formats ...output.Format) bool {
	return slices.ContainsFunc(o.paths, func(path string) bool {
		format, _ := output.FormatOf(path)
		return slices.Contains(formats, format)
	})
}

// attach has a replay feed the outputs that create will make.
func (o *replayOutputs) attach(options *replay.Options) {
	if o.has(output.HTML) {
		o.recorder = report.Record(options)
	}
	if o.has(output.MCAP, output.Folder) {
		options.Publisher = &o.bags
	}
	o.outcome.Watch(options)
	options.Estimate = replay.Both(options.Estimate, func(estimate *localization.Estimate) {
		for _, trajectory := range o.trajectories {
			trajectory.Add(estimate)
		}
	})
}

func (o *replayOutputs) create(playback *replay.Playback, track truth.Track) error {
	discardOnSignal()
	o.bags.Now = playback.Now
	if track != nil {
		o.outcome.Scorer = truth.NewScorer(track)
	}
	if o.recorder != nil {
		o.recorder.Watch(playback, track)
	}
	for _, path := range o.paths {
		if err := o.createOne(path); err != nil {
			return err
		}
	}
	return nil
}

func (o *replayOutputs) createOne(path string) error {
	switch format, _ := output.FormatOf(path); format {
	case output.HTML:
		file, err := safefile.Create(path)
		if err != nil {
			return err
		}
		o.reports = append(o.reports, file)
	case output.MCAP, output.Folder:
		writer, err := o.bags.Create(path)
		if err != nil {
			return err
		}
		o.files = append(o.files, writer)
	default:
		trajectory, err := output.CreateTrajectory(path, format)
		if err != nil {
			return err
		}
		o.trajectories, o.files = append(o.trajectories, trajectory), append(o.files, trajectory)
	}
	return nil
}

// commit puts every output in place, or none.
func (o *replayOutputs) commit(smoothed bool) error {
	if err := o.bags.Err(); err != nil {
		return err
	}
	return o.commitReports(smoothed, o.files...)
}

func (o *replayOutputs) commitReports(smoothed bool, others ...safefile.Output) error {
	if o.recorder != nil {
		var copies []io.Writer
		for _, file := range o.reports {
			copies, others = append(copies, file), append(others, file)
		}
		facts := report.Facts{Outcome: &o.outcome, Smoothed: smoothed, Parameters: o.set, Version: buildVersion()}
		if err := o.recorder.Write(io.MultiWriter(copies...), facts); err != nil {
			return err
		}
	}
	return safefile.CommitAll(others...)
}

func (o *replayOutputs) discard() {
	for _, file := range o.files {
		file.Discard()
	}
	for _, file := range o.reports {
		file.Discard()
	}
}
