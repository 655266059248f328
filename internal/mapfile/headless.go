package mapfile

import (
	"fmt"
	"slices"
	"strings"

	"landmark_ekf/internal/table"
)

// proposeHeader returns an error with the line that a file of bare rows lacks, or nil if it is no such file.
// The columns could be in any order, so the user must confirm the guess.
func proposeHeader(text, path string) error {
	rows, delimiter, line := table.BareRows(text)
	if len(rows) == 0 || len(rows[0]) < fieldZ {
		return nil
	}
	names := []string{"id", "x", "y", "z"}
	// Some grids of markers give each one's size after its id.
	if len(rows) > 1 && len(rows[0]) > len(names) && !slices.ContainsFunc(rows, func(row []string) bool { return len(row) < 2 || row[1] != rows[0][1] }) &&
		strings.Trim(rows[0][1], "0.,") != "" {
		names = slices.Insert(names, 1, "size")
	}
	width := len(slices.MaxFunc(rows, func(a, b []string) int { return len(a) - len(b) }))
	for len(names) < width {
		names = append(names, fmt.Sprint("other", len(names)+1))
	}
	return fmt.Errorf("%s:%d: no header: the first row must name the columns. If they are in this order, add this line above it:\n%s",
		path, line, strings.Join(names[:width], string(delimiter)))
}
