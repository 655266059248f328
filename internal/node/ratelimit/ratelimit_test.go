package ratelimit_test

import (
	"testing"
	"time"

	"landmark_ekf/internal/node/ratelimit"
)

func TestABurstThenTheSteadyRate(t *testing.T) {
	l, allowed := ratelimit.New(time.Second, 3*time.Second), 0
	for now := time.Duration(0); now <= 10*time.Second; now += time.Millisecond {
		if l.Allow(int64(now)) {
			allowed++
		}
	}
	if allowed != 4+10 {
		t.Errorf("%d allowed", allowed)
	}
	if !l.Allow(0) {
		t.Error("it blocks after time went back")
	}
}
