package bag

import (
	"cmp"
	"container/heap"
	"fmt"
	"slices"

	"landmark_ekf/localization"
)

// Blocks that overlap in time are in memory together. A bag written topic by topic needs one for each
// topic. Past both of these bounds, the block that is needed last is dropped, and loaded again in its turn.
const (
	maxOpenBlocks = 16
	maxOpenBytes  = 32 << 20
)

// Read calls visit for each message on the given topics, in recorded order. The message's Data is valid
// until visit returns. An error from visit ends the Read, and is returned as it is. A Reader can be read again.
func (r *Reader) Read(topics []*Topic, visit func(Message) error) error {
	wanted := make(selection, len(r.topics))
	r.readLoss, r.delivered, r.expected = map[*file]*loss{}, 0, 0
	for _, topic := range topics {
		if !wanted[topic.Index] {
			wanted[topic.Index] = true
			r.expected += topic.Count
		}
	}
	m := &merger{Reader: r, queue: newQueue(wanted)}
	defer m.queue.close()
	for _, f := range r.files {
		r.readLoss[f] = &loss{}
		if len(topics) > 0 {
			m.queue.addBlocks(f.blocks)
		}
	}
	m.reloadsLeft = 4 * len(m.queue.waiting)
	if err := m.run(visit); err != nil {
		return err
	}
	if r.delivered == 0 && r.expected > 0 && len(r.Warnings()) > 0 {
		return r.nothingLeft()
	}
	r.expected = r.delivered
	return nil
}

// cursor is a place in a block, which may or may not be loaded.
type cursor struct {
	*block
	time    localization.Time // of the next message; before the first load, no later than that
	next    int               // index in the batch's entries
	batch   *batch
	loading chan error
	reload  bool
}

func (c *cursor) compare(other *cursor) int {
	return cmp.Or(cmp.Compare(c.time, other.time), c.compareWritten(other))
}

func (c *cursor) compareWritten(other *cursor) int {
	return cmp.Or(cmp.Compare(c.file.index, other.file.index), cmp.Compare(c.rank, other.rank))
}

// cursors is a heap with the earliest on top.
type cursors []*cursor

func (h cursors) Len() int           { return len(h) }
func (h cursors) Less(i, j int) bool { return h[i].compare(h[j]) < 0 }
func (h cursors) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *cursors) Push(c any)        { *h = append(*h, c.(*cursor)) }
func (h *cursors) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}

// merger interleaves blocks by time.
type merger struct {
	*Reader
	queue       *queue
	open        cursors
	openBytes   int
	reloadsLeft int
}

func (m *merger) run(visit func(Message) error) error {
	for {
		rival := m.queue.first()
		if rival != nil && (len(m.open) == 0 || rival.compare(m.open[0]) < 0) {
			if err := m.admit(); err != nil {
				return err
			}
			continue
		}
		if len(m.open) == 0 {
			return nil
		}
		c := heap.Pop(&m.open).(*cursor)
		if len(m.open) > 0 && (rival == nil || m.open[0].compare(rival) < 0) {
			rival = m.open[0]
		}
		if err := m.deliver(c, rival, visit); err != nil {
			return err
		}
		if c.next < len(c.batch.entries) {
			heap.Push(&m.open, c)
		} else {
			m.unload(c)
		}
	}
}

// deliver gives c's messages until it is the rival's turn.
func (m *merger) deliver(c, rival *cursor, visit func(Message) error) error {
	for data, entries := c.batch.data, c.batch.entries; c.next < len(entries); c.next++ {
		e := &entries[c.next]
		if c.time = e.time; rival != nil && e.time >= rival.time && c.compare(rival) > 0 {
			break
		}
		m.delivered++
		if err := visit(Message{e.topic, e.time, data[e.from:e.to:e.to]}); err != nil {
			return err
		}
	}
	return nil
}

// admit opens the first block of the queue.
func (m *merger) admit() error {
	c, err := m.queue.take()
	if err != nil {
		return c.file.failure(err)
	}
	if !c.reload {
		m.readLoss[c.file].add(c.batch.loss)
	}
	m.openBytes += c.batch.footprint()
	if c.next >= len(c.batch.entries) {
		m.unload(c)
		return nil
	}
	c.time = c.batch.entries[c.next].time
	heap.Push(&m.open, c)
	for len(m.open) > maxOpenBlocks && m.openBytes > maxOpenBytes || m.openBytes > 2*maxChunk {
		last := slices.MaxFunc(m.open, (*cursor).compare)
		if m.reloadsLeft--; m.reloadsLeft < 0 || last.stream {
			return fmt.Errorf("cannot read %s: its messages are too far out of time order; sort it with `ros2 bag convert` or `rosbag filter`", m.path)
		}
		heap.Remove(&m.open, slices.Index(m.open, last))
		m.unload(last)
		last.reload = true
		m.queue.add(last)
	}
	return nil
}

func (m *merger) unload(c *cursor) {
	m.openBytes -= c.batch.footprint()
	m.queue.recycle(c)
}
