package bag

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
)

// loss is what is wrong with one file.
type loss struct {
	cutOff    bool  // the file lacks its proper end
	oversized bool  // a chunk was left out for its size
	places    int64 // of damage
	first     int64 // offset of the first such place, or 0 if unknown
	bytes     int64 // that could not be read
	messages  int64 // known to be lost; there may be more
	nameless  int64 // of those, the ones whose topic nothing defines
	suspect   int64 // messages delivered from chunks that fail a checksum
}

func (l *loss) damaged(offset, bytes int64) { l.add(loss{places: 1, first: offset, bytes: bytes}) }

func (l *loss) add(other loss) {
	if l.first == 0 || (other.first != 0 && other.first < l.first) {
		l.first = other.first
	}
	l.cutOff = l.cutOff || other.cutOff
	l.oversized = l.oversized || other.oversized
	l.places += other.places
	l.bytes += other.bytes
	l.messages += other.messages
	l.nameless += other.nameless
	l.suspect += other.suspect
}

func (l loss) describe(f *file) string {
	var faults, costs []string
	if l.places > 0 || l.oversized || !l.cutOff {
		fault := "is damaged"
		switch {
		case l.first > 0 && l.places > 1:
			fault += fmt.Sprintf(" in %d places, from byte %d", l.places, l.first)
		case l.first > 0:
			fault += fmt.Sprintf(" near byte %d", l.first)
		}
		faults = append(faults, fault)
	}
	if l.oversized {
		faults[0] += fmt.Sprintf(", or has a chunk beyond the limit of %d MiB", maxChunk>>20)
	}
	if l.bytes > 0 {
		costs = append(costs, humanize.Bytes(uint64(l.bytes))+" could not be read")
	}
	if l.messages > 0 {
		costs = append(costs, "at least "+messageCount(l.messages)+" lost")
	}
	if l.nameless > 0 {
		costs = append(costs, "nothing says any more which topic "+messageCount(l.nameless)+" belonged to")
	}
	if l.suspect > 0 {
		costs = append(costs, "a checksum fails, so some of "+messageCount(l.suspect)+" may be altered")
	}
	if l.cutOff {
		faults = append(faults, fmt.Sprintf("is cut off after %s (%.1f s)", messageCount(f.total()), f.span.end.Sub(f.span.start).Seconds()))
		costs = append(costs, "anything recorded later is lost")
	}
	if len(costs) == 0 {
		costs = append(costs, "no message is known to be lost")
	}
	return f.path + " " + strings.Join(faults, " and ") + ": " + strings.Join(costs, "; ")
}

func messageCount(n int64) string { return english.Plural(int(n), "message", "") }
