package main

import "errors"

// tools times each offline tool on a usual recording and on one ten times as long.
func (b *bench) tools() (rows []row, err error) {
	short, errShort := b.simulate(room(usual))
	long, errLong := b.simulate(room(10 * usual))
	if err := errors.Join(errShort, errLong); err != nil {
		return nil, err
	}
	for _, tool := range []struct {
		label, command string
		more           []string
	}{
		{"replay", "replay", []string{"-o", b.path("poses.csv")}},
		{"replay --smooth", "replay", []string{"--smooth", "-o", b.path("poses.csv")}},
		{"the report", "replay", []string{"-o", b.path("report.html")}},
		{"check", "check", nil},
		{"survey", "survey", []string{"-o", b.path("surveyed.csv")}},
		{"tune", "tune", []string{"-o", b.path("tuned.yaml")}},
	} {
		best, err := b.race(
			process(b.Binary, short.arguments(tool.command, tool.more...)...),
			process(b.Binary, long.arguments(tool.command, tool.more...)...))
		if err != nil {
			return nil, err
		}
		rows = append(rows, row{tool.label + ", 150 minutes", best[1], "15 minutes", best[0], linearGoal})
		if tool.command == "tune" {
			rows = append(rows, row{what: "tune, 15 minutes", measured: best[0], goal: minute})
		}
	}
	return rows, nil
}
