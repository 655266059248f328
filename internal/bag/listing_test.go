package bag

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// split saves messages as equal parts, named by a pattern with one number.
func split(t *testing.T, pattern string, parts int, messages []note) (folder string, names []string) {
	t.Helper()
	folder = t.TempDir()
	for part := range slices.Chunk(messages, len(messages)/parts) {
		name := fmt.Sprintf(pattern, len(names))
		switch names = append(names, name); filepath.Ext(name) {
		case ".db3":
			save(t, filepath.Join(folder, name), sqliteFile(t, part))
		case ".bag":
			save(t, filepath.Join(folder, name), ros1File(t, part, "none", 1000, false))
		default:
			save(t, filepath.Join(folder, name), mcapFile(t, part, mcapLayout{}))
		}
	}
	return folder, names
}

func saveMetadata(t testing.TB, folder string, messages int, names []string, more string) {
	t.Helper()
	save(t, filepath.Join(folder, metadataName), fmt.Appendf(nil,
		"rosbag2_bagfile_information:\n  message_count: %d\n  relative_file_paths: [%s]\n%s", messages, strings.Join(names, ", "), more))
}

// listingOdometry is the part of metadata.yaml that puts all messages on one topic.
func listingOdometry(messages int) string {
	return fmt.Sprintf("  topics_with_message_count:\n  - {message_count: %d, topic_metadata: {name: /odom, type: test_msgs/msg/Bytes, serialization_format: cdr}}\n", messages)
}

func TestSplitsWithoutMetadataAreJoinedByNumber(t *testing.T) {
	messages := recording(1, 120)
	for i := range messages {
		messages[i].Time = messages[0].Time // so that only the files' order decides
	}
	for _, pattern := range []string{"run_%d.mcap", "run_%d.db3", "%[1]d_run_2026_05_01-10_00_%02[1]d.mcap", "%[1]d_7_up_2026_05_01-10_%02[1]d_00.db3",
		"run_2024-05-01-10-00-%02[1]d_%[1]d.bag", "2024-05-01-10-00-%02[1]d_%[1]d.bag"} {
		folder, names := split(t, pattern, 12, messages)
		save(t, filepath.Join(folder, "._"+names[0]), []byte("Finder's"))
		save(t, filepath.Join(folder, names[0]+".zstd"), []byte("half compressed"))
		expectAll(t, folder, messages)
	}
}

func TestMetadataThatIsWrongCostsNoMessages(t *testing.T) {
	messages := recording(2, 90)
	for _, pattern := range []string{"run_%d.mcap", "run_%d.db3"} {
		folder, names := split(t, pattern, 3, messages)

		saveMetadata(t, folder, 90, []string{"renamed_0.db3"}, "")
		expectAll(t, folder, messages)

		saveMetadata(t, folder, 90, []string{"run/" + names[0], "run/" + names[1] + ".zstd", names[2], names[2]},
			"  topics_with_message_count:\n  - {message_count: 90, topic_metadata: {name: /other}}\n")
		if r := expectAll(t, folder, messages); r.Topics()[1].Count != int64(len(on("/odom", messages))) {
			t.Errorf("%+v", r.Topics()[1])
		}

		for _, text := range []string{"", "rosbag2_bagfile_information: [", strings.Repeat("[", 100_000)} {
			save(t, filepath.Join(folder, metadataName), []byte(text))
			r, got, err := readAll(folder)
			must(t, err)
			if !slices.Equal(got, messages) {
				t.Errorf("%d messages", len(got))
			}
			expectPhrases(t, fmt.Sprint(r.Warnings()), "metadata.yaml is ignored")
		}
	}
}

func TestMissingEmptyAndUnlistedSplitsAreReported(t *testing.T) {
	messages := recording(3, 120)
	folder, names := split(t, "run_%d.mcap", 4, messages)
	saveMetadata(t, folder, 90, names[:3], "")
	must(t, os.Remove(filepath.Join(folder, names[1])))
	save(t, filepath.Join(folder, names[2]), nil)
	r, got, err := readAll(folder)
	must(t, err)
	if !slices.Equal(got, messages[:30]) {
		t.Errorf("%d messages", len(got))
	}
	expectPhrases(t, fmt.Sprint(r.Warnings()), "lacks run_1.mcap", "run_2.mcap: it is empty", "run_3.mcap is left out", "60 of the 90 messages")
}

func TestFoldersThatAreNotOneRecording(t *testing.T) {
	data := mcapFile(t, recording(4, 10), mcapLayout{})
	for _, names := range [][]string{
		{"monday.mcap", "tuesday.mcap"}, {"run.mcap", "run_1.mcap"}, {"run_0.mcap", "run_1.db3"},
		{"2024-05-01-10-00-00_0.bag", "2024-05-02-10-00-00_0.bag"},
		{"0_run_2026_05_01-10_00_00.mcap", "0_run_2026_05_02-10_00_01.mcap"}, {"0_run_2026_05_01-10_00_00.mcap", "1_walk_2026_05_01-10_00_01.mcap"},
	} {
		folder := t.TempDir()
		for _, name := range names {
			save(t, filepath.Join(folder, name), data)
		}
		expectError(t, folder, append(names, "several recordings")...)
	}
	folder := t.TempDir()
	expectError(t, folder, "holds no .mcap, .db3 or .bag file")
	save(t, filepath.Join(folder, "inner", "run.mcap"), data)
	expectError(t, folder, filepath.Join(folder, "inner")+" is")
}
