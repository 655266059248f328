package node

import (
	"fmt"
	"time"
)

// subject is what a line is about. There are only so many: the detail never comes from a message.
type subject struct {
	code   Code
	sensor int
	detail string
}

// How often a subject may be logged: a first bunch, and then one line in each period.
var (
	rarely    = limiter{period: time.Hour}
	sometimes = limiter{period: time.Minute, slack: 5 * time.Minute}
	often     = limiter{period: time.Second, slack: 10 * time.Second}
)

// journal keeps the log from being flooded.
type journal struct {
	limiters       map[subject]*limiter
	open, previous []subject // the problems of the last two reports
}

func (n *Node) mayLog(about subject, pace limiter) bool {
	l := n.journal.limiters[about]
	if l == nil {
		l = new(limiter)
		*l = pace
		n.journal.limiters[about] = l
	}
	return l.allow(int64(n.clock.real))
}

func (n *Node) log(notice Notice) {
	if n.options.Log != nil {
		n.options.Log(notice)
	}
}

func (n *Node) logf(level Level, code Code, format string, args ...any) {
	n.log(Notice{level, code, NoSensor, fmt.Sprintf(format, args...)})
}

// span writes an interval as a person would.
func span(d time.Duration) string {
	const day, year = 24 * time.Hour, 8766 * time.Hour
	switch d = d.Abs(); {
	case d >= 2*year:
		return fmt.Sprintf("%.1f years", float64(d)/float64(year))
	case d >= 2*day:
		return fmt.Sprintf("%.1f days", float64(d)/float64(day))
	case d >= 2*time.Hour:
		return fmt.Sprintf("%.1f h", d.Hours())
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

// direction writes an interval into the format for its sign.
func direction(d time.Duration, ahead, behind string) string {
	if d < 0 {
		return fmt.Sprintf(behind, span(d))
	}
	return fmt.Sprintf(ahead, span(d))
}
