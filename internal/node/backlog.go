package node

import (
	"math"
	"time"

	"landmark_ekf/internal/adapter"
)

// A backlog that reaches either limit ends its wait early.
const (
	maxBacklogMessages = 8192
	maxBacklogBytes    = 8 << 20
)

const forever = time.Duration(math.MaxInt64)

// backlog holds, in order, the messages of a sensor that wait for a transform or for the first odometry.
// Its memory is reused, since a moving mount makes every message wait a little.
type backlog struct {
	messages []postponed
	bytes    []byte
}

type postponed struct {
	parcel
	size int
}

func (b *backlog) isEmpty() bool { return len(b.messages) == 0 }

func (b *backlog) drop(messages, bytes int) {
	b.messages = b.messages[:copy(b.messages, b.messages[messages:])]
	b.bytes = b.bytes[:copy(b.bytes, b.bytes[bytes:])]
}

func (n *Node) postpone(s *sensor, message parcel, data []byte) {
	b := &s.backlog
	if len(b.messages) >= maxBacklogMessages || len(b.bytes)+len(data) > maxBacklogBytes {
		n.retry(s, true)
		n.readAnyway(s, message, data)
		return
	}
	b.messages, b.bytes = append(b.messages, postponed{message, len(data)}), append(b.bytes, data...)
	if n.config.MountTimeout == 0 {
		n.retry(s, true)
	}
}

// retry reads what no longer has to wait, or with force everything.
func (n *Node) retry(s *sensor, force bool) {
	b := &s.backlog
	done, offset := 0, 0
	for _, message := range b.messages {
		data := b.bytes[offset : offset+message.size]
		if force || n.clock.since(message.at) >= seconds(n.config.MountTimeout) {
			n.readAnyway(s, message.parcel, data)
		} else if n.awaitsOdometry(s) || !n.read(s, message.parcel, data) {
			break
		}
		done, offset = done+1, offset+message.size
	}
	if done > 0 {
		b.drop(done, offset)
	}
}

func (n *Node) retryAll() {
	for again := true; again; again = n.naming.opened {
		n.naming.opened = false
		for _, s := range n.ranked {
			n.retry(s, false)
		}
	}
}

// readAnyway ends the wait for a message.
func (n *Node) readAnyway(s *sensor, message parcel, data []byte) {
	n.naming.open()
	if n.read(s, message, data) {
		return
	}
	message.adapter.AssumeOnBase()
	if !n.read(s, message, data) {
		s.current.refusal = adapter.ErrNoMount.Error()
		n.deliver(s, message.adapter.Stamp())
	}
}

// untilImpatient returns the time until the oldest waiting message has waited enough.
func (n *Node) untilImpatient() time.Duration {
	wait := forever
	for _, s := range n.sensors {
		if !s.backlog.isEmpty() {
			wait = min(wait, seconds(n.config.MountTimeout)-n.clock.since(s.backlog.messages[0].at))
		}
	}
	return wait
}
