package main

import (
	"fmt"
	"os"
	"strings"
)

// An input is a kind of file, made of a head, a number of like entries and a tail.
type input struct {
	what, name        string
	usual             int
	head, entry, tail string // an entry has places for its number, and for two more from 0 to 999
	arguments         func(b *bench, path string) []string
}

func checkMap(_ *bench, path string) []string {
	return []string{"check", "-p", "landmark_map:=" + path, "-p", "sensors.gps.kind:=gnss", "-p", "sensors.gps.datum:=[50.0, 8.0]"}
}

var inputs = []input{
	{"a CSV map of %d", "map.csv", 10_000, "id,x,y\n", "%d,%d.25,%d.5\n", "", checkMap},
	{"latitudes and longitudes of %d", "earth.csv", 10_000, "id,latitude,longitude\n", "%d,50.00%03d,8.00%03d\n", "", checkMap},
	{"a YAML map of %d", "map.yaml", 10_000, "landmarks:\n", "- {id: %d, x: %d.25, y: %d.5}\n", "", checkMap},
	{"another tool's JSON of %d", "tags.json", 10_000, `{"tags": [`,
		`{"ID": %d, "pose": {"translation": {"x": %d, "y": %d, "z": 1}, "rotation": {"quaternion": {"W": 0, "X": 0, "Y": 0, "Z": 1}}}},` + "\n", "null]}", checkMap},
	{"GeoJSON of %d", "map.geojson", 10_000, `{"type": "FeatureCollection", "features": [`,
		`{"type": "Feature", "properties": {"id": %d}, "geometry": {"type": "Point", "coordinates": [8.00%03d, 50.00%03d]}},` + "\n", "null]}", checkMap},
	{"import of %d inputs", "ekf.yaml", 3, "",
		"imu%[1]d: imu_%[2]d_%[3]d\nimu%[1]d_config: [" + strings.Repeat("false, ", 11) + "true, false, false, false]\n", "",
		func(b *bench, path string) []string { return []string{"import", path, "-o", b.path("robot.yaml")} }},
}

// files times the reading of each kind of file at a usual size and at ten times that.
func (b *bench) files() (rows []row, err error) {
	for _, in := range inputs {
		var jobs []job
		for _, size := range []int{in.usual, 10 * in.usual} {
			text, path := []byte(in.head), b.path(fmt.Sprint(size, in.name))
			for i := range size {
				text = fmt.Appendf(text, in.entry, i, i%1000, i/1000)
			}
			if err := os.WriteFile(path, append(text, in.tail...), 0o644); err != nil {
				return nil, err
			}
			jobs = append(jobs, process(b.Binary, in.arguments(b, path)...))
		}
		best, err := b.race(jobs...)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row{fmt.Sprintf(in.what, 10*in.usual), best[1], fmt.Sprint(in.usual), best[0], linearGoal})
	}
	return rows, nil
}
