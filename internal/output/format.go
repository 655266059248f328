// Package output writes what a replay publishes: as CSV, as a TUM trajectory, or as a bag.
//
// Invariants: an output appears whole or not at all, never replaces an input, and has the same bytes for the same replay.
package output

import (
	"fmt"
	"path/filepath"
	"strings"
)

// Format is a kind of output.
type Format uint8

// The formats.
const (
	CSV Format = iota
	TUM
	HTML
	MCAP   // a bare file
	Folder // a rosbag2
)

var extensions = map[string]Format{".csv": CSV, ".tum": TUM, ".html": HTML, ".htm": HTML, ".mcap": MCAP, "": Folder}

// FormatOf picks the format from the name.
func FormatOf(path string) (Format, error) {
	format, known := extensions[strings.ToLower(filepath.Ext(path))]
	if !known || path == "" || path == "-" {
		return 0, fmt.Errorf("-o %s: the name must end in .csv, .tum, .html or .mcap, or in / for a rosbag2 folder", path)
	}
	return format, nil
}
