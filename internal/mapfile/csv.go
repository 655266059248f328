package mapfile

import (
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"landmark_ekf/internal/table"
	"landmark_ekf/localization"
)

func (l *landmarkList) readCSV(r io.Reader) error {
	text, err := table.ReadText(r, csvLimit)
	if err != nil {
		return fmt.Errorf("%s: %w", l.path, err)
	}
	rows, geographic, err := openCSV(text, l.path)
	if err != nil {
		return err
	}
	l.yawFault = rows.Fault(fieldYaw)
	for rows.Next() {
		if id := rows.Text(fieldID); isSummary(id) {
			return rows.Errorf("the row %s looks like a spreadsheet's summary, not a landmark; remove it, or write its id as %s%s", id, textMark, id)
		}
		var v values
		for field := fieldX; field < fieldYaw; field++ {
			if columns[field].Optional && rows.Text(field) == "" {
				continue
			}
			if v.numbers[field], err = rows.Number(field); err != nil {
				return err
			}
		}
		if l.yawFault == nil && rows.Text(fieldYaw) != "" {
			yaw, err := rows.Number(fieldYaw)
			l.setYaw(&v, rows.Line(), yaw, err)
		}
		if geographic {
			if err := l.projectRow(rows, &v); err != nil {
				return err
			}
		}
		if err := l.add(rows.Line(), strings.TrimPrefix(rows.Text(fieldID), textMark), v); err != nil {
			return err
		}
	}
	return rows.Err()
}

func openCSV(text, path string) (rows *table.Table, geographic bool, err error) {
	if rows, err = table.Open(text, path, columns[:]...); !errors.Is(err, table.ErrNoHeader) {
		return rows, false, err
	}
	if rows, err := table.Open(text, path, geographicColumns...); !errors.Is(err, table.ErrNoHeader) {
		return rows, true, err
	}
	return nil, false, cmp.Or(proposeHeader(text, path), err)
}

func (l *landmarkList) projectRow(rows *table.Table, v *values) (err error) {
	altitude := math.NaN()
	if rows.Text(fieldAltitude) != "" {
		if altitude, err = rows.Number(fieldAltitude); err != nil {
			return err
		}
	}
	return l.project(rows.Line(), v, altitude)
}

func isSummary(id string) bool {
	return slices.Contains([]string{"total", "grand total", "sum", "average"}, strings.ToLower(id))
}

// textMark, before a cell, makes a spreadsheet keep it as text.
const textMark = "'"

// maxExactDigits is how many digits a spreadsheet saves without rounding.
const maxExactDigits = 11

// asText marks an id that a spreadsheet would run as a formula or turn into a date or another number, or that would read as a comment or a summary.
func asText(id string) string {
	digits := strings.TrimPrefix(id, "-")
	isExact := digits != "" && len(digits) <= maxExactDigits && strings.Trim(digits, "0123456789") == ""
	if isSummary(id) || id != "" && !isExact && strings.ContainsAny(id[:1], "=+-@#.0123456789"+textMark) {
		return textMark + id
	}
	return id
}

// WriteCSV writes a map as CSV. The columns z, sigma and yaw are there if some landmark needs them.
func WriteCSV(w io.Writer, landmarks []localization.Landmark) error {
	written := writtenFields(landmarks)
	var header []string
	for _, field := range written {
		header = append(header, columns[field].Name)
	}
	rows := [][]string{header}
	for _, landmark := range landmarks {
		row := []string{asText(landmark.ID)}
		for _, field := range written[1:] {
			row = append(row, cell(landmark, field))
		}
		rows = append(rows, row)
	}
	return csv.NewWriter(w).WriteAll(rows)
}
