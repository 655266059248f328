// Package queue holds input that cannot be used yet. Both of its queues are bounded, and reuse their memory.
package queue

// The limits of a Backlog.
const (
	maxBacklogMessages = 8192
	maxBacklogBytes    = 8 << 20
)

// Backlog is a first-in, first-out queue of serialized messages, each with an envelope of type E.
// Its zero value is empty.
type Backlog[E any] struct {
	messages []message[E]
	bytes    []byte // of all the messages, end to end
}

type message[E any] struct {
	envelope E
	size     int
}

// IsEmpty reports whether no message waits.
func (b *Backlog[E]) IsEmpty() bool { return len(b.messages) == 0 }

// Oldest returns the envelope of the first message. The backlog must not be empty.
func (b *Backlog[E]) Oldest() E { return b.messages[0].envelope }

// Push copies a message to the end of the queue. It reports false if there is no room.
func (b *Backlog[E]) Push(envelope E, data []byte) bool {
	if len(b.messages) >= maxBacklogMessages || len(b.bytes)+len(data) > maxBacklogBytes {
		return false
	}
	b.messages, b.bytes = append(b.messages, message[E]{envelope, len(data)}), append(b.bytes, data...)
	return true
}

// Drain removes messages in order, for as long as take accepts them. The bytes are valid only during the call.
func (b *Backlog[E]) Drain(take func(envelope E, data []byte) bool) {
	count, offset := 0, 0
	for _, m := range b.messages {
		if !take(m.envelope, b.bytes[offset:offset+m.size]) {
			break
		}
		count, offset = count+1, offset+m.size
	}
	if count > 0 {
		b.messages = b.messages[:copy(b.messages, b.messages[count:])]
		b.bytes = b.bytes[:copy(b.bytes, b.bytes[offset:])]
	}
}

// Clear drops every message.
func (b *Backlog[E]) Clear() { b.messages, b.bytes = b.messages[:0], b.bytes[:0] }
