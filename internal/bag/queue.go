package bag

import (
	"cmp"
	"runtime"
	"slices"
	"sync"
)

// maxAheadBytes bounds the blocks that are loaded before their turn, and the buffers that are kept for reuse.
const maxAheadBytes = 32 << 20

// queue holds the blocks that a Read has yet to open, earliest first, and loads the first few in the background.
type queue struct {
	selection
	waiting  []*cursor
	loaders  chan *loader
	spare    []*batch
	running  sync.WaitGroup
	releases sync.Map // of func(), by file
}

func newQueue(wanted selection) *queue {
	q := &queue{selection: wanted, loaders: make(chan *loader, min(runtime.GOMAXPROCS(0), 4))}
	for range cap(q.loaders) {
		q.loaders <- &loader{selection: wanted}
	}
	return q
}

func (q *queue) addBlocks(blocks []*block) {
	for _, b := range blocks {
		if b.stream || q.count(b) > 0 {
			q.add(&cursor{block: b, time: b.span.start})
		}
	}
}

func (q *queue) add(c *cursor) {
	place, _ := slices.BinarySearchFunc(q.waiting, c, (*cursor).compare)
	q.waiting = slices.Insert(q.waiting, place, c)
}

func (q *queue) first() *cursor {
	if len(q.waiting) == 0 {
		return nil
	}
	return q.waiting[0]
}

// take waits for the first block to be loaded, and removes it from the queue.
func (q *queue) take() (*cursor, error) {
	q.loadAhead()
	c := q.waiting[0]
	q.waiting[0], q.waiting = nil, q.waiting[1:]
	if err := <-c.loading; err != nil {
		return c, err
	}
	q.addBlocks(c.batch.more)
	q.loadAhead()
	return c, nil
}

func (q *queue) loadAhead() {
	var bytes int64
	for i, c := range q.waiting[:min(len(q.waiting), cap(q.loaders)+1)] {
		if bytes += c.size; i > 0 && bytes > maxAheadBytes {
			return
		}
		if c.batch == nil {
			q.startLoading(c)
		}
	}
}

func (q *queue) startLoading(c *cursor) {
	b := &batch{}
	if last := len(q.spare) - 1; last >= 0 {
		b, q.spare = q.spare[last], q.spare[:last]
	}
	b.reset(c.size)
	c.batch, c.loading = b, make(chan error, 1)
	q.running.Go(func() {
		l := <-q.loaders
		err := c.load(l, b)
		if cap(l.window.buffer) > maxAheadBytes/4 {
			l.window = window{}
		}
		q.loaders <- l
		if b.release != nil {
			q.releases.Store(c.file, b.release)
		}
		byTime := func(a, b entry) int { return cmp.Compare(a.time, b.time) }
		if !slices.IsSortedFunc(b.entries, byTime) {
			slices.SortStableFunc(b.entries, byTime)
		}
		c.loading <- err
	})
}

func (q *queue) recycle(c *cursor) {
	if len(q.spare) <= cap(q.loaders) && c.batch.footprint() < maxAheadBytes/4 {
		q.spare = append(q.spare, c.batch)
	}
	c.batch = nil
}

// close waits for the loads that are under way.
func (q *queue) close() {
	q.running.Wait()
	for _, release := range q.releases.Range {
		release.(func())()
	}
}
