package bag

import (
	"encoding/binary"
	"math/bits"
)

// This file reads rows straight from the leaf pages of a database, as laid out in sections 1 and 2 of
// SQLite's file format. SQLite refuses a file that is cut off, and cannot reach the rows below a damaged page.

var bigEndian = binary.BigEndian

const (
	sqliteMagic     = "SQLite format 3\x00"
	defaultPageSize = 4096
	tableLeafPage   = 0x0d
	maxColumns      = 8 // more than any of rosbag2's tables has
)

type sqliteHeader struct {
	pageSize, usable int64 // bytes
	pages            int64
	firstFreeTrunk   int64
}

func validPageSize(size int64) bool {
	return size >= 512 && size <= 1<<16 && bits.OnesCount64(uint64(size)) == 1
}

func readSQLiteHeader(w *window) sqliteHeader {
	if b := w.peek(0, 100); b != nil {
		size := int64(b[16])<<8 | int64(b[17])<<16 // 65,536 is stored as 1
		if usable := size - int64(b[20]); validPageSize(size) && usable >= 480 {
			return sqliteHeader{size, usable, int64(bigEndian.Uint32(b[28:])), int64(bigEndian.Uint32(b[32:]))}
		}
	}
	return sqliteHeader{pageSize: defaultPageSize, usable: defaultPageSize, pages: (w.end + defaultPageSize - 1) / defaultPageSize}
}

// pageReader reads one database. Pages are numbered from 1.
type pageReader struct {
	sqliteHeader
	*window
	overflow window // for the pages that continue a long row, so that the leaf stays in view
	payload  []byte
}

func newPageReader(w *window) *pageReader {
	header := readSQLiteHeader(w)
	return &pageReader{sqliteHeader: header, window: w, overflow: window{source: w.source, end: w.end, ahead: int(header.pageSize)}}
}

// page returns nil for a page that is not in the file whole.
func (p *pageReader) page(w *window, number int64) []byte {
	return w.peek((number-1)*p.pageSize, int(p.usable))
}

// freePages returns the pages that are not in use. They may still hold rows that were deleted.
func (p *pageReader) freePages() map[int64]bool {
	free := map[int64]bool{}
	for trunk := p.firstFreeTrunk; trunk > 0 && !free[trunk]; {
		page := p.page(p.window, trunk)
		if page == nil || int64(bigEndian.Uint32(page[4:])) > p.usable/4-2 {
			break
		}
		free[trunk] = true
		for i := range int(bigEndian.Uint32(page[4:])) {
			free[int64(bigEndian.Uint32(page[8+4*i:]))] = true
		}
		trunk = int64(bigEndian.Uint32(page))
	}
	return free
}

// row is a row of a table whose first column is its id.
type row struct {
	id       int64
	columns  []column // after the id
	local    []byte   // the part of the payload that is on the leaf
	size     int64    // of the whole payload
	overflow int64    // the page on which it goes on
	storage  [maxColumns]column
}

type column struct {
	serialType int64
	from, to   int64 // in the payload
}

func (c column) isInteger() bool { return c.serialType >= 1 && c.serialType <= 9 && c.serialType != 7 }
func (c column) isBlob() bool    { return c.serialType >= 12 && c.serialType%2 == 0 }
func (c column) isText() bool    { return c.serialType >= 13 && c.serialType%2 == 1 }

func (c column) integer(payload []byte) int64 {
	if c.from == c.to {
		return c.serialType - 8 // 0 and 1 take no room
	}
	value := int64(int8(payload[c.from]))
	for _, b := range payload[c.from+1 : c.to] {
		value = value<<8 | int64(b)
	}
	return value
}

// eachRow visits the sound rows of a page, if it is a table's leaf, and returns how many others it has.
func (p *pageReader) eachRow(number int64, r *row, visit func() error) (unsound int64, err error) {
	page := p.page(p.window, number)
	if page == nil || page[0] != tableLeafPage {
		return 0, nil
	}
	cells := int(bigEndian.Uint16(page[3:]))
	if 8+2*cells > len(page) {
		return 1, nil
	}
	// Cells are laid down backwards, so damage that reaches one's header began in the next one's data.
	previousSound, previousID := true, int64(0)
	for i := range cells {
		at := int(bigEndian.Uint16(page[8+2*i:]))
		sound := at >= 8+2*cells && at < len(page) && p.parseCell(page[at:], r) && r.id != previousID
		if !sound || !previousSound {
			unsound++
		} else if err := visit(); err != nil {
			return unsound, err
		}
		previousSound, previousID = sound, r.id
	}
	return unsound, nil
}

func (p *pageReader) parseCell(cell []byte, r *row) bool {
	r.size, cell = sqliteVarint(cell)
	r.id, cell = sqliteVarint(cell)
	local := r.size
	if most, least := p.usable-35, (p.usable-12)*32/255-23; r.size > most {
		if local = least + (r.size-least)%(p.usable-4); local > most {
			local = least
		}
		if int64(len(cell)) < local+4 {
			return false
		}
		r.overflow = int64(bigEndian.Uint32(cell[local:]))
	}
	if local < 2 || local > int64(len(cell)) {
		return false
	}
	r.local, r.columns = cell[:local], r.storage[:0]

	// The header is its own size, a NULL for the id, and the other columns' types.
	at := int64(r.local[0])
	if at < 2 || at > local || at >= 0x80 || r.local[1] != 0 {
		return false
	}
	for types := r.local[2:at]; len(types) > 0; {
		c := column{from: at}
		c.serialType, types = sqliteVarint(types)
		if c.serialType < 0 || c.serialType > 2*r.size+13 || len(r.columns) == maxColumns {
			return false
		}
		if c.serialType >= 12 {
			at += (c.serialType - 12) / 2
		} else {
			at += [12]int64{0, 1, 2, 3, 4, 6, 8, 8}[c.serialType]
		}
		c.to = at
		r.columns = append(r.columns, c)
	}
	return at == r.size && r.size <= 1<<31
}

// sqliteVarint takes a number off the front of b. It returns -1 if b ends first.
func sqliteVarint(b []byte) (value int64, rest []byte) {
	for i, digit := range b {
		if i == 8 {
			return value<<8 | int64(digit), b[9:]
		}
		if value = value<<7 | int64(digit&0x7f); digit < 0x80 {
			return value, b[i+1:]
		}
	}
	return -1, nil
}

// whole returns a row's payload, valid until the next call, or nil if its chain of pages is broken.
func (p *pageReader) whole(r *row) []byte {
	if int64(len(r.local)) == r.size {
		return r.local
	}
	if r.size > p.end {
		return nil
	}
	p.payload = append(p.payload[:0], r.local...)
	next := r.overflow
	for missing := r.size - int64(len(r.local)); missing > 0; missing -= p.usable - 4 {
		page := p.page(&p.overflow, next)
		if page == nil {
			return nil
		}
		p.payload = append(p.payload, page[4:4+min(missing, p.usable-4)]...)
		next = int64(bigEndian.Uint32(page))
	}
	if next != 0 {
		return nil
	}
	return p.payload
}
