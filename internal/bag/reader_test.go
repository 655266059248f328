package bag

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func on(topic string, messages []note) []note {
	return slices.DeleteFunc(slices.Clone(messages), func(m note) bool { return m.Topic != topic })
}

func byTime(messages []note) []note {
	return slices.SortedStableFunc(slices.Values(messages), func(a, b note) int { return cmp.Compare(a.Time, b.Time) })
}

func TestEveryFormatGivesTheSameMessagesAndTopics(t *testing.T) {
	messages := recording(1, 5000)
	for _, format := range formats(100_000) {
		t.Run(format.name, func(t *testing.T) {
			path := save(t, filepath.Join(t.TempDir(), format.name), format.write(t, messages))
			r := expectAll(t, path, messages)
			if len(r.Topics()) != len(testTopics) {
				t.Fatalf("topics: %v", r.Topics())
			}
			for i, topic := range r.Topics() {
				want := testTopics[i]
				want.Index, want.Count, want.Encoding = i, int64(len(on(want.Name, messages))), encodingCDR
				if r.Format() == formatROS1 || format.name == "ros1-crc.mcap" {
					want.Encoding = encodingROS1
				}
				if *topic != want {
					t.Errorf("got %+v, want %+v", *topic, want)
				}
				if _, err := topic.Resolve(); err != nil {
					t.Error(err)
				}
				expectAll(t, path, on(topic.Name, messages), topic.Name)
			}
			if start, end := r.Span(); start != messages[0].Time || end != messages[len(messages)-1].Time {
				t.Errorf("span %d to %d", start, end)
			}
		})
	}
}

func TestMessagesComeInTimeOrderHoweverTheyWereWritten(t *testing.T) {
	messages := recording(2, 1500)
	shuffled := slices.Clone(messages)
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(shuffled), func(i, j int) { shuffled[i], shuffled[j] = shuffled[j], shuffled[i] })
	topicByTopic := slices.Concat(on("/odom", messages), on("/image", messages), on("/tf_static", messages))
	for _, format := range formats(20_000) {
		for _, written := range [][]note{shuffled, topicByTopic} {
			expectAll(t, save(t, filepath.Join(t.TempDir(), format.name), format.write(t, written)), byTime(written))
		}
	}
}

func TestAnImageAtTheEndOfAChunkIsNotDecompressed(t *testing.T) {
	messages, image := recording(8, 200), make([]byte, 900_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(image)
	for i := range messages {
		if messages[i].Topic == "/image" {
			messages[i].Data = string(image)
		}
	}
	data := zstdFast(t, messages)
	expectAll(t, save(t, filepath.Join(t.TempDir(), "sound.mcap"), data), messages)
	clear(data[300_000:600_000]) // inside the first image, so only decompressing it would find out
	path := save(t, filepath.Join(t.TempDir(), "run.mcap"), data)
	expectAll(t, path, on("/odom", messages), "/odom")
	r, _, err := readAll(path)
	must(t, err)
	expectPhrases(t, fmt.Sprint(r.Warnings()), "at least 1 message lost")
}

func TestReadStopsAtAnErrorAndCanStartAgain(t *testing.T) {
	messages := recording(3, 5000)
	stop := errors.New("enough")
	for _, format := range formats(100_000) {
		r, err := Open(save(t, filepath.Join(t.TempDir(), format.name), format.write(t, messages)))
		must(t, err)
		for _, limit := range []int{1, 2500} {
			seen := 0
			err := r.Read(r.Topics(), func(Message) error {
				if seen++; seen == limit {
					return stop
				}
				return nil
			})
			if want := float64(limit) / 5000; !errors.Is(err, stop) || seen != limit || r.Progress() != want {
				t.Errorf("%s: %v after %d messages, at progress %v; want %v", format.name, err, seen, r.Progress(), want)
			}
		}
	}
}

func TestAKilledROS1RecorderLosesNothingThatItWrote(t *testing.T) {
	messages := recording(4, 500)
	for _, method := range []string{"none", "lz4"} {
		r, got, err := readAll(save(t, filepath.Join(t.TempDir(), "run.bag.active"), ros1File(t, messages, method, 30_000, true)))
		must(t, err)
		if !slices.Equal(got, messages) {
			t.Errorf("%s: %d of %d messages", method, len(got), len(messages))
		}
		expectPhrases(t, fmt.Sprint(r.Warnings()), "run.bag.active is cut off after 500 messages")
	}
}

func TestRosbag2Compression(t *testing.T) {
	messages := recording(5, 300)
	for _, method := range []string{"zstd", "lz4"} {
		packed := slices.Clone(messages)
		for i := range packed {
			packed[i].Data = string(compressed(t, method, []byte(packed[i].Data)))
		}
		for _, format := range formats(30_000) {
			if format.name != "plain.mcap" && format.name != "plain.db3" {
				continue
			}
			temporary, folder := t.TempDir(), t.TempDir()
			t.Setenv("TMPDIR", temporary)
			save(t, filepath.Join(folder, format.name+"."+method), compressed(t, method, format.write(t, messages)))
			expectAll(t, folder, messages)
			if left, _ := os.ReadDir(temporary); len(left) > 0 {
				t.Errorf("left behind: %v", left)
			}
			expectAll(t, save(t, filepath.Join(t.TempDir(), format.name), format.write(t, packed)), messages)
		}
	}
}

func TestTheWriteAheadLogIsReadAndLeftAlone(t *testing.T) {
	messages := recording(6, 900)
	live := filepath.Join(t.TempDir(), "live.db3")
	db := sqliteBag(t, live, "PRAGMA journal_mode = WAL", "PRAGMA wal_autocheckpoint = 0")
	insert(t, db, messages[:500])
	_, err := db.Exec("PRAGMA wal_checkpoint(RESTART)") // leaves stale frames behind the new ones
	must(t, err)
	insert(t, db, messages[500:600])
	firstCommit := contents(t, live+"-wal")
	insert(t, db, messages[600:700])
	log := contents(t, live+"-wal")

	folder := filepath.Join(t.TempDir(), "odd ?#% name")
	save(t, filepath.Join(folder, "bag_0.db3"), contents(t, live))
	save(t, filepath.Join(folder, "bag_0.db3-wal"), log)
	must(t, os.Chmod(folder, 0o555))
	t.Cleanup(func() { must(t, os.Chmod(folder, 0o755)) })
	expectAll(t, folder, messages[:700])
	if entries, _ := os.ReadDir(folder); len(entries) != 2 || !slices.Equal(contents(t, filepath.Join(folder, "bag_0.db3-wal")), log) {
		t.Errorf("the folder was changed: %v", entries)
	}

	secondCommit := 0
	for firstCommit[secondCommit] == log[secondCommit] {
		secondCommit++
	}
	save(t, filepath.Join(folder, "bag_0.db3-wal"), log[:secondCommit+10_000])
	r, got, err := readAll(folder)
	must(t, err)
	if !slices.Equal(got, messages[:600]) {
		t.Errorf("%d messages from a log cut in its second transaction; want 600", len(got))
	}
	expectPhrases(t, fmt.Sprint(r.Warnings()), "cut off after 600 messages", "10 kB")
}

func TestDeletedRowsStayDeleted(t *testing.T) {
	messages := recording(7, 1000)
	for _, last := range []string{"SELECT 1", "DROP INDEX timestamp_idx"} {
		data := sqliteFile(t, messages, "DELETE FROM messages WHERE id > 100 AND id <= 900", last)
		expectAll(t, save(t, filepath.Join(t.TempDir(), "edited.db3"), data), slices.Concat(messages[:100], messages[900:]))
	}
}

func TestWhatIsNoBagGetsAClearError(t *testing.T) {
	root := t.TempDir()
	for name, test := range map[string]struct{ contents, want string }{
		"empty.mcap":    {"", "it is empty"},
		"notes.txt":     {"t,x,y\n1,2,3\n", "not an MCAP, sqlite3 or ROS 1 bag"},
		"page.bag":      {"<html>Sign in to download this file</html>", "not an MCAP, sqlite3 or ROS 1 bag"},
		"page.db3":      {"<html>Sign in to download this file</html>", "not an MCAP, sqlite3 or ROS 1 bag"},
		"lfs.mcap":      {"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
		"old.bag":       {"#ROSRECORD V1.2\n", "rosbag fix"},
		"secret.bag":    {ros1Magic + string(ros1Record(ros1BagHeader, nil, "chunk_count=\x00\x00\x00\x00", "encryptor=rosbag/AesCbcEncryptor")), "rosbag decrypt"},
		"addresses.db3": {string(sqliteFile(t, nil, "DROP TABLE topics", "DROP TABLE messages")), "not a bag"},
		"stub.mcap":     {"\x89MCAP0\r\n", "no message can be read"},
	} {
		expectError(t, save(t, filepath.Join(root, name), []byte(test.contents)), name, test.want)
	}
	expectError(t, filepath.Join(root, "absent"), "there is no bag at")
	expectError(t, os.DevNull, "pipe or a device")
	if _, err := (&Topic{Name: "/pose", Encoding: "protobuf"}).Resolve(); err == nil {
		t.Error("protobuf resolved")
	}
}
