package mapfile

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	wholeID = regexp.MustCompile(`^[-+]?\d+([.,]0+)?$`)
	// NumPy writes 7 as 7.000000000000000000e+00.
	exponentID = regexp.MustCompile(`^\d\.(\d+)[eE]\+(\d+)$`)
	// A spreadsheet writes a long number as 1.23457E+11.
	roundedID = regexp.MustCompile(`^\d([.,]\d+)?[eE]\+\d+$`)
)

// ID spells a landmark's id as the estimator knows it. A whole number, such as 007, 7.0 or 0x7, is written in plain decimal.
// A name is only trimmed. An id that is already so spelled costs no allocation.
func ID(text string) string {
	text = strings.TrimSpace(text)
	switch {
	case text == "", !strings.ContainsAny(text[:1], "+-0123456789"), text[0] != '0' && strings.Trim(text, "0123456789") == "":
		return text
	case wholeID.MatchString(text):
		digits := strings.TrimLeft(text, "+-0")
		if mark := strings.IndexAny(digits, ".,"); mark >= 0 {
			digits = digits[:mark]
		}
		if digits == "" {
			return "0"
		} else if text[0] == '-' {
			return "-" + digits
		}
		return digits
	case strings.HasPrefix(text, "0x"), strings.HasPrefix(text, "0X"):
		if number, err := strconv.ParseUint(text[2:], 16, 64); err == nil {
			return strconv.FormatUint(number, 10)
		}
	}
	if parts := exponentID.FindStringSubmatch(text); parts != nil {
		fraction := parts[1]
		if shift, err := strconv.Atoi(parts[2]); err == nil && shift <= len(fraction) && strings.Trim(fraction[shift:], "0") == "" {
			return ID(text[:1] + fraction[:shift])
		}
	}
	return text
}
