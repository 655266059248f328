package bag

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"landmark_ekf/localization"
)

// Reader is a catalogued recording. It keeps none of the bag's files open, so it needs no closing.
// It is not safe for concurrent use.
type Reader struct {
	path     string
	files    []*file
	topics   []*Topic
	span     span
	warnings []string // about the folder; each file has its own loss

	readLoss            map[*file]*loss // what the last Read met
	delivered, expected int64           // messages of the current Read
}

// Open catalogues a rosbag2 folder, a folder of ROS 1 splits, or a single .mcap, .db3 or .bag file.
func Open(path string) (*Reader, error) {
	listing, err := list(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{path: path, warnings: listing.warnings}
	var failure error
	for _, name := range listing.files {
		f, err := catalogue(name)
		if err != nil {
			failure = cmp.Or(failure, err)
			r.warnings = append(r.warnings, err.Error()+"; going on without it")
			continue
		}
		f.index = len(r.files)
		r.files = append(r.files, f)
	}
	if len(r.files) == 0 {
		return nil, failure
	}
	found, err := r.gatherTopics(listing.metadata)
	if err != nil {
		return nil, err
	}
	if listed := listing.metadata.MessageCount; found < listed {
		r.warnings = append(r.warnings, fmt.Sprintf("%s: %d of the %d messages that %s lists are missing", path, listed-found, listed, metadataName))
	}
	if found == 0 && len(r.Warnings()) > 0 {
		return nil, r.nothingLeft()
	}
	return r, nil
}

// gatherTopics merges the files' channels into topics, and returns the number of messages.
func (r *Reader) gatherTopics(listed metadata) (messages int64, err error) {
	// Counting an SQLite file by topic means reading it, so metadata.yaml is believed where its total is right.
	var uncounted int64
	for _, f := range r.files {
		uncounted += f.uncounted
	}
	believed := uncounted > 0 && uncounted == listed.MessageCount && uncounted == listed.sumOfTopics()

	type identity struct{ name, messageType, encoding string }
	known := map[identity]*Topic{}
	for _, f := range r.files {
		if f.uncounted > 0 && !believed {
			if err := f.countSQLite(); err != nil {
				return 0, err
			}
		}
		for id, channel := range f.channels {
			if channel == nil {
				continue
			}
			key := identity{channel.Name, channel.Type, channel.Encoding}
			topic := known[key]
			if topic == nil {
				topic, known[key] = channel, channel
				r.topics = append(r.topics, topic)
			}
			topic.Definition = cmp.Or(topic.Definition, channel.Definition)
			topic.Latched = topic.Latched || channel.Latched
			topic.Count += f.counts[uint32(id)]
			messages += f.counts[uint32(id)]
			f.channels[id] = topic
		}
		r.span.join(f.span)
	}
	for _, entry := range listed.Topics {
		topic := known[identity{entry.Topic.Name, entry.Topic.Type, entry.Topic.SerializationFormat}]
		if topic == nil {
			if believed { // the metadata is of another bag, or was edited
				return r.recount()
			}
			continue
		}
		topic.Latched = topic.Latched || entry.latched()
		if believed {
			topic.Count += entry.MessageCount
			messages += entry.MessageCount
		}
	}
	slices.SortStableFunc(r.topics, func(a, b *Topic) int { return strings.Compare(a.Name, b.Name) })
	for i, topic := range r.topics {
		topic.Index = i
	}
	return messages, nil
}

func (r *Reader) recount() (int64, error) {
	for _, topic := range r.topics {
		topic.Count = 0
	}
	r.topics = nil
	return r.gatherTopics(metadata{})
}

// Topics lists the topics by name. A name appears twice if it was recorded with two types.
func (r *Reader) Topics() []*Topic { return r.topics }

// Span returns the recorded times of the first and last message; zeros if there is none.
func (r *Reader) Span() (start, end localization.Time) { return r.span.start, r.span.end }

// Format names the storage: "MCAP", "sqlite3" or "ROS 1".
func (r *Reader) Format() string { return r.files[0].format }

// Files lists the paths of the files that hold the messages.
func (r *Reader) Files() []string {
	paths := make([]string, len(r.files))
	for i, f := range r.files {
		paths[i] = f.path
	}
	return paths
}

// Progress is the fraction of its messages that the current or last Read has given.
func (r *Reader) Progress() float64 {
	if r.delivered >= r.expected {
		return 1
	}
	return float64(r.delivered) / float64(r.expected)
}

// Warnings says what is cut off, damaged or missing, and how much was lost. Some damage shows only in Read.
func (r *Reader) Warnings() []string {
	warnings := slices.Clone(r.warnings)
	for _, f := range r.files {
		total := f.loss
		if met := r.readLoss[f]; met != nil {
			total.add(*met)
		}
		if total != (loss{}) {
			warnings = append(warnings, total.describe(f))
		}
	}
	return warnings
}

func (r *Reader) nothingLeft() error {
	return errors.New("no message can be read from " + r.path + ": " + strings.Join(r.Warnings(), "; "))
}

// span is a range of recorded times. Its zero value is empty.
type span struct {
	start, end localization.Time
	known      bool
}

func (s *span) include(t localization.Time) {
	if !s.known {
		*s = span{t, t, true}
	}
	s.start, s.end = min(s.start, t), max(s.end, t)
}

func (s *span) join(other span) {
	if other.known {
		s.include(other.start)
		s.include(other.end)
	}
}
