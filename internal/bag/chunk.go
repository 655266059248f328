package bag

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
)

// chunk is a block of an MCAP or ROS 1 file: a real chunk, or a run of records that are in none.
type chunk struct {
	block
	header   record
	parse    headerParser
	indexed  bool // its span comes from a sound index, so a message outside it has a damaged time
	surveyed bool // its tallies come from its contents, and its damage is in the file's loss already
}

func newChunk(f *file, parse headerParser, header record) *chunk {
	c := &chunk{block: block{file: f, rank: header.at, size: header.expandedSize}, header: header, parse: parse}
	c.load = c.loadMessages
	return c
}

// each visits the chunk's sound records, and returns what is wrong with the rest.
func (c *chunk) each(l *loader, visit func(*window, *record) error) (found loss, altered bool, err error) {
	err = c.file.viewThrough(&l.window, func(w *window) error {
		from, shortfall := c.header.body, int64(0)
		if c.header.method == uncompressed {
			w.limit(c.header.after)
			shortfall = c.header.expandedSize - (w.end - from)
			altered = c.header.checksum != 0 && shortfall == 0 && w.checksum(from, w.end) != c.header.checksum
		} else {
			if err := c.decompress(l, w.source, &found); err != nil {
				return err
			}
			w, from = windowOn(l.expanded), 0
		}
		var err error
		walker{w, c.parse, func(r *record) bool {
			if r.kind == invalidRecord || (r.kind == messageRecord && c.indexed && (r.time < c.span.start || r.time > c.span.end)) {
				found.bytes += r.after - r.at
			} else {
				err = visit(w, r)
			}
			return err == nil
		}}.walk(from, &l.records)
		if found.bytes > 0 || altered || shortfall > 0 {
			found.places = 1
		}
		return err
	})
	if found.places > 0 {
		found.first = c.header.at
	}
	return found, altered, err
}

// decompress leaves in l.expanded as much of the chunk as is sound.
func (c *chunk) decompress(l *loader, source io.ReaderAt, found *loss) (err error) {
	stored := c.header.after - c.header.body
	if room := min(max(c.header.expandedSize, 0), hugeChunk) + bytes.MinRead; int64(cap(l.expanded)) < room {
		l.expanded = make([]byte, 0, room+room/8)
	}
	l.expanded, err = l.expand(l.expanded[:0], c.header.method, io.NewSectionReader(source, c.header.body, stored), maxChunk)
	if errors.Is(err, errTooLarge) {
		return errChunkTooLarge
	}
	complete := int64(len(l.expanded)) == c.header.expandedSize
	if complete && c.header.checksum != 0 && crc32.ChecksumIEEE(l.expanded) != c.header.checksum {
		l.expanded, complete = l.expanded[:0], false // decompression spreads damage over many messages
	}
	if err != nil || !complete {
		// Sizes in warnings are of the file, so scale by what is missing.
		missing := 1 - float64(len(l.expanded))/float64(max(c.header.expandedSize, int64(len(l.expanded)), 1))
		found.damaged(c.header.at, int64(missing*float64(stored)))
	}
	return nil
}

func (c *chunk) loadMessages(l *loader, b *batch) error {
	var met int64
	found, altered, err := c.each(l, func(w *window, r *record) error {
		if r.kind != messageRecord {
			return nil
		}
		topic := l.topic(c.file, r.channel)
		if topic == nil {
			return nil
		}
		if r.after-r.body > MaxMessage {
			return oversized(topic)
		}
		met++
		return l.add(b, topic, r.time, w.peek(r.body, int(r.after-r.body)))
	})
	if !c.surveyed {
		b.loss.add(found)
	}
	if altered {
		b.loss.suspect += met
	}
	if listed := l.count(&c.block); met != listed {
		b.loss.add(loss{first: c.header.at, messages: max(0, listed-met)})
	}
	return err
}
