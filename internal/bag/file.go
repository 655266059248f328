package bag

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/foxglove/mcap/go/mcap"
)

// file is the catalogue of one storage file.
type file struct {
	path   string
	index  int // place among the recording's files
	format string
	size   int64

	expanded *os.File // the contents of a compressed file; it has no name, and goes when it is collected
	wal      *wal     // what SQLite had yet to move into the file

	channels  []*Topic         // by id; nil where there is none
	counts    map[uint32]int64 // by channel id
	uncounted int64            // messages that are not in counts
	span      span
	blocks    []*block
	loss      loss

	texts     map[string]string // one copy of each name and definition
	textBytes int
}

// catalogue finds out what a file is and what it holds.
func catalogue(path string) (*file, error) {
	f := &file{path: path, counts: map[uint32]int64{}, texts: map[string]string{}}
	if err := f.catalogue(); err != nil {
		return nil, f.failure(err)
	}
	return f, nil
}

func (f *file) failure(err error) error {
	if pathError := (*os.PathError)(nil); errors.As(err, &pathError) && pathError.Path == f.path {
		err = pathError.Err
	}
	return fmt.Errorf("cannot read %s: %w", f.path, err)
}

func (f *file) catalogue() error {
	info, err := os.Stat(f.path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("it is a pipe or a device; save it to a file first")
	}
	if f.size = info.Size(); f.size == 0 {
		return errors.New("it is empty")
	}
	head, err := f.head()
	if method := compressionOf(head); err == nil && method != uncompressed {
		if err = f.expand(method); err == nil {
			head, err = f.head()
		}
	}
	if err != nil {
		return err
	}
	format, sure := formatOf(head), true
	if parts := storageName.FindStringSubmatch(f.path); format == "" && parts != nil {
		format, sure = formatOfExtension[parts[3]], false // its first bytes may be all that is damaged
		f.loss.damaged(0, 0)
	}
	switch f.format = format; {
	case bytes.HasPrefix(head, []byte("#ROS")) && bytes.Contains(head, []byte(" V1.")):
		return errors.New("it is in the ROS 1 format of before 2010; convert it with `rosbag fix`")
	case bytes.HasPrefix(head, []byte("version https://git-lfs")):
		return errors.New("it is a Git LFS pointer; fetch the bag with `git lfs pull`")
	case format == formatMCAP:
		err = catalogueRecords(f, newMCAP(), sure)
	case format == formatROS1:
		err = catalogueRecords(f, &ros1{}, sure)
	case format == formatSQLite:
		err = f.catalogueSQLite()
	}
	if format == "" || (!sure && f.total() == 0) {
		return errors.New("it is not an MCAP, sqlite3 or ROS 1 bag")
	}
	return err
}

const (
	formatMCAP   = "MCAP"
	formatSQLite = "sqlite3"
	formatROS1   = "ROS 1"
)

var formatOfExtension = map[string]string{"mcap": formatMCAP, "db3": formatSQLite, "bag": formatROS1}

func formatOf(head []byte) string {
	switch {
	case bytes.HasPrefix(head, mcap.Magic):
		return formatMCAP
	case bytes.HasPrefix(head, []byte(sqliteMagic)):
		return formatSQLite
	case bytes.HasPrefix(head, []byte(ros1Magic)):
		return formatROS1
	}
	return ""
}

func (f *file) head() (head []byte, err error) {
	err = f.view(func(w *window) error {
		head = bytes.Clone(w.peek(0, int(min(f.size, 32))))
		return nil
	})
	return head, err
}

// open returns the file's contents as they count: expanded, and with any write-ahead log applied.
func (f *file) open() (contents io.ReaderAt, release func(), err error) {
	if f.expanded != nil {
		return f.expanded, func() {}, nil
	}
	handle, err := os.Open(f.path)
	if err != nil {
		return nil, nil, err
	}
	if f.wal != nil {
		return f.wal.over(handle)
	}
	return handle, func() { handle.Close() }, nil
}

// view lends a window on the whole file.
func (f *file) view(use func(*window) error) error { return f.viewThrough(&window{}, use) }

func (f *file) viewThrough(w *window, use func(*window) error) error {
	contents, release, err := f.open()
	if err != nil {
		return err
	}
	defer release()
	*w = window{source: contents, end: f.size, buffer: w.buffer[:0]}
	if err := use(w); w.err == nil {
		return err
	}
	return w.err
}

// define notes a channel. The first definition of an id stands.
func (f *file) define(id uint32, topic Topic) error {
	if id >= maxChannels || f.channel(id) != nil {
		return nil
	}
	for _, text := range []*string{&topic.Name, &topic.Type, &topic.Encoding, &topic.Definition} {
		if err := f.keep(text); err != nil {
			return err
		}
	}
	if missing := int(id) + 1 - len(f.channels); missing > 0 {
		f.channels = append(f.channels, make([]*Topic, missing)...)
	}
	f.channels[id] = &topic
	return nil
}

// keep swaps a text for the file's one copy of it: ROS 1 repeats a definition for each publisher.
func (f *file) keep(text *string) error {
	if kept, found := f.texts[*text]; found {
		*text = kept
		return nil
	}
	f.texts[*text] = *text
	if f.textBytes += len(*text); f.textBytes > maxDefinitions {
		return errTooManyDefinitions
	}
	return nil
}

var errTooManyDefinitions = fmt.Errorf("its topic names and definitions exceed the limit of %d MiB", maxDefinitions>>20)

func (f *file) channel(id uint32) *Topic {
	if int(id) < len(f.channels) {
		return f.channels[id]
	}
	return nil
}

// adopt makes blocks the file's contents.
func (f *file) adopt(blocks []*block) {
	f.blocks, f.span, f.uncounted = blocks, span{}, 0
	f.loss.add(f.nameless(blocks))
	for _, b := range blocks {
		for _, t := range b.tallies {
			if f.channel(t.channel) != nil {
				f.counts[t.channel] += int64(t.count)
			}
		}
		f.span.join(b.span)
	}
}

// nameless is the loss of the messages on channels that nothing defines.
func (f *file) nameless(blocks []*block) loss {
	var messages int64
	for _, b := range blocks {
		for _, t := range b.tallies {
			if f.channel(t.channel) == nil {
				messages += int64(t.count)
			}
		}
	}
	return loss{messages: messages, nameless: messages}
}

func (f *file) total() int64 {
	total := f.uncounted
	for _, count := range f.counts {
		total += count
	}
	return total
}
