package main

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"landmark_ekf/localization/kalman"
)

// guessed is where tuning starts: round figures that someone might try first.
var guessed = settings{kalman.UnicycleNoise{Forward: 0.05, Sideways: 0.01, Turn: 0.05, Range: 0.2, Bearing: 0.05}, 0}

// cautious is a second start, which trusts the sensors less.
var cautious = settings{kalman.UnicycleNoise{Forward: 0.3, Sideways: 0.1, Turn: 0.01, Range: 3, Bearing: 0.05}, 0.9999}

// tuned holds what -tune prints for each data set. The search takes minutes, so the tables do not repeat it.
var tuned = map[string]settings{
	"mrclam6": {kalman.UnicycleNoise{Forward: 0.037, Sideways: 0.05, Turn: 0.08, Range: 2.1, Bearing: 0.013}, 0.99},
	"plaza1":  {kalman.UnicycleNoise{Forward: 3.4, Sideways: 0.08, Turn: 0.0004, Range: 1700, Bearing: 1.6}, 0},
	"woods":   {kalman.UnicycleNoise{Forward: 0.0002, Sideways: 0.00023, Turn: 0.00014, Range: 0.0008, Bearing: 0.00057}, 0},

	"berlin":       {kalman.UnicycleNoise{Forward: 0.6, Sideways: 3.2, Turn: 0.16, Range: 380, Bearing: 1.6}, 0.9999},
	"carpark":      {kalman.UnicycleNoise{Forward: 0.018, Sideways: 0.00065, Turn: 0.05, Range: 1.1, Bearing: 0.0065}, 0.99},
	"comma-ublox":  {kalman.UnicycleNoise{Forward: 13, Sideways: 2.6, Turn: 0.05, Range: 0.05, Bearing: 0.05}, 0},
	"compiegne":    {kalman.UnicycleNoise{Forward: 0.025, Sideways: 0.005, Turn: 0.0032, Range: 0.4, Bearing: 0.013}, 0.99},
	"hanyang-los1": {kalman.UnicycleNoise{Forward: 0.6, Sideways: 0.1, Turn: 0.01, Range: 0.048, Bearing: 0.05}, 0.99},
	"hanyang-los3": {kalman.UnicycleNoise{Forward: 0.2, Sideways: 0.01, Turn: 0.05, Range: 0.2, Bearing: 0.05}, 0.9999},
	"labyrinth":    {kalman.UnicycleNoise{Forward: 0.07, Sideways: 0.01, Turn: 0.14, Range: 0.8, Bearing: 0.2}, 0},
	"trolley-fast": {kalman.UnicycleNoise{Forward: 19000, Sideways: 0.1, Turn: 0.01, Range: 3, Bearing: 0.05}, 0.9999},
}

// tuneTextbook searches for each data set's best settings.
func tuneTextbook(folder string) ([]table, error) {
	recordings, errPoses := findRecordings(folder, withPoses)
	robots, errRobots := findRecordings(folder, withPositions)
	if err := errors.Join(errPoses, errRobots); err != nil {
		return nil, err
	}
	recordings = append(recordings, robots...)
	inputs, err := readTextbookInputs(recordings)
	if err != nil {
		return nil, err
	}
	t := table{name: "Textbook EKF, tuned"}
	t.add("data set|position (m)|" + settingsHeader)
	for _, set := range dataSets(recordings) {
		best, least := guessed, math.Inf(1)
		for _, start := range []settings{guessed, cautious} {
			found, cost, err := descend(start, func(s settings) (float64, error) { return textbookError(inputs[set.first:set.end], s) })
			if err != nil {
				return nil, err
			}
			if cost < least {
				best, least = found, cost
			}
		}
		t.add("%s|%.4f|%s", set.name, least, best.cells())
	}
	return []table{t}, nil
}

// descend is a coordinate search, so it finds a local optimum. It makes each move for as long as that lowers the cost, and goes on to finer moves when none does.
func descend(start settings, cost func(settings) (float64, error)) (best settings, least float64, err error) {
	const worthwhile = 0.999 // of the cost so far
	best = start
	if least, err = cost(best); err != nil {
		return best, least, err
	}
	tried := map[settings]bool{best: true}
	for _, factor := range []float64{4, 2, 1.4} {
		for improved := true; improved; {
			improved = false
			for _, move := range moves(factor) {
				for next := move(best); !tried[next]; next = move(best) {
					tried[next] = true
					c, err := cost(next)
					if err != nil {
						return best, least, err
					}
					if c < worthwhile*least {
						best, least, improved = next, c, true
					}
				}
			}
		}
	}
	return best, least, nil
}

// moves lists the changes to try: each standard deviation up and down by a factor, all of them together, and each gate.
func moves(factor float64) (all []func(settings) settings) {
	for _, which := range [][]int{{0}, {1}, {2}, {3}, {4}, {0, 1, 2, 3, 4}} {
		for _, by := range []float64{factor, 1 / factor} {
			all = append(all, func(s settings) settings {
				sigmas := []*float64{&s.Forward, &s.Sideways, &s.Turn, &s.Range, &s.Bearing}
				for _, i := range which {
					// With two digits, the printed settings are exactly those that were scored.
					*sigmas[i], _ = strconv.ParseFloat(fmt.Sprintf("%.2g", *sigmas[i]*by), 64)
				}
				return s
			})
		}
	}
	for _, gate := range []float64{0, 0.9999, 0.99} {
		all = append(all, func(s settings) settings { s.gate = gate; return s })
	}
	return all
}

const settingsHeader = "forward (m/√s)|sideways (m/√s)|turn (rad/√s)|range (m)|bearing (rad)|gate"

func (s settings) cells() string {
	return fmt.Sprintf("%g|%g|%g|%g|%g|%g", s.Forward, s.Sideways, s.Turn, s.Range, s.Bearing, s.gate)
}
