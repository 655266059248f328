package ownership_test

import (
	"testing"

	"landmark_ekf/internal/node/clock"
	"landmark_ekf/internal/node/frames"
	"landmark_ekf/internal/node/ownership"
	"landmark_ekf/internal/tf"
	"landmark_ekf/msgs"
)

func newTracker() (*ownership.Tracker, *clock.Clock) {
	c := clock.New(false)
	c.Advance(0)
	return ownership.NewTracker(c, frames.NewResolver(frames.Names{Map: "map"}, true), new(tf.Tree)), c
}

func transform(parent, child string, x float64) *msgs.TransformStamped {
	return &msgs.TransformStamped{Header: msgs.Header{Stamp: 1, Frame: parent}, Child: child, Translation: msgs.Vector3{X: x}, Rotation: msgs.Quaternion{W: 1}}
}

func TestOurOwnEchoIsNoConflict(t *testing.T) {
	tracker, _ := newTracker()
	tracker.Sent(ownership.MapToOdom, transform("map", "odom", 1))
	if stored, err := tracker.Receive(transform("map", "odom", 1), false); stored || err != nil || !tracker.Owns(ownership.MapToOdom) {
		t.Errorf("stored %t, error %v", stored, err)
	}
}

func TestAnEdgeIsYieldedUntilItsPublisherStops(t *testing.T) {
	for _, foreign := range [][2]string{{"map", "odom"}, {"world", "odom"}, {"odom", "map"}} {
		tracker, c := newTracker()
		if _, err := tracker.Receive(transform(foreign[0], foreign[1], 2), false); err != nil || tracker.Owns(ownership.MapToOdom) || !tracker.Owns(ownership.OdomToBase) {
			t.Errorf("%v: not yielded, or error %v", foreign, err)
		}
		if c.Advance(clock.Time(ownership.Timeout + 1)); !tracker.Owns(ownership.MapToOdom) {
			t.Errorf("%v: not taken back", foreign)
		}
	}
}

func TestStaticTransformsMoveTheRootAndTakeAnEdgeForGood(t *testing.T) {
	tracker, c := newTracker()
	for _, m := range []*msgs.TransformStamped{transform("footprint", "base_link", 0.5), transform("map", "odom", 0)} {
		if _, err := tracker.Receive(m, true); err != nil {
			t.Fatal(err)
		}
	}
	tracker.Rescan()
	c.Advance(clock.Time(10 * ownership.Timeout))
	if _, root := tracker.Frames(ownership.OdomToBase); root != "footprint" || tracker.BaseFromRoot().Translation.X != -0.5 || tracker.Owns(ownership.MapToOdom) {
		t.Errorf("the root is %s at %+v", root, tracker.BaseFromRoot())
	}
}
