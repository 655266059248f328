package main

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"landmark_ekf/internal/truth"
)

// table is a block of the docs. Its first row is the header.
type table struct {
	name string
	rows [][]string
}

// add appends a row whose cells are divided by bars.
func (t *table) add(format string, args ...any) {
	t.rows = append(t.rows, strings.Split(fmt.Sprintf(format, args...), "|"))
}

// markdown pads the cells, so that the table reads well in a terminal too.
func (t table) markdown() string {
	rule := make([]string, len(t.rows[0]))
	for _, row := range t.rows {
		for i, cell := range row {
			rule[i] = max(rule[i], "---", strings.Repeat("-", utf8.RuneCountInString(cell)))
		}
	}
	var text strings.Builder
	for _, row := range append([][]string{t.rows[0], rule}, t.rows[1:]...) {
		for i, cell := range row {
			fmt.Fprintf(&text, "| %-*s ", len(rule[i]), cell)
		}
		text.WriteString("|\n")
	}
	return text.String()
}

// dataSet is a run of recordings whose names agree up to the first hyphen.
type dataSet struct {
	name       string
	first, end int
}

func (r results) dataSets() (sets []dataSet) {
	for i, recording := range r.recordings {
		name, _, _ := strings.Cut(recording, "-")
		if len(sets) == 0 || sets[len(sets)-1].name != name {
			sets = append(sets, dataSet{name: name, first: i})
		}
		sets[len(sets)-1].end = i + 1
	}
	return sets
}

func (r results) mean(v *variant, set dataSet) (mean truth.Score) {
	n := float64(set.end - set.first)
	for _, one := range r.of[v][set.first:set.end] {
		mean.Position += one.Position / n
		mean.Heading += one.Heading / n
		mean.Spread += one.Spread / n
		mean.In95 += one.In95 / n
		mean.Coverage += one.Coverage / n
	}
	return mean
}

func (r results) scoreTable(v *variant) table {
	t := table{name: v.name}
	t.add("recording|position (m)|heading (rad)|in95|spread / position|coverage")
	row := func(name string, s truth.Score) {
		t.add("%s|%.4f|%.4f|%.3f|%.2f|%.3f", name, s.Position, s.Heading, s.In95, s.Spread/s.Position, s.Coverage)
	}
	for _, set := range r.dataSets() {
		for i := set.first; i < set.end; i++ {
			if !r.of[v][i].skipped {
				row(r.recordings[i], r.of[v][i].Score)
			}
		}
		if n := set.end - set.first; n > 1 {
			row(fmt.Sprintf("**%s, mean of %d**", set.name, n), r.mean(v, set))
		}
	}
	return t
}

func (r results) variantTable() table {
	t, header := table{name: "Variants"}, "variant"
	for _, set := range r.dataSets() {
		header += "|" + set.name + " (m)|change|in95"
	}
	t.add("%s", header)
	for _, v := range variants {
		if v == defaults || v == smoothed || v.searches {
			continue
		}
		row := v.name
		for _, set := range r.dataSets() {
			if r.of[v][set.first].skipped {
				row += "|||"
				continue
			}
			score := r.mean(v, set)
			row += fmt.Sprintf("|%.4f|%+.0f %%|%.2f", score.Position, 100*(score.Position/r.mean(defaults, set).Position-1), score.In95)
		}
		t.add("%s", row)
	}
	return t
}

func (r results) searchTable(v *variant) table {
	t := table{name: v.name}
	t.add("recording|found after (s)|first error (m)|in its 99 %% ellipsoid|later position (m)|later in95")
	for i, one := range r.of[v] {
		if one.found == 0 {
			t.add("%s|never||||", r.recordings[i])
			continue
		}
		t.add("%s|%.1f|%.2f|%s|%.4f|%.2f", r.recordings[i], one.found.Sub(one.sighted).Seconds(),
			one.first.Position, yesOrNo(one.first.NEES < truth.NEES99), one.Position, one.In95)
	}
	return t
}

func yesOrNo(yes bool) string {
	if yes {
		return "yes"
	}
	return "no"
}
