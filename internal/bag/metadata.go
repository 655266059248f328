package bag

import (
	"errors"
	"os"
	"path/filepath"

	"gopkg.in/yaml.v3"

	"landmark_ekf/internal/table"
	"landmark_ekf/internal/yamlfile"
)

const metadataName = "metadata.yaml"

type metadataFile struct {
	Bag metadata `yaml:"rosbag2_bagfile_information"`
}

// metadata is version 5 of rosbag2's metadata.yaml, which is Humble's. Later versions only add to what we read.
type metadata struct {
	Version           int    `yaml:"version"`
	StorageIdentifier string `yaml:"storage_identifier"`
	extent            `yaml:",inline"`
	Topics            []listedTopic `yaml:"topics_with_message_count"`
	CompressionFormat string        `yaml:"compression_format"`
	CompressionMode   string        `yaml:"compression_mode"`
	RelativeFilePaths []string      `yaml:"relative_file_paths"`
	Files             []listedFile  `yaml:"files"`
}

type extent struct {
	Duration struct {
		Nanoseconds int64 `yaml:"nanoseconds"`
	} `yaml:"duration"`
	StartingTime struct {
		Nanoseconds int64 `yaml:"nanoseconds_since_epoch"`
	} `yaml:"starting_time"`
	MessageCount int64 `yaml:"message_count"`
}

type listedFile struct {
	Path   string `yaml:"path"`
	extent `yaml:",inline"`
}

type listedTopic struct {
	Topic struct {
		Name                string    `yaml:"name"`
		Type                string    `yaml:"type"`
		SerializationFormat string    `yaml:"serialization_format"`
		OfferedQoS          yaml.Node `yaml:"offered_qos_profiles"` // text, or from version 9 a list
	} `yaml:"topic_metadata"`
	MessageCount int64 `yaml:"message_count"`
}

func (t listedTopic) latched() bool {
	profiles, _ := yaml.Marshal(&t.Topic.OfferedQoS)
	return transientLocal.MatchString(t.Topic.OfferedQoS.Value) || transientLocal.Match(profiles)
}

func (m metadata) sumOfTopics() (sum int64) {
	for _, topic := range m.Topics {
		sum += topic.MessageCount
	}
	return sum
}

func readMetadata(folder string) (metadata, error) {
	path := filepath.Join(folder, metadataName)
	info, err := os.Stat(path)
	if err != nil {
		return metadata{}, err
	}
	if !info.Mode().IsRegular() {
		return metadata{}, errors.New("it is not a file")
	}
	file, err := os.Open(path)
	if err != nil {
		return metadata{}, err
	}
	defer file.Close()
	roots, err := yamlfile.Read(file, metadataName, table.Limit{Bytes: maxMetadata, Remedy: "ros2 bag reindex writes it anew"})
	if err != nil {
		return metadata{}, err
	}
	var parsed metadataFile
	if len(roots) > 0 {
		if err := yamlfile.Decode(roots[0], metadataName, &parsed); err != nil {
			return metadata{}, err
		}
	}
	if len(parsed.Bag.RelativeFilePaths) == 0 {
		return metadata{}, errors.New("it lists no files")
	}
	return parsed.Bag, nil
}
