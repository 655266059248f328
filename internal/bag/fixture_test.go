package bag

import (
	"bytes"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/foxglove/mcap/go/mcap"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"

	"landmark_ekf/localization"
)

// note is a message as tests compare it.
type note struct {
	Topic string
	Time  localization.Time
	Data  string
}

var testTopics = []Topic{
	{Name: "/image", Type: "test_msgs/msg/Bytes", Definition: "uint8[] data\n"},
	{Name: "/odom", Type: "test_msgs/msg/Bytes", Definition: "uint8[] data\n"},
	{Name: "/tf_static", Type: "test_msgs/msg/Text", Definition: "string data\n", Latched: true},
}

func topicID(name string) int {
	return 1 + slices.IndexFunc(testTopics, func(t Topic) bool { return t.Name == name })
}

// recording returns distinct messages in time order, some at equal times, and some longer than an SQLite page.
func recording(seed uint64, count int) []note {
	random := rand.New(rand.NewPCG(seed, 0))
	messages := make([]note, count)
	time := localization.Time(1_700_000_000e9)
	for i := range messages {
		time += localization.Time(random.IntN(4)) * 1e7
		topic, words := "/odom", random.IntN(20)
		if i == 0 {
			topic = "/tf_static"
		} else if i%40 == 7 {
			topic, words = "/image", 300+random.IntN(300)
		}
		data := fmt.Appendf(nil, "\x00\x01\x00\x00#%d", i)
		for range words {
			data = fmt.Appendf(data, " value %x", random.Uint32())
		}
		messages[i] = note{topic, time, string(data)}
	}
	return messages
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t testing.TB, path string, data []byte) string {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(t, os.WriteFile(path, data, 0o666))
	return path
}

func contents(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

// readAll reads the named topics, or all of them.
func readAll(path string, names ...string) (r *Reader, messages []note, err error) {
	if r, err = Open(path); err != nil {
		return nil, nil, err
	}
	topics := slices.DeleteFunc(slices.Clone(r.Topics()), func(t *Topic) bool { return len(names) > 0 && !slices.Contains(names, t.Name) })
	err = r.Read(topics, func(m Message) error {
		messages = append(messages, note{m.Topic.Name, m.Time, string(m.Data)})
		return nil
	})
	return r, messages, err
}

// expectAll checks that a bag gives exactly these messages, and no warning.
func expectAll(t testing.TB, path string, want []note, names ...string) *Reader {
	t.Helper()
	r, got, err := readAll(path, names...)
	must(t, err)
	if !slices.Equal(got, want) || len(r.Warnings()) > 0 {
		t.Fatalf("%s: got %d messages, want %d, equal: %v; warnings %q", path, len(got), len(want), slices.Equal(got, want), r.Warnings())
	}
	return r
}

func expectError(t testing.TB, path string, phrases ...string) {
	t.Helper()
	_, _, err := readAll(path)
	expectPhrases(t, fmt.Sprint(err), phrases...)
}

func expectPhrases(t testing.TB, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			t.Errorf("%q does not say %q", text, phrase)
		}
	}
}

var zstdEncoder, _ = zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest))

func compressed(t testing.TB, method string, data []byte) []byte {
	t.Helper()
	switch method {
	case "zstd":
		return zstdEncoder.EncodeAll(data, nil)
	case "lz4":
		var out bytes.Buffer
		w := lz4.NewWriter(&out)
		must(t, w.Apply(lz4.BlockSizeOption(lz4.Block64Kb)))
		_, err := w.Write(data)
		must(t, err)
		must(t, w.Close())
		return out.Bytes()
	}
	return data
}

type mcapLayout struct {
	mcap.WriterOptions
	ros1 bool
}

func chunked(size int64, method mcap.CompressionFormat, crc bool) mcapLayout {
	return mcapLayout{WriterOptions: mcap.WriterOptions{Chunked: true, ChunkSize: size, Compression: method, IncludeCRC: crc}}
}

// zstdFast is rosbag2's preset of that name, which has no checksums at all.
func zstdFast(t testing.TB, messages []note) []byte {
	encoder, err := zstd.NewWriter(nil, zstd.WithEncoderCRC(false), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	must(t, err)
	layout := chunked(768<<10, mcap.CompressionZSTD, false)
	layout.Compressor = mcap.NewCustomCompressor(mcap.CompressionZSTD, encoder)
	return mcapFile(t, messages, layout)
}

func mcapFile(t testing.TB, messages []note, layout mcapLayout) []byte {
	t.Helper()
	var out bytes.Buffer
	w, err := mcap.NewWriter(&out, &layout.WriterOptions)
	must(t, err)
	must(t, w.WriteHeader(&mcap.Header{Profile: "ros2"}))
	for _, topic := range testTopics {
		id := uint16(topicID(topic.Name))
		schema := mcap.Schema{ID: id, Name: topic.Type, Encoding: "ros2msg", Data: []byte(topic.Definition)}
		channel := mcap.Channel{ID: id, SchemaID: id, Topic: topic.Name, MessageEncoding: encodingCDR, Metadata: map[string]string{}}
		if layout.ros1 {
			schema.Encoding, channel.MessageEncoding = "ros1msg", encodingROS1
		}
		if topic.Latched {
			channel.Metadata[offeredQoSKey] = "- durability: transient_local"
		}
		must(t, w.WriteSchema(&schema))
		must(t, w.WriteChannel(&channel))
	}
	for _, m := range messages {
		must(t, w.WriteMessage(&mcap.Message{ChannelID: uint16(topicID(m.Topic)), LogTime: uint64(m.Time), Data: []byte(m.Data)}))
	}
	must(t, w.Close())
	return out.Bytes()
}

// sqliteBag writes a database with the tables of Iron and later, and leaves it open. Statements run first.
func sqliteBag(t testing.TB, path string, statements ...string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	must(t, err)
	db.SetMaxOpenConns(1)
	t.Cleanup(func() { db.Close() })
	_, err = db.Exec(strings.Join(append(statements, `PRAGMA synchronous = OFF;
		CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT, type TEXT, serialization_format TEXT, offered_qos_profiles TEXT, type_description_hash TEXT);
		CREATE TABLE message_definitions(id INTEGER PRIMARY KEY, topic_type TEXT, encoding TEXT, encoded_message_definition TEXT, type_description_hash TEXT);
		CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER NOT NULL, timestamp INTEGER NOT NULL, data BLOB NOT NULL);
		CREATE INDEX timestamp_idx ON messages (timestamp ASC)`), ";"))
	must(t, err)
	for _, topic := range testTopics {
		_, err = db.Exec("INSERT INTO topics VALUES (?, ?, ?, 'cdr', iif(?, ?, ''), '')", topicID(topic.Name), topic.Name, topic.Type, topic.Latched, latchedQoS)
		must(t, err)
		_, err = db.Exec("INSERT INTO message_definitions VALUES (NULL, ?, 'ros2msg', ?, '')", topic.Type, topic.Definition)
		must(t, err)
	}
	return db
}

func insert(t testing.TB, db *sql.DB, messages []note) {
	t.Helper()
	transaction, err := db.Begin()
	must(t, err)
	statement, err := transaction.Prepare("INSERT INTO messages VALUES (NULL, ?, ?, ?)")
	must(t, err)
	for _, m := range messages {
		_, err = statement.Exec(topicID(m.Topic), int64(m.Time), []byte(m.Data))
		must(t, err)
	}
	must(t, transaction.Commit())
}

// sqliteFile returns a database's bytes. Statements run last.
func sqliteFile(t testing.TB, messages []note, statements ...string) []byte {
	t.Helper()
	path := filepath.Join(t.TempDir(), "fixture.db3")
	db := sqliteBag(t, path)
	insert(t, db, messages)
	for _, statement := range statements {
		_, err := db.Exec(statement)
		must(t, err)
	}
	must(t, db.Close())
	return contents(t, path)
}

func uint32s(values ...int) (b []byte) {
	for _, value := range values {
		b = littleEndian.AppendUint32(b, uint32(value))
	}
	return b
}

func sized(b []byte) []byte { return append(uint32s(len(b)), b...) }

func ros1Fields(fields ...string) (b []byte) {
	for _, field := range fields {
		b = append(b, sized([]byte(field))...)
	}
	return b
}

func ros1Record(op byte, data []byte, fields ...string) []byte {
	return append(sized(ros1Fields(append(fields, "op="+string(op))...)), sized(data)...)
}

// ros1File writes a ROS 1 bag. An active one is as a killed recorder leaves it: its last chunk is still open.
func ros1File(t testing.TB, messages []note, method string, chunkSize int, active bool) []byte {
	t.Helper()
	number := func(name string, value int) string { return name + "=" + string(uint32s(value)) }
	connection := func(topic Topic) []byte {
		latching := map[bool]string{true: "latching=1", false: "latching=0"}[topic.Latched]
		return ros1Record(ros1Connection, ros1Fields("topic=/before_remap", "type="+topic.Type, "message_definition="+topic.Definition, latching),
			number("conn", topicID(topic.Name)), "topic="+topic.Name)
	}
	var body, infos []byte
	chunks, defined := 0, map[int]bool{}
	for ; len(messages) > 0; chunks++ {
		var chunk, counts []byte
		indexes := make([][]byte, len(testTopics)+1)
		for ; len(messages) > 0 && len(chunk) < chunkSize; messages = messages[1:] {
			m, id := messages[0], topicID(messages[0].Topic)
			if !defined[id] {
				chunk, defined[id] = append(chunk, connection(testTopics[id-1])...), true
			}
			time := uint32s(int(m.Time/1e9), int(m.Time%1e9))
			indexes[id] = append(append(indexes[id], time...), uint32s(len(chunk))...)
			chunk = append(chunk, ros1Record(ros1Message, []byte(m.Data), number("conn", id), "time="+string(time))...)
		}
		if active && len(messages) == 0 {
			body = slices.Concat(body, ros1Record(ros1Chunk, nil, "compression="+method, number("size", 0)), compressed(t, method, chunk))
			break
		}
		body = append(body, ros1Record(ros1Chunk, compressed(t, method, chunk), "compression="+method, number("size", len(chunk)))...)
		for id, index := range indexes {
			if count := len(index) / ros1IndexEntry; count > 0 {
				body = append(body, ros1Record(ros1Index, index, number("conn", id), number("count", count), number("ver", 1))...)
				counts = append(counts, uint32s(id, count)...)
			}
		}
		infos = append(infos, ros1Record(ros1ChunkInfo, counts, number("count", len(counts)/8), number("ver", 1))...)
	}
	header := func(indexAt, chunks int) []byte {
		return append([]byte(ros1Magic), ros1Record(ros1BagHeader, bytes.Repeat([]byte(" "), 100), number("chunk_count", chunks), "index_pos="+string(uint32s(indexAt, 0)))...)
	}
	if active {
		return append(header(0, 0), body...)
	}
	out := append(header(len(header(0, 0))+len(body), chunks), body...)
	for _, topic := range testTopics {
		out = append(out, connection(topic)...)
	}
	return append(out, infos...)
}

// format makes a file's bytes from messages.
type format struct {
	name  string // of the file
	write func(testing.TB, []note) []byte
}

// formats has every layout, with chunks of about the given size.
func formats(chunkSize int) []format {
	asMCAP := func(layout mcapLayout) func(testing.TB, []note) []byte {
		return func(t testing.TB, m []note) []byte { return mcapFile(t, m, layout) }
	}
	asROS1 := func(method string) func(testing.TB, []note) []byte {
		return func(t testing.TB, m []note) []byte { return ros1File(t, m, method, chunkSize, false) }
	}
	size := int64(chunkSize)
	unindexed := chunked(size, mcap.CompressionZSTD, false)
	unindexed.SkipMessageIndexing, unindexed.SkipChunkIndex, unindexed.SkipStatistics = true, true, true
	unindexed.SkipRepeatedSchemas, unindexed.SkipRepeatedChannelInfos = true, true
	holdingROS1 := chunked(size, mcap.CompressionNone, true)
	holdingROS1.ros1 = true
	return []format{
		{"plain.mcap", asMCAP(chunked(size, mcap.CompressionNone, false))},
		{"zstd.mcap", asMCAP(chunked(size, mcap.CompressionZSTD, true))},
		{"lz4.mcap", asMCAP(chunked(size, mcap.CompressionLZ4, true))},
		{"unchunked.mcap", asMCAP(mcapLayout{})},
		{"unindexed.mcap", asMCAP(unindexed)},
		{"ros1-crc.mcap", asMCAP(holdingROS1)},
		{"plain.bag", asROS1("none")},
		{"lz4.bag", asROS1("lz4")},
		{"plain.db3", func(t testing.TB, m []note) []byte { return sqliteFile(t, m) }},
		{"unindexed.db3", func(t testing.TB, m []note) []byte { return sqliteFile(t, m, "DROP INDEX timestamp_idx") }},
	}
}
