package clock_test

import (
	"testing"
	"time"

	"landmark_ekf/internal/node/clock"
)

const epoch = clock.Time(1_800_000_000 * time.Second)

func TestMonotonicTimeIgnoresAClockBeingSet(t *testing.T) {
	c := clock.New(false)
	for _, step := range []struct{ reading, elapsed time.Duration }{
		{0, 0},
		{time.Second, time.Second},
		{800 * time.Millisecond, time.Second}, // jitter
		{2 * time.Second, 2 * time.Second},
		{-time.Hour, 2 * time.Second}, // set back
		{-time.Hour + time.Second, 3 * time.Second},
		{100 * time.Hour, 3 * time.Second}, // set ahead
	} {
		if c.Advance(epoch.Add(step.reading)); c.Since(0) != step.elapsed || c.Uptime() != step.elapsed {
			t.Errorf("at %v, %v has elapsed and the uptime is %v, want %v", step.reading, c.Since(0), c.Uptime(), step.elapsed)
		}
	}
}

func TestSimulatedTime(t *testing.T) {
	c := clock.New(true)
	if c.Advance(epoch); c.KnowsROS() || c.Agrees(epoch) {
		t.Error("ROS time is known before /clock")
	}
	c.Simulate(100e9)
	paused := c.Mark()
	if c.Advance(epoch.Add(time.Minute)); !c.Within(paused, 0) || c.Uptime() != time.Minute || !c.Agrees(99e9) || c.Agrees(101e9) {
		t.Errorf("in a pause, ROS time is %d and the uptime %v", c.ROS(), c.Uptime())
	}
	if back := c.Simulate(102e9); back != 0 || c.Within(paused, time.Second) {
		t.Errorf("2 s later: back by %v, and %v elapsed", back, c.Since(0))
	}
	if back := c.Simulate(2e9); back != 100*time.Second || c.Since(0) != 2*time.Second {
		t.Errorf("after a restart: back by %v, and %v elapsed", back, c.Since(0))
	}
}
