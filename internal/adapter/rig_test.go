package adapter_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

const second = 1_000_000_000

// values are a message's fields by path: float64, int, string, or a whole tf.Vector, tf.Rotation or tf.Transform.
type values map[string]any

func (v values) with(more values) values {
	all := values{}
	for _, some := range []values{v, more} {
		for path, value := range some {
			all[path] = value
		}
	}
	return all
}

func encode(t testing.TB, layout *msgs.Type, v values) []byte {
	t.Helper()
	plan, err := msgs.Compile(layout, func(b *msgs.Binder) {
		for path, value := range v {
			switch value := value.(type) {
			case float64:
				b.Float(path, &value)
			case int:
				if f, _ := b.Field(path); f.Kind == msgs.Time {
					b.Time(path, new(int64(value)))
				} else {
					b.Int(path, new(int64(value)))
				}
			case string:
				b.String(path, &value)
			case tf.Vector:
				(*msgs.Vector3)(&value).Bind(b.At(path))
			case tf.Rotation:
				(*msgs.Quaternion)(&value).Bind(b.At(path))
			case tf.Transform:
				(&msgs.Pose{Position: msgs.Vector3(value.Translation), Orientation: msgs.Quaternion(value.Rotation)}).Bind(b.At(path))
			default:
				t.Fatalf("%s is a %T", path, value)
			}
		}
	})
	if err != nil {
		t.Fatal(err)
	}
	return plan.Append(nil)
}

func header(frame string) values {
	return values{"header.frame_id": frame, "header.stamp": 10 * second}
}

func place(x, y, z, roll, pitch, yaw float64) tf.Transform {
	return tf.Transform{Translation: tf.Vector{X: x, Y: y, Z: z}, Rotation: tf.FromRPY(roll, pitch, yaw)}
}

// rig is one sensor on a robot.
type rig struct {
	testing.TB
	*adapter.Adapter
	env    *adapter.Environment
	layout *msgs.Type
	said   []string
	stamps []localization.Time // of the readings of the last message
}

func newEnvironment() *adapter.Environment {
	return &adapter.Environment{Tree: new(tf.Tree), Base: "base", Map: "map"}
}

// layoutOf takes the name of a built-in type, or a definition.
func layoutOf(t testing.TB, nameOrText string) *msgs.Type {
	t.Helper()
	if !strings.Contains(nameOrText, " ") {
		return msgs.MustBuiltin(nameOrText, msgs.CDR)
	}
	name, text, named := strings.Cut(nameOrText, ": ")
	if !named || strings.Contains(name, "\n") {
		name, text = "mine/Message", nameOrText
	}
	layout, err := msgs.Parse(name, text, msgs.ROS1)
	if err != nil {
		t.Fatal(err)
	}
	return layout
}

func newRig(t testing.TB, env *adapter.Environment, kind adapter.Kind, nameOrText string, configure ...func(*adapter.Config)) *rig {
	t.Helper()
	r, config := &rig{TB: t, env: env, layout: layoutOf(t, nameOrText)}, adapter.DefaultConfig()
	for _, change := range configure {
		change(&config)
	}
	var err error
	if r.Adapter, err = adapter.New(kind, config, r.layout, env, func(text string) { r.said = append(r.said, text) }); err != nil {
		t.Fatal(err)
	}
	return r
}

func (r *rig) fix(child string, baseFromChild tf.Transform) {
	if err := r.env.Tree.SetStatic("base", child, baseFromChild); err != nil {
		r.Fatal(err)
	}
}

func (r *rig) send(v values) (readings []localization.Reading, err error) {
	r.Helper()
	r.stamps = nil
	err = r.Read(encode(r, r.layout, v), func(stamp localization.Time, reading localization.Reading) {
		r.stamps, readings = append(r.stamps, stamp), append(readings, reading.Clone())
	})
	return readings, err
}

func (r *rig) expect(v values, want ...localization.Reading) {
	r.Helper()
	got, err := r.send(v)
	if err != nil {
		r.Fatalf("refused: %v", err)
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
		r.Errorf("-want +got:\n%s", diff)
	}
}

func (r *rig) refuse(v values, want error) {
	r.Helper()
	if got, err := r.send(v); !errors.Is(err, want) || len(got) > 0 {
		r.Errorf("got %d readings and %v, want %v", len(got), err, want)
	}
}

// heard checks that the user was told one thing since the last check, or with "" nothing.
func (r *rig) heard(want string) {
	r.Helper()
	if len(r.said) != min(1, len(want)) || !strings.Contains(strings.Join(r.said, ""), want) {
		r.Errorf("said %q, want %q", r.said, want)
	}
	r.said = nil
}
