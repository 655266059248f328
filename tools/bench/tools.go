package main

import (
	"errors"
	"math"
	"os/exec"
	"time"

	"landmark_ekf/internal/sim"
)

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
	surveys, err := b.surveys()
	return append(rows, surveys...), err
}

// hall is a robot that sweeps a square hall, lane by lane, with a landmark for each 9 m².
func hall(landmarks int) sim.Scenario {
	const laneWidth = 9
	side := 3 * math.Sqrt(float64(landmarks))
	scenario := sim.Named("room")
	scenario.IMU, scenario.Step, scenario.Start, scenario.Duration = nil, 0.05, sim.Pose{Y: 3}, 0
	scenario.Landmarks.Scatter, scenario.Landmarks.Area = landmarks, sim.Area{Max: sim.Point{X: side, Y: side}}
	scenario.Drive.Speed, scenario.Drive.Moves, scenario.Drive.Wander = 1, nil, nil
	for y, x := 3.0, side; y < side; y, x = y+laneWidth, side-x {
		scenario.Drive.Route = append(scenario.Drive.Route, sim.Waypoint{X: x, Y: y}, sim.Waypoint{X: x, Y: y + laneWidth})
		scenario.Duration += side + laneWidth
	}
	return scenario
}

// surveys times the survey of a hall, and of one with ten times the landmarks.
func (b *bench) surveys() ([]row, error) {
	const goal, growth = 10, 15 // s, and a factor
	var times, peaks [2]quantity
	for i, landmarks := range [...]int{1000, 10000} {
		r, err := b.simulate(hall(landmarks))
		if err != nil {
			return nil, err
		}
		start := time.Now()
		before := b.clock(start)
		if peaks[i], err = peakMemory(exec.Command(b.Binary, "survey", r.bag, "-o", b.path("surveyed.csv"))); err != nil {
			return nil, err
		}
		times[i] = seconds(b.clock(start) - before)
	}
	return []row{
		{what: "survey, 1,000 landmarks", measured: times[0], goal: goal},
		{"survey, 10,000 landmarks", times[1], "1,000", times[0], growth},
		{"its peak memory", peaks[1], "1,000", peaks[0], growth},
	}, nil
}
