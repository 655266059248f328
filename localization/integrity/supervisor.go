package integrity

import (
	"time"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/relocalization"
)

// Options change how a supervisor works. The zero value suits a robot.
type Options struct {
	// IncompleteMap is for a map that lacks landmarks, or has them only roughly. It cannot refute a pose.
	IncompleteMap bool
	// Excluded landmarks are never fused.
	Excluded []Suspect
	// Found hears each pose that a search gives the filter.
	Found func(*filter.Filter, *relocalization.Result)
}

// Supervisor is a filter with the rules that watch over it: all that a reading can change.
type Supervisor struct {
	filter filter.Filter
	watchdog
}

// New takes over a filter that has no pose yet.
func New(f *filter.Filter, options Options) *Supervisor {
	s := &Supervisor{watchdog: watchdog{shared: &shared{Options: options}, window: relocalization.NewWindow()}}
	s.filter = *f
	return s
}

// CopyFrom makes s equal to other, in s's own memory. The zero Supervisor can be copied into.
func (s *Supervisor) CopyFrom(other *Supervisor) {
	s.filter.CopyFrom(&other.filter)
	s.shared, s.watch, s.forgotBentAt = other.shared, other.watch, other.forgotBentAt
	s.window.CopyFrom(&other.window)
	s.suspects.copyFrom(&other.suspects)
}

// Filter returns the filter.
func (s *Supervisor) Filter() *filter.Filter { return &s.filter }

// Predict moves on to a later instant, in one step.
func (s *Supervisor) Predict(to geometry.Time) { s.filter.Predict(to, &s.watchdog) }

// Correct fuses an event that is stamped at the filter's time.
func (s *Supervisor) Correct(e *filter.Correction, report filter.Report) {
	s.heading = e.IsFix && !e.Fix.HasPosition
	s.filter.Correct(e, &s.watchdog, report)
}

// SetPose puts the base at a pose, as a hypothesis that readings may overturn.
func (s *Supervisor) SetPose(base geometry.Pose, covariance *mat3.Matrix) {
	s.filter.ResetBase(base, covariance)
	s.restart(DeadReckoning)
	s.suspects.forgive()
	s.given.audited = s.filter.Config().Global() && !s.shared.IncompleteMap
}

// Relocalize gives up the pose.
func (s *Supervisor) Relocalize() {
	if s.state == Waiting {
		s.restart(Waiting)
		return
	}
	s.restart(Lost)
	s.disproved = true
}

// trackingTimeout is for how long after a correction the state is still Tracking.
const trackingTimeout = 3 * time.Second

// State returns how far the pose can be trusted at an instant.
func (w *watchdog) State(now geometry.Time) State {
	if w.Located() && w.contacted && now.Sub(w.contactAt) < trackingTimeout {
		return Tracking
	}
	return w.state
}

// Awaiting says in plain words why no pose has been found.
func (s *Supervisor) Awaiting() string {
	if s.why == relocalization.Unique {
		return relocalization.Contradictory.String()
	}
	return s.why.String()
}
