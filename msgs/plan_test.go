package msgs_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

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
