//go:build ros2

package ros2_test

import (
	"bytes"
	"runtime"
	"strings"
	"testing"

	"landmark_ekf/internal/ros2/rcl"
	"landmark_ekf/msgs"
)

func TestMessagesOfAnySizeCrossTheBindingWithoutAllocation(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("ROS_LOG_DIR", t.TempDir())
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	ros, err := rcl.Open("loop", nil)
	must(err)
	defer ros.Close()
	qos := rcl.QoS{Depth: 1, Latched: true} // so that the first message cannot outrun discovery
	out, err := ros.Advertise("loop", odometryType, qos)
	must(err)
	in, err := ros.Subscribe("loop", odometryType, qos)
	must(err)
	set, err := ros.NewWaitSet(in)
	must(err)
	defer set.Close()

	var odometry msgs.Odometry
	plan, err := msgs.Compile(msgs.MustBuiltin(odometryType, msgs.CDR), odometry.Bind)
	must(err)
	for _, size := range []int{0, 300_000, 10} {
		odometry.Child = strings.Repeat("x", size)
		sent := plan.Append(nil)
		allocations := testing.AllocsPerRun(20, func() {
			must(out.Publish(sent))
			must(set.Wait(patience))
			got, taken, err := in.Take()
			if !taken || !bytes.HasPrefix(got.Data, sent) {
				t.Fatalf("sent %d bytes and got %d: %v", len(sent), len(got.Data), err)
			}
		})
		if allocations > 0 && !raceDetector { // The detector makes sync.Pool forget.
			t.Errorf("a message of %d bytes costs %g allocations", len(sent), allocations)
		}
	}
}
