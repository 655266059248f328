package main

import (
	"fmt"
	"strings"

	"landmark_ekf/internal/truth"
	"landmark_ekf/tools/markdown"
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

func (t table) markdown() string { return markdown.Table(t.rows) }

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
	for _, set := range dataSets(r.recordings) {
		for i := set.first; i < set.end; i++ {
			if !r.of[v][i].skipped {
				row(r.recordings[i].name(), r.of[v][i].Score)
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
	for _, set := range dataSets(r.recordings) {
		header += "|" + set.name + " (m)|change|in95"
	}
	t.add("%s", header)
	for _, v := range variants {
		if v == defaults || v == smoothed || v.searches {
			continue
		}
		row := v.name
		for _, set := range dataSets(r.recordings) {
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
			t.add("%s|never||||", r.recordings[i].name())
			continue
		}
		t.add("%s|%.1f|%.2f|%s|%.4f|%.2f", r.recordings[i].name(), one.found.Sub(one.sighted).Seconds(),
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
