package node

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"landmark_ekf/localization"
)

// SensorStats is what one sensor has delivered since the node started.
type SensorStats struct {
	Type            string // of its topic; empty until connected
	Messages        int
	First, Last     Time          // stamps that passed the clock check
	Rate            float64       // Hz: messages over the time in which they arrived
	Delay, MaxDelay time.Duration // arrival less stamp: the mean and the greatest
	LongestGap      time.Duration // between stamps

	// Verdicts counts the estimator's verdicts: one for each sighting, and one for each other reading.
	Verdicts [localization.VerdictCount]int
	Used     int       // the good verdicts
	Refused  []Refusal // the other verdicts, and messages that never reached the estimator; commonest first
}

// Refusal counts what was refused for one reason.
type Refusal struct {
	Reason string
	Count  int
}

const refusedBeforeStart = "from before the start"

// tally counts what a sensor delivers.
type tally struct {
	messageType string
	messages    int
	firstAt     moment
	heard       event

	stamps              int
	first, last, newest Time    // newest is last, or 0 after a jump in time
	delays              float64 // s, summed
	maxDelay            time.Duration
	longestGap          time.Duration

	verdicts    [localization.VerdictCount]int
	beforeStart int            // of the verdicts TooLate, those that were only stamped before the first odometry
	refusals    map[string]int // by reasons that are constants

	recent recent
}

func (t *tally) countMessage(at moment, refusal string) {
	if t.messages++; t.messages == 1 {
		t.firstAt = at
	}
	t.heard = event{true, at}
	if refusal != "" {
		if t.refusals == nil {
			t.refusals = map[string]int{}
		}
		t.refusals[refusal]++
	}
}

func (t *tally) countStamp(stamp, arrival Time) {
	delay := arrival.Sub(stamp)
	if t.stamps++; t.stamps == 1 {
		t.first, t.maxDelay = stamp, delay
	}
	if t.newest != 0 {
		t.longestGap = max(t.longestGap, stamp.Sub(t.newest))
	}
	t.newest = max(t.newest, stamp)
	t.last, t.delays, t.maxDelay = t.newest, t.delays+float64(delay)*1e-9, max(t.maxDelay, delay)
	t.recent.countDelay(delay)
}

func (t *tally) used() int {
	return t.verdicts[localization.Used] + t.verdicts[localization.Searching]
}

// eachRefusal visits the count of each reason, in no fixed order.
func (t *tally) eachRefusal(visit func(reason string, count int) bool) {
	for verdict := localization.Outlier; verdict < localization.VerdictCount; verdict++ {
		count := t.verdicts[verdict]
		if verdict == localization.TooLate {
			count -= t.beforeStart
		}
		if count > 0 && !visit(verdict.String(), count) {
			return
		}
	}
	if t.beforeStart > 0 && !visit(refusedBeforeStart, t.beforeStart) {
		return
	}
	maps.All(t.refusals)(visit)
}

func (t *tally) stats() SensorStats {
	stats := SensorStats{
		Type: t.messageType, Messages: t.messages, First: t.first, Last: t.last,
		MaxDelay: t.maxDelay, LongestGap: t.longestGap, Verdicts: t.verdicts, Used: t.used(),
	}
	if lasted := time.Duration(t.heard.at - t.firstAt); lasted > 0 {
		stats.Rate = float64(t.messages-1) / lasted.Seconds()
	}
	if t.stamps > 0 {
		stats.Delay = seconds(t.delays / float64(t.stamps))
	}
	for reason, count := range t.eachRefusal {
		stats.Refused = append(stats.Refused, Refusal{reason, count})
	}
	slices.SortFunc(stats.Refused, commonestFirst)
	return stats
}

func commonestFirst(a, b Refusal) int {
	return cmp.Or(b.Count-a.Count, cmp.Compare(a.Reason, b.Reason))
}

// Stats returns each sensor's statistics, in the order of Setup.Sensors.
func (n *Node) Stats() []SensorStats {
	stats := make([]SensorStats, len(n.sensors))
	for i, s := range n.sensors {
		stats[i] = s.tally.stats()
	}
	return stats
}
