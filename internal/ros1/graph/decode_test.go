package graph

import (
	"bufio"
	"bytes"
	"errors"
	"net"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const nestedReply = `<?xml version='1.0'?>
<methodResponse><params><param><value><array><data>
<value><int>1</int></value><value><string>Parameter [/ekf_node]</string></value>
<value><struct>
<member><name>initial_pose</name><value><array><data>
<value><int>1</int></value><value><double>-2.5</double></value><value><i4>0</i4></value>
</data></array></value></member>
<member><name>sensors</name><value><struct><member><name>imu</name><value><struct>
<member><name>enabled</name><value><boolean>0</boolean></value></member>
<member><name>topic</name><value>a&amp;b</value></member>
<member><name>type</name><value><string></string></value></member>
</struct></value></member></struct></value></member>
</struct></value>
</data></array></value></param></params></methodResponse>`

func TestNestedParametersKeepTheirTypes(t *testing.T) {
	got, err := decodeParameter(strings.NewReader(nestedReply))
	want := map[string]any{
		"initial_pose": []any{1, -2.5, 0},
		"sensors":      map[string]any{"imu": map[string]any{"enabled": false, "topic": "a&b", "type": ""}},
	}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Error(err, diff)
	}
}

func TestAnUnsetParameterIsNil(t *testing.T) {
	got, err := decodeParameter(strings.NewReader(strings.Replace(nestedReply, "<int>1<", "<int>-1<", 1)))
	if got != nil || err != nil {
		t.Errorf("got %v, %v", got, err)
	}
}

func FuzzDecodeParameter(f *testing.F) {
	f.Add(nestedReply)
	f.Add(strings.Replace(nestedReply, "<int>1</int>", "<struct/>", 1))
	f.Add(strings.Replace(nestedReply, "<i4>0</i4>", strings.Repeat("<array><data><value>", 20_000), 1))
	f.Fuzz(func(t *testing.T, reply string) {
		if _, err := decodeParameter(strings.NewReader(reply)); err == nil && strings.Count(reply, "value") < 3 {
			t.Error("accepted a reply without its three parts")
		}
	})
}

func wireOf(stream []byte) *wire {
	return &wire{conn: new(net.TCPConn), reader: bufio.NewReader(bytes.NewReader(stream))}
}

func TestAnOversizedMessageIsRefusedUnread(t *testing.T) {
	w := wireOf([]byte{0xff, 0xff, 0xff, 0xff})
	if _, err := w.readFrame(MaxMessageBytes); !errors.Is(err, errTooLarge) || cap(w.frame) != 0 {
		t.Errorf("got %v with %d bytes allocated", err, cap(w.frame))
	}
}

func FuzzReadHeader(f *testing.F) {
	f.Add([]byte("\x0b\x00\x00\x00\x07\x00\x00\x00topic=a"))
	f.Add([]byte("\x0b\x00\x00\x00\xff\xff\xff\x7ftopic=a"))
	f.Fuzz(func(t *testing.T, stream []byte) {
		header, _ := wireOf(stream).readHeader()
		for key, value := range header {
			if !bytes.Contains(stream, []byte(key+"="+value)) {
				t.Errorf("invented the field %q=%q", key, value)
			}
		}
	})
}
