package bag

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"slices"

	"github.com/foxglove/mcap/go/mcap"

	"landmark_ekf/localization"
)

// The sizes of MCAP's fixed parts, from https://mcap.dev/spec. The mcap library parses the records with
// variable fields. Framing is done here because its lexer can neither skip, nor go on after damage.
const (
	mcapPrefix        = 1 + 8             // opcode, length
	mcapMessageFields = 2 + 4 + 8 + 8     // channel, sequence, log time, publish time
	mcapChunkFields   = 8 + 8 + 8 + 4 + 4 // start, end, expanded size, CRC, length of the compression's name
	mcapIndexFields   = 2 + 4             // channel, length of the entries
	mcapIndexEntry    = 8 + 8             // log time, offset
	mcapFooterFields  = 8 + 8 + 4         // summary start, summary offset start, CRC
	mcapFooter        = mcapPrefix + mcapFooterFields + 8
	mcapLongest       = 1 << 36 // a longer record is taken for damage
)

type mcapDialect struct {
	schemas map[uint16]Topic    // only Type and Definition
	waiting map[uint16][]uint32 // channels by the schema that they wait for
	pending map[uint32]Topic
}

func newMCAP() *mcapDialect {
	return &mcapDialect{schemas: map[uint16]Topic{0: {}}, waiting: map[uint16][]uint32{}, pending: map[uint32]Topic{}}
}

func (*mcapDialect) firstRecord() int64   { return int64(len(mcap.Magic)) }
func (*mcapDialect) parser() headerParser { return parseMCAP }

func parseMCAP(w *window, at int64, r *record) {
	r.kind, r.at, r.known = partialRecord, at, 0
	prefix := w.peek(at, mcapPrefix)
	if prefix == nil {
		return
	}
	op, length := mcap.OpCode(prefix[0]), int64(littleEndian.Uint64(prefix[1:]))
	if op == mcap.OpReserved || length < 0 || length > mcapLongest {
		r.kind = invalidRecord
		return
	}
	r.body = at + mcapPrefix
	r.after = r.body + length
	switch op {
	case mcap.OpMessage:
		if fields := r.fields(w, mcapMessageFields); fields != nil {
			r.kind, r.channel = messageRecord, uint32(littleEndian.Uint16(fields))
			r.time = localization.Time(littleEndian.Uint64(fields[6:]))
		}
	case mcap.OpChunk:
		parseMCAPChunk(w, r)
	case mcap.OpMessageIndex:
		if fields := r.fields(w, mcapIndexFields); fields != nil {
			r.channel = uint32(littleEndian.Uint16(fields))
			entries := uint64(littleEndian.Uint32(fields[2:]))
			r.accept(indexRecord, r.holds(entries) && entries%mcapIndexEntry == 0)
		}
	case mcap.OpSchema, mcap.OpChannel:
		r.accept(definitionRecord, length > 2+4+4+4)
	case mcap.OpStatistics:
		r.kind = summaryRecord
	case mcap.OpFooter:
		if footer := w.peek(at, mcapFooter); footer != nil {
			r.after = at + mcapFooter
			r.accept(finalRecord, length == mcapFooterFields && bytes.HasSuffix(footer, mcap.Magic))
		}
	default:
		r.accept(otherRecord, length > 0 || op > mcap.OpDataEnd) // a reader must pass over the opcodes that it does not know
	}
}

func parseMCAPChunk(w *window, r *record) {
	fields := r.fields(w, mcapChunkFields)
	if fields == nil {
		return
	}
	r.expandedSize, r.checksum = int64(littleEndian.Uint64(fields[16:])), littleEndian.Uint32(fields[24:])
	nameLength := littleEndian.Uint32(fields[28:])
	if nameLength > uint32(len("zstd")) {
		r.kind = invalidRecord
	} else if fields = r.fields(w, int(nameLength)+8); fields != nil {
		// A wiped stretch would pass for an empty chunk with extra bytes.
		stored := littleEndian.Uint64(fields[nameLength:])
		r.acceptChunk(fields[:nameLength], r.holds(stored) && (stored > 0 || r.body == r.after))
	}
}

// holds reports whether the record has room for a last field of this length, and ends its contents there.
func (r *record) holds(length uint64) bool {
	if length > uint64(r.after-r.body) {
		return false
	}
	r.known = r.body + int64(length)
	return true
}

// fields takes n bytes off the front of the record's contents. If they are not there it returns nil.
func (r *record) fields(w *window, n int) []byte {
	if r.body += int64(n); r.body > r.after {
		r.kind = invalidRecord
		return nil
	}
	return w.peek(r.body-int64(n), n)
}

func (*mcapDialect) indexEntry(entries []byte) (time localization.Time, offset int64, rest []byte) {
	return localization.Time(littleEndian.Uint64(entries)), int64(littleEndian.Uint64(entries[8:])), entries[mcapIndexEntry:]
}

func (d *mcapDialect) define(f *file, r *record, whole []byte) (sound bool, err error) {
	contents := whole[r.body-r.at:]
	if mcap.OpCode(whole[0]) == mcap.OpSchema {
		schema, malformed := mcap.ParseSchema(contents)
		if malformed != nil {
			return false, nil //nolint:nilerr // damage is counted, not fatal
		}
		return true, d.defineSchema(f, schema)
	}
	channel, malformed := mcap.ParseChannel(contents)
	if malformed != nil {
		return false, nil //nolint:nilerr // as above
	}
	id := uint32(channel.ID)
	if _, known := d.pending[id]; known {
		return true, nil
	}
	topic := Topic{Name: channel.Topic, Encoding: channel.MessageEncoding}
	topic.Latched = channel.Metadata["latching"] == "1" || transientLocal.MatchString(channel.Metadata[offeredQoSKey])
	if err := cmp.Or(f.keep(&topic.Name), f.keep(&topic.Encoding)); err != nil {
		return true, err
	}
	d.pending[id] = topic
	d.waiting[channel.SchemaID] = append(d.waiting[channel.SchemaID], id)
	return true, d.release(f, channel.SchemaID)
}

const offeredQoSKey = "offered_qos_profiles"

func (d *mcapDialect) defineSchema(f *file, schema *mcap.Schema) error {
	if _, known := d.schemas[schema.ID]; known {
		return nil
	}
	described := Topic{Type: schema.Name}
	if slices.Contains([]string{"ros2msg", "ros2idl", "ros1msg"}, schema.Encoding) {
		described.Definition = string(schema.Data)
	}
	if err := cmp.Or(f.keep(&described.Type), f.keep(&described.Definition)); err != nil {
		return err
	}
	d.schemas[schema.ID] = described
	return d.release(f, schema.ID)
}

// release defines the channels of a schema, once both have been seen.
func (d *mcapDialect) release(f *file, schemaID uint16) error {
	schema, known := d.schemas[schemaID]
	if !known {
		return nil
	}
	for _, id := range d.waiting[schemaID] {
		topic := d.pending[id]
		topic.Type, topic.Definition = schema.Type, schema.Definition
		if err := f.define(id, topic); err != nil {
			return err
		}
	}
	delete(d.waiting, schemaID)
	return nil
}

func (*mcapDialect) summarize(s *summary, r *record, whole []byte) (sound bool, err error) {
	contents := whole[r.body-r.at:]
	if r.kind == finalRecord {
		s.complete = true
		return true, nil
	}
	statistics, malformed := mcap.ParseStatistics(contents)
	if malformed == nil {
		for channel, count := range statistics.ChannelMessageCounts {
			s.counts[uint32(channel)] = int64(count)
		}
	}
	return malformed == nil, nil
}

// distrustedFrom checks the summary section against its CRC, if it has one.
func (*mcapDialect) distrustedFrom(w *window) int64 {
	footer := w.peek(w.end-mcapFooter, mcapFooter)
	if footer == nil || !bytes.HasSuffix(footer, mcap.Magic) {
		return w.end
	}
	start, stated := int64(littleEndian.Uint64(footer[mcapPrefix:])), littleEndian.Uint32(footer[mcapPrefix+16:])
	covered := w.end - int64(len(mcap.Magic)) - crc32.Size
	if stated == 0 || start <= 0 || start > covered || w.checksum(start, covered) == stated {
		return w.end
	}
	return start
}
