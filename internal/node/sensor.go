package node

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// sensor is a Sensor with what the node knows of it.
type sensor struct {
	Sensor
	index, rank int
	role        adapter.Role
	adapter     *adapter.Adapter // of the last Connect
	emit        adapter.Emit
	onTF        bool     // most messages on its topic are not its own
	unreadable  *problem // why its topic cannot be read
	notes       []Notice // what its adapter said

	current parcel // the message being read
	backlog backlog
	timing  timing
	tally   tally
}

// parcel is a message on its way through a sensor's adapter.
type parcel struct {
	adapter  *adapter.Adapter
	arrival  Time // on the ROS clock
	at       moment
	readings int
	refusal  string
}

// maxNotes is above the number of different things that an adapter says.
const maxNotes = 16

func (n *Node) newSensor(index int, config Sensor) *sensor {
	s := &sensor{Sensor: config, index: index, role: config.Kind.Role()}
	s.emit = func(stamp Time, reading localization.Reading) { n.take(s, stamp, reading) }
	return s
}

// claim orders the kinds by how well they drive the output. It is 0 for those that do not measure motion.
func (s *sensor) claim() int {
	switch s.role {
	case adapter.RoleOdometry:
		return 2
	case adapter.RoleInertial:
		return 1
	}
	return 0
}

func (s *sensor) isMotion() bool { return s.claim() > 0 }

func (s *sensor) notice(level Level, code Code, format string, args ...any) Notice {
	return Notice{level, code, s.index, "sensor " + s.Name + ": " + fmt.Sprintf(format, args...)}
}

func (n *Node) connectSensor(s *sensor, t *msgs.Type) (func([]byte), error) {
	a, err := adapter.New(s.Kind, s.Adapter, t, &n.environment, func(text string) { n.note(s, text) })
	if err != nil {
		return nil, err
	}
	s.adapter, s.unreadable, s.onTF, s.tally.messageType = a, nil, t.Name == typeTF, t.Name
	return func(data []byte) { n.receive(s, a, data) }, nil
}

// note passes on what an adapter says.
func (n *Node) note(s *sensor, text string) {
	notice := s.notice(Warning, CodeSensor, "%s", text)
	if len(s.notes) < maxNotes && !slices.Contains(s.notes, notice) {
		s.notes = append(s.notes, notice)
		n.log(notice)
	}
}

func (n *Node) receive(s *sensor, a *adapter.Adapter, data []byte) {
	message := parcel{adapter: a, arrival: n.clock.ros, at: n.clock.now}
	if !s.backlog.isEmpty() || n.awaitsOdometry(s) || !n.read(s, message, data) {
		n.postpone(s, message, data)
	}
	if n.naming.opened {
		n.retryAll()
	}
}

// read takes a message to the estimator, or counts it as refused. It reports false if the message must wait for a transform.
func (n *Node) read(s *sensor, message parcel, data []byte) bool {
	s.current = message
	n.offerBase(s)
	err := message.adapter.Read(data, s.emit)
	n.environment.Base = n.naming.Base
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
	n.deliver(s, message.adapter.Stamp())
	return true
}

// deliver counts the current message.
func (n *Node) deliver(s *sensor, stamp Time) {
	s.tally.countMessage(s.current.at, s.current.refusal)
	if n.options.Delivery != nil {
		n.options.Delivery(Delivery{s.index, stamp, s.current.arrival, s.current.refusal})
	}
}

// take receives one reading of the current message.
func (n *Node) take(s *sensor, stamp Time, reading localization.Reading) {
	s.current.readings++
	namesFrames := s.role == adapter.RoleOdometry && n.hearFrames(s)
	if refusal := n.judgeStamp(s, stamp); refusal != "" {
		s.current.refusal = refusal
		return
	}
	s.tally.countStamp(stamp, s.current.arrival)
	if namesFrames {
		n.hearBase(s, stamp)
	}
	measurement := localization.Measurement{Sensor: s.index, Stamp: stamp, Reading: reading}
	if s.isMotion() {
		n.move(s, measurement)
	} else {
		n.fuse(measurement)
	}
}

func (n *Node) fuse(measurement localization.Measurement) {
	if n.options.Measurement != nil {
		n.options.Measurement(measurement)
	}
	n.estimator.Add(measurement)
}

// observe hears each of the estimator's verdicts.
func (n *Node) observe(update *localization.Update) {
	t := &n.sensors[update.Sensor].tally
	if t.verdicts[update.Verdict]++; update.Verdict == localization.TooLate && update.Stamp <= n.line.first {
		t.beforeStart++
	}
	if n.view.watched && update.IsSighting {
		n.noteRay(update)
	}
	if n.options.Update != nil {
		n.options.Update(update)
	}
}

// patience is the silence after which a sensor counts as stopped.
func (n *Node) patience(s *sensor) time.Duration {
	return max(seconds(n.config.SensorTimeout), 3*s.timing.period)
}
