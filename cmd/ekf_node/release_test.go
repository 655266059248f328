package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/mapfile"
	"landmark_ekf/internal/params"
)

// released holds what release 95b2949 shipped, and what its tune and survey wrote for "simulate room --duration 40". Never edit it.
const released = "testdata/release-95b2949/"

func TestReleasedParameterFilesLoadWhole(t *testing.T) {
	for _, name := range []string{"tuned", "params/default", "params/outdoor", "params/reflectors", "params/turtlebot3_apriltags", "params/uwb"} {
		file := released + name + ".yaml"
		sources := []params.Source{{File: file}}
		isExample := filepath.Dir(name) == "params"
		if isExample { // it names a map that the user supplies
			sources = append(sources, params.Source{Assignment: "landmark_map:=" + released + "surveyed.csv"})
		}
		set, err := params.Load(params.Arguments{Sources: sources, Offline: true})
		if err != nil || len(set.Warnings) > 0 {
			t.Fatalf("%s: %v, %+v", file, err, set)
		}
		keys, err := params.ReadKeys(file)
		if err != nil || len(keys) == 0 {
			t.Fatalf("%s: %d keys, %v", file, len(keys), err)
		}
		for _, key := range keys {
			text, err := key.As(params.String)
			if isHeading := err == nil && text.IsEmpty(); isHeading || key.Name == params.LandmarkMap {
				continue
			}
			got, _ := set.Get(key.Name)
			if want, err := key.As(got.Value.Type); err != nil || got.Origin != key.Origin || got.Value.YAML() != want.YAML() {
				t.Errorf("%s: %s is %s, want %s (%v)", key.Origin, key.Name, got.Value.YAML(), want.YAML(), err)
			}
		}
	}
}

func TestReleasedSurveysLoadWhole(t *testing.T) {
	type landmark struct {
		ID             string
		X, Y, Z, Sigma float64
	}
	var want struct{ Landmarks []landmark }
	text, err := os.ReadFile(released + "surveyed.yaml")
	if err != nil || yaml.Unmarshal(text, &want) != nil || len(want.Landmarks) != strings.Count(string(text), "id:") {
		t.Fatalf("read %v, %v", want, err)
	}
	for _, name := range []string{"surveyed.csv", "surveyed.yaml"} {
		surveyed, err := mapfile.Read(released + name)
		if err != nil {
			t.Fatal(err)
		}
		var got []landmark
		for _, l := range surveyed.Landmarks() {
			got = append(got, landmark{l.ID, l.X, l.Y, l.Z, l.Sigma})
		}
		if diff := cmp.Diff(want.Landmarks, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}
