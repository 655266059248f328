package engine

import (
	"time"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/ring"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/reading"
)

const (
	// maxEvents bounds the history. Readings beyond it are refused until time moves on.
	maxEvents = 1 << 14
	// maxSlack is the longest that a step which could be taken is held back.
	maxSlack = 150 * time.Millisecond
	// lookBack is how far before the oldest checkpoint an event may read the motion.
	lookBack = (motion.MaxDelay + 1) * time.Second
	// maxStamp keeps sums and differences of stamps inside an int64: it is the year 2116.
	maxStamp = 1 << 62
)

func validStamp(stamp geometry.Time) bool { return stamp > -maxStamp/2 && stamp < maxStamp }

type eventKind uint8

// Commands go through the history like readings, so that a rewind keeps them.
const (
	correction eventKind = iota
	setPose              // to that of the event's fix
	relocalize
)

type event struct {
	filter.Correction
	kind     eventKind
	reported bool
}

// history holds events in stamp order.
type history struct {
	events  ring.Queue[event]
	fused   int // how many of them the state includes
	started bool
	clock   geometry.Time
	slack   time.Duration // how late readings have recently been
	longest int           // capacity given to each event's list of sightings
}

// MoveClock notes that the motion is known, or assumed, up to stamp.
func (e *Engine) MoveClock(stamp geometry.Time) {
	switch {
	case !validStamp(stamp):
	case e.started:
		e.clock = max(e.clock, stamp)
	default:
		e.start(stamp)
	}
}

// start sets the clock. Of what came before, only commands and recent readings count.
func (e *Engine) start(stamp geometry.Time) {
	e.started, e.clock = true, stamp
	for f := range e.state.Filters {
		f.Motion.Start(&f.Belief, stamp)
	}
	e.takeCheckpoint()
	for range e.events.Len() {
		waiting := *e.events.At(0)
		*e.events.At(0) = event{}
		e.events.DropFirst()
		switch {
		case waiting.kind != correction:
			waiting.Stamp = stamp
			*e.events.Insert(e.events.Len()) = waiting
		case waiting.Stamp < stamp.Add(-motion.MinTimeout):
			e.refuse(&waiting, reading.TooLate)
		case waiting.Stamp.Sub(stamp) > e.span():
			e.refuse(&waiting, reading.TooEarly)
		default:
			waiting.Stamp = max(waiting.Stamp, stamp)
			*e.events.Insert(e.events.Len()) = waiting
		}
	}
}

func (e *Engine) span() time.Duration { return geometry.Seconds(e.config.History) }

// rewinds reports whether readings may come out of order from now on.
func (e *Engine) rewinds() bool { return e.started && !e.options.InOrder }

// keepFrom is the oldest instant that a message may still change.
func (e *Engine) keepFrom() geometry.Time {
	from := e.clock.Add(-e.span())
	if e.wheels != nil && e.clock.Sub(e.wheels.Newest()) < motion.MaxGap {
		return min(from, e.wheels.Newest())
	}
	return from
}

func (e *Engine) tooLate(stamp geometry.Time) bool {
	return e.rewinds() && (stamp < e.keepFrom() || stamp <= e.checkpoints.oldest())
}

// enqueue opens an event at its place in the history. Where it returns nil, the verdict says why.
func (e *Engine) enqueue(stamp geometry.Time, kind eventKind) (*event, reading.Verdict) {
	if !e.started && e.events.Len() == maxEvents/16 { // nothing moves the clock yet, so the oldest readings give way
		e.dropOldestReading()
	}
	switch {
	case e.tooLate(stamp):
		return nil, reading.TooLate
	case e.rewinds() && stamp.Sub(e.clock) > e.span():
		return nil, reading.TooEarly
	case e.events.Len() == maxEvents:
		return nil, reading.Invalid
	}
	e.slack = max(e.slack-e.slack/16, min(e.clock.Sub(stamp), maxSlack))
	if e.rewinds() && (stamp < e.now() || stamp <= e.checkpoints.newest()) {
		e.continuous.hold(e.state.Filter())
		e.rewind(stamp - 1)
	}
	place := e.events.Len()
	for place > e.fused && e.events.At(place-1).Stamp > stamp {
		place--
	}
	opened := e.events.Insert(place)
	opened.Stamp, opened.kind, opened.reported = stamp, kind, false
	if opened.Ahead = 0; e.rewinds() {
		opened.Ahead = stamp.SecondsSince(e.clock)
	}
	return opened, reading.Used
}

func (e *Engine) dropOldestReading() {
	oldest := 0
	for oldest < e.events.Len()-1 && e.events.At(oldest).kind != correction {
		oldest++
	}
	e.refuse(e.events.At(oldest), reading.TooLate)
	e.events.Delete(oldest)
}

// rewind takes the state back to an instant, or to before it.
func (e *Engine) rewind(to geometry.Time) {
	e.checkpoints.restore(e.state, to)
	e.retuneNoise() // the checkpoint may be older than a change of parameters
	for e.fused > 0 && e.events.At(e.fused-1).Stamp > e.now() {
		e.fused--
	}
}

// takeCheckpoint saves the state if that is due, and forgets what no rewind can reach.
func (e *Engine) takeCheckpoint() {
	oldest := e.now()
	if !e.options.InOrder {
		e.checkpoints.take(e.state, oldest, e.keepFrom())
		oldest = e.checkpoints.oldest()
	}
	for e.fused > 0 && e.events.At(0).Stamp <= oldest {
		e.events.DropFirst()
		e.fused--
	}
	e.inputs.Forget(oldest.Add(-lookBack))
}

// forbidRewinds makes the state as it stands the oldest that a rewind can reach.
func (e *Engine) forbidRewinds() {
	if e.rewinds() {
		e.checkpoints.clear()
		e.takeCheckpoint()
	}
}
