package localization

import "time"

const (
	// maxGap is the longest silence of odometry whose motion is still recovered from its next pose.
	maxGap = time.Minute
	// maxEvents bounds the history. Readings beyond it are refused until time moves on.
	maxEvents = 1 << 14
	// maxSlack is the longest that the filter holds back a step which it could take.
	maxSlack = 150 * time.Millisecond
	// lookBack is how far before the oldest checkpoint a replayed event may read the tracks.
	lookBack = 3 * time.Second
)

// corrector is a sensor whose readings go through the history.
type corrector interface {
	correct(e *event)
	// refuse reports one verdict for all that an event holds.
	refuse(e *event, verdict Verdict)
}

// event is an entry of the history: a reading, or a command.
type event struct {
	stamp     Time
	source    corrector
	replayed  bool // its verdicts have been reported
	withheld  bool
	sightings Sightings
	fix       fix
}

// history holds events in stamp order, and feeds them to the filter.
type history struct {
	events      queue[event]
	fused       int  // how many of them the filter's state includes
	withholding bool // the measurement being added is withheld
	started     bool
	clock       Time          // the newest stamp of a motion reading
	slack       time.Duration // how late readings have recently been
	manual      bool          // the caller feeds in stamp order and calls advance, so nothing is ever rewound

	// continuousFromReckoned takes up what a rewind changes in the dead reckoning.
	continuousFromReckoned Pose
	rewoundFrom            core
	rewound                bool
}

// moveClock notes that the motion is known, or assumed, up to stamp.
func (f *filter) moveClock(stamp Time) {
	if f.started {
		f.clock = max(f.clock, stamp)
		return
	}
	f.started, f.clock = true, stamp
	f.core.now.time, f.core.now.lastAgreement = stamp-1, stamp
	f.witnesses.restart()
	f.takeCheckpoint()
	// What came before the first motion reading counts only if it is a command, or recent.
	waiting := f.events.count
	for range waiting {
		e := *f.events.at(0)
		*f.events.at(0) = event{}
		f.events.dropFirst()
		switch {
		case e.source == &f.watchdog:
			e.stamp = stamp
			*f.events.insert(f.events.count) = e
		case e.stamp < stamp.Add(-minPatience):
			e.source.refuse(&e, TooLate)
		case e.stamp.Sub(stamp) > seconds(f.config.History):
			e.source.refuse(&e, TooEarly)
		default:
			e.stamp = max(e.stamp, stamp)
			*f.events.insert(f.events.count) = e
		}
	}
}

// keepFrom is the oldest instant that a message may still change.
func (f *filter) keepFrom() Time {
	from := f.clock.Add(-seconds(f.config.History))
	if f.wheels != nil && f.clock.Sub(f.wheels.track.newest) < maxGap {
		return min(from, f.wheels.track.newest)
	}
	return from
}

func (f *filter) tooLate(stamp Time) bool {
	return f.started && !f.manual && (stamp < f.keepFrom() || stamp <= f.checkpoints.kept[0].time)
}

// enqueue opens an event at its place in the history. Where it returns nil, the verdict says why.
func (f *filter) enqueue(stamp Time, source corrector) (*event, Verdict) {
	if !f.started && f.events.count == maxEvents/16 { // nothing moves the clock yet: the oldest readings give way
		f.dropOldestReading()
	}
	switch {
	case f.tooLate(stamp):
		return nil, TooLate
	case f.started && !f.manual && stamp.Sub(f.clock) > seconds(f.config.History):
		return nil, TooEarly
	case f.events.count == maxEvents:
		return nil, Invalid
	}
	f.slack = max(f.slack-f.slack/16, min(f.clock.Sub(stamp), maxSlack))
	if f.started && !f.manual && (stamp < f.core.now.time || stamp <= f.checkpoints.kept[len(f.checkpoints.kept)-1].time) {
		f.rewind(stamp-1, false)
	}
	place := f.events.count
	for place > f.fused && f.events.at(place-1).stamp > stamp {
		place--
	}
	e := f.events.insert(place)
	e.stamp, e.source, e.replayed, e.withheld = stamp, source, false, f.withholding
	return e, Used
}

func (f *filter) dropOldestReading() {
	oldest := 0
	for oldest < f.events.count-1 && f.events.at(oldest).source == &f.watchdog {
		oldest++
	}
	e := f.events.at(oldest)
	e.source.refuse(e, TooLate)
	for ; oldest > 0; oldest-- {
		*f.events.at(oldest), *f.events.at(oldest - 1) = *f.events.at(oldest - 1), *f.events.at(oldest)
	}
	f.events.dropFirst()
}

// reopen rewinds the filter if it has passed an instant from which the motion has changed.
func (f *filter) reopen(from Time) {
	if f.core.now.time > from && !f.manual {
		f.rewind(from, true)
	}
}

func (f *filter) rewind(to Time, motionChanged bool) {
	if !f.rewound && !motionChanged {
		f.rewound, f.rewoundFrom = true, f.core.now
	}
	f.checkpoints.rewind(to)
	f.fillLayout()
	f.recent.fresh = false
	for f.fused > 0 && f.events.at(f.fused-1).stamp > f.core.now.time {
		f.fused--
	}
}

// horizon is the instant up to which every motion sensor that is not silent has reported.
func (f *filter) horizon() Time {
	horizon := f.clock
	for _, source := range f.sources {
		if t := &source.sensor().track; f.clock.Sub(t.newest) < t.patience {
			horizon = min(horizon, t.newest)
		}
	}
	return horizon
}

// advance fuses every event up to an instant, and moves the filter to the last whole step before it.
func (f *filter) advance(to Time) {
	if !f.started {
		return
	}
	if f.rewound {
		to = max(to, f.rewoundFrom.time)
	}
	for ; f.fused < f.events.count && f.events.at(f.fused).stamp <= to; f.fused++ {
		e := f.events.at(f.fused)
		f.propagate(e.stamp)
		e.source.correct(e)
		e.replayed, f.recent.fresh = true, false
	}
	// A reading that is a little late would undo a step taken at once.
	for to.Sub(f.core.now.time) >= f.stepLength()+f.slack {
		f.propagate(f.stepEnd(to))
	}
	if f.rewound {
		f.rewound, f.recent.fresh = false, false
		before := f.continuousFromReckoned.Compose(f.rewoundFrom.reckoning.pose)
		f.continuousFromReckoned = before.Compose(f.reckonedAt(f.rewoundFrom.time).Inverse())
	}
}

func (f *filter) reckonedAt(stamp Time) Pose {
	var g glance
	f.glance(f.core.now.time, stamp, forPose, &g)
	return f.core.now.reckoning.pose.Compose(g.moved.arc())
}

// takeCheckpoint saves the state if that is due, and forgets what no rewind can reach.
func (f *filter) takeCheckpoint() {
	oldest := f.core.now.time
	if !f.manual {
		f.checkpoints.take(f.core.now.time, f.keepFrom())
		oldest = f.checkpoints.kept[0].time
	}
	for f.fused > 0 && f.events.at(0).stamp <= oldest {
		f.events.dropFirst()
		f.fused--
	}
	for _, source := range f.sources {
		source.sensor().track.forget(oldest.Add(-lookBack))
	}
}
