package check

import (
	"fmt"
	"io"
	"strings"
	"unicode"
)

// Write prints findings for a terminal.
func Write(w io.Writer, findings []Finding) error {
	var text strings.Builder
	line := func(indent, words string) {
		if words != "" {
			text.WriteString(indent + strings.Map(printable, words) + "\n")
		}
	}
	for _, f := range findings {
		line("", fmt.Sprintf("%s [%s]: %s", f.Severity, f.Fault, f.Title))
		line("  ", f.Evidence)
		line("  ", f.Remedy)
		for _, change := range f.Changes {
			// Nothing stands before the text, so that its lines can be copied whole.
			line("  ", change.Instruction())
			for pasted := range strings.SplitSeq(change.Text, "\n") {
				text.WriteString(strings.Map(printable, pasted) + "\n")
			}
		}
		text.WriteByte('\n')
	}
	_, err := io.WriteString(w, text.String())
	return err
}

// printable keeps a name from a bag from steering the terminal.
func printable(r rune) rune {
	if unicode.IsControl(r) && r != '\t' {
		return unicode.ReplacementChar
	}
	return r
}

// Tally counts the faults in words, as in "1 error and 2 warnings". It is empty where there are none.
func Tally(findings []Finding) string {
	var parts []string
	errors := Count(findings, Error)
	if errors > 0 {
		parts = append(parts, counted(errors, "error"))
	}
	if warnings := Count(findings, Warning) - errors; warnings > 0 {
		parts = append(parts, counted(warnings, "warning"))
	}
	return strings.Join(parts, " and ")
}
