package main

import (
	"slices"
	"time"

	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
)

// longestMessage is the goal for the time for which one message may hold the estimator, in s.
const longestMessage = 0.005

// worst gives the longest step, and the 99.9th percentile, of the drives that cost the most.
func (b *bench) worst() (rows []row, err error) {
	const many = 100_000
	noIDs, _ := withIDs(room(20), false)
	ranges, late, faulty := room(40), room(40), room(60)
	ranges.Detectors[0].Measures, late.Detectors[0].Latency = sim.RangeOnly, 5.5
	faulty.Stuck, faulty.Kidnaps = []sim.Window{{From: 15, To: 21}}, []sim.Kidnap{{At: 40, To: sim.Pose{X: 2, Y: -1, Yaw: 2}}}
	for _, c := range []struct {
		name           string
		scenario       sim.Scenario
		landmarks      int
		noStart, remap bool
	}{
		{name: "a search of 100,000 landmarks without ids", scenario: noIDs, landmarks: many, noStart: true},
		{name: "a search by ranges alone", scenario: ranges, noStart: true},
		{name: "scans 5.5 s late", scenario: late},
		{name: "the same during a search", scenario: late, noStart: true},
		{name: "a slip and a kidnapping", scenario: faulty},
		{name: "a change to 100,000 landmarks without ids", scenario: noIDs, landmarks: many, remap: true},
	} {
		run, err := record(c.scenario)
		if err != nil {
			return nil, err
		}
		large, err := run.surrounded(c.scenario, c.landmarks)
		if err != nil {
			return nil, err
		}
		if !c.remap {
			run = large
		}
		if c.noStart {
			run.config.InitialPose = nil
		}
		times := slices.Sorted(slices.Values(run.timeWith(func(e *localization.Estimator, i int) {
			if c.remap && i == len(run.measurements)/2 {
				e.SetMap(large.config.Map)
			}
		})))
		rows = append(rows,
			row{what: c.name + ": longest", measured: seconds(times[len(times)-1]), goal: longestMessage},
			row{what: c.name + ": 99.9 %", measured: seconds(times[len(times)*999/1000]), goal: noGoal})
	}
	return rows, nil
}

// timeWith returns what each step costs, with something more before it. The config must be valid.
func (d drive) timeWith(before func(e *localization.Estimator, i int)) []time.Duration {
	return timeSteps(len(d.measurements), func() func(int) {
		estimator, _ := localization.New(d.config)
		return func(i int) {
			before(estimator, i)
			d.step(estimator, i)
		}
	})
}
