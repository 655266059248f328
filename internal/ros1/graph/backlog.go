package graph

import (
	"encoding/binary"
	"sync"
	"time"
)

const (
	lengthSize = 4 // a TCPROS frame is a little-endian length and then that many bytes
	// retainedBytes is the largest buffer that is kept for reuse after a burst.
	retainedBytes = 1 << 20
)

func appendFrame(to, message []byte) []byte {
	return append(binary.LittleEndian.AppendUint32(to, uint32(len(message))), message...)
}

// batch is a run of TCPROS frames, oldest first.
type batch struct {
	frames  []byte
	entries []entry
}

type entry struct {
	size    int // of the frame, with its length
	link    *Link
	serial  uint64 // counts the messages of the link
	arrival time.Time
}

// backlog hands frames from any number of goroutines to one, which takes them all at once.
type backlog struct {
	limit int           // bytes
	ready chan struct{} // holds a token whenever there may be something to take

	mutex   sync.Mutex
	waiting batch
	dropped int
}

func newBacklog(limit int) *backlog { return &backlog{limit: limit, ready: make(chan struct{}, 1)} }

// push copies a message in. The newest message is kept whatever its size.
func (b *backlog) push(message []byte, e entry) {
	e.size = lengthSize + len(message)
	b.mutex.Lock()
	if len(b.waiting.frames)+e.size > b.limit {
		b.shed()
	}
	b.waiting.frames = appendFrame(b.waiting.frames, message)
	b.waiting.entries = append(b.waiting.entries, e)
	b.mutex.Unlock()
	b.wake()
}

func (b *backlog) wake() {
	select {
	case b.ready <- struct{}{}:
	default:
	}
}

// shed drops the oldest frames until half the limit is left. Irreplaceable ones may fill another quarter.
func (b *backlog) shed() {
	rest, kept := b.waiting.frames, b.waiting.emptied()
	for _, e := range b.waiting.entries {
		spared := e.link != nil && e.link.topic.Irreplaceable && len(kept.frames)+e.size <= b.limit/4
		if spared || len(rest) <= b.limit/2 {
			kept.frames, kept.entries = append(kept.frames, rest[:e.size]...), append(kept.entries, e)
		} else {
			b.dropped++
		}
		rest = rest[e.size:]
	}
	b.waiting = kept
}

// take returns what is waiting, and how many frames were dropped since the last call. It reuses the memory of spent.
func (b *backlog) take(spent batch) (taken batch, dropped int) {
	if cap(spent.frames) > retainedBytes {
		spent = batch{}
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	taken, dropped = b.waiting, b.dropped
	b.waiting, b.dropped = spent.emptied(), 0
	return taken, dropped
}

func (b batch) emptied() batch { return batch{b.frames[:0], b.entries[:0]} }
