package main

import (
	"flag"
	"math"
	"strconv"
	"strings"
	"testing"

	"landmark_ekf/internal/testenv"
	"landmark_ekf/tools/markdown"
)

var update = flag.Bool("update", false, "write the tables into docs/accuracy.md and README.md")

// TestDocsHoldTheResults makes any change in accuracy, for better or worse, show in review.
func TestDocsHoldTheResults(t *testing.T) {
	tables, err := measureAll(testenv.Data(t))
	if err != nil {
		t.Fatal(err)
	}
	for _, table := range tables {
		path, measured := testenv.Root("docs", "accuracy.md"), table.markdown()
		if table.name == headline {
			path = testenv.Root("README.md")
		}
		if *update {
			t.Logf("%s\n%s", table.name, measured)
			if err := markdown.WriteBlock(path, table.name, measured); err != nil {
				t.Error(err)
			}
		} else if recorded, err := markdown.ReadBlock(path, table.name); err != nil {
			t.Error(err)
		} else if !agree(recorded, measured) {
			t.Errorf("%s changed. If that is meant, run: go test ./tools/accuracy -update\nrecorded:\n%s\nmeasured:\n%s", table.name, recorded, measured)
		}
	}
}

// agree allows each number 2 % or one in its last digit, since processors differ in how they round.
func agree(recorded, measured string) bool {
	words := func(text string) []string {
		return strings.Fields(strings.NewReplacer("|", " ", ",", " ").Replace(text))
	}
	was, is := words(recorded), words(measured)
	if len(was) != len(is) {
		return false
	}
	for i := range was {
		if strings.Trim(was[i], "-") == "" || was[i] == is[i] {
			continue
		}
		a, errA := strconv.ParseFloat(was[i], 64)
		b, errB := strconv.ParseFloat(is[i], 64)
		_, decimals, _ := strings.Cut(was[i], ".")
		if errA != nil || errB != nil || !(math.Abs(a-b) <= max(0.02*math.Abs(a), 1.01*math.Pow10(-len(decimals)))) {
			return false
		}
	}
	return true
}

func TestAgreeNoticesARealChange(t *testing.T) {
	const recorded = "| woods | 0.0200 | yes |"
	for measured, want := range map[string]bool{
		"| woods  | 0.0203 | yes |": true,
		"| woods | 0.0210 | yes |":  false,
		"| woods | 0.0200 | no |":   false,
		"| woods | NaN | yes |":     false,
		"| woods | 0.0200 | |":      false,
	} {
		if agree(recorded, measured) != want {
			t.Errorf("agree(%q) is not %v", measured, want)
		}
	}
}
