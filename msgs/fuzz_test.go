package msgs_test

import (
	"bytes"
	"testing"

	"landmark_ekf/msgs"
)

// bindAll ties every field within reach, so that a fuzzed message goes down every path of a plan.
func bindAll(b *msgs.Binder) {
	switch f, _ := b.Field(""); {
	case f.Length != msgs.Single:
		msgs.List(b, "", new([]struct{}), func(b *msgs.Binder, _ *struct{}) { bindAll(b) })
	case f.Kind == msgs.Message:
		seen := map[string]bool{}
		for _, member := range f.Type.Fields {
			if !seen[member.Name] {
				seen[member.Name] = true
				bindAll(b.At(member.Name))
			}
		}
	case f.Kind == msgs.Time || f.Kind == msgs.Duration:
		b.Time("", new(int64))
	default:
		b.String("", new(string))
	}
}

func FuzzDefinitionAndMessage(f *testing.F) {
	for _, name := range []string{"visualization_msgs/MarkerArray", "nav_msgs/Odometry", "rcl_interfaces/ParameterEvent"} {
		for _, encoding := range encodings {
			layout := msgs.MustBuiltin(name, encoding)
			f.Add(layout.Definition(), encoding == msgs.ROS1, compile(f, layout, bindAll).Append(nil))
		}
	}
	f.Add(sampleIDL, false, bytes.Repeat([]byte{0, 1, 0, 0}, 99))
	f.Add("string[] a\nuint8[3] b\nint16[<=2] c\ntime[2] d", true, bytes.Repeat([]byte{1, 0, 0, 0}, 20))
	f.Fuzz(func(t *testing.T, text string, isROS1 bool, data []byte) {
		encoding := map[bool]msgs.Encoding{true: msgs.ROS1}[isROS1]
		layout, err := msgs.Parse("test/Root", text, encoding)
		if err != nil {
			return
		}
		if again, err := msgs.Parse("test/Root", layout.Definition(), encoding); err != nil || again.MD5() != layout.MD5() {
			t.Fatalf("its own text gives another type: %v", err)
		}
		keeper, skipper := compile(t, layout, bindAll), compile(t, layout, func(*msgs.Binder) {})
		if keeper.Read(data) == nil && skipper.Read(data) != nil {
			t.Fatal("skipping needs more bytes than reading")
		}
		if err := skipper.Read(keeper.Append(nil)); err != nil {
			t.Fatalf("what was written cannot be read: %v", err)
		}
	})
}
