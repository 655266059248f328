// Package markdown writes the generated tables of the docs. A block of a page runs from a line <!-- NAME --> to <!-- end -->.
package markdown

import (
	"fmt"
	"os"
	"strings"
	"unicode/utf8"

	"landmark_ekf/internal/safefile"
)

// Table lays out rows of equal length, of which the first is the header. It pads the cells, to read well in a terminal too.
func Table(rows [][]string) string {
	rule := make([]string, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			rule[i] = max(rule[i], "---", strings.Repeat("-", utf8.RuneCountInString(cell)))
		}
	}
	var text strings.Builder
	for _, row := range append([][]string{rows[0], rule}, rows[1:]...) {
		for i, cell := range row {
			fmt.Fprintf(&text, "| %-*s ", len(rule[i]), cell)
		}
		text.WriteString("|\n")
	}
	return text.String()
}

// ReadBlock returns the text between a block's markers.
func ReadBlock(path, name string) (string, error) {
	_, block, _, err := split(path, name)
	return block, err
}

// WriteBlock replaces the text between a block's markers.
func WriteBlock(path, name, block string) error {
	above, _, below, err := split(path, name)
	if err != nil {
		return err
	}
	return safefile.WriteFile(path, []byte(above+block+below))
}

// split divides a page around a block. The markers stay with above and below.
func split(path, name string) (above, block, below string, err error) {
	page, err := os.ReadFile(path)
	if err != nil {
		return "", "", "", err
	}
	opening, closing := "<!-- "+name+" -->\n", "<!-- end -->"
	above, rest, _ := strings.Cut(string(page), opening)
	block, below, found := strings.Cut(rest, closing)
	if !found {
		return "", "", "", fmt.Errorf("%s has no block named %s", path, name)
	}
	return above + opening, block, closing + below, nil
}
