package localization

import (
	"errors"
	"math"
	"slices"
)

// Smooth returns the best estimate in hindsight at each of the stamps, which must ascend. The measurements may be in any order.
// Stamps at which the robot cannot be placed get a state without a pose.
//
// It runs the filter twice: the first run learns the noise, the calibration and where the robot started, and the second
// is smoothed. Time and memory are linear in the recording.
func Smooth(config Config, measurements []Measurement, stamps []Time) ([]Estimate, error) {
	if err := config.validate(); err != nil {
		return nil, err
	}
	if !slices.IsSorted(stamps) {
		return nil, errors.New("the stamps to smooth at must ascend")
	}
	observe := config.Observe
	config.Observe = nil
	recording := newRecording(measurements)
	first := newFilter(config)
	recording.play(first)

	config.Observe = observe
	f := newFilter(config)
	f.inherited, f.suspects.records = first.learnt(), first.suspects.records
	if start := first.watchdog.firstFound; config.InitialPose == nil && start.hasPosition {
		f.setPose(start.pose, start.covariance)
	}
	s := smoother{filter: f, stamps: stamps, estimates: make([]Estimate, len(stamps)), outlooks: make([]outlook, 0, len(stamps))}
	f.belief.tape = &tape{onStep: func() { s.mark(false) }}
	recording.play(f)
	if f.started {
		s.mark(true)
	}
	f.belief.tape.rewind(f.belief.size(), s.finish)
	return s.estimates, nil
}

// smoother hangs each wanted stamp on the nearest step of the filter.
type smoother struct {
	filter    *filter
	stamps    []Time
	estimates []Estimate
	outlooks  []outlook // one for each stamp that has been reached
	marks     []mark
}

type mark struct {
	end int // of its stamps
	marginal
}

// mark takes up the stamps that the filter has reached, or all that are left.
func (s *smoother) mark(all bool) {
	f, first := s.filter, len(s.outlooks)
	reached := f.core.now.time.Add(f.stepLength()/2 + boundedDelay(f.value(f.lead)))
	if !all && f.fused == 0 && f.events.count > 0 && f.events.at(0).stamp == f.core.now.time && f.watchdog.memory.now.state == Waiting {
		return // the starting pose is about to be set
	}
	for i := first; i < len(s.stamps) && (all || s.stamps[i] <= reached); i++ {
		s.outlooks = append(s.outlooks, outlook{})
		f.lookOut(s.stamps[i], &s.estimates[i], &s.outlooks[i])
	}
	if len(s.outlooks) > first {
		states := f.marginalStates()
		f.belief.tape.mark(len(s.marks), &f.belief, states[:])
		s.marks = append(s.marks, mark{end: len(s.outlooks)})
		f.marginal(&s.marks[len(s.marks)-1].marginal)
	}
}

// finish gives the estimates of one mark their smoothed poses.
func (s *smoother) finish(number int, change *marginal) {
	m, first := &s.marks[number], 0
	if number > 0 {
		first = s.marks[number-1].end
	}
	for i := range marginalSize {
		m.mean[i] += change.mean[i]
		for j := range marginalSize {
			m.covariance[i][j] -= change.covariance[i][j]
		}
	}
	sin, cos := math.Sincos(m.mean[stateYaw])
	for i := first; i < m.end; i++ {
		if e := &s.estimates[i]; e.State.HasPose() {
			s.outlooks[i].apply(&m.marginal, sin, cos, e)
		}
	}
}
