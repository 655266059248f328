package geometry

import "time"

// Time is a message stamp in nanoseconds.
type Time int64

// Add returns the stamp that lies d after t.
func (t Time) Add(d time.Duration) Time { return t + Time(d) }

// Sub returns the interval from earlier to t.
func (t Time) Sub(earlier Time) time.Duration { return time.Duration(t - earlier) }

// SecondsSince returns the interval from earlier to t, in seconds.
func (t Time) SecondsSince(earlier Time) float64 { return float64(t-earlier) * 1e-9 }

// Seconds converts seconds to a duration.
func Seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
