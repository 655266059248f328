//go:build ros2

package ros2_test

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"landmark_ekf/internal/bag"
	"landmark_ekf/internal/testenv"
	"landmark_ekf/internal/tf"
	"landmark_ekf/internal/truth"
)

func TestLivePosesMatchReplay(t *testing.T) {
	d := newDomain(t)
	recording := testenv.Data(t, "truth", "woods")
	start, err := os.ReadFile(filepath.Join(recording, "start.json"))
	if err != nil {
		t.Fatal(err)
	}
	setUp := []string{"-p", "landmark_map:=" + filepath.Join(recording, "landmarks.csv"), "-p", "initial_pose:=" + string(start)}
	csv := filepath.Join(t.TempDir(), "replay.csv")
	if said, err := d.command(d.binary(), append([]string{"replay", filepath.Join(recording, "bag"), "-o", csv}, setUp...)...).CombinedOutput(); err != nil {
		t.Fatalf("replay: %v\n%s", err, said)
	}
	replayed, err := truth.Read(csv)
	if err != nil {
		t.Fatal(err)
	}

	d.startNode(append(setUp, "-p", "use_sim_time:=true")...)
	p := d.startPeer()
	p.subscribe("/ekf_pose", poseType, "reliable")
	p.playBag(filepath.Join(recording, "bag"))
	last := int64(replayed[len(replayed)-1].Stamp)
	heard := hear(p, "/ekf_pose", func(p pose) bool { return p.Header.Stamp > last-int64(time.Microsecond) })

	if len(heard) != len(replayed) || len(heard) < 10_000 {
		t.Fatalf("heard %d poses, and replay wrote %d", len(heard), len(replayed))
	}
	worst := 0.0
	for i, want := range replayed {
		got := heard[i].transform().Planar()
		miss := math.Hypot(got.X-want.Pose.X, got.Y-want.Pose.Y)
		turn := math.Remainder(got.Yaw-want.Pose.Yaw, 2*math.Pi)
		if late := time.Duration(heard[i].Header.Stamp - int64(want.Stamp)); !(miss <= 1e-3 && math.Abs(turn) <= 1e-3) || late.Abs() > time.Microsecond {
			t.Fatalf("pose %d is %+v at %d, and replay has %+v", i, got, heard[i].Header.Stamp, want)
		}
		worst = max(worst, miss)
	}
	t.Logf("%d poses differ by at most %.2g m", len(heard), worst)
}

// playBag plays a recording under /clock, in lockstep with the node.
func (p *peer) playBag(path string) {
	p.Helper()
	reader, err := bag.Open(path)
	if err != nil {
		p.Fatal(err)
	}
	names := []string{"/clock"}
	p.advertise("/clock", clockType, "reliable")
	for _, topic := range reader.Topics() {
		qos := "reliable"
		if topic.Name == "/tf_static" {
			qos = "latched"
		}
		p.advertise(topic.Name, topic.Type, qos)
		names = append(names, topic.Name)
	}
	p.connect(names...)
	var messages []message
	var clock int64
	err = reader.Read(reader.Topics(), func(m bag.Message) error {
		if int64(m.Time) != clock {
			if clock = int64(m.Time); len(messages) > 0 {
				messages[len(messages)-1].Lockstep = true
			}
			messages = append(messages, message{Topic: "/clock", Fields: fields{"clock": clock}})
		}
		messages = append(messages, message{Topic: m.Topic.Name, Data: slices.Clone(m.Data)})
		return nil
	})
	if err != nil {
		p.Fatal(err)
	}
	p.play(messages...)
}

func TestTransformChainLandsOnThePose(t *testing.T) {
	for name, ground := range map[string]robot{"level": {}, "raised base on a ramp": {height: 0.3, slope: 5 * math.Pi / 180}} {
		t.Run(name, func(t *testing.T) {
			d := newDomain(t)
			const tolerance = 300 * time.Millisecond
			d.startNode(d.robotArguments("-p", "transform_tolerance:=0.3")...)
			r := d.startRobot()
			r.height, r.slope = ground.height, ground.slope
			r.subscribe("/tf", tfType, "reliable")
			r.subscribe("/ekf_odom", odometryType, "reliable")
			r.connectAll()
			r.drive(6 * time.Second)

			published := r.lastPose()
			edge := await(r.peer, "/tf", func(m transforms) bool {
				return m.Transforms[0].Child == "odom" && m.Transforms[0].Header.Stamp == r.stamp+int64(tolerance)
			}).Transforms[0]
			if edge.Header.Frame != "map" || published.Header.Frame != "map" {
				t.Errorf("odom hangs from %q and the pose is in %q", edge.Header.Frame, published.Header.Frame)
			}
			d.expectNear("the chain", edge.Transform.Compose(r.odomFromBase()), published.transform(), 1e-6)
			d.expectNear("map to odom", edge.Transform, tf.FromPose(edge.Transform.Planar()), 1e-9)
			d.expectNear("the pose", published.transform(), r.mapFromBase(), 0.05)
			odometry := await(r.peer, "/ekf_odom", func(p pose) bool { return p.Header.Stamp == r.stamp })
			if odometry.Pose != published.Pose {
				t.Errorf("ekf_odom has %+v, and ekf_pose %+v", odometry.Pose, published.Pose)
			}
		})
	}
}
