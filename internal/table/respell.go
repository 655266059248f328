package table

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// This file spells rows as the table that is being read would have them.

// Spell writes a number of the column's Unit, to a hundredth, in the table's own unit and decimal mark.
func (t *Table) Spell(column int, value float64) string {
	decimals := 2 // never three, which could be taken for thousands
	if t.scales[column] > 1 {
		decimals = 5
	}
	text := strconv.FormatFloat(value/t.scales[column], 'f', decimals, 64)
	if marks := t.otherMarks(); !marks.point && (marks.comma || t.delimiter == ';') {
		return strings.Replace(text, ".", ",", 1)
	}
	return text
}

// ChangedRow returns the present row with other cells in some columns.
func (t *Table) ChangedRow(cells map[int]string) string { return t.join(t.row, cells) }

// NewRow returns a row with these cells, and the others empty.
func (t *Table) NewRow(cells map[int]string) string { return t.join(make([]string, t.width), cells) }

// RowEnd returns the offset in the text of the end of the present row.
func (t *Table) RowEnd() int {
	return t.offset + len(strings.TrimSuffix(t.body[:t.reader.end], "\n"))
}

// ScaledHeader returns the header's line, and a header that multiplies each column of a Unit by factor.
// It is possible only if some unit has that size.
func (t *Table) ScaledHeader(unit string, factor float64) (line int, header string, possible bool) {
	titles := map[int]string{}
	for i, column := range t.columns {
		if column.Unit != unit || !t.Has(i) {
			continue
		}
		names := slices.Sorted(maps.Keys(unitScales[unit])) // which puts m before metre
		fitting := slices.IndexFunc(names, func(name string) bool { return math.Abs(unitScales[unit][name]/t.scales[i]/factor-1) < 1e-6 })
		if fitting < 0 {
			return 0, "", false
		}
		titles[i] = column.Name + " (" + names[fitting] + ")"
	}
	return t.linesAbove, t.join(t.header, titles), true
}

func (t *Table) join(row []string, cells map[int]string) string {
	row = slices.Clone(row)
	for column, cell := range cells {
		row[t.places[column]] = cell
	}
	for i, cell := range row {
		// Spaces cannot mark off an empty cell, so encoding/csv's writer would lose it.
		if strings.ContainsAny(cell, string(t.delimiter)+"\"\n") || cell == "" && t.delimiter == ' ' {
			row[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
		}
	}
	return strings.Join(row, string(t.delimiter))
}
