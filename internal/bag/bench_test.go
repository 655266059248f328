package bag

import (
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/foxglove/mcap/go/mcap"

	"landmark_ekf/internal/testenv"
	"landmark_ekf/localization"
)

// measure adds processor time to the wall-clock figure, since a Read uses more than one core.
func measure(b *testing.B, name string, run func() error) {
	used := func() time.Duration {
		var usage syscall.Rusage
		must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	b.Run(name, func(b *testing.B) {
		b.ReportAllocs()
		before := used()
		for b.Loop() {
			must(b, run())
		}
		b.ReportMetric((used()-before).Seconds()*1000/float64(b.N), "cpu-ms/op")
	})
}

func openAndRead(path string) func() error {
	return func() error {
		r, err := Open(path)
		if err != nil {
			return err
		}
		wanted := slices.DeleteFunc(slices.Clone(r.Topics()), func(t *Topic) bool { return t.Name == "/image" })
		return r.Read(wanted, func(Message) error { return nil })
	}
}

func iterateWithLibrary(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader, err := mcap.NewReader(file)
	if err != nil {
		return err
	}
	defer reader.Close()
	iterator, err := reader.Messages(mcap.UsingIndex(false))
	var message mcap.Message
	for err == nil {
		_, _, _, err = iterator.NextInto(&message)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// BenchmarkFormats opens and reads one real recording in each format, beside the mcap library's bare iteration.
func BenchmarkFormats(b *testing.B) {
	original := testenv.Data(b, "truth/mrclam6-robot2/bag/bag.mcap")
	measure(b, "mcap library", func() error { return iterateWithLibrary(original) })
	measure(b, "original.mcap", openAndRead(original))

	_, messages, err := readAll(original)
	must(b, err)
	for i := range messages {
		messages[i].Topic = "/odom"
	}
	paths := map[string]string{}
	for _, format := range formats(768 << 10) {
		paths[format.name] = save(b, filepath.Join(b.TempDir(), format.name), format.write(b, messages))
	}
	folder := filepath.Dir(paths["plain.db3"])
	saveMetadata(b, folder, len(messages), []string{"plain.db3"}, listingOdometry(len(messages)))
	for _, name := range []string{"plain.mcap", "plain.bag", "lz4.bag", "plain.db3"} {
		measure(b, name, openAndRead(paths[name]))
	}
	measure(b, "db3 with metadata", openAndRead(folder))
}

// BenchmarkImages takes the odometry out of a 2 GB bag of 900 kB images, beside reading the file.
func BenchmarkImages(b *testing.B) {
	image := make([]byte, 640*480*3)
	_, _ = rand.NewChaCha8([32]byte{}).Read(image[:len(image)/2])
	data, odometry := string(image), recording(1, 2)[1].Data
	var messages []note
	for i := range 2200 * 8 {
		messages = append(messages, note{"/odom", localization.Time(1+i) * 1e7, odometry})
		if i%8 == 0 {
			messages[i].Topic, messages[i].Data = "/image", data
		}
	}
	for _, format := range append(formats(768<<10), format{"zstd_fast.mcap", zstdFast}) {
		if !slices.Contains([]string{"plain.mcap", "zstd.mcap", "zstd_fast.mcap", "plain.bag", "plain.db3"}, format.name) {
			continue
		}
		b.Run(format.name, func(b *testing.B) {
			path := save(b, filepath.Join(b.TempDir(), format.name), format.write(b, messages))
			measure(b, "bytes only", func() error {
				file, err := os.Open(path)
				buffer := make([]byte, blockSize)
				for err == nil {
					_, err = file.Read(buffer)
				}
				return file.Close()
			})
			measure(b, "odometry", openAndRead(path))
		})
	}
}
