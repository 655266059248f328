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

func TestALongBacklogIsReadInPortionsAndInOrder(t *testing.T) {
	var stamps []node.Time
	r := newRig(t, without("landmarks"), func(r *rig) {
		r.options.Measurement = func(m localization.Measurement) {
			if _, isScan := m.Reading.(*localization.Sightings); isScan {
				stamps = append(stamps, m.Stamp)
			}
		}
	})
	r.scan.header.Frame = "lens"
	sent := 0
	r.run(1500*time.Millisecond, func() { r.sendScan(localization.Pose{}); sent++ })
	r.sendTransform("/tf_static", "base_link", "lens", tf.Identity)
	if len(stamps) == 0 || len(stamps) > 32 || sent < 100 {
		t.Errorf("one message released %d of %d scans", len(stamps), sent)
	}
	r.run(100 * time.Millisecond)
	if len(stamps) != sent || !slices.IsSorted(stamps) {
		t.Errorf("%d of %d scans were read, in order: %v", len(stamps), sent, slices.IsSorted(stamps))
	}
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
