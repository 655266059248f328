package bag

import (
	"testing"

	"landmark_ekf/internal/testenv"
)

func TestRealBagsHaveTheRightCounts(t *testing.T) {
	for name, want := range map[string]int{
		"formats/empty":                     0,
		"formats/mcap-no-metadata":          3177,
		"formats/mcap-service-events":       10,
		"formats/mcap-split":                6074,
		"formats/mcap-talker":               20,
		"formats/sqlite3-no-metadata":       3177,
		"formats/sqlite3-service-events":    10,
		"formats/sqlite3-split":             6074,
		"formats/sqlite3-talker":            20,
		"formats/mcap-talker/talker.mcap":   20,
		"formats/mcap-talker/metadata.yaml": 20,
		"formats/sqlite3-split/wbag_4.db3":  1108,
		"field/tb3-tags-imu/bag":            6758,
		"field/jackal-skid/run.bag":         6121,
		"field/husky-gps":                   16806,
		"truth/woods/bag":                   25143,
	} {
		t.Run(name, func(t *testing.T) {
			r, err := Open(testenv.Data(t, name))
			if err != nil {
				t.Fatal(err)
			}
			counts, total := map[*Topic]int64{}, 0
			previous, end := r.Span()
			if err := r.Read(r.Topics(), func(m Message) error {
				if m.Time < previous || (total == 0 && m.Time != previous) {
					t.Fatalf("message %d is at %d, after %d", total, m.Time, previous)
				}
				previous = m.Time
				counts[m.Topic]++
				total++
				return nil
			}); err != nil {
				t.Fatal(err)
			}
			if total != want || previous != end || len(r.Warnings()) > 0 {
				t.Errorf("%d messages to %d with warnings %q; want %d to %d and none", total, previous, r.Warnings(), want, end)
			}
			for _, topic := range r.Topics() {
				if topic.Count != counts[topic] {
					t.Errorf("%s has a Count of %d, but %d messages", topic.Name, topic.Count, counts[topic])
				}
				if topic.Name == "/tf_static" && !topic.Latched {
					t.Error("/tf_static is not latched")
				}
			}
		})
	}
}
