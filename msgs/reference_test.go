package msgs_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"landmark_ekf/msgs"
)

// reference encodes a random message value by value, straight from the rules of the encodings, as the oracle for plans.
type reference struct {
	*rapid.T
	encoding msgs.Encoding
	order    binary.ByteOrder
	data     []byte
	numbers  map[string]float64 // by path
	texts    map[string]string
}

func randomDefinition(t *rapid.T) string {
	spellings := strings.Fields("bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float32 float64 string time duration")
	text := ""
	for _, name := range []string{"C", "B", "A", ""} { // each type may contain those before it
		lines := ""
		for i := range rapid.IntRange(0, 5).Draw(t, "fields") {
			brackets := rapid.SampledFrom([]string{"", "", "", "[]", "[1]", "[3]"}).Draw(t, "brackets")
			lines += fmt.Sprintf("%s%s f%d\n", rapid.SampledFrom(spellings).Draw(t, "type"), brackets, i)
		}
		if name != "" {
			lines = "====\nMSG: test/" + name + "\n" + lines
		}
		text, spellings = lines+text, append([]string{name, name}, spellings...)
	}
	return text
}

func (r *reference) put(value any) {
	for r.encoding == msgs.CDR && len(r.data)%binary.Size(value) != 0 {
		r.data = append(r.data, 0)
	}
	r.data, _ = binary.Append(r.data, r.order, value)
}

func (r *reference) field(path string, f msgs.Field) {
	if count := f.Length; count != msgs.Single {
		if count == msgs.Sequence {
			count = rapid.IntRange(0, 3).Draw(r.T, "count")
			r.put(uint32(count))
		}
		f.Length = msgs.Single
		for i := range count {
			r.field(fmt.Sprintf("%s[%d]", path, i), f)
		}
		return
	}
	n := rapid.IntRange(0, 100).Draw(r.T, "value")
	switch f.Kind {
	case msgs.Message:
		if len(f.Type.Fields) == 0 && r.encoding == msgs.CDR {
			r.put(uint8(0))
		}
		for _, member := range f.Type.Fields {
			r.field(path+"."+member.Name, member)
		}
	case msgs.String:
		r.texts[path] = strings.Repeat("x", n%9)
		text := r.texts[path] + map[msgs.Encoding]string{msgs.CDR: "\x00"}[r.encoding]
		r.put(uint32(len(text)))
		r.data = append(r.data, text...)
	case msgs.Time, msgs.Duration:
		r.put(int32(n))
		r.put(uint32(7))
		r.texts[path] = fmt.Sprint(n*1e9 + 7)
	default:
		value := []any{n % 2, -n, n, -300 * n, 600 * n, -70_000 * n, 40_000_000 * n, -n << 40, n << 40, n, n}[f.Kind].(int)
		r.numbers[path] = float64(value)
		r.put([]any{
			uint8(value), int8(value), uint8(value), int16(value), uint16(value), int32(value), uint32(value),
			int64(value), uint64(value), float32(value), float64(value),
		}[f.Kind])
	}
}

func TestPlansReadAnyFieldsOfAnyLayout(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := reference{T: t, encoding: rapid.SampledFrom(encodings).Draw(t, "encoding"), order: binary.LittleEndian}
		r.numbers, r.texts = map[string]float64{}, map[string]string{}
		header := map[msgs.Encoding][]byte{msgs.CDR: {0, 1, 0, 0}}[r.encoding]
		if r.encoding == msgs.CDR && rapid.Bool().Draw(t, "big-endian") {
			r.order, header[1] = binary.BigEndian, 0
		}
		layout, err := msgs.Parse("test/Root", randomDefinition(t), r.encoding)
		if err != nil {
			t.Fatal(err)
		}
		r.field("", msgs.Field{Kind: msgs.Message, Type: layout})
		data := append(header, r.data...) //nolint:gocritic // The header is not used again.

		// Leaving fields out exercises the skipping; the choice depends on the path so that it shrinks.
		stride := rapid.IntRange(1, 3).Draw(t, "stride")
		var checks []func()
		plan, err := msgs.Compile(layout, func(b *msgs.Binder) {
			expect := func(path string, want any, got func() any) {
				checks = append(checks, func() {
					if got() != want {
						t.Fatalf("%s is %v, want %v", path, got(), want)
					}
				})
			}
			wanted := func(path string) bool { return (len(path)+int(path[len(path)-2])+int(path[len(path)-1]))%stride == 0 }
			for path, want := range r.numbers {
				if got := new(float64); wanted(path) {
					b.Float(path, got)
					expect(path, want, func() any { return *got })
				}
			}
			for path, want := range r.texts {
				text, stamp := new(string), new(int64)
				if f, _ := b.Field(path); wanted(path) && f.Kind == msgs.String {
					b.String(path, text)
					expect(path, want, func() any { return *text })
				} else if wanted(path) {
					b.Time(path, stamp)
					expect(path, want, func() any { return fmt.Sprint(*stamp) })
				}
			}
		})
		if err != nil {
			t.Fatal(err)
		}
		for _, message := range [][]byte{data, nil} {
			if message == nil { // what the plan writes, it reads back
				message = plan.Append([]byte("before"))[len("before"):]
			}
			if err := plan.Read(append(bytes.Clone(message), 0, 0, 0)); err != nil {
				t.Fatal(err)
			}
			for _, check := range checks {
				check()
			}
		}
		if len(data) > 0 && plan.Read(data[:rapid.IntRange(0, len(data)-1).Draw(t, "cut")]) == nil {
			t.Fatal("a cut message was accepted")
		}
	})
}
