package bag

import (
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
)

// wal is the committed pages of SQLite's write-ahead log, which holds the last messages of a recorder that
// was killed. SQLite would apply it only with write access to the folder.
type wal struct {
	path     string
	pageSize int64
	pages    map[int64]int64 // offset in the log, by page number
}

// The layout of the log, from section 4 of SQLite's file format.
const (
	walHeader      = 32
	walFrameHeader = 24
	walMagic       = 0x377f0682 // plus 1 if the checksums are over big-endian words
)

func (f *file) applyWAL() error {
	log := &file{path: f.path + "-wal"}
	info, err := os.Stat(log.path)
	if errors.Is(err, fs.ErrNotExist) || f.expanded != nil {
		return nil
	} else if err != nil || info.Size() == 0 {
		return err
	}
	log.size = info.Size()
	return log.view(func(w *window) error {
		applied, pages, unread := readWAL(w)
		if unread > 0 {
			f.loss.add(loss{cutOff: true, bytes: unread})
		}
		if pages > 0 {
			applied.path = log.path
			// No database has more pages than its file and its log together.
			f.wal, f.size = applied, min(pages, (f.size+log.size)/applied.pageSize)*applied.pageSize
		}
		return nil
	})
}

// readWAL returns the log up to its last sound commit, the database's size in pages at that commit, and how
// many bytes that were written later are of no use.
func readWAL(w *window) (log *wal, pages, unread int64) {
	header := w.peek(0, walHeader)
	if header == nil || bigEndian.Uint32(header)&^1 != walMagic || !validPageSize(int64(bigEndian.Uint32(header[8:]))) {
		return nil, 0, w.end
	}
	log = &wal{pageSize: int64(bigEndian.Uint32(header[8:])), pages: map[int64]int64{}}
	sum := walChecksum{order: littleEndian}
	if header[3]&1 == 1 {
		sum.order = bigEndian
	}
	sum.add(header[:24])
	salt := bigEndian.Uint64(header[16:])
	uncommitted, sound := map[int64]int64{}, true
	for at, size := int64(walHeader), walFrameHeader+log.pageSize; at < w.end; at += size {
		frame := w.peek(at, int(min(size, w.end-at)))
		if len(frame) < walFrameHeader || bigEndian.Uint64(frame[8:]) != salt {
			continue // left from before the log was last restarted
		}
		unread += int64(len(frame))
		sum.add(frame[:8])
		sum.add(frame[walFrameHeader:])
		if sound = sound && int64(len(frame)) == size && sum.matches(frame[16:]); !sound {
			continue
		}
		uncommitted[int64(bigEndian.Uint32(frame))] = at + walFrameHeader
		if after := int64(bigEndian.Uint32(frame[4:])); after > 0 {
			maps.Copy(log.pages, uncommitted)
			clear(uncommitted)
			pages, unread = after, 0
		}
	}
	return log, pages, unread
}

type walChecksum struct {
	order  binary.ByteOrder
	s0, s1 uint32
}

func (c *walChecksum) add(data []byte) {
	for ; len(data) >= 8; data = data[8:] {
		c.s0 += c.order.Uint32(data) + c.s1
		c.s1 += c.order.Uint32(data[4:]) + c.s0
	}
}

func (c *walChecksum) matches(stated []byte) bool {
	return c.s0 == bigEndian.Uint32(stated) && c.s1 == bigEndian.Uint32(stated[4:])
}

// over returns the database as it was at the log's last commit. It takes over the closing of base.
func (l *wal) over(base *os.File) (io.ReaderAt, func(), error) {
	log, err := os.Open(l.path)
	if err != nil {
		base.Close()
		return nil, nil, err
	}
	return patched{l, base, log}, func() { base.Close(); log.Close() }, nil
}

type patched struct {
	*wal
	base, log io.ReaderAt
}

func (p patched) ReadAt(out []byte, at int64) (int, error) {
	n, err := p.base.ReadAt(out, at)
	if err != nil && !errors.Is(err, io.EOF) {
		return n, err
	}
	clear(out[n:])
	for done := int64(0); done < int64(len(out)); {
		page, within := (at+done)/p.pageSize+1, (at+done)%p.pageSize
		part := out[done:min(int64(len(out)), done+p.pageSize-within)]
		if offset, logged := p.pages[page]; logged {
			if _, err := p.log.ReadAt(part, offset+within); err != nil {
				return int(done), err
			}
		}
		done += int64(len(part))
	}
	return len(out), nil
}
