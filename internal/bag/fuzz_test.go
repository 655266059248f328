package bag

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
)

func smallBags(t testing.TB, count int) [][]byte {
	messages := recording(7, count)
	bags := [][]byte{ros1File(t, messages, "lz4", 30*count, true), zstdFast(t, messages)}
	for _, format := range formats(30 * count) {
		if strings.HasSuffix(format.name, ".db3") {
			bags = append(bags, sqliteFile(t, messages, "PRAGMA page_size = 512", "VACUUM"))
		} else {
			bags = append(bags, format.write(t, messages))
		}
	}
	return bags
}

// checkContract holds for any bytes: no panic or hang, and the messages that Open promised or else a warning.
func checkContract(t *testing.T, folder string, data []byte) {
	r, got, err := readAll(save(t, filepath.Join(folder, "any"), data))
	if err != nil {
		return
	}
	var promised int64
	for _, topic := range r.Topics() {
		promised += topic.Count
	}
	if warnings := r.Warnings(); promised != int64(len(got)) && len(warnings) == 0 {
		t.Errorf("%d messages of %d, and no warning", len(got), promised)
	}
}

var mangledBags = flag.Int("mangled", 600, "how many bags TestMangledBags tries")

// TestMangledBags aims at the bytes that are not text, and so reaches more structure in a second than fuzzing does.
func TestMangledBags(t *testing.T) {
	bags, folder, random := smallBags(t, 45), t.TempDir(), rand.New(rand.NewPCG(9, 9))
	for i := range *mangledBags {
		data := bytes.Clone(bags[i%len(bags)])
		for range 1 + random.IntN(12) {
			rest := data[random.IntN(len(data)-8):]
			for try := 0; try < 20 && rest[0] >= ' ' && rest[0] <= '~'; try++ {
				rest = data[random.IntN(len(data)-8):]
			}
			switch random.IntN(5) {
			case 0:
				rest[0] ^= 1 << random.IntN(8)
			case 1:
				rest[0] = byte(random.IntN(16))
			case 2:
				clear(rest[:random.IntN(8)])
			case 3:
				copy(rest, bytes.Repeat([]byte{0xff}, random.IntN(9)))
			case 4:
				from := random.IntN(len(data))
				copy(rest, data[from:min(len(data), from+random.IntN(300))])
			}
		}
		checkContract(t, folder, data)
	}
}

func FuzzRead(f *testing.F) {
	for _, data := range smallBags(f, 7) {
		f.Add(data)
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) { checkContract(t, folder, data) })
}

// FuzzPages reaches the page reader directly: through Open, SQLite answers for most inputs.
func FuzzPages(f *testing.F) {
	f.Add(sqliteFile(f, recording(8, 9), "PRAGMA page_size = 512", "VACUUM", "DELETE FROM messages WHERE id = 2"))
	f.Fuzz(func(t *testing.T, data []byte) {
		p := newPageReader(&window{source: bytes.NewReader(data), end: int64(len(data))})
		p.freePages()
		var r row
		for number := int64(2); number <= p.end/p.pageSize; number++ {
			_, err := p.eachRow(number, &r, func() error {
				r.asMessage()
				if payload := p.whole(&r); payload != nil && int64(len(payload)) != r.size {
					t.Errorf("%d bytes of a row of %d", len(payload), r.size)
				}
				return nil
			})
			must(t, err)
		}
	})
}

func FuzzWAL(f *testing.F) {
	path := filepath.Join(f.TempDir(), "live.db3")
	sqliteBag(f, path, "PRAGMA page_size = 512", "PRAGMA journal_mode = WAL")
	f.Add(contents(f, path+"-wal"))
	f.Fuzz(func(t *testing.T, data []byte) {
		log, _, unread := readWAL(windowOn(data))
		if unread > int64(len(data)) {
			t.Errorf("%d bytes unread of %d", unread, len(data))
		}
		if log != nil {
			for page, offset := range log.pages {
				if offset+log.pageSize > int64(len(data)) {
					t.Errorf("page %d is past the end", page)
				}
			}
		}
	})
}
