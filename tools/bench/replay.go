package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/foxglove/mcap/go/mcap"
)

const (
	minute = 60.0
	hour   = 60 * minute
	usual  = 15 * minute // the length of a typical recording
)

// realRecording falls back on a simulated one, since the real recordings are not part of the repository.
func (b *bench) realRecording() (r recording, name string, err error) {
	start, err := os.ReadFile(filepath.Join(b.Recording, "start.json"))
	if errors.Is(err, fs.ErrNotExist) {
		r, err = b.simulate(room(usual))
		return r, "15 simulated minutes", err
	}
	setup := []string{"-p", "landmark_map:=" + filepath.Join(b.Recording, "landmarks.csv"), "-p", "initial_pose:=" + string(bytes.TrimSpace(start))}
	return recording{filepath.Join(b.Recording, "bag"), setup}, filepath.Base(b.Recording), err
}

// eachMCAP returns a job that opens every MCAP file of a bag for read.
func eachMCAP(bag string, read func(*os.File) error) job {
	return func() error {
		paths, _ := filepath.Glob(filepath.Join(bag, "*.mcap"))
		if len(paths) == 0 {
			return fmt.Errorf("%s holds no MCAP file", bag)
		}
		for _, path := range paths {
			file, err := os.Open(path)
			if err != nil {
				return err
			}
			if err := errors.Join(read(file), file.Close()); err != nil {
				return err
			}
		}
		return nil
	}
}

// visiting returns a function that gives visit every message of a file, through the mcap library.
func visiting(visit func(*mcap.Schema, *mcap.Channel, *mcap.Message) error) func(*os.File) error {
	return func(file *os.File) error {
		reader, err := mcap.NewReader(file)
		if err != nil {
			return err
		}
		defer reader.Close()
		messages, err := reader.Messages()
		for message := new(mcap.Message); err == nil; {
			schema, channel, _, errNext := messages.NextInto(message)
			if errNext != nil {
				return ignoreEOF(errNext)
			}
			err = visit(schema, channel, message)
		}
		return err
	}
}

// iterate is the baseline of a replay: it decodes nothing.
var iterate = visiting(func(*mcap.Schema, *mcap.Channel, *mcap.Message) error { return nil })

// convert rewrites a bag with the Python library rosbags, as sqlite3 or, for a name in .bag, as ROS 1.
func (b *bench) convert(r recording, name string) (recording, error) {
	source := r.bag
	if files, _ := filepath.Glob(filepath.Join(r.bag, "*.mcap")); len(files) == 1 { // from some folders, rosbags drops /tf_static
		source = files[0]
	}
	err := process("python3", "-m", "rosbags.convert", "--src", source, "--dst", b.path(name))()
	if err != nil {
		err = fmt.Errorf("converting needs `pip install rosbags`: %w", err)
	}
	return recording{b.path(name), r.setup}, err
}

func (b *bench) replayTo(r recording, output string) job {
	return process(b.Binary, r.arguments("replay", "-o", b.path(output))...)
}

// sameRows fails unless the CSV files have as many rows as each other, which shows that each run did the same job.
func (b *bench) sameRows(names ...string) (rows int, err error) {
	for i, name := range names {
		content, err := os.ReadFile(b.path(name))
		if err != nil {
			return 0, err
		}
		count := bytes.Count(content, []byte("\n")) - 1
		if count < 1 || i > 0 && count != rows {
			return 0, fmt.Errorf("%s has %d rows, and %s has %d", name, count, names[0], rows)
		}
		rows = count
	}
	return rows, nil
}

func (b *bench) replay() ([]row, error) {
	original, name, err := b.realRecording()
	if err != nil {
		return nil, err
	}
	sqlite, err := b.convert(original, "sqlite3")
	if err != nil {
		return nil, err
	}
	ros1, err := b.convert(original, "ros1.bag")
	if err != nil {
		return nil, err
	}
	best, err := b.race(eachMCAP(original.bag, iterate),
		b.replayTo(original, "mcap.csv"), b.replayTo(sqlite, "sqlite3.csv"), b.replayTo(ros1, "ros1.csv"))
	if err != nil {
		return nil, err
	}
	poses, err := b.sameRows("mcap.csv", "sqlite3.csv", "ros1.csv")
	return []row{
		{fmt.Sprintf("%s to CSV, %d rows", name, poses), best[1], "bare iteration", best[0], 6},
		{"the same from sqlite3", best[2], "MCAP", best[1], 2},
		{"the same from a ROS 1 bag", best[3], "MCAP", best[1], 2},
	}, err
}

func (b *bench) memory() ([]row, error) {
	var peaks []quantity
	for _, length := range []float64{hour, 10 * hour} {
		r, err := b.simulate(room(length))
		if err != nil {
			return nil, err
		}
		peak, err := peakMemory(exec.Command(b.Binary, r.arguments("replay", "-o", b.path("poses.csv"))...))
		if err != nil {
			return nil, err
		}
		peaks = append(peaks, peak)
	}
	return []row{
		{"peak memory, 10 hours to CSV", peaks[1], "1 hour", peaks[0], 1.2},
		{what: "the same", measured: peaks[1], goal: 100},
	}, nil
}
