// Package mapfile reads and writes landmark maps: CSV, a YAML list of landmarks, or YAML's parallel lists.
// It also reads the lists in other tools' YAML and JSON files, and latitudes and longitudes.
//
// A map that is read has at least one landmark, distinct ids as ID spells them, and finite positions.
// What is written reads back the same, to a micrometre. Errors name the file and the line.
package mapfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"landmark_ekf/internal/table"
	"landmark_ekf/localization"
)

// Limits on a map.
const (
	MaxLandmarks  = 1_000_000
	maxCSVBytes   = 128 << 20
	maxYAMLBytes  = 16 << 20
	maxIDBytes    = 256
	maxCoordinate = 1e8 // m: beyond any place on Earth, in any projection
)

// maxReparsedBytes is the size of the largest YAML map that is parsed again for a line to show. Each parse takes about 50 times that in memory.
const maxReparsedBytes = 4 << 20

var (
	csvLimit  = table.Limit{Bytes: maxCSVBytes, Remedy: "remove the columns that are not needed, or give each site a map of its own"}
	yamlLimit = table.Limit{Bytes: maxYAMLBytes, Remedy: "keep a large map in CSV"}
)

// A landmark's fields, in the order of a CSV file's columns.
const (
	fieldID = iota
	fieldX
	fieldY
	fieldZ
	fieldSigma
	fieldYaw
	fieldCount
)

var columns = [fieldCount]table.Column{
	{Name: "id", Aliases: []string{"landmark_id", "tag_id", "marker_id", "landmark", "tag", "name"}},
	{Name: "x", Aliases: []string{"easting"}, Unit: "m"},
	{Name: "y", Aliases: []string{"northing"}, Unit: "m"},
	{Name: "z", Aliases: []string{"height"}, Unit: "m", Optional: true},
	{Name: "sigma", Unit: "m", Optional: true},
	{Name: "yaw", Unit: "rad", Optional: true, Dispensable: true},
}

// IsYAML reports whether a map of this name is YAML. JSON and GeoJSON are read as YAML, and any other name is CSV.
func IsYAML(path string) bool {
	extension := strings.ToLower(filepath.Ext(path))
	return extension == ".yaml" || extension == ".yml" || extension == ".json" || extension == ".geojson"
}

// Read is Load for a map in metres, without its warnings.
func Read(path string) (*localization.Map, error) {
	landmarks, _, err := Load(path, nil)
	return landmarks, err
}

// Load reads the map at path. Earth is nil where there is no datum. Its warnings name what the file has that is not used.
func Load(path string, earth Projection) (_ *localization.Map, warnings []string, _ error) {
	// The YAML parser's nodes may take most of 1 GB, and the collector would let as much garbage gather beside them.
	const heapLimit = 900 << 20
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), heapLimit)))
	list, err := readList(path, earth)
	if err != nil {
		return nil, nil, err
	}
	if list.yawFault != nil {
		warnings = append(warnings, fmt.Sprintf("%v. No yaw of the map is used", list.yawFault))
	}
	landmarks, err := localization.NewMap(list.landmarks)
	return landmarks, warnings, err
}

// Where returns the place of a landmark in the map at path, as in "map.csv:7", or else the path. It reads the file again.
func Where(path, id string) string {
	// A pipe would wait for another writer.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || IsYAML(path) && info.Size() > maxReparsedBytes {
		return path
	}
	anywhere := func(_, _, _ float64) (x, y, z float64, near bool) { return 0, 0, 0, true }
	if list, err := readList(path, anywhere); err == nil && list.lines[id] > 0 {
		return fmt.Sprintf("%s:%d", path, list.lines[id])
	}
	return path
}

func readList(path string, earth Projection) (*landmarkList, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the landmark map %s: %w", path, fs.ErrNotExist)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	return parse(file, path, earth)
}

func parse(r io.Reader, path string, earth Projection) (*landmarkList, error) {
	list := &landmarkList{path: path, earth: earth, lines: map[string]int{}}
	read := list.readCSV
	if IsYAML(path) {
		read = list.readYAML
	}
	if err := read(r); err != nil {
		return nil, err
	}
	if len(list.landmarks) == 0 {
		return nil, fmt.Errorf("%s: the map has no landmarks", path)
	}
	if list.yawFault != nil {
		for i := range list.landmarks {
			list.landmarks[i].Yaw, list.landmarks[i].HasYaw = 0, false
		}
	}
	return list, nil
}

// landmarkList gathers landmarks from either format, and checks them.
type landmarkList struct {
	path      string
	landmarks []localization.Landmark
	lines     map[string]int // where each id stands
	// yawFault is the first reason to distrust the yaws. It is no error, as a map may have a column of that name for another use.
	yawFault error

	earth                 Projection
	isTagSLAM             bool
	rotations, identities int // that gave a yaw, and how many of them turn nothing
}

// values are a landmark's numbers, by field, in metres and radians.
type values struct {
	numbers [fieldCount]float64
	hasYaw  bool
}

// setYaw takes what reading a yaw gave.
func (l *landmarkList) setYaw(v *values, line int, yaw float64, err error) {
	const mostYaw = 2*math.Pi + 0.02 // a whole turn, rounded up
	if err == nil && math.Abs(yaw) > mostYaw {
		err = l.errorf(line, "yaw is more than a whole turn; give it in radians, or name it yaw (deg)")
	}
	if err == nil {
		v.numbers[fieldYaw], v.hasYaw = yaw, true
	}
	l.yawFault = cmp.Or(l.yawFault, err)
}

func (l *landmarkList) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %s", l.path, line, fmt.Sprintf(format, args...))
}

func (l *landmarkList) add(line int, written string, v values) error {
	id, numbers := ID(written), v.numbers
	first, taken := l.lines[id]
	switch {
	case len(l.landmarks) == MaxLandmarks:
		return l.errorf(line, "the map has more than the limit of %d landmarks; give each site a map of its own", MaxLandmarks)
	case id == "":
		return l.errorf(line, "id is missing")
	case len(id) > maxIDBytes:
		return l.errorf(line, "id %s is longer than the limit of %d bytes; shorten it", table.Excerpt(id), maxIDBytes)
	case !utf8.ValidString(id), strings.ContainsFunc(id, func(r rune) bool { return !unicode.IsGraphic(r) }):
		return l.errorf(line, "id %s has a character that is invisible or not UTF-8; retype it, and save the file as UTF-8", table.Excerpt(id))
	case roundedID.MatchString(id):
		return l.errorf(line, "id %s was rounded by a spreadsheet; format the column as text and enter it again", id)
	case taken:
		return l.errorf(line, "duplicate id %s, first used on line %d; give each landmark its own id", table.Excerpt(id), first)
	case numbers[fieldSigma] < 0:
		return l.errorf(line, "sigma is %g; it cannot be negative", numbers[fieldSigma])
	}
	for field, number := range numbers {
		if !(math.Abs(number) <= maxCoordinate) {
			return l.errorf(line, "%s is %g, beyond the limit of %g m; give it in metres", columns[field].Name, number, maxCoordinate)
		}
	}
	id = strings.Clone(id) // not the whole row
	l.lines[id] = line
	l.landmarks = append(l.landmarks, localization.Landmark{
		ID: id, X: numbers[fieldX], Y: numbers[fieldY], Z: numbers[fieldZ], Sigma: numbers[fieldSigma], Yaw: numbers[fieldYaw], HasYaw: v.hasYaw,
	})
	return nil
}

// writtenFields lists the columns that these landmarks need.
func writtenFields(landmarks []localization.Landmark) []int {
	var z, sigma, yaw bool
	for _, l := range landmarks {
		z, sigma, yaw = z || l.Z != 0, sigma || l.Sigma != 0, yaw || l.HasYaw
	}
	var written []int
	for field, needed := range [...]bool{true, true, true, z || sigma, sigma, yaw} {
		if needed {
			written = append(written, field)
		}
	}
	return written
}

// cell spells a number of a landmark. It is empty for a yaw that the landmark has not got.
func cell(l localization.Landmark, field int) string {
	if field == fieldYaw && !l.HasYaw {
		return ""
	}
	number := [...]float64{fieldX: l.X, l.Y, l.Z, l.Sigma, l.Yaw}[field]
	return strconv.FormatFloat(math.Round(number*1e6)/1e6+0, 'f', -1, 64) // + 0 turns -0 into 0
}
