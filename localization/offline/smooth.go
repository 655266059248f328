// Package offline is the smoother. It runs the live filter, and comes into it only through the options that it is built with.
package offline

import (
	"errors"
	"math"
	"slices"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/engine"
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/integrity"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/noise"
	"landmark_ekf/localization/offline/recording"
	"landmark_ekf/localization/reading"
)

// Smooth returns the best estimate in hindsight at each of the stamps, which must ascend.
//
// A live run learns the noise, the calibration, the slips, the landmarks that disagree with the map and where the robot started.
// Two more are logged, and smoothed by a backward pass. That needs a plain Kalman filter, which lacks the live one's guards
// and fits its calibration to errors that no model has. So one takes the calibration as learnt, and gives the poses.
// The other learns it afresh, and gives a covariance that includes its doubt.
func Smooth(config filter.Config, measurements []reading.Measurement, stamps []geometry.Time) ([]integrity.Estimate, error) {
	if err := config.Validate(); err != nil {
		return nil, err
	}
	if !slices.IsSorted(stamps) {
		return nil, errors.New("the stamps to smooth at must ascend")
	}
	quiet, drive := config, recording.New(measurements)
	quiet.Observe, quiet.Announce = nil, nil
	known := runLive(quiet, drive)
	if known.patchedStart { // the logged runs make no such hypothesis
		const wider = 3
		config.InitialSigmaXY, config.InitialSigmaYaw = wider*config.InitialSigmaXY, wider*config.InitialSigmaYaw
		quiet.InitialSigmaXY, quiet.InitialSigmaYaw = config.InitialSigmaXY, config.InitialSigmaYaw
	}

	// A delay must start near its value to be linear. To start the rest of the calibration there would count the drive twice.
	var delays []belief.Learnt
	for _, l := range known.learnt {
		if l.Sigma = l.Given.Sigma; l.Unit == "s" {
			delays = append(delays, l)
		}
	}
	config.Learnt = slices.Concat(delays, config.Learnt)
	quiet.Learnt = config.Learnt
	role := func(l belief.Learnt) reading.Role { return config.Sensors[l.Sensor].Model.Role() }
	if !config.SelfCalibration || !slices.ContainsFunc(known.learnt, func(l belief.Learnt) bool { return role(l) == reading.Landmarks }) {
		return known.smooth(config, drive, stamps), nil // fixes alone teach the live run too slowly
	}
	doubtful := known.smooth(quiet, drive, stamps)
	config.Learnt = nil
	for _, l := range known.learnt {
		if l.Sigma = 0; role(l) == reading.Landmarks || role(l) == reading.Motion {
			config.Learnt = append(config.Learnt, l)
		}
	}
	estimates := known.smooth(config, drive, stamps)
	for i := range estimates {
		e, other := &estimates[i], &doubtful[i]
		if !e.State.HasPose() {
			*e = *other
		} else if other.State.HasPose() {
			covariance := mat3.Matrix(other.Covariance)
			covariance.AddOuter(1, geometry.Difference(e.Pose, other.Pose))
			e.Covariance = geometry.Covariance(covariance)
		}
	}
	return estimates, nil
}

// smooth runs a logged filter over the drive, and passes backwards over it.
func (h *hindsight) smooth(config filter.Config, drive *recording.Recording, stamps []geometry.Time) []integrity.Estimate {
	// Hindsight averages away all but the slowest biases. With no odometry, though, large ones would soak up the motion.
	floors := noise.DefaultFloors()
	if !h.unaided {
		floors[noise.Bias] = max(floors[noise.Bias], h.lasting)
	}
	start := slices.DeleteFunc(slices.Clone(h.learnt), func(l belief.Learnt) bool { return !l.IsNoise })
	s := smoother{stamps: stamps, slips: h.slips, estimates: make([]integrity.Estimate, len(stamps)), margin: max(2*h.lasting, 1)}
	s.engine = engine.New(config, engine.Options{
		InOrder: true,
		Filter:  filter.Options{NoiseFloors: &floors, Start: start, Recorder: newSmootherLog()},
		// A hypothesis adds its noise when it is made, and the backward pass would lay the whole of a slip on that instant.
		Integrity: integrity.Options{SlipsKnown: true, Slips: h.slips, Excluded: h.suspects, AfterStep: s.afterStep},
	})
	if config.InitialPose == nil && h.start.known {
		s.engine.SetPose(h.start.pose, h.start.covariance)
	}
	if drive.Play(s.engine, nil); s.engine.Started() {
		// Hindsight has one history: that of the hypothesis which is the likeliest at the end.
		state := s.engine.State()
		f := state.Outcome()
		s.mark(f, state.State(f.Time()), math.MaxInt64)
		logOf(f).rewind(f.Belief.Size(), s.finish)
	}
	return s.estimates
}

func logOf(f *filter.Filter) *smootherLog {
	log, _ := f.Belief.Recorder().(*smootherLog)
	return log
}

// smoother hangs each wanted stamp on the nearest step of a filter.
type smoother struct {
	engine    *engine.Engine
	stamps    []geometry.Time
	slips     []reading.Event
	estimates []integrity.Estimate
	// The backward pass takes the errors before an instant and after it to be independent. If they were the same, it would
	// claim half their variance. So where errors last, it gives back a part of its gain, up to this factor.
	margin float64
	began  geometry.Time // the end of the first step, which only leads up to the starting pose
}

// mark is a step that has stamps, with the filter's estimate there.
type mark struct {
	filter.Marginal
	state integrity.State
	time  geometry.Time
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
	m := &mark{*f.Marginal(), state, f.Time(), first, make([]filter.Extrapolation, log.reached-first)}
	for i := range m.ahead {
		s.engine.Extrapolate(f, s.stamps[first+i], &s.estimates[first+i], &m.ahead[i])
	}
	log.mark(m, &f.Belief.Gaussian, f.MarginalStates())
}

// finish gives the estimates of one mark their smoothed poses.
func (s *smoother) finish(m *mark, change *filter.Marginal) {
	var widening [filter.MarginalSize]float64
	for i := range widening {
		if widening[i] = 1; i < belief.PoseStates {
			widening[i] = math.Sqrt(max(min(m.Covariance[i][i]/(m.Covariance[i][i]-change.Covariance[i][i]), s.margin), 1))
		}
	}
	for i := range filter.MarginalSize {
		m.Mean[i] += change.Mean[i]
		for j := range filter.MarginalSize {
			m.Covariance[i][j] = (m.Covariance[i][j] - change.Covariance[i][j]) * widening[i] * widening[j]
		}
	}
	for i := range m.ahead {
		e, ahead := &s.estimates[m.first+i], &m.ahead[i]
		if e.State, e.Twist, e.TwistVariance = m.state, ahead.Twist, ahead.TwistVariance; e.State.HasPose() {
			ahead.Apply(&m.Marginal, &e.Pose, &e.Covariance)
			s.addSlip(e, m.time)
		}
	}
}

// addSlip allows for what a slip has added between a step and an estimate's stamp, of which the odometry knows nothing.
func (s *smoother) addSlip(e *integrity.Estimate, step geometry.Time) {
	for _, slip := range s.slips {
		if e.Stamp > slip.Since && e.Stamp <= slip.Stamp {
			share := math.Abs(e.Stamp.SecondsSince(step)) / slip.Stamp.SecondsSince(slip.Since)
			for axis, size := range [...]float64{slip.Distance, slip.Distance, slip.Turn} {
				e.Covariance[axis][axis] += share * size * size
			}
		}
	}
}
