package bag

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/foxglove/mcap/go/mcap"
	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/safefile"
	"landmark_ekf/localization"
)

const (
	// library signs our files, so that an earlier output can be told from a recording.
	library = "landmark_ekf"
	// storageFile does not follow the folder's name, so that equal runs give equal bytes wherever they are written.
	storageFile = "bag_0.mcap"

	// latchedQoS is reliable and transient local, keeping the last message. It has the numbers that Humble
	// needs and that later releases expect of metadata version 5.
	latchedQoS = `- history: 1
  depth: 1
  reliability: 1
  durability: 1
  deadline: {sec: 0, nsec: 0}
  lifespan: {sec: 0, nsec: 0}
  liveliness: 1
  liveliness_lease_duration: {sec: 0, nsec: 0}
  avoid_ros_namespace_conventions: false`
)

// Writer writes ROS 2 messages to a bag that appears whole or not at all. The same calls give the same bytes.
// It is a safefile.Output.
type Writer struct {
	path     string
	output   safefile.Output
	folder   *safefile.Folder // nil for a bare file
	storage  *os.File         // the file in folder
	buffer   *bufio.Writer
	mcap     *mcap.Writer
	topics   []listedTopic
	schemas  map[string]uint16 // by type
	message  mcap.Message
	finished bool
	err      error // the first failure
}

// Create starts a bare MCAP file if path ends in .mcap, and otherwise a rosbag2 folder. It replaces only a
// bag that a Writer wrote: a recording cannot be made again.
func Create(path string) (*Writer, error) {
	w := &Writer{path: path, schemas: map[string]uint16{}}
	err := w.open()
	if err == nil {
		// Compression makes odometry a fifteenth of its size.
		w.mcap, err = mcap.NewWriter(w.buffer, &mcap.WriterOptions{
			Chunked: true, ChunkSize: blockSize, IncludeCRC: true, OverrideLibrary: true,
			Compression: mcap.CompressionZSTD, CompressionLevel: mcap.CompressionLevelFastest,
		})
	}
	if err == nil {
		err = w.mcap.WriteHeader(&mcap.Header{Profile: "ros2", Library: library})
	}
	if err != nil {
		w.Discard()
		return nil, err
	}
	return w, nil
}

func (w *Writer) open() (err error) {
	if strings.EqualFold(filepath.Ext(w.path), ".mcap") {
		if info, _ := os.Stat(w.path); info != nil && info.Mode().IsRegular() && info.Size() > 0 && !signed(w.path) {
			return fmt.Errorf("cannot write %s: %w", w.path, errNotOurs)
		}
		file, err := safefile.Create(w.path)
		if err == nil {
			w.output, w.buffer = file, file.Writer
		}
		return err
	}
	if w.folder, err = safefile.CreateFolder(w.path, Replaceable); err != nil {
		return err
	}
	w.output = w.folder
	w.storage, err = os.Create(w.folder.Join(storageFile))
	w.buffer = bufio.NewWriterSize(w.storage, readAhead)
	return w.fail(err)
}

var errNotOurs = errors.New("it exists, and is not a bag that ekf_node wrote; choose another name, or remove it")

// Replaceable returns an error unless a folder holds a bag that a Writer wrote, and nothing else.
func Replaceable(folder string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if !entry.Type().IsRegular() || (entry.Name() != storageFile && entry.Name() != metadataName) {
			return errNotOurs
		}
	}
	if !signed(filepath.Join(folder, storageFile)) {
		return errNotOurs
	}
	return nil
}

func signed(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 64))
	if formatOf(head) != formatMCAP || len(head) < len(mcap.Magic)+mcapPrefix {
		return false
	}
	header, err := mcap.ParseHeader(head[len(mcap.Magic)+mcapPrefix:])
	return err == nil && header.Library == library
}

// AddTopic declares a topic by its Name, Type, Definition and Latched, and returns the id to write it under.
// A failure shows in the next Write or in Commit.
func (w *Writer) AddTopic(topic Topic) int {
	schema, known := w.schemas[topic.Type]
	if !known {
		schema = uint16(len(w.schemas) + 1)
		w.schemas[topic.Type] = schema
		_ = w.fail(w.mcap.WriteSchema(&mcap.Schema{ID: schema, Name: topic.Type, Encoding: "ros2msg", Data: []byte(topic.Definition)}))
	}
	qos := ""
	if topic.Latched {
		qos = latchedQoS
	}
	var listed listedTopic
	listed.Topic.Name, listed.Topic.Type, listed.Topic.SerializationFormat = topic.Name, topic.Type, encodingCDR
	listed.Topic.OfferedQoS = yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: qos}
	w.topics = append(w.topics, listed)
	_ = w.fail(w.mcap.WriteChannel(&mcap.Channel{
		ID: uint16(len(w.topics)), SchemaID: schema, Topic: topic.Name, MessageEncoding: encodingCDR,
		Metadata: map[string]string{offeredQoSKey: qos},
	}))
	return len(w.topics) - 1
}

// Write adds a CDR message, recorded at the given time.
func (w *Writer) Write(topic int, time localization.Time, data []byte) error {
	if w.err != nil {
		return w.err
	}
	recorded := uint64(max(time, 0)) // MCAP has no times before 1970
	w.message = mcap.Message{
		ChannelID: uint16(topic + 1), Sequence: uint32(w.topics[topic].MessageCount),
		LogTime: recorded, PublishTime: recorded, Data: data,
	}
	w.topics[topic].MessageCount++
	return w.fail(w.mcap.WriteMessage(&w.message))
}

// fail remembers the first error, under the name that the user knows, and returns it.
func (w *Writer) fail(err error) error {
	if w.err == nil && err != nil {
		w.err = safefile.Failure(w.path, err)
	}
	return w.err
}

// Finish implements safefile.Output.
func (w *Writer) Finish() error {
	if w.finished || w.err != nil {
		return w.err
	}
	w.finished = true
	if w.fail(w.mcap.Close()) == nil && w.folder != nil {
		_ = w.fail(cmp.Or(w.buffer.Flush(), w.storage.Close(), w.writeMetadata()))
	}
	if w.err == nil {
		w.err = w.output.Finish()
	}
	return w.err
}

func (w *Writer) writeMetadata() error {
	statistics := w.mcap.Statistics
	whole := extent{MessageCount: int64(statistics.MessageCount)}
	whole.StartingTime.Nanoseconds = int64(statistics.MessageStartTime)
	whole.Duration.Nanoseconds = int64(statistics.MessageEndTime - statistics.MessageStartTime)
	text, err := yaml.Marshal(metadataFile{metadata{
		Version: 5, StorageIdentifier: "mcap", extent: whole, Topics: w.topics,
		RelativeFilePaths: []string{storageFile}, Files: []listedFile{{storageFile, whole}},
	}})
	if err != nil {
		return err
	}
	return os.WriteFile(w.folder.Join(metadataName), text, 0o666)
}

// Commit implements safefile.Output.
func (w *Writer) Commit() error {
	if err := w.Finish(); err != nil {
		return err
	}
	return w.output.Commit()
}

// Discard implements safefile.Output.
func (w *Writer) Discard() {
	if w.storage != nil {
		w.storage.Close()
	}
	if w.output != nil {
		w.output.Discard()
	}
}
