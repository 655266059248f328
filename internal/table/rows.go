package table

import (
	"encoding/csv"
	"fmt"
	"io"
	"strings"
)

// maxRowBytes bounds a row, since encoding/csv spends some 50 bytes on each cell, even an empty one.
const maxRowBytes = 1 << 20

var errLongRow = fmt.Errorf("the row is longer than the limit of %d MB; put each row on a line of its own, and close every quotation", maxRowBytes>>20)

// rowReader divides text into rows of cells.
type rowReader struct {
	csv        *csv.Reader
	window     window
	start, end int // offsets of the row last read, with its line end
}

func newRowReader(text string, delimiter rune) *rowReader {
	r := &rowReader{window: window{text: text, tabIsSpace: delimiter == ' '}}
	r.csv = csv.NewReader(&r.window)
	r.csv.Comma, r.csv.Comment = delimiter, '#'
	r.csv.FieldsPerRecord, r.csv.ReuseRecord = -1, true
	r.csv.TrimLeadingSpace = delimiter != '\t' // it would swallow empty cells
	return r
}

// read returns the next row, which is valid until the one after.
func (r *rowReader) read() ([]string, error) {
	r.start = r.end
	// Empty lines and comments are no part of the row below them.
	for line := range strings.Lines(r.window.text[r.start:]) {
		if line[0] != '\n' && line[0] != '#' || len(line) > maxRowBytes {
			break
		}
		r.start += len(line)
	}
	r.window.end = r.start + maxRowBytes
	row, err := r.csv.Read()
	r.end = int(r.csv.InputOffset())
	if r.window.overrun { // even where the cut made a syntax error
		return nil, errLongRow
	}
	return row, err
}

// window reads text as far as an end that its owner moves on.
type window struct {
	text       string
	at, end    int
	tabIsSpace bool
	overrun    bool // more was asked for
}

func (w *window) Read(p []byte) (int, error) {
	if w.at == len(w.text) {
		return 0, io.EOF
	}
	if w.overrun = w.at == w.end; w.overrun {
		return 0, errLongRow
	}
	piece := w.text[w.at:min(w.at+len(p), w.end, len(w.text))]
	if w.tabIsSpace {
		piece = strings.ReplaceAll(piece, "\t", " ")
	}
	w.at += len(piece)
	return copy(p, piece), nil
}
