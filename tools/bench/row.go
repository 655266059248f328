package main

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"landmark_ekf/tools/markdown"
)

// quantity is a measured value in a unit. Times are in seconds, and are printed in the unit that suits them.
type quantity struct {
	value float64
	unit  string
}

func seconds(d time.Duration) quantity { return quantity{d.Seconds(), "s"} }

func (q quantity) String() string {
	switch {
	case q.unit == "s" && q.value < 1e-3:
		q = quantity{q.value * 1e6, "µs"}
	case q.unit == "s" && q.value < 1:
		q = quantity{q.value * 1e3, "ms"}
	}
	return strings.TrimSpace(threeDigits(q.value) + " " + q.unit)
}

func threeDigits(value float64) string {
	if value == 0 {
		return "0"
	}
	return strconv.FormatFloat(value, 'f', min(3, max(0, 2-int(math.Floor(math.Log10(value))))), 64)
}

// row is one line of a table. With a baseline, the goal bounds the ratio, and otherwise the value.
type row struct {
	what     string
	measured quantity
	against  string
	baseline quantity
	goal     float64 // at most
}

var noGoal = math.Inf(1)

func (r row) cells() []string {
	baseline, ratio, judged := "", "", r.measured
	if r.against != "" {
		judged = quantity{value: r.measured.value / r.baseline.value}
		baseline, ratio = fmt.Sprintf("%v, %s", r.baseline, r.against), judged.String()
	}
	goal, verdict := strings.TrimSpace(fmt.Sprintf("≤ %g %s", math.Round(r.goal*1000)/1000, judged.unit)), "missed"
	switch {
	case r.goal == noGoal:
		goal, verdict = "", ""
	case judged.value <= r.goal:
		verdict = "met"
	}
	return []string{r.what, r.measured.String(), baseline, ratio, goal, verdict}
}

// table returns Markdown that also reads well on a terminal.
func table(rows []row) string {
	lines := [][]string{{"What", "ekf_node", "Baseline", "Ratio", "Goal", ""}}
	for _, r := range rows {
		lines = append(lines, r.cells())
	}
	return markdown.Table(lines)
}
