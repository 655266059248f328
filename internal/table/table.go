// Package table reads delimited text as people and spreadsheets save it.
//
// Columns are found by name, in any order, under title rows. The delimiter is whichever of comma, semicolon, tab,
// bar or space makes the header readable. Empty rows, rows that start with # and repeated headers are skipped;
// every other row is either returned or an error. Errors name the file and the line.
package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"
)

// Table is a cursor over the rows. Columns are addressed by their place in the list given to Open.
type Table struct {
	name    string
	columns []Column
	layout
	body   string
	reader *rowReader
	row    []string
	line   int
	err    error
	marks  *decimalMarks // found when a number first needs them
}

// Open finds the header that names the columns, in text that ReadText has returned. The name is for messages.
func Open(text, name string, columns ...Column) (*Table, error) {
	return open(text, name, columns, findHeader)
}

// OpenHeadless reads a table whose rows hold exactly the columns given, in that order.
func OpenHeadless(text, name string, columns ...Column) (*Table, error) {
	return open(text, name, columns, findFirstRow)
}

func open(text, name string, columns []Column, find func(text string, columns []Column) (layout, error)) (*Table, error) {
	found, err := find(text, columns)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	t := &Table{name: name, columns: columns, layout: found, body: text[found.offset:]}
	t.reader = newRowReader(t.body, t.delimiter)
	return t, nil
}

// trimRow trims each cell and drops the empty ones at the end.
func trimRow(row []string) []string {
	for i := range row {
		row[i] = strings.TrimSpace(row[i])
	}
	for len(row) > 0 && row[len(row)-1] == "" {
		row = row[:len(row)-1]
	}
	return row
}

// Next moves to the next row. At the end, or after an error, it returns false.
func (t *Table) Next() bool {
	for t.err == nil {
		row, err := t.reader.read()
		if err != nil {
			t.err = t.explain(err)
			break
		}
		line, _ := t.reader.csv.FieldPos(0)
		t.line, t.row = t.linesAbove+line, trimRow(row)
		switch {
		case len(t.row) == 0, strings.HasPrefix(t.row[0], "#"), slices.Equal(t.row, t.header):
		case len(t.row) > t.width:
			t.err = t.Errorf("%d values where the table has %d columns; write decimals with a point, and quote text that holds %q",
				len(t.row), t.width, t.delimiter)
		default:
			return true
		}
	}
	return false
}

func (t *Table) explain(err error) error {
	if errors.Is(err, errLongRow) {
		t.line = t.linesAbove + 1 + strings.Count(t.body[:t.reader.start], "\n")
		return t.Errorf("%w", err)
	}
	var syntax *csv.ParseError
	if !errors.As(err, &syntax) {
		return err
	}
	t.line = t.linesAbove + syntax.StartLine
	return t.Errorf("%w; close the quotation, or remove the mark", syntax.Err)
}

// Err returns the error that stopped Next, if any.
func (t *Table) Err() error {
	if errors.Is(t.err, io.EOF) {
		return nil
	}
	return t.err
}

// Has reports whether the table has this column.
func (t *Table) Has(column int) bool { return t.places[column] >= 0 }

// Fault returns why the header's title for a dispensable column is of no use, or nil.
func (t *Table) Fault(column int) error {
	if t.faults == nil || t.faults[column] == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", t.name, t.faults[column])
}

// Scale returns the factor from the unit that the header states to the column's Unit. Number applies it.
func (t *Table) Scale(column int) float64 { return t.scales[column] }

// Line returns the row's line in the file, from 1.
func (t *Table) Line() int { return t.line }

// Text returns a cell of the row, trimmed. It is empty where the cell or the column is absent.
func (t *Table) Text(column int) string {
	if place := t.places[column]; place >= 0 && place < len(t.row) {
		return t.row[place]
	}
	return ""
}

// Errorf returns an error that names the file and the row's line.
func (t *Table) Errorf(format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", t.name, t.line, fmt.Errorf(format, args...))
}

// Excerpt quotes users' text for a message, shortened.
func Excerpt(text string) string {
	const longest = 60
	if utf8.RuneCountInString(text) > longest {
		return fmt.Sprintf("%.*q…", longest, text)
	}
	return fmt.Sprintf("%q", text)
}
