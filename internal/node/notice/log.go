package notice

import (
	"fmt"
	"time"

	"landmark_ekf/internal/node/clock"
	"landmark_ekf/internal/node/ratelimit"
)

// Subject is what a line is about. Each has its own rate limit, so Detail must come from a bounded set, never from a message.
type Subject struct {
	Code   Code
	Sensor int
	Detail string
}

// About returns a subject that concerns no one sensor.
func About(code Code, detail string) Subject { return Subject{code, NoSensor, detail} }

// Pace is how often a subject may be logged.
type Pace struct{ period, slack time.Duration }

// The paces.
var (
	Rarely    = Pace{time.Hour, 0}                  // once an hour
	Sometimes = Pace{time.Minute, 5 * time.Minute}  // six lines, and then one a minute
	Often     = Pace{time.Second, 10 * time.Second} // eleven lines, and then one a second
)

// Log passes notices to the driver.
type Log struct {
	write    func(Notice)
	clock    *clock.Clock
	limiters map[Subject]*ratelimit.Limiter
}

// NewLog returns a log that calls write, which may be nil.
func NewLog(write func(Notice), c *clock.Clock) *Log {
	return &Log{write, c, map[Subject]*ratelimit.Limiter{}}
}

// Enabled reports whether anyone reads the log.
func (l *Log) Enabled() bool { return l.write != nil }

// Allows reports whether a line about a subject may be written now, and counts it if so.
// It is separate from Write so that a suppressed line is never formatted.
func (l *Log) Allows(subject Subject, pace Pace) bool {
	limiter := l.limiters[subject]
	if limiter == nil {
		limiter = new(ratelimit.New(pace.period, pace.slack))
		l.limiters[subject] = limiter
	}
	return limiter.Allow(int64(l.clock.Uptime()))
}

// Write logs a notice, with no rate limit.
func (l *Log) Write(n Notice) {
	if l.write != nil {
		l.write(n)
	}
}

// Printf writes a notice that concerns no one sensor.
func (l *Log) Printf(level Level, code Code, format string, args ...any) {
	l.Write(Notice{level, code, NoSensor, fmt.Sprintf(format, args...)})
}
