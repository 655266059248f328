package node

import (
	"slices"
	"time"

	"landmark_ekf/localization"
)

// A sensor is judged on windows that hold this much, so that one bad reading raises no alarm.
const (
	windowLength   = 3 * time.Second
	windowOutcomes = 20
	// longestWindow judges a slow sensor on fewer outcomes, though never on fewer than fewestOutcomes.
	longestWindow  = 30 * time.Second
	fewestOutcomes = 3
	steadyWindows  = 5
)

// recent is how a sensor has been doing lately. It is worked out from the tally's totals at each report.
type recent struct {
	rate   float64 // Hz
	delay  time.Duration
	delays [steadyWindows]time.Duration // the least in each of the last windows that had a stamp
	timed  int                          // the count of such windows
	// fault is the commonest reason, where more than half of the last window's outcomes were refusals.
	fault    Refusal
	outcomes int // in that window

	stamps      int     // in the open window, like the next two
	sumOfDelays float64 // s
	leastDelay  time.Duration

	timedFrom, judgedFrom moment
	messages, used        int            // the totals at those moments
	refusals              map[string]int // likewise
}

func (r *recent) countDelay(delay time.Duration) {
	if r.stamps == 0 || delay < r.leastDelay {
		r.leastDelay = delay
	}
	r.stamps, r.sumOfDelays = r.stamps+1, r.sumOfDelays+float64(delay)*1e-9
}

// steadyDelay returns the least delay over several windows, so that late bursts are not taken for a wrong clock.
func (r *recent) steadyDelay() (delay time.Duration, known bool) {
	return slices.Min(r.delays[:]), r.timed >= steadyWindows
}

// closeWindows updates what is recent, where enough has happened.
func (t *tally) closeWindows(now moment) {
	r := &t.recent
	if t.messages == 0 {
		return
	}
	if r.refusals == nil {
		r.refusals, r.timedFrom, r.judgedFrom, r.messages = map[string]int{}, t.firstAt, t.firstAt, 1
	}
	length := time.Duration(now - r.timedFrom)
	if length > 0 && (length >= windowLength || r.timedFrom == t.firstAt) {
		r.rate = float64(t.messages-r.messages) / length.Seconds()
		if r.stamps > 0 {
			r.delay = seconds(r.sumOfDelays / float64(r.stamps))
		}
	}
	if length >= windowLength {
		if r.stamps > 0 {
			r.delays[r.timed%steadyWindows] = r.leastDelay
			r.timed++
		}
		r.timedFrom, r.messages, r.stamps, r.sumOfDelays = now, t.messages, 0, 0
	}

	switch length := time.Duration(now - r.judgedFrom); {
	case length >= longestWindow:
		t.judge(now, fewestOutcomes)
	case length >= windowLength:
		t.judge(now, windowOutcomes)
	}
}

// judge closes the window of outcomes, if it holds enough. Repeats are neither good nor bad.
func (t *tally) judge(now moment, enough int) {
	r := &t.recent
	refused, worst := 0, Refusal{}
	for reason, total := range t.eachRefusal {
		if reason == localization.Repeated.String() || reason == refusedBeforeStart {
			continue
		}
		refusal := Refusal{reason, total - r.refusals[reason]}
		if refused += refusal.Count; worst.Reason == "" || commonestFirst(refusal, worst) < 0 {
			worst = refusal
		}
	}
	used := t.used() - r.used
	if refused+used < enough {
		if enough == fewestOutcomes {
			r.fault = Refusal{}
		}
		return
	}
	if r.fault, r.outcomes = (Refusal{}), refused+used; refused > used {
		r.fault = worst
	}
	r.judgedFrom, r.used = now, t.used()
	for reason, total := range t.eachRefusal {
		r.refusals[reason] = total
	}
}

// finish judges a sensor whose whole run was too short for a window.
func (t *tally) finish(now moment) {
	if t.closeWindows(now); t.messages > 0 && t.recent.outcomes == 0 {
		t.judge(now, fewestOutcomes)
	}
}
