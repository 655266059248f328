package table

import (
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/width"
)

// maxHeaderBytes is how far into a file the header must end.
const maxHeaderBytes = 128 << 10

// ErrNoHeader says that no row names the columns that are needed.
var ErrNoHeader = errors.New("no header")

// Column describes a column to look for. Names are in lower case; in the file, case does not matter,
// and a space or a hyphen may stand for an underscore.
type Column struct {
	Name     string
	Aliases  []string // used where Name is absent, the earliest first
	Optional bool
	// Dispensable makes a faulty title no error: the optional column is then absent, and Table.Fault says why.
	Dispensable bool
	// Unit is m, rad, deg or s. A header such as "x (mm)", "x [mm]" or "x_mm" then has its numbers converted.
	Unit string
}

var unitScales = map[string]map[string]float64{
	"m":   {"m": 1, "meter": 1, "meters": 1, "metre": 1, "metres": 1, "mm": 1e-3, "cm": 1e-2, "km": 1e3, "in": 0.0254, "ft": 0.3048},
	"rad": {"rad": 1, "radian": 1, "radians": 1, "deg": math.Pi / 180, "degree": math.Pi / 180, "degrees": math.Pi / 180, "°": math.Pi / 180},
	"deg": {"deg": 1, "degree": 1, "degrees": 1, "°": 1, "dd": 1, "wgs84": 1},
	"s":   {"s": 1, "sec": 1, "seconds": 1, "ms": 1e-3, "us": 1e-6, "µs": 1e-6, "ns": 1e-9},
}

var delimiters = []rune{',', ';', '\t', '|', ' '}

// layout says where the rows are and how they divide.
type layout struct {
	delimiter          rune
	header             []string
	width              int
	places             []int // of each column in a row, or -1
	scales             []float64
	faults             []error // of each dispensable column's title
	offset, linesAbove int     // of the first row
}

// topLines yields the first lines that are not blank, each with a layout that starts at it.
func topLines(text string) iter.Seq2[string, layout] {
	return func(yield func(string, layout) bool) {
		var at layout
		for line := range strings.Lines(text) {
			if at.offset+len(line) > maxHeaderBytes {
				return
			}
			if strings.TrimSpace(line) != "" && !yield(line, at) {
				return
			}
			at.offset += len(line)
			at.linesAbove++
		}
	}
}

func split(line string, delimiter rune) []string {
	row, err := newRowReader(line, delimiter).read()
	if err != nil {
		return nil
	}
	return trimRow(row)
}

// findHeader takes the first row that names the columns. A header inside a comment, as NumPy writes it,
// serves where there is no other.
func findHeader(text string, columns []Column) (layout, error) {
	var commented *layout
	var closest []string
	mostFound, closestLine := -1, 0
	for line, at := range topLines(text) {
		bare := strings.TrimLeft(line, "#%")
		for i, delimiter := range delimiters {
			if i > 0 && !strings.ContainsRune(bare, delimiter) {
				continue
			}
			header := split(bare, delimiter)
			if bare == line && slices.ContainsFunc(header, isNumber) && commented != nil {
				return *commented, nil
			}
			found, err := at.withHeader(header, columns)
			missing := found.missing(columns)
			if count := len(columns) - len(missing); count > mostFound {
				mostFound, closest, closestLine = count, missing, at.linesAbove+1
			}
			if len(missing) > 0 {
				continue
			}
			found.delimiter, found.offset, found.linesAbove = delimiter, at.offset+len(line), at.linesAbove+1
			if bare == line || err != nil {
				return found, err
			}
			commented = &found
			break
		}
	}
	if commented != nil {
		return *commented, nil
	}
	if mostFound < 0 {
		return layout{}, fmt.Errorf("%w: the file is empty, or starts with a line of over %d kB", ErrNoHeader, maxHeaderBytes>>10)
	}
	return layout{}, fmt.Errorf("%w: line %d names no column %s; the first row must name the columns, as in %s",
		ErrNoHeader, closestLine, strings.Join(closest, ", "), strings.Join(required(columns), ","))
}

func required(columns []Column) []string {
	return layout{places: slices.Repeat([]int{-1}, len(columns))}.missing(columns)
}

func (l layout) missing(columns []Column) []string {
	var names []string
	for i, column := range columns {
		if l.places[i] < 0 && !column.Optional {
			names = append(names, column.Name)
		}
	}
	return names
}

// withHeader places the columns. The error matters only if the row proves to be the header.
func (l layout) withHeader(header []string, columns []Column) (layout, error) {
	l.header, l.width = header, len(header)
	l.places, l.scales = slices.Repeat([]int{-1}, len(columns)), slices.Repeat([]float64{1}, len(columns))
	titles := make([]string, len(header))
	for i, cell := range header {
		titles[i] = plainTitle(cell)
	}
	l.faults = make([]error, len(columns))
	var worst error
	for i, column := range columns {
		var fault error
		for _, name := range append([]string{column.Name}, column.Aliases...) {
			name = plainTitle(name)
			for place, title := range titles {
				scale, named := column.scaleOf(title, name)
				bracketed := strings.ContainsAny(header[place], "([")
				switch {
				case !named, scale == 0 && !bracketed:
					continue
				case scale == 0:
					fault = fmt.Errorf("line %d: the unit of column %s is not known; give it in %s", l.linesAbove+1, Excerpt(header[place]), column.Unit)
				case l.places[i] >= 0:
					fault = fmt.Errorf("line %d: two columns are named %s; rename one", l.linesAbove+1, name)
				}
				l.places[i], l.scales[i] = place, scale
			}
			if l.places[i] >= 0 {
				break
			}
		}
		if fault != nil && column.Dispensable {
			l.places[i], l.faults[i] = -1, fault
		} else if fault != nil {
			worst = fault
		}
	}
	return l, worst
}

// Titled reports whether a title, such as "Yaw (deg)", names the column itself, and the factor to its Unit.
// The factor is 0 for a unit in brackets that is not known.
func (c Column) Titled(title string) (scale float64, named bool) {
	scale, named = c.scaleOf(plainTitle(title), c.Name)
	return scale, named && (scale != 0 || strings.ContainsAny(title, "(["))
}

// plainTitle turns "Pos X (mm)" into pos_x_mm.
func plainTitle(cell string) string {
	if strings.Trim(cell, "abcdefghijklmnopqrstuvwxyz0123456789.") == "" { // every row may be tried as the header
		return cell
	}
	words := strings.FieldsFunc(strings.ReplaceAll(strings.ToLower(width.Fold.String(cell)), "°", " °"), func(r rune) bool { return strings.ContainsRune(" \u00a0\n_-/()[]", r) })
	return strings.Join(words, "_")
}

// scaleOf reports whether a title is the name, alone or before one more word. The scale is 0 if that word is no fitting unit.
func (c Column) scaleOf(title, name string) (scale float64, named bool) {
	if title == name {
		return 1, true
	}
	unit, named := strings.CutPrefix(title, name+"_")
	return unitScales[c.Unit][unit], named && c.Unit != "" && !strings.Contains(unit, "_")
}

// findFirstRow takes the first row that has one number for each column.
func findFirstRow(text string, columns []Column) (layout, error) {
	for line, at := range topLines(text) {
		for _, delimiter := range delimiters {
			row := split(line, delimiter)
			if len(row) != len(columns) || !isNumber(row[0]) {
				continue
			}
			at.delimiter, at.width, at.scales = delimiter, len(row), slices.Repeat([]float64{1}, len(row))
			for place := range row {
				at.places = append(at.places, place)
			}
			return at, nil
		}
		if first := split(line, ' '); len(first) > 0 && isNumber(first[0]) {
			break // data, which must not be passed over as a title
		}
	}
	return layout{}, fmt.Errorf("each row must hold %d numbers: %s", len(columns), strings.Join(required(columns), " "))
}

// BareRows returns the first rows of a table that starts with numbers and has no row of names above them, and their first line.
func BareRows(text string) (rows [][]string, delimiter rune, firstLine int) {
	above := ""
	for line, at := range topLines(text) {
		if delimiter != 0 {
			rows = append(rows, split(line, delimiter))
			continue
		}
		for _, d := range []rune{';', '\t', '|', ',', ' '} { // a comma may be a decimal mark
			if row := split(line, d); len(row) > 2 && isNumber(row[1]) && isNumber(row[2]) {
				if len(split(above, d)) >= len(row) {
					return nil, 0, 0
				}
				rows, delimiter, firstLine = [][]string{row}, d, at.linesAbove+1
				break
			}
		}
		above = line
	}
	return slices.DeleteFunc(rows, func(row []string) bool { return len(row) == 0 }), delimiter, firstLine
}
