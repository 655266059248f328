// Package lineedit turns edits of a user's file into whole lines that the user can paste. It writes no file.
package lineedit

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"landmark_ekf/internal/table"
)

// Text is a file's contents, as UTF-8 with \n for its line ends.
type Text string

// maxBytes is the size of the largest file that is read for editing. It is that of a map.
const maxBytes = 128 << 20

// Read reads the file at path, which has been read once before. It refuses a pipe, which would wait for another writer.
func Read(path string) (Text, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is not a file that can be read twice", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := table.ReadText(file, table.Limit{Bytes: maxBytes, Remedy: "edit it by hand"})
	return Text(text), err
}

// Offset returns the place in bytes of a line's character. Both count from 1.
func (t Text) Offset(line, column int) (offset int) {
	for text := range strings.Lines(string(t)) {
		if line--; line == 0 {
			for at := range text {
				if column--; column == 0 {
					return offset + at
				}
			}
			return offset + len(text)
		}
		offset += len(text)
	}
	return offset
}

func (t Text) lineOf(offset int) int { return 1 + strings.Count(string(t[:offset]), "\n") }

func (t Text) lineStart(offset int) int { return 1 + strings.LastIndexByte(string(t[:offset]), '\n') }

func (t Text) lineEnd(offset int) int {
	rest, _, _ := strings.Cut(string(t[offset:]), "\n")
	return offset + len(rest)
}

// Edit replaces the bytes from From up to To. With NewLine, its text is instead a line to add below the one that holds From.
type Edit struct {
	From, To int
	Text     string
	NewLine  bool
}

// Hunk is text to put in place of the lines from First to Last. Where Last is before First, it is added below Last.
type Hunk struct {
	First, Last int
	Text        string
}

// Adds reports whether the hunk replaces no line.
func (h Hunk) Adds() bool { return h.Last < h.First }

// Hunks returns the lines for some edits, the last first, so that pasting one does not renumber the next.
// A line also carries whatever else in all falls on it. So the hunks of different edits never undo each other.
func (t Text) Hunks(some, all []Edit) (hunks []Hunk) {
	inOrder := func(a, b Edit) int { return cmp.Compare(a.From, b.From) }
	all = slices.SortedStableFunc(slices.Values(all), inOrder)
	for _, edit := range slices.SortedStableFunc(slices.Values(some), inOrder) {
		hunk := Hunk{t.lineOf(edit.From) + 1, t.lineOf(edit.From), edit.Text}
		if !edit.NewLine {
			hunk = t.replacement(edit, all)
		}
		switch last := len(hunks) - 1; {
		case last >= 0 && hunks[last].Adds() == hunk.Adds() && hunks[last].Last+1 == hunk.First:
			hunks[last].Last, hunks[last].Text = hunk.Last, hunks[last].Text+"\n"+hunk.Text
		case last < 0 || hunk.Adds() || hunk.Last > hunks[last].Last:
			hunks = append(hunks, hunk)
		}
	}
	slices.Reverse(hunks)
	return hunks
}

// replacement returns the lines of one edit, with every edit in them made. All is in order.
func (t Text) replacement(edit Edit, all []Edit) Hunk {
	start, end := t.lineStart(edit.From), t.lineEnd(edit.To)
	var text strings.Builder
	at := start
	for _, other := range all {
		if !other.NewLine && other.From >= at && other.To <= end {
			text.WriteString(string(t[at:other.From]) + other.Text)
			at = other.To
		}
	}
	return Hunk{t.lineOf(start), t.lineOf(end), text.String() + string(t[at:end])}
}
