//go:build peers

package bag

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"landmark_ekf/internal/testenv"
	"landmark_ekf/localization"
)

func run(t *testing.T, program string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), program, args...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, &stderr)
	}
	return string(output)
}

func TestOneRecordingGivesTheSamePosesInEveryFormat(t *testing.T) {
	original, binary := testenv.Root("bags", "warehouse", "bag"), testenv.Binary(t)
	poses := func(t *testing.T, bag string) []byte {
		csv := filepath.Join(t.TempDir(), "poses.csv")
		run(t, binary, "replay", bag, "--params-file", testenv.Root("bags", "warehouse", "params.yaml"), "-o", csv)
		return contents(t, csv)
	}
	want := poses(t, original)
	if rows := bytes.Count(want, []byte("\n")); rows < 1000 {
		t.Fatalf("only %d poses", rows)
	}
	for name, options := range map[string]string{
		"plain.bag":       "",
		"bz2.bag":         "--compress bz2",
		"lz4.bag":         "--compress lz4",
		"sqlite3":         "--dst-storage sqlite3",
		"sqlite3-file":    "--dst-storage sqlite3 --compress zstd --compress-mode file",
		"sqlite3-message": "--dst-storage sqlite3 --compress zstd --compress-mode message",
		"mcap":            "--dst-storage mcap --dst-version 8",
		"mcap-file":       "--dst-storage mcap --compress zstd --compress-mode file",
		"mcap-message":    "--dst-storage mcap --compress zstd --compress-mode message",
		"mcap-chunks":     "--dst-storage mcap --compress zstd --compress-mode storage",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			converted := filepath.Join(t.TempDir(), name)
			run(t, "python3", append([]string{"-m", "rosbags.convert", "--src", original, "--dst", converted}, strings.Fields(options)...)...)
			if !bytes.Equal(poses(t, converted), want) {
				t.Error("the poses differ")
			}
			r, _, err := readAll(converted)
			must(t, err)
			for _, topic := range r.Topics() {
				if topic.Latched != (topic.Name == "/tf_static") || topic.Definition == "" || len(r.Warnings()) > 0 {
					t.Errorf("%+v, warnings %q", topic, r.Warnings())
				}
			}
		})
	}
}

const listWithRosbags = `
import sys, zlib
from pathlib import Path
from rosbags.highlevel import AnyReader
with AnyReader([Path(sys.argv[1])]) as reader:
    for c in reader.connections:
        print(c.topic, c.msgtype, c.msgcount, *[q.durability.name for q in c.ext.offered_qos_profiles])
    for c, time, data in reader.messages():
        print(c.topic, time, zlib.crc32(data))
`

func TestRosbagsReadsWhatWeWrite(t *testing.T) {
	messages := recording(1, 6000)
	var want strings.Builder
	for i := range messages {
		messages[i].Time += localization.Time(i) // rosbags has its own order for equal times
		fmt.Fprintln(&want, messages[i].Topic, int64(messages[i].Time), crc32.ChecksumIEEE([]byte(messages[i].Data)))
	}
	for _, name := range []string{"out", "out.mcap"} {
		path := filepath.Join(t.TempDir(), name)
		must(t, writeWith(t, path, messages))
		topics, found := strings.CutSuffix(run(t, "python3", "-c", listWithRosbags, path), want.String())
		if !found {
			t.Fatalf("%s: the messages differ", name)
		}
		expectPhrases(t, topics, "/image test_msgs/msg/Bytes 150\n", "/tf_static test_msgs/msg/Text 1 TRANSIENT_LOCAL\n")
	}
}
