//go:build ros2

package ros2_test

import (
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"landmark_ekf/internal/tf"
)

// savedStamp returns the stamp of the pose in a state file, or 0.
func savedStamp(path string) int64 {
	var state struct{ Pose struct{ Stamp int64 } }
	text, _ := os.ReadFile(path)
	_ = json.Unmarshal(text, &state) // there is no file at first
	return state.Pose.Stamp
}

// reconnect waits for a node, which may replace one that has ended.
func (r *robot) reconnect(node *process) {
	r.Helper()
	node.awaitLog("Started on")
	r.do("connect_anew", fields{"node": r.node}, nil)
}

func TestAKilledNodeGoesOnFromItsStateFile(t *testing.T) {
	d := newDomain(t)
	state := filepath.Join(t.TempDir(), "state.json")
	arguments := d.robotArguments("-p", "state_file:="+state)
	node := d.startNode(arguments...)
	r := d.startRobot()
	r.reconnect(node)
	r.drive(4 * time.Second)
	r.expectTruePose()
	d.eventually("a pose in the state file", func() bool {
		time.Sleep(20 * time.Millisecond)
		return savedStamp(state) == r.stamp
	})
	r.drive(step)
	node.kill()

	// The robot drives on for 3 s, and then sees one landmark. initial_pose is 3.5 m out of date.
	r.stamp, r.driven, r.inView = r.stamp+int64(3*time.Second), r.driven+3*speed, 1
	node = d.startNode(arguments...)
	r.reconnect(node)
	r.drive(time.Second)
	got := r.lastPose()
	t.Logf("a second after the restart the pose is %.4f m off, with a sigma of %.3f m",
		got.transform().Translation.Sub(r.mapFromBase().Translation).Norm(), math.Sqrt(got.Pose.Covariance[0]))
	if d.expectNear("the pose", got.transform(), r.mapFromBase(), 0.05); got.Pose.Covariance[0] > 0.1 {
		t.Errorf("its variance is %g", got.Pose.Covariance[0])
	}
	if node.stop(syscall.SIGTERM); savedStamp(state) != r.stamp || !strings.Contains(node.said(), "learnt values are restored") {
		t.Errorf("at the end the file has the stamp %d, want %d", savedStamp(state), r.stamp)
	}

	// While the node is off, the robot is carried 2 m to the side and turned.
	r.stamp, r.carried = r.stamp+int64(10*time.Second), tf.Transform{Translation: tf.Vector{Y: 2}, Rotation: tf.FromYaw(0.4)}
	r.reconnect(d.startNode(arguments...))
	from, start := r.stamp, r.driven
	r.drive(3 * time.Second)
	r.inView = len(landmarks)
	r.drive(6 * time.Second)
	end := *r
	for _, p := range hear(r.peer, "/ekf_pose", func(p pose) bool { return p.Header.Stamp == r.stamp }) {
		end.driven = start + speed*time.Duration(p.Header.Stamp-from).Seconds()
		miss, c := p.transform().Translation.Sub(end.mapFromBase().Translation).Norm(), p.Pose.Covariance
		if p.Header.Stamp > from && miss*miss > 13.8*(c[0]+c[7]) {
			t.Fatalf("at %d the pose is %.2f m off, with the variances %g and %g", p.Header.Stamp, miss, c[0], c[7])
		}
	}
	r.drive(step)
	r.expectTruePose()
}
