// Package limits reads the struct tags that limit a field's value, for parameters and scenarios alike:
//
//	range:"0,1.5"      each number lies from the first to the second
//	choices:"ekf,ukf"  text is one of these
//	length:"3,6"       a list has one of these lengths
package limits

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
)

// Limits are those of one field. The zero value allows everything.
type Limits struct {
	Choices  []string // nil is any
	Bounded  bool     // each number lies from Min to Max
	Min, Max float64
	Lengths  []int // that a list may have; nil is any
}

// Parse reads a field's tag.
func Parse(tag reflect.StructTag) (l Limits, err error) {
	if choices := tag.Get("choices"); choices != "" {
		l.Choices = strings.Split(choices, ",")
	}
	if bounds := tag.Get("range"); bounds != "" {
		low, high, _ := strings.Cut(bounds, ",")
		var errLow, errHigh error
		l.Min, errLow = strconv.ParseFloat(low, 64)
		l.Max, errHigh = strconv.ParseFloat(high, 64)
		if l.Bounded = true; errors.Join(errLow, errHigh) != nil || l.Min > l.Max {
			return Limits{}, fmt.Errorf("range %q is not two numbers in order", bounds)
		}
	}
	if lengths := tag.Get("length"); lengths != "" {
		for word := range strings.SplitSeq(lengths, ",") {
			length, err := strconv.Atoi(word)
			if err != nil {
				return Limits{}, fmt.Errorf("length %q is not a list of whole numbers", lengths)
			}
			l.Lengths = append(l.Lengths, length)
		}
	}
	return l, nil
}

// AllowsNumber reports whether x is in the range. NaN is in none.
func (l Limits) AllowsNumber(x float64) bool { return !l.Bounded || x >= l.Min && x <= l.Max }

// AllowsChoice reports whether text is one of the choices.
func (l Limits) AllowsChoice(text string) bool {
	return l.Choices == nil || slices.Contains(l.Choices, text)
}

// AllowsLength reports whether a list may have this many entries.
func (l Limits) AllowsLength(n int) bool { return l.Lengths == nil || slices.Contains(l.Lengths, n) }

// RangeText words the range, as in "0 to 1.5".
func (l Limits) RangeText() string {
	return strconv.FormatFloat(l.Min, 'f', -1, 64) + " to " + strconv.FormatFloat(l.Max, 'f', -1, 64)
}

// ChoicesText words the choices, as in "ekf or ukf".
func (l Limits) ChoicesText() string { return english.WordSeries(l.Choices, "or") }

// LengthsText words the lengths, as in "3 or 6".
func (l Limits) LengthsText() string {
	var words []string
	for _, length := range l.Lengths {
		words = append(words, strconv.Itoa(length))
	}
	return english.WordSeries(words, "or")
}

// Allowed words all the limits. It is empty where there are none.
func (l Limits) Allowed() string {
	var parts []string
	if l.Choices != nil {
		parts = append(parts, l.ChoicesText())
	}
	if l.Lengths != nil {
		parts = append(parts, l.LengthsText()+" entries")
	}
	if l.Bounded {
		parts = append(parts, l.RangeText())
	}
	return strings.Join(parts, ", ")
}
