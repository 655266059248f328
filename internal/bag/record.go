package bag

import (
	"bytes"
	"cmp"
	"encoding/binary"

	"landmark_ekf/localization"
)

var littleEndian = binary.LittleEndian

// record is the header of an MCAP or ROS 1 record. Both formats are a run of records, in which a chunk
// holds more records and is followed by an index for each of its channels.
type record struct {
	kind            recordKind
	at, body, after int64 // offsets of the header, the contents and the next record
	known           int64 // offset at which the fields that we know end, or 0 if at after. MCAP lets a writer add more.
	channel         uint32
	time            localization.Time // of a message
	method          compression       // of a chunk
	checksum        uint32            // of a chunk's expanded contents; 0 if none
	expandedSize    int64             // of a chunk
}

type recordKind uint8

const (
	invalidRecord recordKind = iota
	partialRecord            // the bytes ran out inside the header
	otherRecord
	messageRecord
	chunkRecord
	indexRecord      // the times and offsets of one channel's messages in the preceding chunk
	definitionRecord // a schema, channel or connection
	summaryRecord    // says how much the file should hold
	finalRecord
)

// hugeChunk is the size from which an uncompressed chunk is not one block: its records count as the file's own.
const hugeChunk = 16 << 20

// end returns the offset at which the contents end.
func (r *record) end() int64 { return min(cmp.Or(r.known, r.after), r.after) }

func (r *record) accept(kind recordKind, sound bool) {
	if r.kind = kind; !sound {
		r.kind = invalidRecord
	}
}

func (r *record) acceptChunk(compressionName []byte, sound bool) {
	var known bool
	r.method, known = compressionNamed(compressionName)
	r.accept(chunkRecord, sound && known && (r.method != uncompressed || r.expandedSize == r.end()-r.body))
	if r.kind == chunkRecord && r.method == uncompressed && r.expandedSize > hugeChunk && r.end() == r.after {
		r.kind, r.after = otherRecord, r.body
	}
}

// headerParser sets r to the record that starts at an offset, without asking whether its contents fit.
// It checks all that a header allows, since it is also what finds the next record after damage.
type headerParser func(w *window, at int64, r *record)

// walker visits records in order, and steps over damage.
type walker struct {
	*window
	parse headerParser
	visit func(*record) bool // false stops the walk; a stretch of damage comes as an invalidRecord
}

// walk visits the records from an offset to the window's end. A record counts only if a sound header follows it:
// otherwise either its length is wrong, or the damage began inside it.
func (w walker) walk(at int64, pair *[2]record) {
	current, next := &pair[0], &pair[1]
	w.parse(w.window, at, current)
	for at < w.end && w.err == nil {
		w.keep = at
		if w.whole(current) {
			if next.kind = otherRecord; current.after < w.end {
				w.parse(w.window, current.after, next)
			}
			if next.kind != invalidRecord || current.kind == finalRecord {
				if at = current.after; !w.visit(current) {
					return
				}
				current, next = next, current
				continue
			}
		}
		if current.kind == chunkRecord { // a chunk is worth reading as far as it goes
			current.after = w.find(current.body, min(current.after, w.end), true)
		} else {
			// Without its definition a whole topic would be lost.
			if current.kind == definitionRecord && w.whole(current) && !w.visit(current) {
				return
			}
			*current = record{kind: invalidRecord, at: at, after: w.find(at+1, w.end, false)}
		}
		if at = current.after; !w.visit(current) {
			return
		}
		w.parse(w.window, at, current)
	}
}

func (w walker) whole(r *record) bool { return r.kind > partialRecord && r.after <= w.end }

var wiped [256]byte

// find returns the offset of the first record, or only the first chunk, before limit; or else limit.
func (w walker) find(at, limit int64, onlyChunks bool) int64 {
	aside := w.window // looks at what follows a candidate without moving the window
	if w.source != nil {
		aside = &window{source: w.source, end: w.end, ahead: 256}
	}
	var r record
	for ; at < limit && w.err == nil; at++ {
		// No record starts with four zeros, and a power cut leaves many.
		if bytes.Equal(w.peek(at, len(wiped)), wiped[:]) {
			at += int64(len(wiped)) - 4
			continue
		}
		w.parse(w.window, at, &r)
		if r.kind == chunkRecord || (!onlyChunks && r.kind != otherRecord && w.confirmed(aside, &r)) {
			return at
		}
	}
	return limit
}

// confirmed reports whether two more headers follow r, which makes a chance match in a payload unlikely.
func (w walker) confirmed(aside *window, r *record) bool {
	if !w.whole(r) {
		return false
	}
	for range 2 {
		if r.after >= w.end || r.kind == finalRecord {
			break
		}
		if w.parse(aside, r.after, r); r.kind <= partialRecord {
			return r.kind == partialRecord
		}
	}
	return true
}
