package bag

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/foxglove/mcap/go/mcap"
)

const testChunk = 8000

// tallyAgainst counts the messages that are exactly the originals, and the others. None may come twice.
func tallyAgainst(t *testing.T, originals, got []note) (intact, altered int) {
	t.Helper()
	unseen := map[note]bool{}
	for _, m := range originals {
		unseen[m] = true
	}
	for _, m := range got {
		if fresh, known := unseen[m]; fresh {
			intact++
			unseen[m] = false
		} else if known {
			t.Errorf("%.20q came twice", m.Data)
		} else {
			altered++
		}
	}
	return intact, altered
}

func TestACutBagGivesEverythingBeforeTheCut(t *testing.T) {
	messages := recording(1, 600)
	for _, format := range formats(testChunk) {
		t.Run(format.name, func(t *testing.T) {
			data, path := format.write(t, messages), filepath.Join(t.TempDir(), format.name)
			random := rand.New(rand.NewPCG(2, 2))
			cuts := []int{1, 9, 100, len(data) - 30, len(data) - 1, len(data) / defaultPageSize / 2 * defaultPageSize}
			for range 25 {
				cuts = append(cuts, random.IntN(len(data)))
			}
			for _, cut := range cuts {
				// A message can be read if it is there whole. Compressed or in a database, so must its chunk or page be.
				readable := len(messages)*cut/len(data) - 80
				if !strings.HasSuffix(format.name, ".db3") && bytes.Contains(data, []byte(messages[7].Data)) {
					readable, _ = slices.BinarySearchFunc(messages, data[:cut], func(m note, left []byte) int {
						return map[bool]int{true: -1, false: 1}[bytes.Contains(left, []byte(m.Data))]
					})
				}
				r, got, err := readAll(save(t, path, data[:cut]))
				if err != nil {
					if readable > 0 {
						t.Errorf("cut at %d: %v; want %d messages", cut, err, readable)
					}
					continue
				}
				if intact, altered := tallyAgainst(t, messages, got); intact < readable || altered > 0 {
					t.Errorf("cut at %d of %d: %d intact and %d altered; want %d", cut, len(data), intact, altered, readable)
				}
				expectPhrases(t, fmt.Sprint(r.Warnings()), format.name+" is", "cut off after")
			}
		})
	}
}

func TestDamageCostsOnlyTheMessagesNearIt(t *testing.T) {
	messages := recording(2, 600)
	for _, format := range formats(testChunk) {
		t.Run(format.name, func(t *testing.T) {
			data, path := format.write(t, messages), filepath.Join(t.TempDir(), format.name)
			random := rand.New(rand.NewPCG(3, 3))
			for trial := range damageTrials {
				damaged := bytes.Clone(data)
				at := random.IntN(len(data))
				stretch := damaged[at:min(len(data), at+[]int{1, 8, 512, 4096}[trial%4])]
				for i := range stretch {
					stretch[i] = byte(random.Uint32()) * byte(trial/4%2) // zeros or noise
				}
				r, got, err := readAll(save(t, path, damaged))
				// Some layouts define their topics only once: in the first chunk, or on the first pages.
				if at < testChunk/2 && format.name == "unindexed.mcap" || at < 3*defaultPageSize && strings.HasSuffix(format.name, ".db3") {
					continue
				}
				if err != nil {
					t.Errorf("%d bytes at %d: %v", len(stretch), at, err)
					continue
				}
				// Without a checksum, damage that stays inside a payload cannot be seen.
				intact, altered := tallyAgainst(t, messages, got)
				lost := len(messages) - intact - altered
				if lost > 130 || altered > 2 || (lost > 0 && len(r.Warnings()) == 0) {
					t.Errorf("%d bytes at %d of %d: %d lost, %d altered, warnings %q", len(stretch), at, len(data), lost, altered, r.Warnings())
				}
			}
		})
	}
}

const damageTrials = 48

func TestWarningsSayHowMuchWasLost(t *testing.T) {
	messages := recording(3, 600)
	for _, format := range formats(testChunk) {
		data := format.write(t, messages)
		clear(data[len(data)/2/defaultPageSize*defaultPageSize:][:2*defaultPageSize])
		r, got, err := readAll(save(t, filepath.Join(t.TempDir(), format.name), data))
		must(t, err)
		want := fmt.Sprintf("at least %d messages lost", len(messages)-len(got))
		if format.name == "unindexed.mcap" { // nothing in it counts messages
			want = "kB could not be read"
		}
		expectPhrases(t, fmt.Sprint(r.Warnings()), format.name+" is damaged", want)
	}
}

func TestChecksumsAreHeeded(t *testing.T) {
	messages := recording(4, 300)
	flip := func(data []byte, at int) string {
		data[at] ^= 1
		return save(t, filepath.Join(t.TempDir(), "run.mcap"), data)
	}
	data := mcapFile(t, messages, chunked(testChunk, mcap.CompressionNone, true))
	r, got, err := readAll(flip(bytes.Clone(data), bytes.Index(data, []byte("#150"))))
	must(t, err)
	if intact, _ := tallyAgainst(t, messages, got); intact != 299 {
		t.Errorf("%d intact", intact)
	}
	expectPhrases(t, fmt.Sprint(r.Warnings()), "a checksum fails")

	// Without a CRC, the index still vouches for the times.
	unchecked := mcapFile(t, messages, chunked(testChunk, mcap.CompressionNone, false))
	r, _, err = readAll(flip(unchecked, bytes.Index(unchecked, []byte(messages[160].Data))-16))
	must(t, err)
	expectPhrases(t, fmt.Sprint(r.Warnings()), "may be altered")

	// The copy of a topic's name in the summary gives way to the one in the chunk.
	r, got, err = readAll(flip(bytes.Clone(data), bytes.LastIndex(data, []byte("/odom"))+1))
	must(t, err)
	if !slices.Equal(got, messages) {
		t.Errorf("topics %v", r.Topics())
	}
	expectPhrases(t, fmt.Sprint(r.Warnings()), "no message is known to be lost")
}

// Damage past the first block makes SQLite fail in the middle of a Read, when metadata.yaml has spared the count.
func TestSalvageTakesOverFromSQLiteWithoutRepeats(t *testing.T) {
	messages := recording(5, 8000)
	data := sqliteFile(t, messages)
	clear(data[bytes.Index(data, []byte("#7000 "))/defaultPageSize*defaultPageSize:][:defaultPageSize])
	folder := filepath.Dir(save(t, filepath.Join(t.TempDir(), "run.db3"), data))
	saveMetadata(t, folder, 8000, []string{"run.db3"}, listingOdometry(8000))
	r, err := Open(folder)
	must(t, err)
	if len(r.Warnings()) > 0 {
		t.Fatal("Open met the damage, so this test shows nothing")
	}
	r, got, err := readAll(folder)
	must(t, err)
	if intact, altered := tallyAgainst(t, messages, got); intact < 7960 || altered > 0 || !slices.Equal(got, byTime(got)) {
		t.Errorf("%d intact, %d altered", intact, altered)
	}
	expectPhrases(t, fmt.Sprint(r.Warnings()), fmt.Sprintf("at least %d messages lost", 8000-len(got)))
}

func TestAFooterThatLandedInAChunkDoesNotHang(t *testing.T) {
	messages := recording(1, 100)
	data := mcapFile(t, messages, chunked(testChunk, mcap.CompressionNone, false))
	copy(data[bytes.Index(data, []byte(messages[20].Data))-mcapPrefix-mcapMessageFields:], data[len(data)-mcapFooter:])
	r, got, err := readAll(save(t, filepath.Join(t.TempDir(), "run.mcap"), data))
	must(t, err)
	if intact, _ := tallyAgainst(t, messages, got); intact < 98 || len(r.Warnings()) == 0 {
		t.Errorf("%d intact, warnings %q", intact, r.Warnings())
	}
}

// Here each page of the table points 100 times at the next, which makes 10^14 rows of it.
func TestPagesThatShareAChildDoNotHang(t *testing.T) {
	const root, depth = 4, 7
	data := sqliteFile(t, recording(1, 5), "DROP INDEX timestamp_idx")
	leaf, pages := bytes.Clone(data[(root-1)*defaultPageSize:][:defaultPageSize]), len(data)/defaultPageSize
	for level := range depth {
		page, child := make([]byte, defaultPageSize), uint32(pages+1+level)
		copy(page, []byte{5, 0, 0, 0, 100, 0x08, 0}) // an interior page with 100 cells, from byte 2048
		bigEndian.PutUint32(page[8:], child)
		for cell := range 100 {
			bigEndian.PutUint16(page[12+2*cell:], uint16(2048+5*cell))
			bigEndian.PutUint32(page[2048+5*cell:], child)
		}
		if level == 0 {
			copy(data[(root-1)*defaultPageSize:], page)
		} else {
			data = append(data, page...)
		}
	}
	data = append(data, leaf...)
	bigEndian.PutUint32(data[28:], uint32(len(data)/defaultPageSize))
	r, got, err := readAll(save(t, filepath.Join(t.TempDir(), "run.db3"), data))
	if err != nil || len(got) != 5 || len(r.Warnings()) == 0 {
		t.Errorf("%d messages, error %v", len(got), err)
	}
}

func TestACutCompressedFileGivesItsBeginning(t *testing.T) {
	messages := recording(6, 3000)
	for _, format := range formats(testChunk) {
		data := compressed(t, "zstd", format.write(t, messages))
		r, got, err := readAll(save(t, filepath.Join(t.TempDir(), format.name+".zstd"), data[:len(data)*3/4]))
		must(t, err)
		if intact, altered := tallyAgainst(t, messages, got); intact < 1500 || altered > 0 {
			t.Errorf("%s: %d intact, %d altered", format.name, intact, altered)
		}
		expectPhrases(t, fmt.Sprint(r.Warnings()), "cut off after")
	}
}
