// Package offline is the smoother. It runs the live filter, and comes into it only through the options that it is built with.
package offline

import (
	"errors"
	"math"
	"slices"

	"landmark_ekf/localization/engine"
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/integrity"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/noise"
	"landmark_ekf/localization/offline/recording"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/relocalization"
)

// Smooth returns the best estimate in hindsight at each of the stamps, which must ascend.
//
// It runs the filter twice. The first run learns the noise, the calibration, the landmarks that disagree with the map and
// where the robot started. The second is logged, and smoothed by a backward pass.
func Smooth(config filter.Config, measurements []reading.Measurement, stamps []geometry.Time) ([]integrity.Estimate, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	if !slices.IsSorted(stamps) {
		return nil, errors.New("the stamps to smooth at must ascend")
	}
	recording, quiet := recording.New(measurements), config
	quiet.Observe, quiet.Announce = nil, nil
	var start startPose
	var slips []reading.Event
	noteSlip := func(slip reading.Event) { slips = append(slips, slip) }
	first := engine.New(quiet, engine.Options{InOrder: true, Integrity: integrity.Options{Found: start.note, Slipped: noteSlip}})
	recording.Play(first, nil)

	// Hindsight averages away all but the longest lasting biases, so their size must not be learnt too low.
	floors := noise.DefaultFloors()
	floors[noise.Bias] = hindsightBiasFloor
	s := smoother{stamps: stamps, estimates: make([]integrity.Estimate, len(stamps))}
	s.engine = engine.New(config, engine.Options{
		InOrder: true,
		Filter:  filter.Options{NoiseFloors: &floors, Start: first.State().Filter().Learnt(), Recorder: newSmootherLog()},
		// A hypothesis adds its noise when it is made, and the backward pass would lay the whole of a slip on that instant.
		Integrity: integrity.Options{SlipsKnown: true, Slips: slips, Excluded: first.State().Suspects(), AfterStep: s.afterStep},
	})
	if config.InitialPose == nil && start.known {
		s.engine.SetPose(start.pose, start.covariance)
	}
	if recording.Play(s.engine, nil); s.engine.Started() {
		// Hindsight has one history: that of the hypothesis which is the likeliest at the end.
		state := s.engine.State()
		f := state.Outcome()
		s.mark(f, state.State(f.Time()), math.MaxInt64)
		logOf(f).rewind(f.Belief.Size(), s.finish)
	}
	return s.estimates, nil
}

func logOf(f *filter.Filter) *smootherLog {
	log, _ := f.Belief.Recorder().(*smootherLog)
	return log
}

const hindsightBiasFloor = 0.5

// startPose is the start of the drive, reckoned back from the first pose that was found.
type startPose struct {
	known      bool
	pose       geometry.Pose
	covariance geometry.Covariance
}

func (s *startPose) note(f *filter.Filter, found relocalization.Result) {
	now := f.Motion.Reckoning()
	position, yaw := now.DriftSince(&motion.Reckoning{})
	yaw += found.Covariance[2][2]
	position += found.Covariance[0][0] + found.Covariance[1][1] + yaw*(num.Square(now.Pose.X)+num.Square(now.Pose.Y))
	if !s.known && yaw < num.Square(filter.MaxLinearYaw/2) { // else the drive until then is too vague to smooth
		*s = startPose{true, found.Pose.Compose(now.Pose.Inverse()), geometry.Covariance(*mat3.Diagonal(4*position, 4*position, 2*yaw))}
	}
}

// smoother hangs each wanted stamp on the nearest step of a filter.
type smoother struct {
	engine    *engine.Engine
	stamps    []geometry.Time
	estimates []integrity.Estimate
	began     geometry.Time // the end of the first step, which only leads up to the starting pose
}

// mark is a step that has stamps, with the filter's estimate there.
type mark struct {
	filter.Marginal
	state integrity.State
	first int                    // of its stamps
	ahead []filter.Extrapolation // one for each
}

func (s *smoother) afterStep(f *filter.Filter, state integrity.State) {
	if s.began == 0 {
		s.began = f.Time()
	}
	if f.Time() > s.began {
		s.mark(f, state, f.Time().Add(f.Motion.StepLength()/2+motion.BoundedDelay(f.Belief.Value(f.Motion.Lead()))))
	}
}

// mark takes up a filter's stamps until an instant.
func (s *smoother) mark(f *filter.Filter, state integrity.State, until geometry.Time) {
	log := logOf(f)
	first := log.reached
	for log.reached < len(s.stamps) && s.stamps[log.reached] <= until {
		log.reached++
	}
	if log.reached == first {
		return
	}
	m := &mark{*f.Marginal(), state, first, make([]filter.Extrapolation, log.reached-first)}
	for i := range m.ahead {
		s.engine.Extrapolate(f, s.stamps[first+i], &s.estimates[first+i], &m.ahead[i])
	}
	log.mark(m, &f.Belief.Gaussian, f.MarginalStates())
}

// finish gives the estimates of one mark their smoothed poses.
func (s *smoother) finish(m *mark, change *filter.Marginal) {
	for i := range filter.MarginalSize {
		m.Mean[i] += change.Mean[i]
		for j := range filter.MarginalSize {
			m.Covariance[i][j] -= change.Covariance[i][j]
		}
	}
	for i := range m.ahead {
		e, ahead := &s.estimates[m.first+i], &m.ahead[i]
		if e.State, e.Twist, e.TwistVariance = m.state, ahead.Twist, ahead.TwistVariance; e.State.HasPose() {
			ahead.Apply(&m.Marginal, &e.Pose, &e.Covariance)
		}
	}
}
