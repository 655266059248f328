package msgs_test

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"landmark_ekf/msgs"
)

var encodings = []msgs.Encoding{msgs.CDR, msgs.ROS1}

func compile(t testing.TB, layout *msgs.Type, bind func(*msgs.Binder)) *msgs.Plan {
	t.Helper()
	plan, err := msgs.Compile(layout, bind)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func TestTransformsSurviveTheWireWithoutAllocating(t *testing.T) {
	for _, encoding := range encodings {
		layout := msgs.MustBuiltin("tf2_msgs/msg/TFMessage", encoding)
		sent := msgs.TFMessage{Transforms: []msgs.TransformStamped{
			{Header: msgs.Header{Stamp: 1_700_000_000_000_000_001, Frame: "map"}, Child: "odom", Rotation: msgs.Quaternion{W: 1}},
			{Header: msgs.Header{Stamp: 5, Frame: "odom"}, Child: "base_link", Translation: msgs.Vector3{X: 1, Y: -2, Z: 3}},
		}}
		var heard msgs.TFMessage
		writer, reader := compile(t, layout, sent.Bind), compile(t, layout, heard.Bind)
		var data []byte
		allocations := testing.AllocsPerRun(10, func() {
			data = writer.Append(data[:0])
			if err := reader.Read(data); err != nil {
				t.Fatal(err)
			}
		})
		if diff := cmp.Diff(sent, heard); diff != "" || allocations != 0 {
			t.Errorf("%v: %v allocations\n%s", encoding, allocations, diff)
		}
	}
}

func mustParse(t testing.TB, text string, encoding msgs.Encoding) *msgs.Type {
	t.Helper()
	layout, err := msgs.Parse("test/msg/Root", text, encoding)
	if err != nil {
		t.Fatal(err)
	}
	return layout
}

func TestWrittenBytes(t *testing.T) {
	const text = "uint8 small\nfloat64 wide\nstring name\nfloat64[] none\nint16[2] pair\nduration wait\nstring unset"
	for encoding, want := range map[msgs.Encoding]string{
		msgs.CDR:  "00010000 07 00000000000000 000000000000f03f 03000000 616200 00 00000000 feff0000 feffffff0065cd1d 01000000 00",
		msgs.ROS1: "07 000000000000f03f 02000000 6162 00000000 feff0000 feffffff0065cd1d 00000000",
	} {
		small, wide, name, pair, wait := "7", 1.0, "ab", []int64{-2}, int64(-1.5e9)
		plan := compile(t, mustParse(t, text, encoding), func(b *msgs.Binder) {
			b.String("small", &small)
			b.Float("wide", &wide)
			b.String("name", &name)
			msgs.List(b, "pair", &pair, func(b *msgs.Binder, v *int64) { b.Int("", v) })
			b.Time("wait", &wait)
		})
		dirty := bytes.Repeat([]byte{0xaa}, 100)
		if got := hex.EncodeToString(plan.Append(dirty[:0])); got != strings.ReplaceAll(want, " ", "") {
			t.Errorf("%v:\n got %s\nwant %s", encoding, got, want)
		}
	}
}

func TestNestedListsShareNoMemory(t *testing.T) {
	type status struct{ Keys []string }
	bind := func(all *[]status) func(*msgs.Binder) {
		return func(b *msgs.Binder) {
			msgs.List(b, "status", all, func(b *msgs.Binder, s *status) {
				msgs.List(b, "values", &s.Keys, func(b *msgs.Binder, key *string) { b.String("key", key) })
			})
		}
	}
	var sent, heard []status
	layout := msgs.MustBuiltin("diagnostic_msgs/DiagnosticArray", msgs.CDR)
	writer, reader := compile(t, layout, bind(&sent)), compile(t, layout, bind(&heard))
	for _, sent = range [][]status{{{[]string{"a", "b"}}}, {{[]string{"c"}}, {[]string{"d"}}, {[]string{"e", "f"}}}, {{}, {[]string{"g"}}}} {
		if err := reader.Read(writer.Append(nil)); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(sent, heard, cmpopts.EquateEmpty()); diff != "" {
			t.Error(diff)
		}
	}
}

func TestAnIndexBeyondTheListReadsAsZero(t *testing.T) {
	id, length := "stale", -1
	plan := compile(t, mustParse(t, "int32[] ids", msgs.ROS1), func(b *msgs.Binder) { b.String("ids[1]", &id); b.Len("ids", &length) })
	if err := plan.Read([]byte{1, 0, 0, 0, 9, 0, 0, 0}); err != nil || id != "" || length != 1 {
		t.Errorf("got %q of %d, %v", id, length, err)
	}
}

func TestWrongPathsAreExplained(t *testing.T) {
	for path, want := range map[string]string{
		"pose.pose.posiiton.x": `nav_msgs/Odometry.pose.pose has no field "posiiton"; its fields are position.x, position.y, position.z, orientation.x`,
		"pose.pose.position":   "is a Point, where a number is needed; its fields are x, y, z",
		"child_frame_id":       "is a string, where a number is needed",
		"pose.covariance":      "add an index",
		"pose.covariance[36]":  "has no element [36]",
		"header[0]":            "has no element [0]",
	} {
		_, err := msgs.Compile(msgs.MustBuiltin("nav_msgs/Odometry", msgs.CDR), func(b *msgs.Binder) { b.Float(path, new(float64)) })
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", path, err, want)
		}
	}
}

func TestHostileMessagesAreRefused(t *testing.T) {
	length := func(n, rest int) []byte {
		return append(binary.LittleEndian.AppendUint32(nil, uint32(n)), make([]byte, rest)...)
	}
	keepList := func(b *msgs.Binder) { msgs.List(b, "v", new([]int), func(*msgs.Binder, *int) {}) }
	keepString := func(b *msgs.Binder) { b.String("v", new(string)) }
	keepNothing := func(*msgs.Binder) {}
	const empties = "Empty[] v\n===\nMSG: test/Empty\n"
	for name, c := range map[string]struct {
		text     string
		encoding msgs.Encoding
		bind     func(*msgs.Binder)
		data     []byte
		want     error
	}{
		"a list longer than its message": {"string[] v", msgs.ROS1, keepNothing, length(1<<32-1, 99), msgs.ErrTruncated},
		"a long list, kept":              {"uint8[] v", msgs.ROS1, keepList, length(1<<20, 1<<20), msgs.ErrTooLarge},
		"a long list, skipped":           {"uint8[] v", msgs.ROS1, keepNothing, length(1<<20, 1<<20), nil},
		"a long string, kept":            {"string v", msgs.ROS1, keepString, length(1<<20, 1<<20), msgs.ErrTooLarge},
		"billions of nothing, kept":      {empties, msgs.ROS1, keepList, length(1<<32-1, 0), msgs.ErrTooLarge},
		"billions of nothing, skipped":   {empties, msgs.ROS1, keepNothing, length(1<<32-1, 0), nil},
		"a parameter list":               {"uint8 v", msgs.CDR, keepNothing, []byte{0, 3, 0, 0, 1}, msgs.ErrEncoding},
	} {
		if err := compile(t, mustParse(t, c.text, c.encoding), c.bind).Read(c.data); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestAFloodOfStringsIsNotKept(t *testing.T) {
	var header msgs.Header
	layout := msgs.MustBuiltin("std_msgs/Header", msgs.CDR)
	writer, reader := compile(t, layout, header.Bind), compile(t, layout, new(msgs.Header).Bind)
	for i := range 20_000 {
		header.Frame = strconv.Itoa(i) + strings.Repeat("x", 4000)
		if err := reader.Read(writer.Append(nil)); err != nil {
			t.Fatal(err)
		}
	}
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	runtime.KeepAlive(reader)
	if memory.HeapAlloc > 30<<20 {
		t.Errorf("%d MB live after 80 MB of frames", memory.HeapAlloc>>20)
	}
}

func TestALongListThatWandersIsNotKeptEverywhere(t *testing.T) {
	var rows [][]bool
	plan := compile(t, mustParse(t, "Row[] rows\n===\nMSG: test/Row\nbool[] cells", msgs.ROS1), func(b *msgs.Binder) {
		msgs.List(b, "rows", &rows, func(b *msgs.Binder, row *[]bool) {
			msgs.List(b, "cells", row, func(b *msgs.Binder, cell *bool) { b.Bool("", cell) })
		})
	})
	const count, long = 40, 50_000
	for i := range count {
		data := make([]byte, 4+4*count+long)
		data[0] = count
		binary.LittleEndian.PutUint32(data[4+4*i:], long)
		if err := plan.Read(data); err != nil || len(rows[i]) != long {
			t.Fatal(err)
		}
	}
	kept := 0
	for _, row := range rows {
		kept += cap(row)
	}
	if kept > count*long/4 {
		t.Errorf("room for %d elements is kept", kept)
	}
}

func BenchmarkOdometry(b *testing.B) {
	for _, encoding := range encodings {
		message := msgs.Odometry{Header: msgs.Header{Frame: "odom"}, Child: "base_link"}
		plan := compile(b, msgs.MustBuiltin("nav_msgs/Odometry", encoding), message.Bind)
		data := plan.Append(nil)
		b.Run("read/"+encoding.String(), func(b *testing.B) {
			for b.Loop() {
				_ = plan.Read(data)
			}
		})
		b.Run("write/"+encoding.String(), func(b *testing.B) {
			for b.Loop() {
				data = plan.Append(data[:0])
			}
		})
	}
}
