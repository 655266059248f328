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
	recording, quiet := newRecording(measurements), config
	quiet.Observe, quiet.Announce = nil, nil
	var start startPose
	first := engine.New(quiet, engine.Options{InOrder: true, Integrity: integrity.Options{Found: start.note}})
	recording.play(first)

	// Hindsight averages away all but the longest lasting biases, so their size must not be learnt too low.
	floors := noise.DefaultFloors()
	floors[noise.Bias] = hindsightBiasFloor
	s := smoother{stamps: stamps, estimates: make([]integrity.Estimate, len(stamps)), ahead: make([]filter.Extrapolation, 0, len(stamps))}
	s.engine = engine.New(config, engine.Options{
		InOrder:   true,
		Filter:    filter.Options{NoiseFloors: &floors, Start: first.State().Filter().Learnt(), Recorder: &s.log},
		Integrity: integrity.Options{Excluded: first.State().Suspects()},
		AfterStep: s.afterStep,
	})
	if config.InitialPose == nil && start.known {
		s.engine.SetPose(start.pose, start.covariance)
	}
	recording.play(s.engine)
	if s.engine.Started() {
		s.mark(math.MaxInt64)
	}
	s.log.rewind(s.engine.State().Filter().Belief.Size(), s.finish)
	return s.estimates, nil
}

const hindsightBiasFloor = 0.5

// startPose is the start of the drive, reckoned back from the first pose that was found.
type startPose struct {
	known      bool
	pose       geometry.Pose
	covariance geometry.Covariance
}

func (s *startPose) note(f *filter.Filter, found *relocalization.Result) {
	now := f.Motion.Reckoning()
	position, yaw := now.DriftSince(&motion.Reckoning{})
	yaw += found.Covariance[2][2]
	position += found.Covariance[0][0] + found.Covariance[1][1] + yaw*(num.Square(now.Pose.X)+num.Square(now.Pose.Y))
	if !s.known && yaw < num.Square(filter.MaxLinearYaw/2) { // else the drive until then is too vague to smooth
		*s = startPose{true, found.Pose.Compose(now.Pose.Inverse()), geometry.Covariance(*mat3.Diagonal(4*position, 4*position, 2*yaw))}
	}
}

// smoother hangs each wanted stamp on the nearest step of the filter.
type smoother struct {
	engine    *engine.Engine
	log       smootherLog
	stamps    []geometry.Time
	estimates []integrity.Estimate
	ahead     []filter.Extrapolation // one for each stamp that has been reached
	marks     []mark
	stepped   bool
}

// mark is a step that has stamps, with the filter's estimate there.
type mark struct {
	end int // of its stamps
	filter.Marginal
}

func (s *smoother) afterStep(state *integrity.Supervisor) {
	if f := state.Filter(); s.stepped { // the first step leads up to the starting pose
		s.mark(f.Time().Add(f.Motion.StepLength()/2 + motion.BoundedDelay(f.Belief.Value(f.Motion.Lead()))))
	}
	s.stepped = true
}

// mark takes up the stamps until an instant.
func (s *smoother) mark(until geometry.Time) {
	f, first := s.engine.State().Filter(), len(s.ahead)
	for i := first; i < len(s.stamps) && s.stamps[i] <= until; i++ {
		s.ahead = append(s.ahead, filter.Extrapolation{})
		s.engine.Extrapolate(s.stamps[i], &s.estimates[i], &s.ahead[i])
	}
	if len(s.ahead) > first {
		s.log.mark(len(s.marks), &f.Belief.Gaussian, f.MarginalStates())
		s.marks = append(s.marks, mark{len(s.ahead), *f.Marginal()})
	}
}

// finish gives the estimates of one mark their smoothed poses.
func (s *smoother) finish(number int, change *filter.Marginal) {
	m, first := &s.marks[number], 0
	if number > 0 {
		first = s.marks[number-1].end
	}
	for i := range filter.MarginalSize {
		m.Mean[i] += change.Mean[i]
		for j := range filter.MarginalSize {
			m.Covariance[i][j] -= change.Covariance[i][j]
		}
	}
	for i := first; i < m.end; i++ {
		if e := &s.estimates[i]; e.State.HasPose() {
			s.ahead[i].Apply(&m.Marginal, &e.Pose, &e.Covariance)
		}
	}
}
