package main

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"

	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
)

// linearGoal is the ratio for ten times the work: ten, and a fifth more for caches.
const linearGoal = 12

func denseStep() (cost quantity, err error) {
	times := timeSteps(2000, func() func(int) {
		filter := newDenseEKF()
		return func(int) {
			filter.predict(0.02, 0.01) // round a circle of radius 2, with the landmark at its centre
			err = errors.Join(err, filter.sight(0, 2, 2, math.Pi/2))
		}
	})
	return mean(times), err
}

func (b *bench) steps() ([]row, error) {
	run, err := record(room(120))
	if err != nil {
		return nil, err
	}
	dense, errDense := denseStep()
	whole, errWhole := run.punctual().costs()
	single, errSingle := run.punctual().singleSightings().costs()
	allocations, steps, errAllocations := run.allocations()
	const gonum = "dense gonum step"
	return []row{
		{"odometry step", whole.odometry, gonum, dense, 0.04},
		{"IMU step", whole.imu, gonum, dense, 0.04},
		{"step with one sighting", single.scan, gonum, dense, 0.37},
		{fmt.Sprintf("step with a scan of %.1f sightings", run.sightingsPerScan()), whole.scan, gonum, dense, 1.3},
		{what: fmt.Sprintf("allocations in %d steps", steps), measured: quantity{value: allocations}},
	}, errors.Join(errDense, errWhole, errSingle, errAllocations)
}

func withIDs(scenario sim.Scenario, ids bool) (sim.Scenario, string) {
	scenario.Detectors[0].NoIDs = !ids
	if ids {
		return scenario, "with ids"
	}
	return scenario, "without ids"
}

// surrounded returns the drive with its map grown to count landmarks. The new ones are as dense as the room's,
// and start just beyond the detector's reach, so the sightings stay the same.
func (d drive) surrounded(scenario sim.Scenario, count int) (drive, error) {
	area, known := scenario.Landmarks.Area, d.config.Map.Landmarks()
	spacing := math.Sqrt((area.Max.X - area.Min.X) * (area.Max.Y - area.Min.Y) / float64(len(known)))
	reach := math.Hypot(area.Max.X, area.Max.Y) + scenario.Detectors[0].MaxRange
	random := newRandom()
	landmarks := slices.Clone(known)
	for i := 0.0; len(landmarks) < count; i++ {
		const goldenAngle = 2.399963 // spreads points evenly, as in a sunflower
		radius := math.Sqrt(reach*reach + i*spacing*spacing/math.Pi)
		sin, cos := math.Sincos(i * goldenAngle)
		landmarks = append(landmarks, localization.Landmark{
			ID: strconv.Itoa(1000 + len(landmarks)),
			X:  radius*cos + (random.Float64()-0.5)*spacing*0.7, Y: radius*sin + (random.Float64()-0.5)*spacing*0.7,
		})
	}
	var err error
	d.config.Map, err = localization.NewMap(landmarks)
	return d, err
}

// twoMaps records a drive in the room, and returns it with the room's own map and with one of count landmarks.
func twoMaps(scenario sim.Scenario, count int) (small, large drive, err error) {
	if small, err = record(scenario); err != nil {
		return small, large, err
	}
	small = small.punctual()
	large, err = small.surrounded(scenario, count)
	return small, large, err
}

func (b *bench) mapSize() (rows []row, err error) {
	for _, ids := range []bool{true, false} {
		scenario, label := withIDs(room(60), ids)
		small, large, err := twoMaps(scenario, 100_000)
		if err != nil {
			return nil, err
		}
		few, errFew := small.costs()
		many, errMany := large.costs()
		if err := errors.Join(errFew, errMany); err != nil {
			return nil, err
		}
		rows = append(rows, row{"scan step, 100,000 landmarks " + label, many.scan, "20 landmarks", few.scan, 2})
	}
	return rows, nil
}

// searchCost returns the time spent until the first pose, with no initial one.
func (d drive) searchCost() (quantity, error) {
	d.config.InitialPose = nil
	times, err := d.time()
	if err != nil {
		return quantity{}, err
	}
	estimator, err := localization.New(d.config)
	if err != nil {
		return quantity{}, err
	}
	steps := 0
	for ; !estimator.Estimate().State.HasPose(); steps++ { // d.time saw it end with a pose
		d.step(estimator, steps)
	}
	return seconds(sum(times[:steps])), nil
}

func (b *bench) search() (rows []row, err error) {
	for _, ids := range []bool{true, false} {
		scenario, label := withIDs(room(30), ids)
		small, large, err := twoMaps(scenario, 200)
		if err != nil {
			return nil, err
		}
		few, errFew := small.searchCost()
		many, errMany := large.searchCost()
		if err := errors.Join(errFew, errMany); err != nil {
			return nil, fmt.Errorf("%s: %w", label, err)
		}
		rows = append(rows, row{"finding the pose among 200 landmarks " + label, many, "20 landmarks", few, linearGoal})
	}
	return rows, nil
}

func (b *bench) late() ([]row, error) {
	var costs []quantity
	for _, latency := range []float64{0, 0.2, 2} {
		scenario := room(60)
		scenario.Detectors[0].Latency = latency
		run, err := record(scenario)
		if err != nil {
			return nil, err
		}
		if latency == 0 {
			run = run.punctual()
		}
		cost, err := run.costs()
		if err != nil {
			return nil, err
		}
		costs = append(costs, cost.scan)
	}
	return []row{
		{"scan step, 0.2 s late", costs[1], "on time", costs[0], noGoal},
		{"scan step, 2 s late", costs[2], "0.2 s late", costs[1], linearGoal},
	}, nil
}
