package main

import (
	"cmp"
	"errors"
	"fmt"

	"landmark_ekf/internal/truth"
)

// headline names the table that stands in the README.
const headline = "Headline"

var descriptions = map[string]string{
	"mrclam6": "Five robots with cameras (MRCLAM 6)",
	"plaza1":  "Range-only radios (Plaza 1)",
	"woods":   "A laser and poles (Lost in the Woods)",
	"berlin":  "A car with GNSS in a street canyon (smartLoc)", "carpark": "A truck and reflectors without ids (ACFR)",
	"comma-ublox": "A car with GNSS on a highway (comma2k19)", "compiegne": "A car and poles in town, with a poor truth (UTC)",
	"hanyang-los1": "Far UWB anchors, no odometry (Hanyang 1)", "hanyang-los3": "The same, nearer (Hanyang 3)",
	"labyrinth": "UWB anchors that are often hidden (libRSF)", "trolley-fast": "Three UWB tags, no odometry (CUHK)",
}

// textbookScore is the textbook EKF's position error on one data set, in m, beside ours.
type textbookScore struct {
	set            dataSet
	guessed, tuned float64
	ours           truth.Score
}

func scoreTextbook(all ...results) (scores []textbookScore, err error) {
	for _, r := range all {
		inputs, err := readTextbookInputs(r.recordings)
		if err != nil {
			return nil, err
		}
		for _, set := range dataSets(r.recordings) {
			best, known := tuned[set.name]
			if !known {
				return nil, fmt.Errorf("the textbook EKF has no settings for %s: run with -tune, and add them to textbook_tuning.go", set.name)
			}
			before, errBefore := textbookError(inputs[set.first:set.end], guessed)
			after, errAfter := textbookError(inputs[set.first:set.end], best)
			if err := errors.Join(errBefore, errAfter); err != nil {
				return nil, err
			}
			scores = append(scores, textbookScore{set, before, after, r.mean(defaults, set)})
		}
	}
	return scores, nil
}

func textbookTable(scores []textbookScore) table {
	t := table{name: "Textbook EKF"}
	t.add("data set|ekf_node (m)|in95|spread / position|textbook, guessed (m)|textbook, tuned (m)")
	for _, s := range scores {
		t.add("%s|%.3f|%.2f|%.1f|%.3f|%.3f", s.set.name, s.ours.Position, s.ours.In95, s.ours.Spread/s.ours.Position, s.guessed, s.tuned)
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

func headlineTable(scores []textbookScore) table {
	t := table{name: headline}
	t.add("Recording|Textbook EKF, tuned against the truth|`ekf_node`|Truth inside its 95 %% bound")
	for _, s := range scores {
		t.add("%s|%.3f m|%.3f m|%.0f %%", cmp.Or(descriptions[s.set.name], s.set.name), s.tuned, s.ours.Position, 100*s.ours.In95)
	}
	return t
}
