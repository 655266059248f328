package traffic

import (
	"slices"
	"time"

	"landmark_ekf/internal/node/clock"
	"landmark_ekf/localization"
)

const (
	// A window stays open for windowLength, and until it holds windowOutcomes, so that one bad reading raises no alarm.
	windowLength   = 3 * time.Second
	windowOutcomes = 20
	// After longestWindow, a slow sensor is judged on as few as fewestOutcomes.
	longestWindow  = 30 * time.Second
	fewestOutcomes = 3
	// steadyWindows is the number of windows over which SteadyDelay takes the least.
	steadyWindows = 5
)

// Recent is how a sensor did in its last closed windows.
type Recent struct {
	Rate     float64       // Hz
	Delay    time.Duration // mean of arrival less stamp
	Outcomes int           // readings that were used or refused
	Fault    Refusal       // the commonest reason, if more than half of the outcomes were refusals
}

// timingWindow measures the rate and the delay.
type timingWindow struct {
	opened      clock.Instant
	messages    int // the total when it opened
	stamps      int
	sumOfDelays float64 // s
	leastDelay  time.Duration

	leastDelays [steadyWindows]time.Duration // a ring, of the last windows that had a stamp
	closed      int                          // the count of such windows
}

// outcomeWindow holds the totals at its opening. Its own counts are the differences from them.
type outcomeWindow struct {
	opened   clock.Instant
	used     int
	refusals map[string]int
}

func (w *timingWindow) countDelay(delay time.Duration) {
	if w.stamps == 0 || delay < w.leastDelay {
		w.leastDelay = delay
	}
	w.stamps, w.sumOfDelays = w.stamps+1, w.sumOfDelays+float64(delay)*1e-9
}

// Recent returns the results of the last CloseWindows.
func (c *Counter) Recent() Recent { return c.recent }

// SteadyDelay returns the least delay over several windows, so that late bursts are not taken for a wrong clock.
func (c *Counter) SteadyDelay() (delay time.Duration, known bool) {
	return slices.Min(c.timing.leastDelays[:]), c.timing.closed >= steadyWindows
}

// CloseWindows updates Recent from the windows that hold enough.
func (c *Counter) CloseWindows(now clock.Instant) {
	if c.messages == 0 {
		return
	}
	if c.outcomes.refusals == nil { // the first windows open at the first message
		c.outcomes = outcomeWindow{opened: c.firstArrival, refusals: map[string]int{}}
		c.timing.opened, c.timing.messages = c.firstArrival, 1
	}
	c.closeTiming(now)
	switch length := now.Sub(c.outcomes.opened); {
	case length >= longestWindow:
		c.closeOutcomes(now, fewestOutcomes)
	case length >= windowLength:
		c.closeOutcomes(now, windowOutcomes)
	}
}

// Finish is CloseWindows at the end of a run. It also judges a sensor whose whole run was too short for a window.
func (c *Counter) Finish(now clock.Instant) {
	if c.CloseWindows(now); c.messages > 0 && c.recent.Outcomes == 0 {
		c.closeOutcomes(now, fewestOutcomes)
	}
}

func (c *Counter) closeTiming(now clock.Instant) {
	w := &c.timing
	length := now.Sub(w.opened)
	if isFirst := w.opened == c.firstArrival; length > 0 && (length >= windowLength || isFirst) {
		c.recent.Rate = float64(c.messages-w.messages) / length.Seconds()
		if w.stamps > 0 {
			c.recent.Delay = mean(w.sumOfDelays, w.stamps)
		}
	}
	if length < windowLength {
		return
	}
	if w.stamps > 0 {
		w.leastDelays[w.closed%steadyWindows] = w.leastDelay
		w.closed++
	}
	w.opened, w.messages, w.stamps, w.sumOfDelays = now, c.messages, 0, 0
}

// closeOutcomes closes the window if it holds enough. Repeats and readings from before the start are neither good nor bad.
func (c *Counter) closeOutcomes(now clock.Instant, enough int) {
	w := &c.outcomes
	refused, commonest := 0, Refusal{}
	for reason, total := range c.eachRefusal {
		if reason == localization.Repeated.String() || reason == refusedBeforeStart {
			continue
		}
		refusal := Refusal{reason, total - w.refusals[reason]}
		if refused += refusal.Count; commonest.Reason == "" || commonestFirst(refusal, commonest) < 0 {
			commonest = refusal
		}
	}
	used := c.Used() - w.used
	if refused+used < enough {
		if enough == fewestOutcomes { // an old fault expires once its sensor has fallen quiet
			c.recent.Fault = Refusal{}
		}
		return
	}
	if c.recent.Fault, c.recent.Outcomes = (Refusal{}), refused+used; refused > used {
		c.recent.Fault = commonest
	}
	w.opened, w.used = now, c.Used()
	for reason, total := range c.eachRefusal {
		w.refusals[reason] = total
	}
}
