package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/truth"
)

// recording is a folder with bag/, landmarks.csv, start.json and truth.csv.
type recording struct {
	folder string
	track  truth.Track
}

// findRecordings returns those in the truth/ of a data folder, in order of name.
func findRecordings(folder string) (recordings []recording, err error) {
	files, _ := filepath.Glob(filepath.Join(folder, "truth", "*", "truth.csv"))
	if len(files) == 0 {
		return nil, fmt.Errorf("no recording in %s has a truth.csv", filepath.Join(folder, "truth"))
	}
	for _, file := range files {
		track, err := truth.Read(file)
		if err != nil {
			return nil, err
		}
		recordings = append(recordings, recording{filepath.Dir(file), track})
	}
	return recordings, nil
}

func (r recording) name() string { return filepath.Base(r.folder) }

func (r recording) bag() string { return filepath.Join(r.folder, "bag") }

// robotFacts are given like a mount. The truth of woods is in a frame that is turned from the direction of travel.
var robotFacts = map[string][]string{"woods": {"sensors.odom.slip_angle:=-0.08"}}

// setup returns the set-up with the recording's map and start, and these further arguments of -p.
func (r recording) setup(parameters ...string) (node.Setup, error) {
	start, err := os.ReadFile(filepath.Join(r.folder, "start.json"))
	if err != nil {
		return node.Setup{}, err
	}
	parameters = slices.Concat(robotFacts[filepath.Base(r.folder)], parameters)
	return load(append([]string{"landmark_map:=" + filepath.Join(r.folder, "landmarks.csv"), "initial_pose:=" + string(start)}, parameters...)...)
}

// dataSet is a run of recordings whose names agree up to the first hyphen.
type dataSet struct {
	name       string
	first, end int
}

func dataSets(recordings []recording) (sets []dataSet) {
	for i, r := range recordings {
		name, _, _ := strings.Cut(r.name(), "-")
		if len(sets) == 0 || sets[len(sets)-1].name != name {
			sets = append(sets, dataSet{name: name, first: i})
		}
		sets[len(sets)-1].end = i + 1
	}
	return sets
}
