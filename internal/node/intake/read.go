package intake

import (
	"errors"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node/clock"
	"landmark_ekf/localization"
)

// envelope is what must be kept with a message that waits.
type envelope struct {
	adapter    *adapter.Adapter // for its type, which a later Connect may change
	arrivalROS clock.Time
	arrival    clock.Instant
}

// inProgress is the message that is being read.
type inProgress struct {
	envelope
	readings int
	refusal  string
}

func (in *Intake) receive(s *Sensor, a *adapter.Adapter, data []byte) {
	if s.spec.Disabled {
		return
	}
	message := envelope{a, in.config.Clock.ROS(), in.config.Clock.Now()}
	if s.IsWaiting() || in.AwaitsOdometry(s) || !in.read(s, message, data) {
		in.postpone(s, message, data)
	}
	if in.justStarted {
		in.Retry()
	}
}

// read hands on a message's readings, or counts it as refused. It reports false if the message must wait for a transform.
func (in *Intake) read(s *Sensor, message envelope, data []byte) bool {
	s.current = inProgress{envelope: message}
	names := in.config.Frames
	if s.namesBase && names.WouldPrefer(s.rank) {
		// This message is about to name the base. Its adapter must not wait for a transform from the default name.
		in.environment.Base = names.ConfiguredBase()
	}
	err := message.adapter.Read(data, s.emit)
	in.environment.Base = names.Base()
	switch {
	case err == nil:
		if s.current.readings == 0 && s.onTF {
			return true
		}
	case errors.Is(err, adapter.ErrNoMount):
		return false
	default:
		s.current.refusal = err.Error()
	}
	in.count(s)
	return true
}

// takeReading receives one reading of the current message from its adapter.
func (in *Intake) takeReading(s *Sensor, stamp clock.Time, reading localization.Reading) {
	s.current.readings++
	namesFrames := s.role == adapter.RoleOdometry && in.observeFrames(s)
	switch decision := in.config.Timeline.Judge(s.index, stamp, s.current.arrival); decision.Verdict {
	case clock.Refuse:
		s.current.refusal = decision.Reason
		return
	case clock.Jump:
		in.handlers.Jumped(s, decision)
	}
	s.counter.CountStamp(stamp, s.current.arrivalROS)
	if namesFrames {
		if odomFromBase, ok := s.current.adapter.OdomFromBase(); ok {
			in.handlers.BasePose(stamp, odomFromBase)
		}
	}
	in.handlers.Measurement(s, localization.Measurement{Sensor: s.index, Stamp: stamp, Reading: reading})
}

// observeFrames passes on the frames that the current odometry message names, and reports whether its sensor is their source.
func (in *Intake) observeFrames(s *Sensor) bool {
	in.start()
	odom, base := s.current.adapter.Frames()
	isSource, renamed := in.config.Frames.Observe(s.rank, odom, base)
	if renamed {
		in.environment.Base = in.config.Frames.Base()
		in.handlers.Renamed()
	}
	return isSource
}

// count records the outcome of the current message.
func (in *Intake) count(s *Sensor) {
	m := &s.current
	s.counter.CountMessage(m.arrival, m.refusal)
	if in.handlers.Delivery != nil {
		in.handlers.Delivery(Delivery{s.index, m.adapter.Stamp(), m.arrivalROS, m.refusal})
	}
}
