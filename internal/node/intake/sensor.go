package intake

import (
	"fmt"
	"slices"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node/notice"
	"landmark_ekf/internal/node/queue"
	"landmark_ekf/internal/node/traffic"
	"landmark_ekf/localization"
)

// Spec is a sensor as the parameters describe it.
type Spec struct {
	Name     string
	Kind     adapter.Kind
	Topic    string // before remapping
	Default  bool   // the user never mentioned it
	Disabled bool   // its messages are dropped unread
	Adapter  adapter.Config
}

// Sensor is the state of one sensor's input.
type Sensor struct {
	spec        Spec
	index, rank int
	role        adapter.Role

	adapter   *adapter.Adapter // of the last Connect
	emit      adapter.Emit     // made once, since a closure for each message would allocate
	onTF      bool             // it reads /tf, where most messages are not its own
	namesBase bool             // the child frame of its messages is the base
	notes     []notice.Notice  // what its adapter said

	current inProgress
	backlog queue.Backlog[envelope]
	counter traffic.Counter
}

// Spec returns the sensor's parameters. The caller must not change them.
func (s *Sensor) Spec() *Spec { return &s.spec }

// Index returns the sensor's place in Config.Sensors.
func (s *Sensor) Index() int { return s.index }

// Role returns the role of the sensor's kind.
func (s *Sensor) Role() adapter.Role { return s.role }

// OnTF reports whether the sensor reads /tf.
func (s *Sensor) OnTF() bool { return s.onTF }

// Counter returns the sensor's statistics.
func (s *Sensor) Counter() *traffic.Counter { return &s.counter }

// IsWaiting reports whether messages wait for a transform or for the first odometry.
func (s *Sensor) IsWaiting() bool { return !s.backlog.IsEmpty() }

// Mount returns the frame that was last looked up, and whether it is only assumed to be on the base.
// The sensor must be connected.
func (s *Sensor) Mount() (frame string, assumed bool) {
	_, assumed = s.adapter.Mount()
	return s.adapter.Frame(), assumed
}

// Judge counts the estimator's verdict on one of the sensor's readings, and tells its adapter.
func (s *Sensor) Judge(verdict localization.Verdict, early bool) {
	if s.counter.CountVerdict(verdict, early); s.adapter != nil {
		s.adapter.Judged(verdict)
	}
}

// Seen returns what the sensor's adapter has made out in its messages.
func (s *Sensor) Seen() adapter.Seen {
	if s.adapter == nil {
		return adapter.Seen{}
	}
	return s.adapter.Seen()
}

// Notes returns what the sensor's adapter has told the user.
func (s *Sensor) Notes() []notice.Notice { return s.notes }

// Notice returns a line about this sensor.
func (s *Sensor) Notice(level notice.Level, code notice.Code, format string, args ...any) notice.Notice {
	return notice.Notice{Level: level, Code: code, Sensor: s.index, Text: "sensor " + s.spec.Name + ": " + fmt.Sprintf(format, args...)}
}

// maxNotes is above the number of different things that an adapter says.
const maxNotes = 16

// note logs what an adapter says, once, even if the sensor is connected again.
func (s *Sensor) note(text string, log *notice.Log) {
	n := s.Notice(notice.Warning, notice.CodeSensor, "%s", text)
	if len(s.notes) < maxNotes && !slices.Contains(s.notes, n) {
		s.notes = append(s.notes, n)
		log.Write(n)
	}
}
