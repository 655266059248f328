package main

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"time"

	"landmark_ekf/internal/sim"
	"landmark_ekf/localization"
)

// drive is a simulated run held in memory, so that only the estimator is timed.
type drive struct {
	config       localization.Config
	measurements []localization.Measurement
	end          localization.Pose // the truth
}

// room is a robot with odometry, an IMU and a detector among 20 landmarks, every calibration at its default.
func room(seconds float64) sim.Scenario {
	scenario := sim.Named("room")
	scenario.Duration, scenario.Landmarks.Scatter = seconds, 20
	return scenario
}

// record keeps the order of arrival.
func record(scenario sim.Scenario) (drive, error) {
	simulation, err := sim.New(scenario)
	if err != nil {
		return drive{}, err
	}
	measurements, track := simulation.Record()
	return drive{simulation.Config(), measurements, track[len(track)-1].Pose}, nil
}

// punctual puts the measurements in the order of their stamps, so that none is late.
func (d drive) punctual() drive {
	d.measurements = slices.Clone(d.measurements)
	slices.SortStableFunc(d.measurements, func(a, b localization.Measurement) int { return cmp.Compare(a.Stamp, b.Stamp) })
	return d
}

// singleSightings cuts each scan down to one of its sightings, taking them in turn.
func (d drive) singleSightings() drive {
	var kept []localization.Measurement
	scans := 0
	for _, m := range d.measurements {
		if scan, isScan := m.Reading.(*localization.Sightings); isScan {
			if len(scan.List) == 0 {
				continue
			}
			single := *scan
			single.List = scan.List[scans%len(scan.List):][:1]
			m.Reading = &single
			scans++
		}
		kept = append(kept, m)
	}
	d.measurements = kept
	return d
}

// step gives the estimator one measurement and, as the node does, reads the estimate after odometry.
func (d drive) step(estimator *localization.Estimator, i int) {
	estimator.Add(d.measurements[i])
	if _, isOdometry := d.measurements[i].Reading.(*localization.Odometry); isOdometry {
		estimator.Estimate()
	}
}

// time returns what each step costs. It fails unless the estimator ends where the robot did.
func (d drive) time() ([]time.Duration, error) {
	estimator, err := localization.New(d.config)
	if err != nil {
		return nil, err
	}
	times := timeSteps(len(d.measurements), func() func(int) {
		estimator, _ = localization.New(d.config)
		return func(i int) { d.step(estimator, i) }
	})
	const tolerance = 0.5 // m
	estimate := estimator.Estimate()
	if miss := estimate.Pose.Between(d.end); !estimate.State.HasPose() || miss.X*miss.X+miss.Y*miss.Y > tolerance*tolerance {
		return nil, fmt.Errorf("the estimator ended %v at %.2f, and the robot at %.2f", estimate.State, estimate.Pose, d.end)
	}
	return times, nil
}

// allocations counts the heap allocations in the second half of the drive, when the history has filled.
func (d drive) allocations() (count float64, steps int, err error) {
	estimator, err := localization.New(d.config)
	if err != nil {
		return 0, 0, err
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // keeps the runtime's own work out of the count
	var before, after runtime.MemStats
	half := len(d.measurements) / 2
	for i := range d.measurements {
		if i == half {
			runtime.ReadMemStats(&before)
		}
		d.step(estimator, i)
	}
	runtime.ReadMemStats(&after)
	return float64(after.Mallocs - before.Mallocs), len(d.measurements) - half, nil
}

// stepCosts are mean costs by kind of step.
type stepCosts struct{ odometry, imu, scan quantity }

// costs charges a scan with its own step and with the step that fuses it, which holds its prediction.
// Every step is charged to one kind.
func (d drive) costs() (stepCosts, error) {
	times, err := d.time()
	if err != nil {
		return stepCosts{}, err
	}
	fused := false
	d.config.Observe = func(u *localization.Update) { fused = fused || u.IsSighting }
	estimator, err := localization.New(d.config)
	if err != nil {
		return stepCosts{}, err
	}
	var odometry, imu, scans []time.Duration
	for i, m := range d.measurements {
		fused = false
		d.step(estimator, i)
		_, isScan := m.Reading.(*localization.Sightings)
		_, isIMU := m.Reading.(*localization.IMU)
		switch {
		case isScan:
			scans = append(scans, times[i])
		case fused:
			scans[len(scans)-1] += times[i]
		case isIMU:
			imu = append(imu, times[i])
		default:
			odometry = append(odometry, times[i])
		}
	}
	return stepCosts{mean(odometry), mean(imu), mean(scans)}, nil
}

func (d drive) sightingsPerScan() float64 {
	var scans, sightings float64
	for _, m := range d.measurements {
		if scan, isScan := m.Reading.(*localization.Sightings); isScan {
			scans, sightings = scans+1, sightings+float64(len(scan.List))
		}
	}
	return sightings / scans
}
