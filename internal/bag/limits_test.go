package bag

import (
	"bytes"
	"math/rand/v2"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/foxglove/mcap/go/mcap"
	"github.com/klauspost/compress/zstd"

	"landmark_ekf/localization"
)

// zeros is a zstd stream of that many MiB.
func zeros(t *testing.T, mebibytes int) []byte {
	var out bytes.Buffer
	w, err := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	must(t, err)
	w.ResetContentSize(&out, int64(mebibytes)<<20)
	for mebibyte := make([]byte, 1<<20); mebibytes > 0; mebibytes-- {
		_, err := w.Write(mebibyte)
		must(t, err)
	}
	must(t, w.Close())
	return out.Bytes()
}

func TestSizesBeyondTheLimitsAreRefused(t *testing.T) {
	folder, huge := t.TempDir(), zeros(t, MaxMessage>>20+1)
	small := note{"/odom", 1, "\x00\x01\x00\x00small"}

	bomb := save(t, filepath.Join(folder, "message.mcap"), mcapFile(t, []note{small, {"/image", 2, string(huge)}}, mcapLayout{}))
	expectError(t, bomb, "a message on /image exceeds the limit of 64 MiB")
	expectAll(t, bomb, []note{small}, "/odom")

	for stated, want := range map[int]string{maxChunk + 1: "beyond the limit of 256 MiB", 1000: "could not be read"} {
		chunk := ros1Record(ros1Chunk, huge, "compression=zstd", "size="+string(uint32s(stated)))
		path := save(t, filepath.Join(folder, "chunk.bag"), append([]byte(ros1Magic), chunk...))
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		expectError(t, path, want)
		if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc > 8<<20 {
			t.Errorf("refusing took %d bytes", after.TotalAlloc-before.TotalAlloc)
		}
	}
}

// memoryInUse is the largest live heap at a few points of a Read.
func memoryInUse(t *testing.T, path string) (most uint64, order []localization.Time, err error) {
	r, err := Open(path)
	must(t, err)
	live := func() uint64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return stats.HeapAlloc
	}
	before, next := live(), 0.1
	err = r.Read(r.Topics(), func(m Message) error {
		if order = append(order, m.Time); r.Progress() > next {
			most, next = max(most, max(live(), before)-before), next+0.2
		}
		return nil
	})
	return most, order, err
}

// bulky returns 100 MB of messages, at the times given.
func bulky(time func(i int) localization.Time) []note {
	data := strings.Repeat("\x00\x01\x00\x00", 12_500)
	messages := make([]note, 2000)
	for i := range messages {
		messages[i] = note{"/odom", time(i), data}
	}
	return messages
}

func TestMemoryDoesNotGrowWithTheBag(t *testing.T) {
	for name, test := range map[string]struct {
		time func(int) localization.Time
		most uint64
	}{
		"in order": {func(i int) localization.Time { return localization.Time(1 + i) }, 40 << 20},
		// Every chunk then starts at the same time, so all overlap.
		"with stray times": {func(i int) localization.Time { return localization.Time(1 + i*min(i%10, 1)) }, maxOpenBytes + 40<<20},
	} {
		path := save(t, filepath.Join(t.TempDir(), "bulky.mcap"), mcapFile(t, bulky(test.time), chunked(blockSize, mcap.CompressionZSTD, false)))
		most, order, err := memoryInUse(t, path)
		if err != nil || most > test.most || len(order) != 2000 || !slices.IsSorted(order) {
			t.Errorf("%s: %d MB for %d messages, sorted: %v, error: %v", name, most>>20, len(order), slices.IsSorted(order), err)
		}
	}
}

func TestABagInRandomOrderIsRefusedRatherThanHeld(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	messages := bulky(func(int) localization.Time { return localization.Time(1 + random.IntN(1e9)) })
	path := save(t, filepath.Join(t.TempDir(), "random.mcap"), mcapFile(t, messages, chunked(blockSize, mcap.CompressionZSTD, false)))
	if _, _, err := memoryInUse(t, path); err == nil || !strings.Contains(err.Error(), "too far out of time order") {
		t.Error(err)
	}
}

func TestAHugeUncompressedChunkIsReadInPieces(t *testing.T) {
	messages := bulky(func(i int) localization.Time { return localization.Time(1 + i) })[:500]
	r := expectAll(t, save(t, filepath.Join(t.TempDir(), "huge.bag"), ros1File(t, messages, "none", 1<<30, false)), messages)
	if blocks := len(r.files[0].blocks); blocks < 20 {
		t.Errorf("25 MB in %d blocks", blocks)
	}
}

func TestReadingAllocatesByTheBlockNotByTheMessage(t *testing.T) {
	messages := recording(1, 10_000)
	for _, format := range formats(blockSize) {
		if format.name == "plain.db3" { // database/sql allocates for each row
			continue
		}
		r, err := Open(save(t, filepath.Join(t.TempDir(), format.name), format.write(t, messages)))
		must(t, err)
		if allocations := testing.AllocsPerRun(1, func() { must(t, r.Read(r.Topics(), func(Message) error { return nil })) }); allocations > 500 {
			t.Errorf("%s: %v allocations for 10,000 messages", format.name, allocations)
		}
	}
}
