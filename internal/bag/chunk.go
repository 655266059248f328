package bag

import (
	"bytes"
	"cmp"
	"hash/crc32"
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
	c := &chunk{block: block{file: f, rank: header.at, size: min(max(header.expandedSize, 0), maxChunk)}, header: header, parse: parse}
	c.load = c.loadMessages
	return c
}

// each visits the chunk's sound records, and returns what is wrong with the rest. A compressed chunk is
// expanded into buffer, and its records' offsets are then in that.
func (c *chunk) each(l *loader, buffer *[]byte, visit func(*window, *record) error) (found loss, altered bool, err error) {
	err = c.file.viewThrough(&l.window, func(w *window) (err error) {
		from, shortfall := c.header.body, int64(0)
		if c.header.method == uncompressed {
			w.limit(c.header.after)
			shortfall = c.header.expandedSize - (w.end - from)
			altered = c.header.checksum != 0 && shortfall == 0 && w.checksum(from, w.end) != c.header.checksum
		} else {
			*buffer = c.decompress(l, w, *buffer, &found)
			w, from = windowOn(*buffer), 0
		}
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

// decompress returns as much of the chunk as is sound, in buffer if it fits.
func (c *chunk) decompress(l *loader, w *window, buffer []byte, found *loss) []byte {
	stated, stored := c.header.expandedSize, c.header.after-c.header.body
	if stated < 0 || stated > maxChunk {
		found.add(loss{places: 1, bytes: stored, oversized: true})
		return buffer[:0]
	}
	limit := int(cmp.Or(stated, hugeChunk)) // a chunk that was never closed states no size
	if room := limit + bytes.MinRead; cap(buffer) < room {
		buffer = make([]byte, 0, room+min(room, blockSize)/8)
	}
	// No method makes data much longer, so a damaged length need not be believed.
	expanded, err := l.expand(buffer[:0], c.header.method, w.peek(c.header.body, int(min(stored, int64(limit+limit/8+blockSize)))), limit)
	if int64(len(expanded)) == stated && c.header.checksum != 0 && crc32.ChecksumIEEE(expanded) != c.header.checksum {
		expanded = expanded[:0] // decompression spreads damage over many messages
	}
	if got := int64(len(expanded)); err != nil || got != stated {
		// Sizes in warnings are of the file, so scale by what is missing.
		found.damaged(c.header.at, int64(float64(stored)*(1-float64(got)/float64(max(stated, got, 1)))))
	}
	return expanded
}

func (c *chunk) loadMessages(l *loader, b *batch) error {
	var met int64
	found, altered, err := c.each(l, &b.data, func(w *window, r *record) error {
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
		data := w.peek(r.body, int(r.after-r.body))
		if c.header.method == uncompressed || packing(topic, data) != uncompressed {
			return l.add(b, topic, r.time, data)
		}
		b.entries = append(b.entries, entry{r.time, topic, uint32(r.body), uint32(r.after)}) // it is in b.data already
		return nil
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
