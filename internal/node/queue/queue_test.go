package queue_test

import (
	"slices"
	"testing"

	"landmark_ekf/internal/node/queue"
	"landmark_ekf/localization"
)

func TestBacklogDrainsInOrderUntilAMessageMustWait(t *testing.T) {
	var b queue.Backlog[int]
	for i, text := range []string{"one", "", "three", "four"} {
		b.Push(i, []byte(text))
	}
	var got []string
	for _, limit := range []int{2, 4} {
		b.Drain(func(i int, data []byte) bool {
			if i < limit {
				got = append(got, string(data))
			}
			return i < limit
		})
		if limit == 2 && b.Oldest() != 2 {
			t.Errorf("the oldest is %d", b.Oldest())
		}
	}
	if !slices.Equal(got, []string{"one", "", "three", "four"}) || !b.IsEmpty() {
		t.Errorf("got %q", got)
	}
}

func TestBacklogIsBounded(t *testing.T) {
	for size, want := range map[int]int{0: 8192, 1 << 20: 8} {
		var b queue.Backlog[int]
		count := 0
		for count <= want && b.Push(0, make([]byte, size)) {
			count++
		}
		if count != want {
			t.Errorf("it took %d messages of %d bytes", count, size)
		}
	}
}

func TestMotionIsCopiedAndReleasedInStampOrder(t *testing.T) {
	var got []float64
	q := queue.NewMotion(func(m localization.Measurement) {
		switch r := m.Reading.(type) {
		case *localization.IMU:
			got = append(got, r.YawRate)
		case *localization.Odometry:
			got = append(got, r.Twist.Turn)
		}
	})
	reused := &localization.IMU{YawRate: 3}
	q.Hold(localization.Measurement{Stamp: 3, Reading: reused})
	reused.YawRate = 1
	q.Hold(localization.Measurement{Stamp: 1, Reading: reused})
	q.Hold(localization.Measurement{Stamp: 2, Reading: &localization.Odometry{Twist: localization.Twist{Turn: 2}}})
	if q.Release(2); !slices.Equal(got, []float64{1, 2}) {
		t.Errorf("up to stamp 2: %v", got)
	}
	if q.ReleaseAll(); !slices.Equal(got, []float64{1, 2, 3}) {
		t.Errorf("in all: %v", got)
	}
}
