package graph

import (
	"net"
	"slices"
	"sync"
)

// outboxBytes is how far one subscriber may fall behind before it misses the oldest messages.
const outboxBytes = 1 << 20

// outbox sends frames to one subscriber: at once while it keeps up, and otherwise through a backlog that flush empties.
type outbox struct {
	subscriber string
	conn       *net.TCPConn
	direct     *nonblockingWriter
	backlog    *backlog

	mutex  sync.Mutex
	behind bool   // only flush may write
	begun  []byte // the rest of a frame that is partly sent
}

// newOutbox holds frames back until the first flush.
func newOutbox(subscriber string, conn *net.TCPConn) *outbox {
	return &outbox{subscriber: subscriber, conn: conn, direct: newNonblockingWriter(conn), backlog: newBacklog(outboxBytes), behind: true}
}

// send never blocks.
func (o *outbox) send(frame []byte) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if o.behind {
		o.backlog.push(frame[lengthSize:], entry{})
	} else if rest := o.direct.offer(frame); len(rest) > 0 {
		o.behind, o.begun = true, slices.Clone(rest)
		o.backlog.wake()
	}
}

// flush blocks until the subscriber has caught up.
func (o *outbox) flush() error {
	for sending := (batch{}); ; {
		o.mutex.Lock()
		sending, _ = o.backlog.take(sending)
		pieces := net.Buffers{o.begun, sending.frames}
		caughtUp := len(o.begun)+len(sending.frames) == 0
		o.behind, o.begun = !caughtUp, nil
		o.mutex.Unlock()
		if caughtUp {
			return nil
		}
		if _, err := pieces.WriteTo(o.conn); err != nil {
			return err
		}
	}
}
