package main

import (
	"cmp"
	"errors"
	"fmt"
)

// headline names the table that stands in the README.
const headline = "Headline"

var descriptions = map[string]string{
	"mrclam6": "Five robots with cameras (MRCLAM 6)",
	"plaza1":  "Range-only radios (Plaza 1)",
	"woods":   "A laser and poles (Lost in the Woods)",
}

// textbookScore is the textbook EKF's position error on one data set, in m.
type textbookScore struct {
	set            dataSet
	guessed, tuned float64
}

func scoreTextbook(recordings []recording) (scores []textbookScore, err error) {
	inputs, err := readTextbookInputs(recordings)
	if err != nil {
		return nil, err
	}
	for _, set := range dataSets(recordings) {
		best, known := tuned[set.name]
		if !known {
			return nil, fmt.Errorf("the textbook EKF has no settings for %s: run with -tune, and add them to textbook_tuning.go", set.name)
		}
		before, errBefore := textbookError(inputs[set.first:set.end], guessed)
		after, errAfter := textbookError(inputs[set.first:set.end], best)
		if err := errors.Join(errBefore, errAfter); err != nil {
			return nil, err
		}
		scores = append(scores, textbookScore{set, before, after})
	}
	return scores, nil
}

func (r results) textbookTable(scores []textbookScore) table {
	t := table{name: "Textbook EKF"}
	t.add("data set|ekf_node (m)|textbook, guessed (m)|textbook, tuned (m)")
	for _, s := range scores {
		t.add("%s|%.4f|%.4f|%.4f", s.set.name, r.mean(defaults, s.set).Position, s.guessed, s.tuned)
	}
	return t
}

func settingsTable(scores []textbookScore) table {
	t := table{name: "Textbook settings"}
	t.add("settings|" + settingsHeader)
	t.add("guessed|%s", guessed.cells())
	for _, s := range scores {
		t.add("tuned for %s|%s", s.set.name, tuned[s.set.name].cells())
	}
	return t
}

func (r results) headlineTable(scores []textbookScore) table {
	t := table{name: headline}
	t.add("Recording|Textbook EKF, tuned against the truth|`ekf_node`|Truth inside its 95 %% bound")
	for _, s := range scores {
		ours := r.mean(defaults, s.set)
		t.add("%s|%.3f m|%.3f m|%.0f %%", cmp.Or(descriptions[s.set.name], s.set.name), s.tuned, ours.Position, 100*ours.In95)
	}
	return t
}
