package node

import "time"

// limiter lets one thing pass in each period on average, and a bunch of them within its slack.
type limiter struct {
	period, slack time.Duration
	started       bool
	due           int64 // ns
}

// newRateLimiter has enough slack that stamps which jitter or bunch are not taken for too high a rate.
func newRateLimiter(hertz float64) limiter {
	period := seconds(1 / hertz)
	return limiter{period: period, slack: max(period/2, 50*time.Millisecond)}
}

func (l *limiter) allow(now int64) bool {
	wait := time.Duration(l.due - now)
	switch {
	case !l.started || wait < 0 || wait > l.period+l.slack: // the last: time went back
		l.started, l.due = true, now
	case wait > l.slack:
		return false
	}
	l.due += int64(l.period)
	return true
}
