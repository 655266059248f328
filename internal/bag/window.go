package bag

import (
	"errors"
	"hash/crc32"
	"io"
	"slices"
)

// readAhead makes system calls rare among small messages, yet leaves most of a skipped image unread.
const readAhead = 64 << 10

// window gives random access to a file through one buffer, or to bytes that are in memory already.
type window struct {
	source io.ReaderAt
	end    int64 // nothing is read from here on
	buffer []byte
	start  int64 // offset of buffer
	keep   int64 // an offset that the caller will come back to, so a refill nearby starts there
	ahead  int   // in place of readAhead, if set
	err    error // the first failure of source; the window is empty from then on
}

func windowOn(data []byte) *window { return &window{buffer: data, end: int64(len(data))} }

// peek returns n bytes, valid until the next call, or nil if there are not that many.
func (w *window) peek(at int64, n int) []byte {
	if i := at - w.start; i >= 0 && i+int64(n) <= int64(len(w.buffer)) {
		return w.buffer[i : i+int64(n)]
	}
	return w.refill(at, n)
}

func (w *window) refill(at int64, n int) []byte {
	if w.source == nil || w.err != nil || at < 0 || at+int64(n) > w.end {
		return nil
	}
	ahead := int64(readAhead)
	if w.ahead > 0 {
		ahead = int64(w.ahead)
	}
	w.start = at
	if w.keep <= at && at-w.keep < ahead/2 {
		w.start = w.keep
	}
	size := int(min(max(ahead, at+int64(n)-w.start), w.end-w.start))
	w.buffer = slices.Grow(w.buffer[:0], size)[:size]
	if got, err := w.source.ReadAt(w.buffer, w.start); got < size {
		if w.err, w.buffer = err, w.buffer[:0]; errors.Is(err, io.EOF) {
			w.err = errors.New("it became shorter while it was read")
		}
		return nil
	}
	return w.buffer[at-w.start:][:n]
}

// ReadAt implements io.ReaderAt.
func (w *window) ReadAt(p []byte, at int64) (int, error) {
	n := copy(p, w.peek(at, int(max(0, min(int64(len(p)), w.end-at)))))
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// limit hides everything from end on.
func (w *window) limit(end int64) {
	w.end = min(w.end, end)
	w.buffer = w.buffer[:max(0, min(int64(len(w.buffer)), w.end-w.start))]
}

// checksum returns the CRC-32 of a range.
func (w *window) checksum(from, to int64) (sum uint32) {
	for ; from < to; from += readAhead {
		sum = crc32.Update(sum, crc32.IEEETable, w.peek(from, int(min(readAhead, to-from))))
	}
	return sum
}
