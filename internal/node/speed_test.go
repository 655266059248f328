package node_test

import (
	"slices"
	"testing"
	"time"

	"landmark_ekf/internal/node"
	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

func TestMessagesAllocateNothing(t *testing.T) {
	for name, change := range map[string]func(*rig){"TF from the base": withSimTime, "both transforms": withOdomTF, "no map": withoutMap, "a datum": withReceiver(45, 7)} {
		r := newRig(t, change)
		r.deaf, r.wanted[node.OutputDiagnostics] = true, false
		r.run(30*time.Second, r.sendFix)
		if allocations := testing.AllocsPerRun(5, func() { r.run(2*time.Second, r.sendFix) }); allocations > 0 {
			t.Errorf("%s: %g allocations in 2 s", name, allocations)
		}
	}
}

func TestWaitingForAMovingMountAllocatesNothing(t *testing.T) {
	r := newRig(t, without("landmarks"))
	r.deaf, r.wanted[node.OutputDiagnostics], r.scan.header.Frame = true, false, "turret"
	turn := func() {
		mount := localization.Pose{Yaw: r.driven.Seconds()}
		if r.driven%(20*beat) == 0 {
			r.sendScan(mount)
		}
		r.sendTransform("/tf", "base_link", "turret", tf.FromPose(mount))
	}
	r.run(30*time.Second, turn)
	if allocations := testing.AllocsPerRun(5, func() { r.run(2*time.Second, turn) }); allocations > 0 {
		t.Errorf("%g allocations in 2 s", allocations)
	}
	r.deaf = false
	r.run(time.Second, turn)
	r.expectOnTrack()
}

// BenchmarkMessage gives the mean cost of a message, from bytes in to bytes out, with the estimator's work.
func BenchmarkMessage(b *testing.B) {
	type message struct {
		input   *node.Input
		topic   string
		data    []byte
		arrival node.Time
	}
	var recording []message
	recorder := newRig(b)
	recorder.intercept = func(topic string, data []byte) bool {
		recording = append(recording, message{nil, topic, slices.Clone(data), recorder.now})
		return true
	}
	recorder.run(5 * time.Minute)

	for name, change := range map[string]func(*rig){"publishing": func(*rig) {}, "watched": watched, "offline": func(r *rig) { r.options.Publisher = nil }} {
		b.Run(name, func(b *testing.B) {
			var r *rig
			for i := 0; b.Loop(); i = (i + 1) % len(recording) {
				if i == 0 {
					b.StopTimer()
					r = newRig(b, change)
					r.deaf = true
					for j := range recording {
						recording[j].input = r.inputs[recording[j].topic][0]
					}
					b.StartTimer()
				}
				m := &recording[i]
				r.CatchUp(m.arrival)
				m.input.Receive(m.data, m.arrival)
			}
		})
	}
}
