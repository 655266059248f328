package bag

import (
	"bytes"
	"errors"

	"landmark_ekf/localization"
)

// Version 2.0 of the ROS 1 bag format: a record is a header of name=value fields and then data, each of
// them preceded by its length.
const (
	ros1Magic = "#ROSBAG V2.0\n"

	ros1Message    = 2
	ros1BagHeader  = 3
	ros1Index      = 4
	ros1Chunk      = 5
	ros1ChunkInfo  = 6
	ros1Connection = 7

	ros1LongestHeader = 4096      // a longer one is taken for damage
	ros1IndexEntry    = 4 + 4 + 4 // seconds, nanoseconds, offset
)

type ros1 struct {
	chunksStated, chunksListed int64
	indexed                    bool
}

func (*ros1) firstRecord() int64             { return int64(len(ros1Magic)) }
func (*ros1) parser() headerParser           { return parseROS1 }
func (*ros1) distrustedFrom(w *window) int64 { return w.end }

// nextField takes "name=value" off a header. It returns a nil field if the header is malformed.
func nextField(header []byte) (field, rest []byte) {
	if len(header) < 4 || int64(littleEndian.Uint32(header)) > int64(len(header)-4) {
		return nil, nil
	}
	end := 4 + int(littleEndian.Uint32(header))
	return header[4:end], header[end:]
}

// ros1Field returns the value of a field, or nil.
func ros1Field(header []byte, nameAndEquals string) []byte {
	for field, rest := nextField(header); field != nil; field, rest = nextField(rest) {
		if value, found := bytes.CutPrefix(field, []byte(nameAndEquals)); found {
			return value
		}
	}
	return nil
}

func ros1Time(b []byte) localization.Time {
	return localization.Time(littleEndian.Uint32(b))*1e9 + localization.Time(littleEndian.Uint32(b[4:]))
}

func parseROS1(w *window, at int64, r *record) {
	r.kind, r.at = partialRecord, at
	prefix := w.peek(at, 4)
	if prefix == nil {
		return
	}
	length := int64(littleEndian.Uint32(prefix))
	if length < 8 || length > ros1LongestHeader {
		r.kind = invalidRecord
		return
	}
	header := w.peek(at+4, int(length)+4)
	if header == nil {
		return
	}
	r.body = at + 4 + length + 4
	r.after = r.body + int64(littleEndian.Uint32(header[length:]))
	header = header[:length]

	var op byte
	var hasChannel, hasTime bool
	for field, rest := []byte(nil), header; len(rest) > 0; {
		switch field, rest = nextField(rest); {
		case len(field) == 0:
			op, rest = 0, nil
		case len(field) == 4 && string(field[:3]) == "op=":
			op = field[3]
		case len(field) == 9 && string(field[:5]) == "conn=":
			r.channel, hasChannel = littleEndian.Uint32(field[5:]), true
		case len(field) == 13 && string(field[:5]) == "time=":
			r.time, hasTime = ros1Time(field[5:]), true
		}
	}
	switch op {
	case ros1Message:
		r.accept(messageRecord, hasChannel && hasTime)
	case ros1Chunk:
		parseROS1Chunk(w, r, header)
	case ros1Index:
		r.accept(indexRecord, hasChannel && (r.after-r.body)%ros1IndexEntry == 0)
	case ros1Connection:
		r.accept(definitionRecord, hasChannel)
	default:
		r.accept(summaryRecord, op == ros1BagHeader || op == ros1ChunkInfo)
	}
}

func parseROS1Chunk(w *window, r *record, header []byte) {
	size, name := ros1Field(header, "size="), ros1Field(header, "compression=")
	if len(size) != 4 {
		r.kind = invalidRecord
		return
	}
	r.expandedSize, r.checksum = int64(littleEndian.Uint32(size)), 0
	r.acceptChunk(name, len(name) > 0)
	// A recorder fills in the sizes when it closes the chunk. If it was killed first, the chunk is the rest
	// of the file. (Uncompressed, its records simply follow.)
	if r.kind == chunkRecord && r.method != uncompressed && r.after == r.body {
		r.after = w.end + 1
	}
}

func (*ros1) indexEntry(entries []byte) (time localization.Time, offset int64, rest []byte) {
	return ros1Time(entries), int64(littleEndian.Uint32(entries[8:])), entries[ros1IndexEntry:]
}

func splitROS1(r *record, whole []byte) (header, data []byte) {
	return whole[4 : r.body-r.at-4], whole[r.body-r.at:]
}

func (*ros1) define(f *file, r *record, whole []byte) (sound bool, err error) {
	header, data := splitROS1(r, whole)
	topic := Topic{
		Name:       string(ros1Field(header, "topic=")), // the one in data is the publisher's, before any remap
		Type:       string(ros1Field(data, "type=")),
		Encoding:   encodingROS1,
		Definition: string(ros1Field(data, "message_definition=")),
		Latched:    string(ros1Field(data, "latching=")) == "1",
	}
	if topic.Name == "" || topic.Type == "" {
		return false, nil
	}
	return true, f.define(r.channel, topic)
}

func (d *ros1) summarize(s *summary, r *record, whole []byte) (sound bool, err error) {
	header, data := splitROS1(r, whole)
	if chunks := ros1Field(header, "chunk_count="); len(chunks) == 4 {
		if len(ros1Field(header, "encryptor=")) > 0 {
			return true, errors.New("it is encrypted; run `rosbag decrypt` first")
		}
		d.chunksStated = int64(littleEndian.Uint32(chunks))
		d.indexed = len(bytes.Trim(ros1Field(header, "index_pos="), "\x00")) > 0
	} else {
		d.chunksListed++
		for ; len(data) >= 8; data = data[8:] {
			if channel := littleEndian.Uint32(data); channel < maxChannels {
				s.counts[channel] += int64(littleEndian.Uint32(data[4:]))
			}
		}
	}
	// Chunk infos come last. Where the bag's header is damaged, any of them has to do.
	s.complete = (d.indexed || d.chunksListed > 0) && d.chunksListed >= d.chunksStated
	return true, nil
}
