package table

import (
	"math"
	"regexp"
	"strconv"
	"strings"
)

var (
	// The spellings whose decimal mark is beyond doubt, with or without grouped thousands.
	pointNumber = regexp.MustCompile(`^[-+]?([1-9]\d{0,2}(,\d{3})+\.\d*|[1-9]\d{0,2}(,\d{3}){2,}|\d*\.\d+([eE][-+]?\d+)?)$`)
	commaNumber = regexp.MustCompile(`^[-+]?([1-9]\d{0,2}(\.\d{3})+,\d*|[1-9]\d{0,2}(\.\d{3}){2,}|\d*,\d+([eE][-+]?\d+)?)$`)
	// Thousands that are grouped by spaces or apostrophes.
	spacedNumber = regexp.MustCompile(`^[-+]?\d{1,3}([ '’\x{a0}\x{202f}]\d{3})+([.,]\d*)?$`)
	withoutGaps  = strings.NewReplacer(" ", "", "'", "", "’", "", "\u00a0", "", "\u202f", "")
	plainMinus   = strings.NewReplacer("−", "-", "–", "-")
	fromComma    = strings.NewReplacer(".", "", ",", ".")
)

// decimalMarks says which marks the table's other numbers use.
type decimalMarks struct{ point, comma bool }

// Number returns a cell as a finite number, in the column's Unit.
func (t *Table) Number(column int) (float64, error) {
	text, err := t.Decimal(column)
	if err != nil {
		return 0, err
	}
	value, err := strconv.ParseFloat(text, 64)
	value *= t.scales[column]
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) || strings.ContainsAny(text, "_xX") {
		return 0, t.Errorf("%s is %s, which is not a number", t.columns[column].Name, Excerpt(t.Text(column)))
	}
	return value, nil
}

// Decimal returns a cell with a decimal point and no grouping, for a caller that needs every digit.
// It neither scales the cell nor checks that it is a number.
func (t *Table) Decimal(column int) (string, error) {
	text, name := t.Text(column), t.columns[column].Name
	if text == "" {
		return "", t.Errorf("%s is missing", name)
	}
	if strings.Trim(text, "0123456789.-+eE") != "" {
		text = tidy(text)
	}
	switch mark := doubtfulMark(text); {
	case mark == '.' && t.otherMarks() == decimalMarks{comma: true}, mark == ',' && !t.commaIsDecimal():
		return "", t.Errorf("%s is %s, which may mean %s or %s; save numbers with one decimal mark and no thousands separator",
			name, text, strings.Replace(text, ",", ".", 1), strings.Replace(text, string(mark), "", 1))
	case mark == '.', !strings.Contains(text, ",") && strings.Count(text, ".") < 2:
		return text, nil
	case commaNumber.MatchString(text):
		return fromComma.Replace(text), nil
	case pointNumber.MatchString(text):
		return strings.ReplaceAll(text, ",", ""), nil
	}
	return text, nil
}

func tidy(text string) string {
	text = plainMinus.Replace(text)
	if spacedNumber.MatchString(text) {
		return withoutGaps.Replace(text)
	}
	return text
}

// doubtfulMark returns the mark in a number such as 1,234 or 1.234, where it may group thousands, or else 0.
func doubtfulMark(text string) rune {
	digits := strings.TrimLeft(text, "+-")
	at := len(digits) - 4
	if at < 1 || at > 3 || digits[0] == '0' || digits[at] != '.' && digits[at] != ',' || strings.Trim(digits[:at]+digits[at+1:], "0123456789") != "" {
		return 0
	}
	return rune(digits[at])
}

// commaIsDecimal decides 1,234. Spreadsheets separate with semicolons because the comma is their decimal mark.
func (t *Table) commaIsDecimal() bool {
	marks := t.otherMarks()
	return !marks.point && (marks.comma || t.delimiter == ';')
}

func (t *Table) otherMarks() decimalMarks {
	if t.marks != nil {
		return *t.marks
	}
	t.marks = new(decimalMarks)
	if !strings.Contains(t.body, ",") || t.delimiter == ',' && !strings.Contains(t.body, `"`) {
		return *t.marks // no cell holds a comma
	}
	for reader := newRowReader(t.body, t.delimiter); ; {
		row, err := reader.read()
		if err != nil {
			return *t.marks
		}
		for _, place := range t.places {
			if place < 0 || place >= len(row) {
				continue
			}
			if text := tidy(strings.TrimSpace(row[place])); doubtfulMark(text) == 0 {
				t.marks.point = t.marks.point || pointNumber.MatchString(text)
				t.marks.comma = t.marks.comma || commaNumber.MatchString(text)
			}
		}
	}
}

func isNumber(text string) bool {
	_, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return err == nil
}
