// Package engine feeds readings to the filter in stamp order, whatever order they arrive in.
//
// Motion readings are preintegrated, and move the clock. Other readings wait in the history until the clock reaches them.
// A reading that comes late rewinds the state to a checkpoint, and all that follows is fused again.
package engine

import (
	"math"
	"slices"
	"time"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/integrity"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/reading"
)

// Options change how an engine is built. The zero value suits a robot.
type Options struct {
	Filter    filter.Options
	Integrity integrity.Options
	// InOrder promises that no reading comes after Advance has passed its stamp. Nothing is then kept for a rewind.
	InOrder bool
}

// Engine is the estimator behind its public face.
type Engine struct {
	config  *filter.Config
	options Options
	global  bool

	sensors     filter.Sensors
	inputs      motion.Inputs
	wheels      *motion.Input   // the first odometry to speak
	lastHeading []geometry.Time // by sensor
	clockOffset []time.Duration // by sensor: how far ahead its clock has turned out to be

	state *integrity.Supervisor
	history
	checkpoints checkpoints
	continuous  continuous

	update    filter.Update
	announced [8]reading.Event // the last ones, newest first
}

// New returns an engine with its own copy of a valid config.
func New(config filter.Config, options Options) *Engine {
	config = config.Copy()
	e := &Engine{config: &config, options: options, global: config.Global(), lastHeading: make([]geometry.Time, len(config.Sensors))}
	e.clockOffset = make([]time.Duration, len(config.Sensors))
	e.sensors = filter.NewSensors(e.config)
	e.inputs = e.sensors.Inputs()
	e.state = integrity.New(filter.New(e.config, &e.sensors, options.Filter), options.Integrity, e.announce)
	if config.InitialPose != nil {
		e.SetPose(*config.InitialPose, geometry.Covariance{})
	}
	return e
}

// Config returns the settings as they stand. The caller must not change them.
func (e *Engine) Config() *filter.Config { return e.config }

// State returns all that has been estimated so far.
func (e *Engine) State() *integrity.Supervisor { return e.state }

// Global reports whether poses are in the map frame.
func (e *Engine) Global() bool { return e.global }

// Started reports whether the clock has been set.
func (e *Engine) Started() bool { return e.started }

// Clock returns the newest stamp of a motion reading or of MoveClock.
func (e *Engine) Clock() geometry.Time { return e.clock }

// Horizon is the instant up to which every motion sensor that is not silent has reported.
func (e *Engine) Horizon() geometry.Time { return e.inputs.Horizon(e.clock) }

// Retune takes the live settings from a config that lists the same sensors.
func (e *Engine) Retune(config *filter.Config) {
	e.config.Retune(config)
	e.retuneNoise()
}

func (e *Engine) retuneNoise() {
	for f := range e.state.Filters {
		f.Belief.Noise.Retune()
	}
}

// Advance fuses every event up to an instant, and predicts to the last whole step before it.
func (e *Engine) Advance(to geometry.Time) {
	if !e.started {
		return
	}
	if e.continuous.rewound {
		to = max(to, e.continuous.rewoundFrom)
	}
	corrected := false
	e.state.AllowSearch(e.searchBudget())
	for ; e.fused < e.events.Len() && e.events.At(e.fused).Stamp <= to; e.fused++ {
		corrected = true
		next := e.events.At(e.fused)
		e.predict(next.Stamp)
		e.apply(next)
	}
	// A reading that is a little late would undo a step taken at once.
	for to.Sub(e.now()) >= e.stepLength()+e.slack {
		e.predict(e.stepEnd(to))
	}
	if e.continuous.rewound {
		e.continuous.settle(e.state.Filter())
	}
	if corrected {
		e.adoptClockOffset()
	}
	e.state.SweepOn()
}

// searchBudget is the work that one message may spend on searching: about 2 ms, unless nobody waits for the pose.
func (e *Engine) searchBudget() int {
	if e.options.InOrder {
		return math.MaxInt
	}
	return 25_000
}

func (e *Engine) now() geometry.Time { return e.state.Filter().Time() }

func (e *Engine) stepLength() time.Duration { return e.state.Filter().Motion.StepLength() }

// stepEnd is where the next step towards an instant ends. A leap of the clock is crossed in a few strides.
func (e *Engine) stepEnd(towards geometry.Time) geometry.Time {
	now := e.now()
	if towards.Sub(now) > motion.MaxGap {
		return now + (towards-now)/2
	}
	return now.Add(e.stepLength())
}

// predict moves the state on to a later instant.
func (e *Engine) predict(to geometry.Time) {
	for e.now() < to {
		e.takeCheckpoint()
		next := e.stepEnd(to)
		if to.Sub(next) < motion.ShortStep/4 { // jitter in the stamps must not leave a sliver
			next = to
		}
		e.state.Predict(next)
	}
}

// apply carries out an event that is stamped at the state's time. Its verdicts are reported only the first time.
func (e *Engine) apply(next *event) {
	switch next.kind {
	case setPose:
		e.state.SetPose(next.Fix.Pose, &next.Fix.Covariance)
	case relocalize:
		e.state.Relocalize()
	case correction:
		var report filter.Report
		if !next.reported {
			report = e.config.Observe
		}
		e.state.Correct(&next.Correction, report)
	}
	next.reported = true
}

// Estimate fills in an empty estimate with the belief at the clock.
func (e *Engine) Estimate(estimate *integrity.Estimate) {
	if !e.started {
		return
	}
	var ahead filter.Extrapolation
	if e.Extrapolate(e.state.Filter(), e.clock, estimate, &ahead); estimate.State != integrity.Waiting {
		e.state.Pose(e.clock, &ahead, &estimate.Pose, &estimate.Covariance)
	}
}

// Extrapolate fills in all of an estimate but its pose and covariance, at an instant near the time of one of the state's filters.
func (e *Engine) Extrapolate(f *filter.Filter, stamp geometry.Time, estimate *integrity.Estimate, ahead *filter.Extrapolation) {
	f.Extrapolate(stamp, ahead)
	estimate.Stamp, estimate.State, estimate.Twist, estimate.TwistVariance = stamp, e.state.State(stamp), ahead.Twist, ahead.TwistVariance
	estimate.Continuous = e.continuous.frame(f).Compose(ahead.Reckoned)
}

// report gives a verdict that has no innovation.
func (e *Engine) report(sensor int, stamp geometry.Time, verdict reading.Verdict) {
	if e.config.Observe != nil {
		e.update = filter.Update{Sensor: sensor, Stamp: stamp, Verdict: verdict, Landmark: -1}
		e.config.Observe(&e.update)
	}
}

// announce passes on an event, unless it is one that a rewind has brought about again.
func (e *Engine) announce(event reading.Event) {
	repeats := func(earlier reading.Event) bool {
		return earlier.Stamp != 0 && earlier.Kind == event.Kind && earlier.Sensor == event.Sensor && earlier.Since.Sub(event.Since).Abs() < time.Second
	}
	if e.config.Announce != nil && !slices.ContainsFunc(e.announced[:], repeats) {
		copy(e.announced[1:], e.announced[:])
		e.announced[0] = event
		e.config.Announce(event)
	}
}
