package bag

import (
	"math"
	"slices"

	"landmark_ekf/localization"
)

// salvage is what a pass over every page of a database finds.
type salvage struct {
	blocks []*block
	topics topicTables
	rows   int64 // messages
	lastID int64
	loss   loss
}

// salvageSQLite catalogues a database without SQLite.
func (f *file) salvageSQLite() error {
	s, err := f.scanPages(rowKey{math.MinInt64, math.MinInt64})
	if err != nil {
		return err
	}
	if err := s.topics.define(f); err != nil {
		return err
	}
	if f.loss != (loss{}) || s.loss != (loss{}) || s.rows < f.uncounted {
		f.loss.add(s.missing(f.uncounted))
	}
	f.adopt(s.blocks)
	return nil
}

// salvageRest takes over from SQLite when it fails in the middle of a Read.
func (f *file) salvageRest(last rowKey, b *batch) error {
	s, err := f.scanPages(last)
	b.more, b.loss = s.blocks, s.missing(f.total())
	b.loss.places = max(b.loss.places, 1)
	b.loss.add(f.nameless(s.blocks))
	return err
}

// missing completes the loss from the number of rows that the index has, or else from the gaps in their ids.
func (s *salvage) missing(indexed int64) loss {
	if indexed == 0 {
		indexed = s.lastID
	}
	found := s.loss
	found.messages = max(found.messages, indexed-s.rows)
	return found
}

// asMessage reads a row of the table `messages`: id, topic_id, timestamp, data.
func (r *row) asMessage() (channel uint32, key rowKey, ok bool) {
	c := r.columns
	if len(c) < 3 || !c[0].isInteger() || !c[1].isInteger() || !c[2].isBlob() || c[1].to > int64(len(r.local)) {
		return 0, rowKey{}, false
	}
	return channelID(c[0].integer(r.local)), rowKey{c[1].integer(r.local), r.id}, true
}

// scanPages groups the leaves that hold messages later than skipped into blocks, and gathers the topics.
func (f *file) scanPages(skipped rowKey) (*salvage, error) {
	s := &salvage{}
	return s, f.view(func(w *window) error {
		p := newPageReader(w)
		free := p.freePages()
		if partial := w.end % p.pageSize; partial > 0 {
			s.loss.bytes += partial
		}
		var open *leaves
		var r row
		var previousID int64
		for number := int64(2); number <= w.end/p.pageSize; number++ {
			if free[number] {
				continue
			}
			unsound, err := p.eachRow(number, &r, func() error {
				channel, key, isMessage := r.asMessage()
				if !isMessage {
					return s.addTexts(p, &r)
				}
				if s.rows++; r.id == previousID+1 { // one id alone may be damaged
					s.lastID = max(s.lastID, r.id)
				}
				if previousID = r.id; !key.after(skipped) {
					return nil
				}
				if open == nil || (open.size > blockSize && open.last() != number) {
					open = &leaves{block: block{file: f, rank: r.id}, skipped: skipped}
					open.load = open.loadMessages
					s.blocks = append(s.blocks, &open.block)
				}
				open.add(number, r.size)
				open.note(channel, localization.Time(key.time))
				return nil
			})
			if err != nil {
				return err
			}
			if unsound > 0 {
				s.loss.add(loss{places: 1, first: (number - 1) * p.pageSize, messages: unsound})
			}
		}
		return nil
	})
}

// addTexts takes in a row if all its columns are text, as those of topics and definitions are.
func (s *salvage) addTexts(p *pageReader, r *row) error {
	if r.size > maxDefinitions || slices.ContainsFunc(r.columns, func(c column) bool { return !c.isText() }) {
		return nil
	}
	payload := p.whole(r)
	if payload == nil {
		return nil
	}
	texts := make([]string, len(r.columns))
	for i, c := range r.columns {
		texts[i] = string(payload[c.from:c.to])
	}
	return s.topics.add(r.id, texts)
}

// leaves is a block of a damaged database.
type leaves struct {
	block
	pages   []uint32
	skipped rowKey
}

func (k *leaves) last() int64 { return int64(k.pages[len(k.pages)-1]) }

func (k *leaves) add(page, bytes int64) {
	if k.size += bytes; len(k.pages) == 0 || k.last() != page {
		k.pages = append(k.pages, uint32(page))
	}
}

func (k *leaves) loadMessages(l *loader, b *batch) error {
	return k.file.viewThrough(&l.window, func(w *window) error {
		p := newPageReader(w)
		var r row
		for _, number := range k.pages {
			if _, err := p.eachRow(int64(number), &r, func() error {
				channel, key, isMessage := r.asMessage()
				topic := l.topic(k.file, channel)
				if !isMessage || topic == nil || !key.after(k.skipped) {
					return nil
				}
				data := r.columns[2]
				if data.to-data.from > MaxMessage {
					return oversized(topic)
				}
				if payload := p.whole(&r); payload != nil {
					return l.add(b, topic, localization.Time(key.time), payload[data.from:data.to])
				}
				b.loss.messages++
				return nil
			}); err != nil {
				return err
			}
		}
		return nil
	})
}
