//go:build ros2

package ros2_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"landmark_ekf/internal/tf"
)

func setting(name string, v value) fields { return fields{"parameters": []parameter{{name, v}}} }

func (p *peer) change(name string, v value) outcome {
	p.Helper()
	var answer struct{ Result outcome }
	p.call("set_parameters_atomically", "rcl_interfaces/srv/SetParametersAtomically", setting(name, v), &answer)
	return answer.Result
}

func asText(text string) value { return value{Type: 4, String: text} }
func asTruth(on bool) value    { return value{Type: 1, Bool: on} }

func TestTheMapIsSwappedWhileDriving(t *testing.T) {
	d := newDomain(t)
	r := d.trackingRobot()
	path := filepath.Join(t.TempDir(), "upstairs.csv")
	swap := func(text string) outcome {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return r.change("landmark_map", asText(path))
	}
	if got := swap("id,x,y\n1,2,three\n"); got.Successful || !strings.Contains(got.Reason, "upstairs.csv:2") {
		t.Fatalf("a bad map gave %+v", got)
	}
	r.drive(time.Second)
	r.expectTruePose()

	// The same file twice: with one more landmark, and then with all of them 5 m along.
	for _, shift := range []tf.Vector{{}, {X: 5}} {
		if got := swap(mapText(shift) + "99,50,50\n"); !got.Successful {
			t.Fatal(got.Reason)
		}
		r.drive(6 * time.Second)
		moved := tf.Transform{Translation: shift, Rotation: tf.NoRotation}
		d.expectNear(fmt.Sprint("the pose after a shift of ", shift), r.lastPose().transform(), moved.Compose(r.mapFromBase()), 0.05)
	}
	r.awaitDiagnostics("landmarks=5")
}

// The map is a pipe, so reading it lasts until the test has seen poses come.
func TestPosesGoOnWhileAMapIsRead(t *testing.T) {
	d := newDomain(t)
	r := d.trackingRobot()
	path := filepath.Join(t.TempDir(), "slow.csv")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	r.change("publish_map_tf", asTruth(true)) // makes the client
	r.do("begin_call", fields{"name": "/ekf_node/set_parameters_atomically", "request": setting("landmark_map", asText(path))}, nil)
	pipe, err := os.OpenFile(path, os.O_WRONLY, 0) // returns once the node has opened it
	if err != nil {
		t.Fatal(err)
	}
	r.unpaced = true // lockstep needs a request, and requests wait
	r.drive(4 * step)
	r.expectTruePose()
	_, err = pipe.WriteString(mapText(tf.Vector{}))
	pipe.Close()
	var answer struct{ Result outcome }
	if r.do("end_call", fields{}, &answer); err != nil || !answer.Result.Successful {
		t.Errorf("got %+v, %v", answer, err)
	}
}

func TestASensorThatStartedDisabledIsEnabled(t *testing.T) {
	d := newDomain(t)
	d.startNode(d.robotArguments("-p", "sensors.landmarks.enabled:=false", "-p", "initial_pose:=[1.2, 2, 0.3]")...)
	r := d.startRobot()
	r.connect("/clock", "/odom")
	r.drive(time.Second)
	if miss := r.lastPose().transform().Translation.Sub(r.mapFromBase().Translation).Norm(); miss < 0.15 {
		t.Fatalf("a disabled sensor corrected the pose to within %.2f m", miss)
	}
	if got := r.change("sensors.landmarks.enabled", asTruth(true)); !got.Successful {
		t.Fatal(got.Reason)
	}
	r.connect("/landmarks")
	r.drive(3 * time.Second)
	r.expectTruePose()
	r.change("sensors.landmarks.enabled", asTruth(false))
	r.change("publish_map_tf", asTruth(false))
	r.awaitDiagnostics("sensor landmarks: disabled", "map to odom=nobody")
}
