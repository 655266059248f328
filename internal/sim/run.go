package sim

import (
	"cmp"
	"math"
	"time"

	"landmark_ekf/internal/truth"
	"landmark_ekf/localization"
)

// Trial says how to run a scenario through the estimator. Its zero value scores the whole run at the defaults.
type Trial struct {
	// Configure may change the set-up that Simulation.Config gave.
	Configure func(*localization.Config)
	// Scored is the part of the run to score; To may be 0 for the end. Memory grows with its length.
	Scored Window
	// Each hears every new estimate, with or without a pose.
	Each func(Step)
	// Heard hears every event before the estimator does. Its reading is valid only during the call.
	Heard func(Event)
}

// Step is one estimate beside the truth.
type Step struct {
	Seconds   float64
	Estimate  localization.Estimate
	Truth     localization.Pose
	Estimator *localization.Estimator
}

// Miss returns how far the estimate is from the truth.
func (s Step) Miss() truth.Miss { return truth.Compare(s.Estimate, s.Truth) }

// Result is the outcome of a trial.
type Result struct {
	truth.Score
	Estimator *localization.Estimator
	Verdicts  [][localization.VerdictCount]int // for each sensor
}

const (
	truthPeriod = 20 * time.Millisecond
	// silence is how long the motion sensors may be quiet before the estimator is told to coast.
	silence = 1500 * time.Millisecond
)

// Run feeds a scenario to an estimator in order of arrival, and scores the poses that a node would have published.
func Run(scenario Scenario, trial Trial) (Result, error) {
	s, err := New(scenario)
	if err != nil {
		return Result{}, err
	}
	config := s.Config()
	if trial.Configure != nil {
		trial.Configure(&config)
	}
	result := Result{Verdicts: make([][localization.VerdictCount]int, len(config.Sensors))}
	observe := config.Observe
	config.Observe = func(u *localization.Update) {
		result.Verdicts[u.Sensor][u.Verdict]++
		if observe != nil {
			observe(u)
		}
	}
	estimator, err := localization.New(config)
	if err != nil {
		return Result{}, err
	}

	from, to := Stamp(trial.Scored.From), Stamp(cmp.Or(trial.Scored.To, scenario.Duration))
	var track truth.Track
	var scored []localization.Estimate
	var last localization.Time
	nextTruth, lastMotion, lastTenth := from, Epoch, -1.0
	publish := func() {
		estimate := estimator.Estimate()
		if estimate.Stamp <= last {
			return
		}
		last = estimate.Stamp
		if trial.Each != nil {
			trial.Each(Step{Seconds(last), estimate, s.Truth(last), estimator})
		}
		// The scorer takes one estimate in each tenth of a second, so no more are kept.
		if tenth := math.Round(Seconds(last) * 10); tenth != lastTenth && last >= from && last < to && estimate.State.HasPose() {
			scored, lastTenth = append(scored, estimate), tenth
		}
	}
	var previous Event
	for event := range s.Events() {
		if event.Stamp != previous.Stamp || event.Arrival != previous.Arrival { // a batch gives one pose, when all of it is in
			publish()
		}
		previous = event
		for ; nextTruth <= event.Arrival && nextTruth < to; nextTruth = nextTruth.Add(truthPeriod) {
			track = append(track, truth.Sample{Stamp: nextTruth, Pose: s.Truth(nextTruth)})
		}
		if trial.Heard != nil {
			trial.Heard(event)
		}
		estimator.Add(event.Measurement)
		switch event.Reading.(type) {
		case *localization.Odometry, *localization.IMU:
			lastMotion = event.Arrival
		default:
			if event.Arrival.Sub(lastMotion) > silence {
				estimator.Coast(event.Arrival)
			}
		}
	}
	publish()
	scorer := truth.NewScorer(track)
	for _, estimate := range scored {
		scorer.Add(estimate)
	}
	result.Score, result.Estimator = scorer.Score(), estimator
	return result, nil
}

// Record plays a whole run into memory, for the smoother, the survey and benchmarks.
func (s *Simulation) Record() (measurements []localization.Measurement, track truth.Track) {
	nextTruth := Epoch
	for event := range s.Events() {
		for ; nextTruth <= event.Arrival; nextTruth = nextTruth.Add(truthPeriod) {
			track = append(track, truth.Sample{Stamp: nextTruth, Pose: s.Truth(nextTruth)})
		}
		event.Reading = event.Reading.Clone()
		measurements = append(measurements, event.Measurement)
	}
	return measurements, track
}
