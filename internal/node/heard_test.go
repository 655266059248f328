package node_test

import (
	"math"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/mat"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

// heard is what the node has published and logged.
type heard struct {
	wanted  [node.OutputCount]bool
	deaf    bool // count the messages, but keep none
	counts  [node.OutputCount]int
	last    [node.OutputCount][]byte
	readers [node.OutputCount]func([]byte)
	echoes  [][]byte // of /tf, not yet fed back

	poses      []msgs.PoseWithCovarianceStamped
	twists     []msgs.Odometry
	transforms map[string][]msgs.TransformStamped // by child
	local      []msgs.Odometry
	states     []string
	log        []node.Notice
}

func (r *rig) Wants(output node.Output) bool { return r.wanted[output] }

// Publish holds every message against what the node promises of all of them.
func (r *rig) Publish(output node.Output, data []byte) {
	if r.counts[output]++; r.deaf {
		return
	}
	r.last[output] = slices.Clone(data)
	if r.readers[output] == nil {
		r.readers[output] = r.newReader(output)
	}
	r.readers[output](data)
}

func (r *rig) newReader(output node.Output) func([]byte) {
	reader := func(bind func(*msgs.Binder), use func()) func([]byte) {
		plan := must(msgs.Compile(r.builtin(node.Publications()[output].Type), bind))
		return func(data []byte) {
			if err := plan.Read(data); err != nil {
				r.Fatalf("output %d: %v", output, err)
			}
			use()
		}
	}
	switch output {
	case node.OutputPose:
		var m msgs.PoseWithCovarianceStamped
		return reader(m.Bind, func() {
			r.checkNumbers(m.Pose, &m.Covariance)
			r.poses = append(r.poses, m)
		})
	case node.OutputOdometry:
		var m msgs.Odometry
		return reader(m.Bind, func() {
			r.checkNumbers(msgs.Pose{Position: msgs.Vector3{X: m.Twist.Linear.X, Y: m.Twist.Linear.Y, Z: m.Twist.Angular.Z}, Orientation: m.Pose.Orientation}, &m.TwistCovariance)
			r.twists = append(r.twists, m)
		})
	case node.OutputLocalOdometry:
		var m msgs.Odometry
		return reader(m.Bind, func() {
			r.checkNumbers(m.Pose, &m.TwistCovariance)
			r.local = append(r.local, m)
		})
	case node.OutputState:
		var state string
		return reader(func(b *msgs.Binder) { b.String("data", &state) }, func() { r.states = append(r.states, state) })
	case node.OutputTF:
		var m msgs.TFMessage
		r.transforms = map[string][]msgs.TransformStamped{}
		return reader(m.Bind, func() {
			r.echoes = append(r.echoes, r.last[output])
			for _, t := range m.Transforms {
				r.checkNumbers(msgs.Pose{Position: t.Translation, Orientation: t.Rotation}, nil)
				if t.Child == t.Header.Frame || t.Child == "" || t.Header.Frame == "" {
					r.Fatalf("a transform from %q to %q", t.Header.Frame, t.Child)
				}
				r.transforms[t.Child] = append(r.transforms[t.Child], t)
			}
		})
	}
	return reader(func(*msgs.Binder) {}, func() {})
}

func (r *rig) checkNumbers(pose msgs.Pose, covariance *[36]float64) {
	p, q := pose.Position, pose.Orientation
	if sum := p.X + p.Y + p.Z; math.IsNaN(sum) || math.IsInf(sum, 0) || !(math.Abs(q.X*q.X+q.Y*q.Y+q.Z*q.Z+q.W*q.W-1) < 1e-9) {
		r.Fatalf("published %+v", pose)
	}
	if covariance == nil {
		return
	}
	var factors mat.Cholesky
	matrix := mat.NewDense(6, 6, covariance[:])
	if sum := mat.Sum(matrix); math.IsInf(sum, 0) || !mat.Equal(matrix, matrix.T()) || !factors.Factorize(mat.NewSymDense(6, covariance[:])) {
		r.Fatalf("published a covariance that is not symmetric and positive definite: %v", *covariance)
	}
}

func (r *rig) decode(output node.Output, bind func(*msgs.Binder)) {
	r.Helper()
	if err := must(msgs.Compile(r.builtin(node.Publications()[output].Type), bind)).Read(r.last[output]); err != nil {
		r.Fatalf("the last message on %s: %v", node.Publications()[output].Topic, err)
	}
}

func transformOf(pose msgs.Pose) tf.Transform {
	return tf.Transform{Translation: tf.Vector(pose.Position), Rotation: tf.Rotation(pose.Orientation)}
}

func (r *rig) lastPose() msgs.PoseWithCovarianceStamped {
	r.Helper()
	if len(r.poses) == 0 {
		r.Fatalf("no pose was published; the log has %v", r.log)
	}
	return r.poses[len(r.poses)-1]
}

func (r *rig) lastTransform(child string) (msgs.Header, tf.Transform) {
	r.Helper()
	list := r.transforms[child]
	if len(list) == 0 {
		r.Fatalf("no transform to %s was published; the log has %v", child, r.log)
	}
	t := list[len(list)-1]
	return t.Header, transformOf(msgs.Pose{Position: t.Translation, Orientation: t.Rotation})
}

// gap is the distance between two transforms, counting a radian as a metre.
func gap(a, b tf.Transform) float64 {
	between := a.Inverse().Compose(b)
	q := between.Rotation
	return between.Translation.Norm() + 2*math.Sqrt(q.X*q.X+q.Y*q.Y+q.Z*q.Z)
}

// expectOnTrack fails unless the last pose is of the present, and right.
func (r *rig) expectOnTrack() {
	r.Helper()
	r.expectWithin(0.08)
}

func (r *rig) expectWithin(limit float64) {
	r.Helper()
	pose := r.lastPose()
	age := r.robot.Sub(node.Time(pose.Header.Stamp))
	if age < 0 || age > 200*time.Millisecond {
		r.Fatalf("the last pose is %v old; the log has %v", age, r.log)
	}
	if miss := gap(tf.FromPose(transformOf(pose.Pose).Planar()), tf.FromPose(r.truthAfter(r.driven-age))); miss > limit || pose.Covariance[0] > 1 {
		r.Fatalf("the last pose is off by %.3f with variance %g; the log has %v", miss, pose.Covariance[0], r.log)
	}
}

// expectRisingStamps fails unless the stamps of the poses and of each transform strictly increase.
func (r *rig) expectRisingStamps() {
	r.Helper()
	for i := 1; i < len(r.poses); i++ {
		if r.poses[i].Header.Stamp <= r.poses[i-1].Header.Stamp {
			r.Fatalf("pose %d has the stamp %d after %d", i, r.poses[i].Header.Stamp, r.poses[i-1].Header.Stamp)
		}
	}
	for child, list := range r.transforms {
		for i := 1; i < len(list); i++ {
			if list[i].Header.Stamp <= list[i-1].Header.Stamp {
				r.Fatalf("transform %d to %s has the stamp %d after %d", i, child, list[i].Header.Stamp, list[i-1].Header.Stamp)
			}
		}
	}
}

func hasAll(text string, words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
}

func (r *rig) expectLoggedOnce(words ...string) {
	r.Helper()
	if lines := slices.DeleteFunc(slices.Clone(r.log), func(n node.Notice) bool { return !hasAll(n.Text, words) }); len(lines) != 1 {
		r.Fatalf("%d lines have %q in the log %v", len(lines), words, r.log)
	}
}

func (r *rig) expectNoWarning() {
	r.Helper()
	if slices.ContainsFunc(r.log, func(n node.Notice) bool { return n.Level > node.Info }) || len(r.Problems()) > 0 {
		r.Fatalf("the log has %v, and the problems are %v", r.log, r.Problems())
	}
}

type status struct {
	level         int64
	name, message string
	values        [][2]string
}

func (s status) value(key string) string {
	for _, pair := range s.values {
		if pair[0] == key {
			return pair[1]
		}
	}
	return ""
}

// expectStatus returns a part of the last diagnostics, which must have the level and the words.
func (r *rig) expectStatus(name string, level node.Level, words ...string) status {
	r.Helper()
	var statuses []status
	r.decode(node.OutputDiagnostics, func(b *msgs.Binder) {
		msgs.List(b, "status", &statuses, func(b *msgs.Binder, s *status) {
			b.Int("level", &s.level)
			b.String("name", &s.name)
			b.String("message", &s.message)
			msgs.List(b, "values", &s.values, func(b *msgs.Binder, pair *[2]string) {
				b.String("key", &pair[0])
				b.String("value", &pair[1])
			})
		})
	})
	i := slices.IndexFunc(statuses, func(s status) bool { return s.name == "ekf_node: "+name })
	if i < 0 || statuses[i].level != int64(level) || !hasAll(statuses[i].message, words) {
		r.Fatalf("want %s at level %v with %q, among %+v", name, level, words, statuses)
	}
	return statuses[i]
}

func planar(pose msgs.Pose) localization.Pose { return transformOf(pose).Planar() }
