package clock

import "time"

// Started reports whether a stamp has been accepted in this run.
func (t *Timeline) Started() bool { return t.master != nil }

// Master returns the sensor that moves the timeline. There is none until the timeline has started.
func (t *Timeline) Master() (sensor int, ok bool) {
	if t.master == nil {
		return 0, false
	}
	return t.master.index, true
}

// IsMaster reports whether a sensor moves the timeline.
func (t *Timeline) IsMaster(sensor int) bool { return t.master == t.sources[sensor] }

// Rank returns a sensor's place in the order of preference: by class, and then as configured. The first is 0.
func (t *Timeline) Rank(sensor int) int { return t.sources[sensor].rank }

// FirstOdometry returns the most preferred odometry among those that are connected.
func (t *Timeline) FirstOdometry() (sensor int, ok bool) {
	for _, s := range t.ranked {
		if s.class == Odometry && s.connected {
			return s.index, true
		}
	}
	return 0, false
}

// First returns the first stamp of this run.
func (t *Timeline) First() Time { return t.first }

// Newest returns the master's newest stamp.
func (t *Timeline) Newest() Time { return t.newest }

// Length returns the time from the first stamp to the newest.
func (t *Timeline) Length() time.Duration { return t.newest.Sub(t.first) }

// Silence returns for how long the timeline has not moved.
func (t *Timeline) Silence() time.Duration { return t.clock.Since(t.advanced) }

// Timeout returns the silence after which a sensor counts as stopped: at least three of its periods.
func (t *Timeline) Timeout(sensor int) time.Duration { return t.timeout(t.sources[sensor]) }

// Offset returns how far ahead the stamps are that were last refused as OtherClock. The reference is ROS time,
// unless the timeline is not on ROS time either: then it is the master's stamps.
func (t *Timeline) Offset(sensor int) (ahead time.Duration, ofMaster bool) {
	reference, run := t.clock.ros, &t.sources[sensor].outliers
	if horizon := t.horizon(t.clock.now); t.master != nil && !t.clock.Agrees(horizon) {
		reference, ofMaster = horizon, true
	}
	return run.last.Sub(reference) + t.clock.Since(run.arrival), ofMaster
}
