package clock

import "time"

// While no motion sensor publishes, poses go on at stamps that are extrapolated from the timeline.

const (
	// extrapolationPeriod spaces those stamps. They lie on a grid, so that they do not depend on when a tick comes.
	extrapolationPeriod = 100 * time.Millisecond
	// extrapolationLag keeps them behind the stamp of a reading that is just arriving.
	extrapolationLag = 50 * time.Millisecond
	// maxExtrapolation is how long a constant velocity is a useful guess.
	maxExtrapolation = 5 * time.Second
)

// ExtrapolationLimit is how long poses go on after the timeline has stopped. It is within the estimator's history,
// so that whatever comes next can be fused, even from a recording that was paused.
func (t *Timeline) ExtrapolationLimit() time.Duration {
	return min(max(t.config.History*4/5, 3*extrapolationPeriod), maxExtrapolation)
}

// UntilExtrapolation returns the time until Extrapolate is due, or Never, given the stamp of the estimator's state.
func (t *Timeline) UntilExtrapolation(estimated Time) time.Duration {
	if t.master == nil {
		return Never
	}
	const period = Time(extrapolationPeriod)
	next := max(t.extrapolated, estimated)/period*period + period
	due := next.Sub(t.newest) + extrapolationLag
	if t.master.isMotion() {
		due = max(due, t.timeout(t.master)+1)
	}
	silence := t.Silence()
	if max(due, silence) > t.ExtrapolationLimit() {
		return Never
	}
	return due - silence
}

// Extrapolate returns the stamp of the pose that is due.
func (t *Timeline) Extrapolate() Time {
	stamp := t.newest.Add(t.Silence() - extrapolationLag)
	t.extrapolated = stamp - stamp%Time(extrapolationPeriod)
	return t.extrapolated
}
