package clock

import "time"

const (
	// Each stamp that several messages share adds batchGain to a score, and each other stamp takes 1 from it.
	// So one stray repeat delays nothing, and a driver that batches every other stamp is waited for.
	batchGain, batchRule, maxBatchScore = 2, 3, 8
	// batchMargin is how long to wait beyond the time over which batches usually arrive.
	batchMargin = 5 * time.Millisecond
)

// Batch follows the messages that share the master's newest stamp, as from a driver that stamps a whole buffer at once
// or reads a coarse clock. Where that is the rule, the pose of a stamp waits for the last of them.
type Batch struct {
	clock *Clock

	stamp       Time
	shared      bool    // the master has sent the stamp more than once
	first, last Instant // arrivals
	open        bool    // its pose waits

	score  int
	spread time.Duration // from first to last in recent batches: a maximum that decays
}

// NewBatch returns a follower that has seen no batch.
func NewBatch(c *Clock) *Batch { return &Batch{clock: c} }

// Add takes a stamp of the master, and reports whether the pose must wait.
func (b *Batch) Add(stamp Time) (wait bool) {
	switch now := b.clock.Now(); {
	case stamp == b.stamp:
		b.shared, b.last = true, now
	case stamp > b.stamp:
		if b.shared {
			b.score, b.spread = min(b.score+batchGain, maxBatchScore), max(b.last.Sub(b.first), b.spread*7/8)
		} else {
			b.score = max(b.score-1, 0)
		}
		b.stamp, b.shared, b.first, b.last, b.open = stamp, false, now, now, b.score >= batchRule
	}
	return b.open
}

// Stamp returns the master's newest stamp.
func (b *Batch) Stamp() Time { return b.stamp }

// UntilComplete returns the time until the waiting pose is due, or Never.
func (b *Batch) UntilComplete() time.Duration {
	if !b.open {
		return Never
	}
	return max(b.spread*3/2-b.clock.Since(b.first), -b.clock.Since(b.last)) + batchMargin
}

// Close ends the wait, and reports whether a pose was waiting.
func (b *Batch) Close() (waited bool) {
	waited, b.open = b.open, false
	return waited
}

// Forget drops the stamp and its waiting pose. What is known of the driver's habits stays.
func (b *Batch) Forget() { b.stamp, b.shared, b.open = 0, false, false }
