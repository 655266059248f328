package bag

import (
	"bytes"
	"path/filepath"
	"slices"
	"testing"

	"github.com/foxglove/mcap/go/mcap"
)

func mcapRecord(op mcap.OpCode, contents []byte) []byte {
	return append(littleEndian.AppendUint64([]byte{byte(op)}, uint64(len(contents))), contents...)
}

// rewritten passes each record of a file through edit. The offsets in its summary go stale, and the reader needs none.
func rewritten(file []byte, edit func(op mcap.OpCode, contents []byte) []byte) []byte {
	out := bytes.Clone(mcap.Magic)
	for rest := file[len(mcap.Magic):]; len(rest) > mcapFooter; {
		end := mcapPrefix + littleEndian.Uint64(rest[1:])
		out, rest = append(out, edit(mcap.OpCode(rest[0]), rest[mcapPrefix:end])...), rest[end:]
	}
	return slices.Concat(out, mcapRecord(mcap.OpFooter, make([]byte, mcapFooterFields)), mcap.Magic)
}

func TestWhatALaterMCAPMayAddIsNoDamage(t *testing.T) {
	messages := recording(5, 300)
	for name, edit := range map[string]func(mcap.OpCode, []byte) []byte{
		"extra bytes": func(op mcap.OpCode, contents []byte) []byte {
			if op == mcap.OpMessage || op == mcap.OpDataEnd { // the specification rules out extending these
				return mcapRecord(op, contents)
			}
			return mcapRecord(op, slices.Concat(contents, []byte("a new field")))
		},
		"unknown opcodes": func(op mcap.OpCode, contents []byte) []byte {
			return slices.Concat(mcapRecord(op, contents), mcapRecord(0x10, []byte("a new record")), mcapRecord(0x7f, nil), mcapRecord(0x80, []byte("private")))
		},
	} {
		for _, format := range formats(testChunk) {
			if filepath.Ext(format.name) == ".mcap" {
				t.Run(name+"/"+format.name, func(t *testing.T) {
					expectAll(t, save(t, filepath.Join(t.TempDir(), format.name), rewritten(format.write(t, messages), edit)), messages)
				})
			}
		}
	}
}
