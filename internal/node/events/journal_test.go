package events_test

import (
	"strings"
	"testing"
	"time"

	"landmark_ekf/internal/node/clock"
	"landmark_ekf/internal/node/events"
	"landmark_ekf/internal/node/notice"
	"landmark_ekf/localization"
)

const second = localization.Time(time.Second)

func TestEachEventIsWordedWithItsTimeAndSize(t *testing.T) {
	for kind := localization.Slipped; kind <= localization.TakenBack; kind++ {
		event := localization.Event{Kind: kind, Since: 112 * second, Stamp: 114 * second, Sensor: 1, Distance: 1.5, Turn: -0.25}
		want := []string{events.Name(kind), "for 2.0 s from t = 12.0 s", "1.50 m and 0.25 rad"}
		switch kind {
		case localization.SetAside:
			want = append(want, "sensor gyro")
		case localization.PoseLost:
			event.Sensor = notice.NoSensor
		case localization.TakenBack:
			want = []string{"sensor gyro was taken back at t = 14.0 s"}
		}
		text := events.Describe(event, []string{"odom", "gyro"}, 100*second)
		for _, words := range want {
			if !strings.Contains(text, words) {
				t.Errorf("%q lacks %q", text, words)
			}
		}
	}
}

func TestALossNamesTheSensorThatSawNothing(t *testing.T) {
	event := localization.Event{Kind: localization.PoseLost, Since: 112 * second, Stamp: 117 * second, Sensor: 1}
	const want = "sensor camera saw none of the landmarks in view for 5.0 s from t = 12.0 s"
	if text := events.Describe(event, []string{"odom", "camera"}, 100*second); !strings.Contains(text, want) {
		t.Errorf("%q lacks %q", text, want)
	}
}

func TestAFloodOfEventsTakesFewLinesAndLosesNoCount(t *testing.T) {
	var lines []string
	c := clock.New(false)
	c.Advance(second)
	journal := events.NewJournal(nil, c, notice.NewLog(func(n notice.Notice) { lines = append(lines, n.Text) }, c))
	slip := func(times int) {
		for range times {
			journal.Add(localization.Event{Kind: localization.Slipped, Sensor: notice.NoSensor})
		}
	}
	slip(100)
	c.Advance(62 * second)
	journal.CatchUp()
	slip(3)
	journal.Flush()
	if len(lines) != 8 || !strings.Contains(lines[6], "last of 94 times") || !strings.Contains(lines[7], "last of 3 times") || journal.Tallies()[0].Count != 103 {
		t.Fatalf("counted %d, and logged %q", journal.Tallies()[0].Count, lines)
	}
}

func TestASensorIsSetAsideUntilItIsTakenBackOrTheEstimatorIsReset(t *testing.T) {
	c := clock.New(false)
	journal := events.NewJournal([]string{"odom", "gyro"}, c, notice.NewLog(nil, c))
	for _, end := range []func(){func() { journal.Add(localization.Event{Kind: localization.TakenBack, Sensor: 1}) }, journal.EstimatorReset} {
		journal.Add(localization.Event{Kind: localization.SetAside, Sensor: 1, Turn: 2})
		_, other := journal.SetAside(0)
		event, before := journal.SetAside(1)
		end()
		if _, after := journal.SetAside(1); other || !before || after || event.Turn != 2 {
			t.Fatalf("set aside: the other %v, before %v, after %v, by %+v", other, before, after, event)
		}
	}
}
