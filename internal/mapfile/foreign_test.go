package mapfile

import (
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"landmark_ekf/localization"
)

// flatEarth has its origin at 45° N, 7° E and 100 m, and 1 km to a degree.
func flatEarth(latitude, longitude, altitude float64) (x, y, z float64, near bool) {
	if !math.IsNaN(altitude) {
		z = altitude - 100
	}
	return 1000 * (longitude - 7), 1000 * (latitude - 45), z, math.Abs(latitude-45) < 1
}

// Each has a tag on a wall that faces along y, and one on the floor with x along x.
var foreignMaps = []sample{
	{"wpilib.json", `{"field": {"length": 8}, "tags": [
	{"ID": 1, "pose": {"translation": {"x": 2, "y": -3, "z": 0.5}, "rotation": {"quaternion": {"W": 0.70710678, "X": 0, "Y": 0, "Z": 0.70710678}}}},
	{"ID": 2, "pose": {"rotation": {"quaternion": {"W": 1, "X": 0, "Y": 0, "Z": 0}}, "translation": {"x": 4, "y": 1, "z": 0}}}]}`},
	{"bundle.yaml", `
standalone_tags: [{id: 9, size: 0.1}]
tag_bundles:
  - name: hall
    layout: [{id: 1, size: 0.2, x: 2, y: -3, z: 0.5, qw: 0, qy: 0.70710678, qz: 0.70710678}, {id: 2, x: 4, y: 1, qw: 1}]`},
	{"tagslam.yaml", `
bodies:
  - hall:
      is_static: true
      pose: {position: {x: 0, y: 0, z: 0}, rotation: {x: 0, y: 0, z: 0}, position_noise: {x: 9, y: 9, z: 9}}
      tags: [{id: 1, pose: {position_noise: {x: 9, y: 9, z: 9}, center: {x: 2, y: -3, z: 0.5}, rotvec: {x: 0, y: 2.22144147, z: 2.22144147}}}]
  - shelf:
      pose: {position: {x: 4, y: 0, z: 0}, rotation: {x: 0, y: 0, z: 1.57079633}}
      tags: [{id: 2, pose: {position: {x: 1, y: 0, z: 0}, rotation: {x: 0, y: 0, z: -1.57079633}}}]
  - robot:
      is_static: false
      tags: [{id: 3, pose: {position: {x: 0, y: 0, z: 1}}}]`},
	{"site.yaml", "Site:\n  name: dock\n  Floors:\n    - Markers:\n        - {Name: 1, Position: [2, -3, 0.5], Yaw_deg: 90}\n        - {Name: 2, pose: {x: 4, y: 1, yaw: 0}}\n"},
	{"m.csv", "Name;Lat (°);Lon (°);Altitude;yaw (deg)\n1;44,9970;7,0020;100,5;90\n2;45,0010;7,0040;;0\n"},
	{"m.csv", "id,latitude,longitude,x,y,z,yaw\n1,0,0,2,-3,0.5,1.5707963\n2,?,?,4,1,0,0\n"},
	{"m.yaml", "- {id: 1, latitude: 44.997, longitude: 7.002, z: 0.5, yaw: 1.5707963}\n- {id: 2, location: {lat: 45.001, lng: 7.004}, yaw: 0}\n"},
	{"m.yaml", "landmarks: {id: [1, 2], lat: [44.997, 45.001], lon: [7.002, 7.004], alt: [100.5, 100], yaw: [1.5707963, 0]}\n"},
	{"m.geojson", `{"type": "FeatureCollection", "crs": {"properties": {"name": "urn:ogc:def:crs:OGC:1.3:CRS84"}}, "features": [
	{"type": "Feature", "properties": {"id": 5}, "geometry": {"type": "LineString", "coordinates": [[7, 45], [7.1, 45]]}},
	{"type": "Feature", "id": 0, "geometry": {"coordinates": [7.002, 44.997, 100.5], "type": "Point"}, "properties": {"id": null, "name": "1", "yaw (deg)": 90}},
	{"type": "Feature", "id": 2, "properties": {"yaw": 0}, "geometry": {"type": "Point", "coordinates": [7.004, 45.001]}}]}`},
}

func TestOtherToolsMaps(t *testing.T) {
	want := []localization.Landmark{{ID: "1", X: 2, Y: -3, Z: 0.5, Yaw: math.Pi / 2, HasYaw: true}, {ID: "2", X: 4, Y: 1, HasYaw: true}}
	for _, s := range foreignMaps {
		got, err := parse(strings.NewReader(s.text), s.name, flatEarth)
		if err != nil {
			t.Errorf("%q: %v", s.text, err)
		} else if diff := cmp.Diff(want, got.landmarks, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
			t.Errorf("%q: %s", s.text, diff)
		}
	}
}

func TestRotationsThatSayNothingGiveNoYaw(t *testing.T) {
	for _, text := range []string{
		"tags: [{id: 1, position: {x: 0, y: 0}, orientation: {x: 0, y: 0, z: 0, w: 1}}]",
		"tags: [{id: 1, position: {x: 0, y: 0}, rotation: {x: 0, y: 0, z: 90}}]",
		"tags: [{id: 1, x: 0, y: 0, orientation: north}]",
	} {
		if got, err := parse(strings.NewReader(text), "m.yaml", nil); err != nil || got.landmarks[0].HasYaw {
			t.Errorf("%s: got %+v and %v", text, got, err)
		}
	}
}

func TestOtherToolsMapsThatNeedAWord(t *testing.T) {
	const point = `"features": [{"type": "Feature", "properties": {}, "geometry": {"type": "Point", "coordinates": [7, 45]}}]}`
	for s, want := range map[sample]string{
		{"m.yaml", "tags: [{id: 1, x: 0, y: 0}]\ngoals: [{id: a, x: 0, y: 0}]"}:  `m.yaml:2: "goals" here and "tags" on line 1`,
		{"m.yaml", "tags:\n- {id: 1, x: 0, y: 0}\n- {id: 2, x: 0}"}:              "m.yaml:3: y is missing",
		{"m.geojson", "{" + point}:                                               "m.geojson:1: id is missing",
		{"m.geojson", `{"crs": {"properties": {"name": "EPSG:3857"}}, ` + point}: "export them in WGS 84",
		{"m.csv", "id,lat,lon\n1,7,45\n"}:                                        "m.csv:2: latitude 7 and longitude 45 are too far from the datum",
		{"m.csv", "id,lat,lon\n1,4503.2,700\n"}:                                  "not on Earth",
		{"m.csv", "Hall 2\n\n1;0,5;2;3\n"}:                                       "m.csv:3: no header: the first row must name the columns. If they are in this order, add this line above it:\nid;x;y;z",
		{"m.txt", "# tags\n1 2 3 4 180 0\n2 3 3 4 180 0 1\n"}:                    "\nid x y z other5 other6 other7",
		{"m.txt", "1\t0.2\t2\t1\t0\n2\t0.2\t4\t1\t0\n"}:                          "\nid\tsize\tx\ty\tz",
		{"m.yaml", "shelf: {position: [5, 5], tags: [{id: 1, x: 0, y: 0}]}"}:     "may or may not be relative",
		{"m.csv", "nr,east,north\n1,2,3\n"}:                                      "line 1 names no column id, x, y",
	} {
		if _, err := parse(strings.NewReader(s.text), s.name, flatEarth); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", s.text, err, want)
		}
	}
	if _, err := parse(strings.NewReader("id,lat,lon\n1,45,7\n"), "m.csv", nil); err == nil || !strings.Contains(err.Error(), "sensors.gnss.datum: [45.0000000, 7.0000000]") {
		t.Errorf("without a datum: %v", err)
	}
}
