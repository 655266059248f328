// Package ratelimit is the generic cell rate algorithm on integer nanoseconds, which may be stamps and may jump back.
package ratelimit

import "time"

// Limiter allows one event in each period on average, and a burst of them within its slack.
type Limiter struct {
	period, slack time.Duration
	started       bool
	due           int64 // ns: when the next event would come at the steady rate
}

// New returns a limiter that lets an event come early by up to slack.
func New(period, slack time.Duration) Limiter { return Limiter{period: period, slack: slack} }

// Allow reports whether an event may happen now, in nanoseconds, and counts it if so.
func (l *Limiter) Allow(now int64) bool {
	wait := time.Duration(l.due - now)
	switch {
	case !l.started || wait < 0 || wait > l.period+l.slack: // in the last case, time went back
		l.started, l.due = true, now
	case wait > l.slack:
		return false
	}
	l.due += int64(l.period)
	return true
}
