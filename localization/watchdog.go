package localization

import (
	"math"
	"time"
)

const (
	// trackingTimeout is for how long after a correction the state is still Tracking.
	trackingTimeout = 3 * time.Second
	// lostTimeout is for how long several landmarks may contradict the pose, and none confirm it, before it is given up.
	lostTimeout = 3 * time.Second
	// Clues are kept once this share of recent readings is refused, and searched once that is.
	uneasyDiscord, troubledDiscord = 0.1, 0.5
)

// watchdog decides whether the filter has a pose. It gathers clues while there is none or it is in doubt, has them
// searched, and keeps a gate from locking the filter out.
type watchdog struct {
	filter *filter
	memory rewindable[watch]
	clues  rewindableList[clue]
	search search
	// firstFound is the start of the drive, reckoned back from the first pose that was found.
	firstFound fix
}

// watch is what the watchdog knows of the present pose. A new pose starts a new watch.
type watch struct {
	state   State   // Waiting, Lost, or DeadReckoning for any pose
	discord float64 // running share of readings that were refused
	given   givenPose
	gate    gateWatch

	why        finding // of the last search
	nextSearch Time
	foundAt    Time // 0 unless the pose came from a search

	disproved bool // the pose was contradicted or withdrawn, and says nothing of where the robot is
	contacted bool
	contact   reckoning // at the last correction
	contactAt Time

	// Trouble is having no pose to fuse with, or refusing most readings.
	troubled, forgot bool
	troubledSince    Time
}

func (w *watchdog) located() bool { return w.memory.now.state == DeadReckoning }

func (w *watchdog) state(now Time) State {
	m := &w.memory.now
	if w.located() && m.contacted && now.Sub(m.contactAt) < trackingTimeout {
		return Tracking
	}
	return m.state
}

// restart begins a new watch.
func (w *watchdog) restart(state State) {
	w.memory.now, w.clues.now = watch{state: state}, w.clues.now[:0]
}

func (w *watchdog) noteContact() {
	m, core := &w.memory.now, &w.filter.core.now
	m.contacted, m.contact, m.contactAt = true, core.reckoning, core.time
}

// round tallies the verdicts on one reading.
type round struct {
	fusable               bool
	before                Pose
	used, refused, strays int
}

func (w *watchdog) beginRound(fusable bool) round {
	m, f := &w.memory.now, w.filter
	if m.contacted {
		m.gate.noteDrift(f.core.now.reckoning.yawVariance - m.contact.yawVariance)
	} else {
		m.given.note(f)
	}
	return round{fusable: fusable, before: f.belief.pose()}
}

// vague reports whether the pose has had no correction since it was set, or few since a stretch of dead reckoning.
func (w *watchdog) vague() bool { return !w.memory.now.contacted || w.memory.now.gate.wary > 0 }

// hear takes the verdict on one sighting or fix.
func (w *watchdog) hear(r *round, o *observation, t *timing, verdict Verdict) {
	m := &w.memory.now
	switch verdict {
	case Used:
		r.used++
		m.given.bearOut(o)
	case Outlier:
		r.refused++
		m.gate.surprised, m.gate.surprise = true, o.landmark
	case Ambiguous:
		r.strays++
	case Unmatched:
		if !o.sighting.isPoint() || w.filter.survey != nil { // on a survey, strangers are expected
			return
		}
		r.strays++
	case Searching, Suspected:
	default:
		return
	}
	if !r.fusable || m.given.audited || m.discord > uneasyDiscord || r.refused > 0 {
		// Misread ids do not repeat, so only a refusal that does counts against the pose.
		if repeats := w.addClue(o, t, verdict == Used || verdict == Ambiguous); repeats && verdict == Outlier {
			m.gate.noteRefusal(o.landmark, w.filter.core.now.time)
		}
	}
}

// endRound acts on a reading's verdicts.
func (w *watchdog) endRound(r *round) {
	f, m := w.filter, &w.memory.now
	if r.used >= 3 { // however much clutter came with them
		r.strays = 0
	}
	if heard := r.used + r.refused + r.strays; heard > 0 {
		m.discord += 0.14 * math.Min(float64(heard), 3) * (float64(r.refused+r.strays)/float64(heard) - m.discord)
	}
	if r.used > 0 {
		w.noteContact()
		m.gate.noteCorrection()
		f.carryLever(r.before)
		f.witnesses.judge()
		w.judgeGivenPose()
	} else if r.refused > 0 && m.contacted {
		m.gate.allowForSlip(f, f.core.now.reckoning.travelled-m.contact.travelled)
	}
	if r.fusable && !m.given.audited && m.discord <= uneasyDiscord {
		w.clues.now = w.clues.now[:0]
	}
	if (!r.fusable || m.given.audited || m.discord > troubledDiscord) && f.core.now.time >= m.nextSearch {
		w.seek(r.fusable)
	}
	if f.survey == nil {
		w.giveUpIfHopeless(r.fusable)
	}
}

// giveUpIfHopeless drops a pose that stays contradicted, and then whatever was learnt, if that might be why none is found.
func (w *watchdog) giveUpIfHopeless(fusable bool) {
	f, m := w.filter, &w.memory.now
	now := f.core.now.time
	if fusable && m.discord <= troubledDiscord {
		m.troubled = false
	} else if !m.troubled && len(w.clues.now) > 0 {
		m.troubled, m.troubledSince = true, now
	}
	long := m.troubled && now.Sub(m.troubledSince) > 2*lostTimeout
	contradicted := m.gate.several && m.gate.refusals >= 4 && now.Sub(m.gate.firstRefusal) > lostTimeout
	baseless := !m.contacted && m.gate.refusals >= 3 // a given pose that nothing has borne out has no credit to lose
	switch {
	case w.located() && (contradicted || baseless || long && !fusable && len(w.clues.now) > 1):
		m.state, m.disproved, m.troubledSince = Lost, fusable, now.Add(-lostTimeout)
	case long && m.state == Lost && !m.forgot:
		m.forgot, w.clues.now = true, w.clues.now[:0]
		f.suspects.forgive()
		if f.forgetNoise(); m.why != tooFew {
			f.forget()
		}
	}
}
