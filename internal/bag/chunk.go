package bag

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"io"
	"slices"

	"github.com/klauspost/compress/zstd"

	"landmark_ekf/localization"
)

// chunk is a block of an MCAP or ROS 1 file: a real chunk, or a run of records that are in none.
type chunk struct {
	block
	header   record
	parse    headerParser
	indexed  bool // its span comes from a sound index, so a message outside it has a damaged time
	surveyed bool // its tallies come from its contents, and its damage is in the file's loss already

	// From the index.
	timeSum localization.Time // wraps; most bags have no other checksum
	lasts   []lastMessage
}

// lastMessage is where a channel's last message starts in the expanded chunk.
type lastMessage struct{ channel, offset uint32 }

func newChunk(f *file, parse headerParser, header record) *chunk {
	c := &chunk{block: block{file: f, rank: header.at, size: min(max(header.expandedSize, 0), maxChunk)}, header: header, parse: parse}
	c.load = c.loadMessages
	return c
}

// each visits the chunk's sound records, and returns what is wrong with the rest. A compressed chunk is
// expanded into buffer, and its records' offsets are then in that. If prefix is not 0, only that many bytes are.
func (c *chunk) each(l *loader, buffer *[]byte, prefix int, visit func(*window, *record) error) (found loss, altered bool, err error) {
	err = c.file.viewThrough(&l.window, func(w *window) (err error) {
		from, shortfall := c.header.body, int64(0)
		if c.header.method == uncompressed {
			w.limit(c.header.end())
			shortfall = c.header.expandedSize - (w.end - from)
			altered = c.header.checksum != 0 && shortfall == 0 && w.checksum(from, w.end) != c.header.checksum
		} else {
			if prefix == 0 || !c.decompressPrefix(l, w, buffer, prefix) {
				*buffer = c.decompress(l, w, *buffer, &found)
			}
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
	stated, stored := c.header.expandedSize, c.header.end()-c.header.body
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

// wantedPrefix returns how many expanded bytes hold all the wanted messages, or 0 if it is most of them.
// An image fills its chunk, so it comes last.
func (c *chunk) wantedPrefix(wanted selection) int {
	if !c.indexed || c.surveyed || c.header.checksum != 0 || c.header.expandedSize > maxChunk {
		return 0
	}
	var lastWanted uint32
	for _, last := range c.lasts {
		if wanted.topic(c.file, last.channel) != nil {
			lastWanted = max(lastWanted, last.offset)
		}
	}
	prefix := c.header.expandedSize
	for _, last := range c.lasts {
		if last.offset > lastWanted {
			prefix = min(prefix, int64(last.offset))
		}
	}
	if prefix > c.header.expandedSize/2 {
		return 0
	}
	return int(prefix)
}

// decompressPrefix expands the start of a zstd chunk, unless that would pass over a checksum.
func (c *chunk) decompressPrefix(l *loader, w *window, buffer *[]byte, prefix int) bool {
	var frame zstd.Header
	if frame.Decode(w.peek(c.header.body, zstd.HeaderMaxSize)) != nil || frame.HasCheckSum {
		return false
	}
	stream, err := l.stream(zstdFrames, io.NewSectionReader(w.source, c.header.body, c.header.end()-c.header.body))
	if err == nil {
		*buffer = slices.Grow((*buffer)[:0], prefix)[:prefix]
		_, err = io.ReadFull(stream, *buffer)
	}
	return err == nil
}

func (c *chunk) loadMessages(l *loader, b *batch) error {
	var met int64
	var timeSum localization.Time
	prefix := c.wantedPrefix(l.selection)
	found, altered, err := c.each(l, &b.data, prefix, func(w *window, r *record) error {
		if r.kind != messageRecord {
			return nil
		}
		timeSum += r.time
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
	if altered || (c.indexed && !c.surveyed && prefix == 0 && found.places == 0 && timeSum != c.timeSum) {
		b.loss.add(loss{first: c.header.at, suspect: met})
	}
	if listed := l.count(&c.block); met != listed {
		b.loss.add(loss{first: c.header.at, messages: max(0, listed-met)})
	}
	return err
}
