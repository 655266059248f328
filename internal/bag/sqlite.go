package bag

import (
	"errors"
	"math"
	"strings"

	"landmark_ekf/localization"
)

// errInconsistent is damage that SQLite itself does not notice.
var errInconsistent = errors.New("the table and its index disagree")

// catalogueSQLite reads a rosbag2 database through SQLite, or if SQLite cannot, page by page.
func (f *file) catalogueSQLite() error {
	if err := f.applyWAL(); err != nil {
		return err
	}
	var header sqliteHeader
	if err := f.view(func(w *window) error { header = readSQLiteHeader(w); return nil }); err != nil {
		return err
	}
	if stated := header.pages * header.pageSize; stated != f.size {
		// Shorter, the file was cut; longer, its recorder died in a transaction. Either way the tree is incomplete.
		f.loss.cutOff = true
		return f.salvageSQLite()
	}
	var refusal refusalError
	switch err := f.query(f.describeSQLite); {
	case err == nil:
		return nil
	case errors.As(err, &refusal):
		return err
	case !errors.Is(err, errNoTimeIndex):
		f.loss.damaged(0, 0)
	}
	return f.salvageSQLite()
}

// refusalError is a verdict on a sound database, which salvage would not change.
type refusalError struct{ error }

// errNoTimeIndex marks a sound database that SQLite could put in time order only by holding all of it.
var errNoTimeIndex = errors.New("the messages have no index by time")

func (f *file) describeSQLite(db *database) error {
	tables := map[string]bool{} // views don't count: one could compute for ever
	var kind, name string
	if err := db.each("SELECT type, name FROM sqlite_schema", []any{&kind, &name}, func() error {
		tables[kind+" "+name] = true
		return nil
	}); err != nil {
		return err
	}
	switch {
	case len(tables) > 0 && !tables["table messages"] && !tables["table topics"]:
		return refusalError{errors.New("it is an SQLite database, but not a bag: it has no tables of topics and messages")}
	case !tables["table messages"] || !tables["table topics"]:
		return errInconsistent
	}
	var rows, first, last int64
	if err := db.QueryRow("SELECT count(*) FROM (SELECT 1 FROM messages LIMIT ?)", db.mostRows).Scan(&rows); err != nil {
		return err
	}
	if rows == db.mostRows {
		return errInconsistent
	}
	if !tables["index timestamp_idx"] {
		f.uncounted = rows
		return errNoTimeIndex
	}
	if err := db.QueryRow(`SELECT ifnull((SELECT min(timestamp) FROM messages), 0),
		ifnull((SELECT max(timestamp) FROM messages), 0)`).Scan(&first, &last); err != nil {
		return err
	}
	var topics topicTables
	for _, table := range []string{"topics", "message_definitions"} {
		if tables["table "+table] {
			if err := db.eachText("SELECT * FROM "+table, topics.add); err != nil {
				return err
			}
		}
	}
	if err := topics.define(f); err != nil {
		return refusalError{err}
	}
	if f.uncounted = rows; rows > 0 {
		f.span = span{localization.Time(first), localization.Time(last), true}
		f.blocks = []*block{{file: f, span: f.span, size: blockSize, stream: true, load: func(l *loader, b *batch) error {
			return (&rowStream{file: f, last: rowKey{math.MinInt64, math.MinInt64}}).load(l, b)
		}}}
	}
	return nil
}

// countSQLite counts the messages of each topic, which takes a pass over the table.
func (f *file) countSQLite() error {
	counts := map[uint32]int64{}
	err := f.query(func(db *database) error {
		var channel, rows int64
		err := db.each("SELECT topic_id FROM messages", []any{&channel}, func() error {
			if rows++; rows > f.uncounted || f.channel(channelID(channel)) == nil {
				return errInconsistent
			}
			counts[uint32(channel)]++
			return nil
		})
		if err == nil && rows != f.uncounted {
			return errInconsistent
		}
		return err
	})
	if err == nil {
		f.counts, f.uncounted = counts, 0
		return nil
	}
	f.loss.damaged(0, 0)
	if err := f.salvageSQLite(); err != nil {
		return f.failure(err)
	}
	return nil
}

func channelID(topicID int64) uint32 { return uint32(min(uint64(topicID), maxChannels)) }

// topicTables gathers the rows of rosbag2's tables `topics` and `message_definitions`. Over its versions,
// columns have only been added at the end.
type topicTables struct {
	topics      map[uint32]Topic
	definitions map[string]string // by type
	bytes       int
}

// add takes a row of either table, as its id and its other columns.
func (t *topicTables) add(id int64, columns []string) error {
	if t.topics == nil {
		t.topics, t.definitions = map[uint32]Topic{}, map[string]string{}
	}
	for _, text := range columns {
		if t.bytes += len(text); t.bytes > maxDefinitions {
			return refusalError{errTooManyDefinitions}
		}
	}
	switch {
	case len(columns) < 3:
	case len(columns) == 4 && (strings.HasPrefix(columns[1], "ros2") || columns[1] == "unknown" || columns[1] == "") && !strings.Contains(columns[1], "/"):
		t.definitions[columns[0]] = columns[2] // topic_type, encoding, encoded_message_definition, type_description_hash
	default: // name, type, serialization_format, offered_qos_profiles
		t.topics[channelID(id)] = Topic{
			Name: columns[0], Type: columns[1], Encoding: columns[2],
			Latched: len(columns) > 3 && transientLocal.MatchString(columns[3]),
		}
	}
	return nil
}

func (t *topicTables) define(f *file) error {
	for id, topic := range t.topics {
		topic.Definition = t.definitions[topic.Type]
		if err := f.define(id, topic); err != nil {
			return err
		}
	}
	return nil
}
