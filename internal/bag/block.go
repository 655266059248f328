package bag

import (
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"landmark_ekf/localization"
)

// block is a stretch of a file that is loaded as one.
type block struct {
	file    *file
	rank    int64 // orders the blocks of a file as they were written
	span    span
	size    int64   // about how much memory loading takes
	tallies []tally // by channel, in order
	stream  bool    // it is the next rows of a query: they have no tallies, and can be loaded only once
	load    func(*loader, *batch) error
}

type tally struct{ channel, count uint32 }

func (b *block) count(channel, messages uint32) {
	i, found := slices.BinarySearchFunc(b.tallies, channel, func(t tally, channel uint32) int { return int(t.channel) - int(channel) })
	if !found {
		b.tallies = slices.Insert(b.tallies, i, tally{channel: channel})
	}
	b.tallies[i].count += messages
}

// note enters a message in the catalogue. Ids past the limit are pooled under one that is never defined.
func (b *block) note(channel uint32, time localization.Time) {
	b.count(min(channel, maxChannels), 1)
	b.span.include(time)
}

// selection says which topics a Read wants, by their Index.
type selection []bool

// topic returns a channel's topic if it is wanted.
func (s selection) topic(f *file, channel uint32) *Topic {
	if topic := f.channel(channel); topic != nil && s[topic.Index] {
		return topic
	}
	return nil
}

// count returns the number of wanted messages that the catalogue lists for a block.
func (s selection) count(b *block) (messages int64) {
	for _, t := range b.tallies {
		if s.topic(b.file, t.channel) != nil {
			messages += int64(t.count)
		}
	}
	return messages
}

// loader is the working memory for loading one block at a time.
type loader struct {
	selection
	expander
	window  window
	records [2]record
}

// batch is the wanted messages of a block.
type batch struct {
	size    int64 // of the block
	data    []byte
	entries []entry
	loss    loss
	more    []*block // blocks that come to light only now
	release func()   // frees what they hold, if the Read ends before them
}

type entry struct {
	time     localization.Time
	topic    *Topic
	from, to uint32 // in data
}

func oversized(topic *Topic) error {
	return fmt.Errorf("a message on %s exceeds the limit of %d MiB", topic.Name, MaxMessage>>20)
}

// packing tells whether rosbag2 compressed a single message.
func packing(topic *Topic, data []byte) compression {
	if method := compressionOf(data); method != uncompressed && topic.Encoding == encodingCDR {
		return method
	}
	return uncompressed
}

// add copies a message into the batch, decompressed.
func (l *loader) add(b *batch, topic *Topic, time localization.Time, data []byte) (err error) {
	if cap(b.data) == 0 {
		b.data = make([]byte, 0, min(b.size, blockSize)*9/8)
	}
	from := len(b.data)
	if method := packing(topic, data); method == uncompressed {
		b.data = append(b.data, data...)
	} else if b.data, err = l.expand(b.data, method, data, MaxMessage); errors.Is(err, errTooLarge) {
		return oversized(topic)
	} else if err != nil {
		b.data = b.data[:from]
		b.loss.add(loss{places: 1, bytes: int64(len(data)), messages: 1})
		return nil //nolint:nilerr // damage is counted, not fatal
	}
	if int64(len(b.data)) > b.size+MaxMessage {
		return fmt.Errorf("the compressed messages of one chunk expand beyond the limit of %d MiB", MaxMessage>>20)
	}
	b.entries = append(b.entries, entry{time, topic, uint32(from), uint32(len(b.data))})
	return nil
}

func (b *batch) reset(size int64) { *b = batch{size: size, data: b.data[:0], entries: b.entries[:0]} }

// footprint is the memory that the batch holds.
func (b *batch) footprint() int { return cap(b.data) + cap(b.entries)*int(unsafe.Sizeof(entry{})) }
