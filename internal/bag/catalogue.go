package bag

import (
	"maps"
	"slices"

	"landmark_ekf/localization"
)

// dialect is what sets MCAP and ROS 1 bags apart. define and summarize get a whole record, header and all.
type dialect interface {
	firstRecord() int64
	parser() headerParser
	indexEntry(entries []byte) (time localization.Time, offset int64, rest []byte)
	define(f *file, r *record, whole []byte) (sound bool, err error)
	summarize(s *summary, r *record, whole []byte) (sound bool, err error)
	// distrustedFrom returns the offset from which the file is known to be altered, or else its size.
	distrustedFrom(w *window) int64
}

// summary is what a file says about itself.
type summary struct {
	counts   map[uint32]int64 // by channel
	complete bool             // the file has its proper end
}

// cataloguer steps from chunk to chunk of an MCAP or ROS 1 file. It needs only the index that follows each
// chunk, not the one at the file's end, so a recording that was cut off opens like any other. It looks
// inside a chunk only where the indexes are missing or in doubt.
type cataloguer struct {
	*file
	dialect
	summary    summary
	chunks     []*chunk
	open       *chunk // the chunk that index records, or loose messages, now belong to
	loose      bool
	distrusted int64
	lastResort []record // definitions from the distrusted part
	loader     loader
	expanded   []byte
}

// catalogueRecords fills in f. Unless it is sure of the format, it gives up if no record starts early in the file.
func catalogueRecords(f *file, d dialect, sure bool) error {
	c := &cataloguer{file: f, dialect: d, summary: summary{counts: map[uint32]int64{}}}
	return f.view(func(w *window) (err error) {
		if early := min(w.end, hugeChunk); !sure && (walker{window: w, parse: d.parser()}).find(0, early, false) == early {
			return nil
		}
		if c.distrusted = d.distrustedFrom(w); c.distrusted < w.end {
			f.loss.damaged(c.distrusted, 0)
		}
		var last record
		walker{w, d.parser(), func(r *record) bool {
			last, err = *r, c.visit(w, r)
			return err == nil && r.kind != finalRecord
		}}.walk(d.firstRecord(), new([2]record))
		if err != nil {
			return err
		}
		if !c.summary.complete {
			f.loss.cutOff = true
			c.closeChunk(false)
		} else if c.closeChunk(true); last.after < w.end {
			f.loss.damaged(last.after, w.end-last.after)
		}
		return c.finish(w)
	})
}

func (c *cataloguer) visit(w *window, r *record) error {
	switch r.kind {
	case messageRecord:
		if c.open == nil || !c.loose || r.at-c.open.header.at > blockSize {
			c.closeChunk(true)
			c.openChunk(record{at: r.at, body: r.at}, true)
		}
		c.open.note(r.channel, r.time)
		c.open.header.after, c.open.header.expandedSize = r.after, r.after-c.open.header.at
		c.open.size = c.open.header.expandedSize
	case chunkRecord:
		c.closeChunk(true)
		c.openChunk(*r, false)
	case indexRecord:
		if c.open != nil && !c.loose {
			c.readIndex(w, r)
		}
	case invalidRecord:
		c.closeChunk(false)
		c.noteLoss(loss{places: 1, first: r.at, bytes: r.after - r.at}, r.after)
	case definitionRecord:
		if r.at >= c.distrusted {
			c.lastResort = append(c.lastResort, *r)
			return nil
		}
		return c.describe(w, r)
	case summaryRecord, finalRecord:
		c.closeChunk(true)
		return c.describe(w, r)
	}
	return nil
}

// noteLoss records damage that reaches up to an offset. At the end of an unfinished file that is just the cut.
func (c *cataloguer) noteLoss(found loss, upTo int64) {
	if upTo >= c.size && !c.summary.complete {
		found.places, found.first = 0, 0
	}
	c.loss.add(found)
}

// describe takes in a record that defines a channel or sums up the file.
func (c *cataloguer) describe(w *window, r *record) (err error) {
	var whole []byte
	if r.after-r.at <= maxDefinitions {
		whole = w.peek(r.at, int(r.after-r.at))
	}
	sound := false
	switch {
	case whole == nil:
	case r.kind == definitionRecord:
		sound, err = c.dialect.define(c.file, r, whole)
	default:
		sound, err = c.summarize(&c.summary, r, whole)
	}
	if !sound {
		c.loss.damaged(0, r.after-r.at)
	}
	return err
}

func (c *cataloguer) openChunk(header record, loose bool) {
	c.open, c.loose = newChunk(c.file, c.parser(), header), loose
	c.open.surveyed = loose
	c.chunks = append(c.chunks, c.open)
}

// closeChunk ends the run of index records. One that ends in damage may lack some channels.
func (c *cataloguer) closeChunk(cleanly bool) {
	if c.open != nil && !c.loose {
		c.open.indexed = cleanly && len(c.open.tallies) > 0
	}
	c.open = nil
}

func (c *cataloguer) readIndex(w *window, r *record) {
	if r.end()-r.body > maxChunk || r.channel >= maxChannels {
		c.closeChunk(false)
		return
	}
	var messages uint32
	last := lastMessage{channel: r.channel}
	for entries := w.peek(r.body, int(r.end()-r.body)); len(entries) > 0; messages++ {
		var time localization.Time
		var offset int64
		// A time of zero is right in a simulation, but it is also what a wiped index holds.
		if time, offset, entries = c.indexEntry(entries); time == 0 || offset < 0 || offset >= c.open.header.expandedSize {
			c.closeChunk(false)
			return
		}
		c.open.span.include(time)
		c.open.timeSum += time
		last.offset = max(last.offset, uint32(offset))
	}
	if messages > 0 {
		if c.open.header.method == zstdFrames {
			c.open.lasts = append(c.open.lasts, last)
		}
		c.open.count(r.channel, messages)
	}
}

// survey catalogues a chunk from its contents.
func (c *cataloguer) survey(k *chunk) error {
	if k.surveyed {
		return nil
	}
	var actual block
	found, _, err := k.each(&c.loader, &c.expanded, 0, func(w *window, r *record) error {
		switch r.kind {
		case messageRecord:
			actual.note(r.channel, r.time)
		case definitionRecord:
			return c.describe(w, r)
		}
		return nil
	})
	c.noteLoss(found, k.header.after)
	k.tallies, k.span, k.surveyed = actual.tallies, actual.span, true
	return err
}

func (c *cataloguer) surveyWhere(needed func(*chunk) bool) error {
	for _, k := range c.chunks {
		if !k.surveyed && needed(k) {
			if err := c.survey(k); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *cataloguer) undefined(k *chunk) bool {
	return slices.ContainsFunc(k.tallies, func(t tally) bool { return c.channel(t.channel) == nil })
}

// tallied sums the chunks' tallies by channel.
func (c *cataloguer) tallied() (counts map[uint32]int64, total int64) {
	counts = map[uint32]int64{}
	for _, k := range c.chunks {
		for _, t := range k.tallies {
			counts[t.channel] += int64(t.count)
			total += int64(t.count)
		}
	}
	return counts, total
}

func (c *cataloguer) finish(w *window) error {
	_, listed := c.tallied()
	// A channel is defined where it is first used, and again at the end of a finished file.
	if err := c.surveyWhere(func(k *chunk) bool { return !k.indexed || c.undefined(k) }); err != nil {
		return err
	}
	counts, _ := c.tallied()
	maps.DeleteFunc(c.summary.counts, func(_ uint32, count int64) bool { return count == 0 })
	disagrees := c.summary.complete && len(c.summary.counts) > 0 && !maps.Equal(counts, c.summary.counts)
	// A schema may be in any earlier chunk.
	orphans := slices.DeleteFunc(slices.Collect(maps.Keys(counts)), func(id uint32) bool { return c.channel(id) != nil })
	if err := c.surveyWhere(func(*chunk) bool {
		for len(orphans) > 0 && c.channel(orphans[0]) != nil {
			orphans = orphans[1:]
		}
		return disagrees || len(orphans) > 0
	}); err != nil {
		return err
	}
	for i := range c.lastResort {
		if err := c.describe(w, &c.lastResort[i]); err != nil {
			return err
		}
	}

	var stated int64
	for _, count := range c.summary.counts {
		stated += count
	}
	_, found := c.tallied()
	c.loss.messages += max(0, max(stated, listed)-found)
	if disagrees && c.loss == (loss{}) {
		c.loss.damaged(0, 0)
	}
	blocks := make([]*block, len(c.chunks))
	for i, k := range c.chunks {
		blocks[i] = &k.block
	}
	c.adopt(blocks)
	return nil
}
