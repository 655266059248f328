package main

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/params"
	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

// recording is a folder with bag/, start.json, truth.csv, and params.yaml or landmarks.csv.
type recording struct {
	folder string
	track  truth.Track
	point  localization.Pose // on the base, that the truth is of
}

// The folders of recordings: those that every variant runs on, and further robots, whose truth of heading is not used.
const withPoses, withPositions = "truth", "robots"

// findRecordings returns those in one of these folders, in order of name.
func findRecordings(data, folder string) (recordings []recording, err error) {
	files, _ := filepath.Glob(filepath.Join(data, folder, "*", "truth.csv"))
	if len(files) == 0 {
		return nil, fmt.Errorf("no recording in %s has a truth.csv", filepath.Join(data, folder))
	}
	for _, file := range files {
		r, err := readRecording(data, folder, filepath.Base(filepath.Dir(file)))
		if err != nil {
			return nil, err
		}
		if r.name() != wrongScale {
			recordings = append(recordings, r)
		}
	}
	return recordings, nil
}

func readRecording(data, folder, name string) (r recording, err error) {
	r.folder = filepath.Join(data, folder, name)
	if r.track, err = truth.Read(filepath.Join(r.folder, "truth.csv")); err != nil {
		return r, err
	}
	for i := 0; i < len(r.track) && folder == withPositions; i++ {
		r.track[i].Pose.Yaw = math.NaN()
	}
	if text, missing := os.ReadFile(filepath.Join(r.folder, "truth_point.json")); missing == nil {
		err = json.Unmarshal(text, &[]*float64{&r.point.X, &r.point.Y})
	}
	return r, err
}

// wrongScale is a recording whose truth is a tenth too large. It serves only to compare two runs.
const wrongScale = "lego"

// atPoint carries an estimate's position to the point that the truth is of.
func (r recording) atPoint(e localization.Estimate) localization.Estimate {
	if r.point == (localization.Pose{}) {
		return e
	}
	at := e.Pose.Compose(r.point)
	J := mat.NewDense(3, 3, []float64{1, 0, e.Pose.Y - at.Y, 0, 1, at.X - e.Pose.X, 0, 0, 1})
	var moved mat.Dense
	moved.Product(J, mat.NewDense(3, 3, slices.Concat(e.Covariance[0][:], e.Covariance[1][:], e.Covariance[2][:])), J.T())
	for row := range e.Covariance {
		mat.Row(e.Covariance[row][:], row, &moved)
	}
	e.Pose = at
	return e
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
	parameters = slices.Concat([]string{"initial_pose:=" + string(start)}, robotFacts[r.name()], parameters)
	file := filepath.Join(r.folder, "params.yaml")
	if _, err := os.Stat(file); err == nil {
		return loadAfter([]params.Source{{File: file}}, parameters)
	}
	return load(append(parameters, "landmark_map:="+filepath.Join(r.folder, "landmarks.csv"))...)
}

// dataSet is a run of recordings whose names agree up to "-robot".
type dataSet struct {
	name       string
	first, end int
}

func dataSets(recordings []recording) (sets []dataSet) {
	for i, r := range recordings {
		name, _, _ := strings.Cut(r.name(), "-robot")
		if len(sets) == 0 || sets[len(sets)-1].name != name {
			sets = append(sets, dataSet{name: name, first: i})
		}
		sets[len(sets)-1].end = i + 1
	}
	return sets
}
