package bag

import (
	"database/sql"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"landmark_ekf/localization"
)

// rowKey orders messages as rosbag2 plays them.
type rowKey struct{ time, id int64 }

func (k rowKey) after(other rowKey) bool {
	return k.time > other.time || (k.time == other.time && k.id > other.id)
}

// rowStream is one pass over the messages by time, which is handed on a block at a time.
type rowStream struct {
	file *file
	db   *database
	rows *sql.Rows
	seen int64
	last rowKey // of the last row in an earlier block

	// The row that rows stands on. Each is held back until the next one has proved to be in order.
	key     rowKey
	channel int64
	data    sql.RawBytes
}

func (s *rowStream) load(l *loader, b *batch) error {
	b.release = s.close
	last, err := s.fill(l, b)
	var refusal refusalError
	switch {
	case errors.As(err, &refusal):
		return err
	case err != nil:
		s.close()
		b.reset(0)
		return s.file.salvageRest(s.last, b)
	case s.rows != nil:
		s.last = last
		b.more = []*block{{file: s.file, rank: s.seen, span: span{start: localization.Time(s.key.time)}, size: blockSize, stream: true, load: s.load}}
	}
	return nil
}

func (s *rowStream) fill(l *loader, b *batch) (last rowKey, err error) {
	if s.db == nil {
		if err := s.start(l.selection); err != nil {
			return last, err
		}
	}
	for s.rows != nil && len(b.data) < blockSize && len(b.entries) < blockSize/64 {
		if topic := l.topic(s.file, channelID(s.channel)); topic != nil {
			if s.data == nil {
				return last, errInconsistent // or too large; salvage tells which
			}
			if err := l.add(b, topic, localization.Time(s.key.time), s.data); err != nil {
				return last, refusalError{err}
			}
		} else if s.file.channel(channelID(s.channel)) == nil {
			return last, errInconsistent
		}
		last = s.key
		if err := s.advance(); err != nil {
			return last, err
		}
	}
	return last, nil
}

func (s *rowStream) start(wanted selection) (err error) {
	var ids []string
	for id := range s.file.channels {
		if wanted.topic(s.file, uint32(id)) != nil {
			ids = append(ids, strconv.Itoa(id))
		}
	}
	if s.db, err = s.file.openDatabase(); err != nil {
		return err
	}
	// Every row comes back, so that a hole shows, but SQLite does not touch the data of the unwanted ones.
	s.rows, err = s.db.Query(fmt.Sprintf(`SELECT timestamp, id, topic_id,
		CASE WHEN topic_id IN (%s) AND length(data) <= %d THEN data END
		FROM messages INDEXED BY timestamp_idx ORDER BY timestamp, id`, strings.Join(ids, ","), MaxMessage))
	if err != nil {
		return err
	}
	s.key = s.last
	return s.advance()
}

func (s *rowStream) advance() error {
	if !s.rows.Next() {
		err := s.rows.Err()
		if s.close(); err == nil && s.seen != s.file.total() {
			return errInconsistent
		}
		return err
	}
	previous := s.key
	if err := s.rows.Scan(&s.key.time, &s.key.id, &s.channel, &s.data); err != nil {
		return err
	}
	if s.seen++; !s.key.after(previous) {
		return errInconsistent
	}
	return nil
}

func (s *rowStream) close() {
	if s.rows != nil {
		s.rows.Close()
		s.rows = nil
	}
	if s.db != nil {
		s.db.close()
	}
}
