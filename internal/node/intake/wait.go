package intake

import (
	"time"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node/clock"
)

// A message waits in its sensor's backlog for a transform or for the first odometry. The wait ends after MountTimeout,
// or when the backlog is full.

// A long backlog is read in portions, so that no pose waits for it. That of a motion sensor is cheap, and is read at once.
const (
	portionBytes = 64 << 10
	messageBytes = 2 << 10 // what a message costs beside its bytes
	portionPause = 5 * time.Millisecond
)

// AwaitsOdometry reports whether a sensor must wait because the first odometry will name the base and start the timeline.
func (in *Intake) AwaitsOdometry(s *Sensor) bool {
	if in.started {
		return false
	}
	first, expected := in.config.Timeline.FirstOdometry()
	return expected && first != s.index
}

// start ends the wait for the first odometry.
func (in *Intake) start() { in.started, in.justStarted = true, in.justStarted || !in.started }

func (in *Intake) postpone(s *Sensor, message envelope, data []byte) {
	if !s.backlog.Push(message, data) {
		in.flush(s)
		in.readNow(s, message, data)
	} else if in.config.MountTimeout == 0 {
		in.flush(s)
	}
}

// Retry reads the messages that no longer have to wait. Call it when TF has changed, and when UntilTimeout has passed.
func (in *Intake) Retry() {
	in.paused = false
	for again := true; again; again = in.justStarted {
		in.justStarted = false
		for _, s := range in.ranked {
			if s.IsWaiting() {
				in.retry(s)
			}
		}
	}
}

func (in *Intake) retry(s *Sensor) {
	left := portionBytes
	s.backlog.Drain(func(message envelope, data []byte) bool {
		if left <= 0 && !s.role.IsMotion() {
			in.paused, in.pausedAt = true, in.config.Clock.Now()
			return false
		}
		left -= len(data) + messageBytes
		if in.config.Clock.Since(message.arrival) < in.config.MountTimeout {
			return !in.AwaitsOdometry(s) && in.read(s, message, data)
		}
		in.readNow(s, message, data)
		return true
	})
}

// Flush reads every waiting message, as at the end of a recording.
func (in *Intake) Flush() {
	for _, s := range in.ranked {
		in.flush(s)
	}
}

func (in *Intake) flush(s *Sensor) {
	s.backlog.Drain(func(message envelope, data []byte) bool {
		in.readNow(s, message, data)
		return true
	})
}

// readNow ends the wait for a message. If TF still has no mount for it, the sensor is taken to be on the base.
func (in *Intake) readNow(s *Sensor, message envelope, data []byte) {
	in.start()
	if in.read(s, message, data) {
		return
	}
	message.adapter.AssumeOnBase()
	if !in.read(s, message, data) {
		s.current.refusal = adapter.ErrNoMount.Error()
		in.count(s)
	}
}

// UntilTimeout returns the time until the oldest waiting message has waited enough or the next portion is due, or clock.Never.
func (in *Intake) UntilTimeout() time.Duration {
	if in.paused {
		return portionPause - in.config.Clock.Since(in.pausedAt)
	}
	wait := clock.Never
	for _, s := range in.sensors {
		if s.IsWaiting() {
			wait = min(wait, in.config.MountTimeout-in.config.Clock.Since(s.backlog.Oldest().arrival))
		}
	}
	return wait
}

// Restart drops the waiting messages, and waits for the first odometry again.
func (in *Intake) Restart() {
	in.started, in.paused = false, false
	for _, s := range in.sensors {
		s.backlog.Clear()
	}
}
