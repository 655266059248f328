package traffic_test

import (
	"testing"
	"time"

	"landmark_ekf/internal/node/clock"
	"landmark_ekf/internal/node/traffic"
	"landmark_ekf/localization"
)

func TestAFaultIsRecentAndTheTotalsStay(t *testing.T) {
	var c traffic.Counter
	var now time.Duration
	run := func(verdict localization.Verdict) traffic.Recent {
		for range 100 {
			now += 100 * time.Millisecond
			c.CountMessage(clock.Instant(now), "")
			c.CountStamp(clock.Time(now-20*time.Millisecond), clock.Time(now))
			c.CountVerdict(verdict, false)
			c.CloseWindows(clock.Instant(now))
		}
		return c.Recent()
	}
	if r := run(localization.Outlier); r.Fault.Reason != localization.Outlier.String() || r.Rate != 10 || r.Delay.Round(time.Microsecond) != 20*time.Millisecond {
		t.Errorf("while refused: %+v", r)
	}
	if r := run(localization.Used); r.Fault != (traffic.Refusal{}) {
		t.Errorf("once used again: %+v", r)
	}
	if r := run(localization.Repeated); r.Fault != (traffic.Refusal{}) {
		t.Errorf("while repeated: %+v", r)
	}
	if s := c.Summary(); s.Messages != 300 || s.Used != 100 || len(s.Refused) != 2 || s.LongestGap != 100*time.Millisecond {
		t.Errorf("in all: %+v", s)
	}
}
