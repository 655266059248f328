// Package traffic counts what one sensor delivers: in total, for summaries, and over recent windows, for diagnostics.
package traffic

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/internal/node/clock"
	"landmark_ekf/localization"
)

// Summary is what one sensor has delivered since the node started.
type Summary struct {
	Type            string // of its topic; empty until connected
	Messages        int
	First, Last     clock.Time    // stamps that passed the clock check
	Rate            float64       // Hz: messages over the time in which they arrived
	Delay, MaxDelay time.Duration // arrival less stamp: the mean and the greatest
	LongestGap      time.Duration // between stamps

	// Verdicts counts the estimator's verdicts: one for each sighting, and one for each other reading.
	Verdicts [localization.VerdictCount]int
	Used     int       // the good verdicts
	Refused  []Refusal // the other verdicts, and messages that never reached the estimator; commonest first

	Seen adapter.Seen // the node fills it in
}

// Refusal counts what was refused for one reason.
type Refusal struct {
	Reason string
	Count  int
}

const refusedBeforeStart = "from before the start"

// Counter counts one sensor's messages, stamps and verdicts. Its zero value is ready to use.
type Counter struct {
	messageType               string
	messages                  int
	firstArrival, lastArrival clock.Instant

	stamps              int
	first, last, newest clock.Time // newest is last, or 0 after a jump in time
	sumOfDelays         float64    // s
	maxDelay            time.Duration
	longestGap          time.Duration

	verdicts    [localization.VerdictCount]int
	beforeStart int            // of the verdicts TooLate, those that were only stamped before the run's first stamp
	refusals    map[string]int // of messages. The reasons are constants, which bounds the map.

	recent   Recent
	timing   timingWindow
	outcomes outcomeWindow
}

// SetType records the type of the sensor's topic.
func (c *Counter) SetType(name string) { c.messageType = name }

// CountMessage counts a message, with the reason why it never reached the estimator, or "".
func (c *Counter) CountMessage(arrival clock.Instant, refusal string) {
	if c.messages++; c.messages == 1 {
		c.firstArrival = arrival
	}
	c.lastArrival = arrival
	if refusal != "" {
		if c.refusals == nil {
			c.refusals = map[string]int{}
		}
		c.refusals[refusal]++
	}
}

// CountStamp counts an accepted stamp, with the ROS time at which it arrived.
func (c *Counter) CountStamp(stamp, arrival clock.Time) {
	delay := arrival.Sub(stamp)
	if c.stamps++; c.stamps == 1 {
		c.first, c.maxDelay = stamp, delay
	}
	if c.newest != 0 {
		c.longestGap = max(c.longestGap, stamp.Sub(c.newest))
	}
	c.newest = max(c.newest, stamp)
	c.last, c.sumOfDelays, c.maxDelay = c.newest, c.sumOfDelays+float64(delay)*1e-9, max(c.maxDelay, delay)
	c.timing.countDelay(delay)
}

// CountVerdict counts one of the estimator's verdicts. A reading from before the start is too late through no fault of its sensor.
func (c *Counter) CountVerdict(verdict localization.Verdict, beforeStart bool) {
	if c.verdicts[verdict]++; verdict == localization.TooLate && beforeStart {
		c.beforeStart++
	}
}

// TimeJumped keeps a jump in time from being counted as a gap.
func (c *Counter) TimeJumped() { c.newest = 0 }

// Type returns the type of the sensor's topic.
func (c *Counter) Type() string { return c.messageType }

// Messages returns the number of messages, used or not.
func (c *Counter) Messages() int { return c.messages }

// LastArrival returns when the last message came.
func (c *Counter) LastArrival() clock.Instant { return c.lastArrival }

// Used returns the number of good verdicts.
func (c *Counter) Used() int {
	return c.verdicts[localization.Used] + c.verdicts[localization.Searching]
}

// eachRefusal visits the count of each reason, in no fixed order.
func (c *Counter) eachRefusal(visit func(reason string, count int) bool) {
	for verdict := localization.Outlier; verdict < localization.VerdictCount; verdict++ {
		count := c.verdicts[verdict]
		if verdict == localization.TooLate {
			count -= c.beforeStart
		}
		if count > 0 && !visit(verdict.String(), count) {
			return
		}
	}
	if c.beforeStart > 0 && !visit(refusedBeforeStart, c.beforeStart) {
		return
	}
	maps.All(c.refusals)(visit)
}

// Summary returns the totals.
func (c *Counter) Summary() Summary {
	s := Summary{
		Type: c.messageType, Messages: c.messages, First: c.first, Last: c.last,
		MaxDelay: c.maxDelay, LongestGap: c.longestGap, Verdicts: c.verdicts, Used: c.Used(),
	}
	if lasted := c.lastArrival.Sub(c.firstArrival); lasted > 0 {
		s.Rate = float64(c.messages-1) / lasted.Seconds()
	}
	if c.stamps > 0 {
		s.Delay = mean(c.sumOfDelays, c.stamps)
	}
	for reason, count := range c.eachRefusal {
		s.Refused = append(s.Refused, Refusal{reason, count})
	}
	slices.SortFunc(s.Refused, commonestFirst)
	return s
}

func mean(seconds float64, count int) time.Duration {
	return time.Duration(seconds / float64(count) * float64(time.Second))
}

func commonestFirst(a, b Refusal) int {
	return cmp.Or(b.Count-a.Count, cmp.Compare(a.Reason, b.Reason))
}
