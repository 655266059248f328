package integrity

import (
	"math"
	"time"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/noise"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/relocalization"
	"landmark_ekf/localization/sensor"
)

const (
	// lostTimeout is for how long several landmarks may contradict the pose, and none confirm it, before it is given up.
	lostTimeout = 3 * time.Second
	// Observations are kept once this share of recent readings is refused, and searched once that is.
	keepRate, searchRate = 0.1, 0.5
	// stepTimeout is for how long fixes must be refused before the disagreement counts as a step, and not as a blunder.
	stepTimeout = 1500 * time.Millisecond
)

// watchdog is the filter's monitor: a set of rules.
type watchdog struct {
	shared *shared
	watch
	window       relocalization.Window
	suspects     suspects
	forgotBentAt geometry.Time

	// Of the current reading.
	heading, fusable      bool
	used, refused, strays int
	test                  *filter.Test
}

type shared struct {
	Options
	search relocalization.Search
}

// watch is what the watchdog knows of the present pose. A new pose starts a new watch.
type watch struct {
	state         State   // Waiting, Lost, or DeadReckoning for any pose
	rejectionRate float64 // running share of readings that were refused
	given         givenPose
	gate          gateWatch
	fixRefusals   [8]refusals // by sensor, modulo their number

	why        relocalization.Finding
	nextSearch geometry.Time
	foundAt    geometry.Time // 0 unless the pose came from a search

	disproved bool // the pose was contradicted or withdrawn, and says nothing of where the robot is
	contacted bool
	contact   motion.Reckoning // at the last correction
	contactAt geometry.Time

	// Trouble is having no pose to fuse with, or refusing most readings.
	troubled, forgot bool
	troubledSince    geometry.Time
}

type refusals struct {
	count int
	first geometry.Time
}

func (w *watchdog) Located() bool { return w.state == DeadReckoning }

func (w *watchdog) restart(state State) {
	w.watch = watch{state: state}
	w.window.Clear()
}

func (w *watchdog) noteContact(f *filter.Filter) {
	w.contacted, w.contact, w.contactAt = true, *f.Motion.Reckoning(), f.Time()
}

func (w *watchdog) Begin(f *filter.Filter, linear bool) filter.Trust {
	if w.contacted {
		w.gate.noteDrift(f.Motion.Reckoning().YawNoiseSince(&w.contact))
	} else {
		w.given.note(f)
	}
	w.fusable, w.used, w.refused, w.strays = w.Located() && (linear || w.shared.IncompleteMap), 0, 0, 0
	return filter.Trust{Fuse: w.fusable, Vague: !w.contacted || w.gate.wary > 0}
}

func (w *watchdog) Judge(f *filter.Filter, t *filter.Test) filter.Decision {
	if w.test = t; !t.IsFix() && !w.shared.IncompleteMap && w.suspected(f, t) {
		return filter.Decision{Verdict: reading.Suspected}
	}
	if !(t.NIS < t.Gate*w.gate.leniency(t.Landmark)) {
		return filter.Decision{Verdict: reading.Outlier}
	}
	return filter.Decision{Verdict: reading.Used, Consider: w.gate.followsSlip(t.NIS / float64(t.Measurement.H.Rows))}
}

func (w *watchdog) Note(f *filter.Filter, o *sensor.Observation, t *motion.Timing, verdict reading.Verdict) {
	if o.IsFix() {
		w.noteFix(f, o, verdict)
	}
	if w.heading && w.fusable { // a compass alone neither confirms the pose nor overturns it
		return
	}
	switch verdict {
	case reading.Used:
		w.used++
		w.given.bearOut(o)
	case reading.Outlier:
		w.refused++
		w.gate.surprised, w.gate.surprise = true, o.Landmark
	case reading.Ambiguous:
		w.strays++
	case reading.Unmatched:
		if !o.Sighting.IsPoint() || w.shared.IncompleteMap {
			return
		}
		w.strays++
	case reading.Searching, reading.Suspected:
	default:
		return
	}
	if !w.fusable || w.given.audited || w.rejectionRate > keepRate || w.refused > 0 {
		// Misread ids do not repeat, so only a refusal that does counts against the pose.
		if repeats := w.window.Add(f, o, t, verdict == reading.Used || verdict == reading.Ambiguous); repeats && verdict == reading.Outlier {
			w.gate.noteRefusal(o.Landmark, f.Time())
		}
	}
}

// noteFix opens the gate to a step in the fixes. The robot may have slipped or the source may have jumped, so both are widened.
func (w *watchdog) noteFix(f *filter.Filter, o *sensor.Observation, verdict reading.Verdict) {
	r := &w.fixRefusals[o.Sensor%len(w.fixRefusals)]
	if verdict == reading.Used {
		r.count = 0
	}
	if verdict != reading.Outlier {
		return
	}
	if r.count++; r.count == 1 {
		r.first = f.Time()
	}
	if r.count < 3 || f.Time().Sub(r.first) < stepTimeout || math.IsInf(w.test.NIS, 1) {
		return
	}
	first, end := o.Fix.Rows()
	for row := range end - first {
		f.Belief.AddCovariance(first+row, first+row, num.Square(w.test.Y[row]))
	}
	if o.Fix.HasPosition {
		f.FixSensor(o.Sensor).AllowStep(&f.Belief, w.test.Measurement, w.test.Y)
	}
	r.count = 0
	f.Belief.Reopen() // the fixes before the step were trusted too much as well
}

func (w *watchdog) End(f *filter.Filter) {
	if w.heading && w.fusable {
		return
	}
	if w.used >= 3 { // however much clutter came with them
		w.strays = 0
	}
	if heard := w.used + w.refused + w.strays; heard > 0 {
		w.rejectionRate += 0.14 * math.Min(float64(heard), 3) * (float64(w.refused+w.strays)/float64(heard) - w.rejectionRate)
	}
	if w.used > 0 {
		w.noteContact(f)
		w.gate.noteCorrection()
		w.judgeGivenPose(f)
	} else if w.refused > 0 && w.contacted {
		w.gate.allowForSlip(f, f.Motion.Reckoning().Travelled-w.contact.Travelled)
	}
	if w.fusable && !w.given.audited && w.rejectionRate <= keepRate {
		w.window.Clear()
	}
	if (!w.fusable || w.given.audited || w.rejectionRate > searchRate) && f.Time() >= w.nextSearch {
		w.relocalize(f, w.fusable)
	}
	if !w.shared.IncompleteMap {
		w.giveUpIfHopeless(f)
	}
}

// giveUpIfHopeless drops a pose that stays contradicted, and then whatever was learnt, if that might be why none is found.
func (w *watchdog) giveUpIfHopeless(f *filter.Filter) {
	now := f.Time()
	if w.fusable && w.rejectionRate <= searchRate {
		w.troubled = false
	} else if !w.troubled && w.window.Len() > 0 {
		w.troubled, w.troubledSince = true, now
	}
	long := w.troubled && now.Sub(w.troubledSince) > 2*lostTimeout
	contradicted := w.gate.several && w.gate.refusals >= 4 && now.Sub(w.gate.firstRefusal) > lostTimeout
	baseless := !w.contacted && w.gate.refusals >= 3 // a given pose that nothing has borne out has no credit to lose
	switch {
	case w.Located() && (contradicted || baseless || long && !w.fusable && w.window.Len() > 1):
		w.state, w.disproved, w.troubledSince = Lost, w.fusable, now.Add(-lostTimeout)
	case long && w.state == Lost && !w.forgot:
		w.forgot = true
		w.window.Clear()
		w.suspects.forgive()
		if f.Belief.Noise.Restart(); w.why != relocalization.TooFew {
			f.Belief.Forget()
		}
	}
}

// EachSecond forgets a calibration that is far outside its priors as a whole, and still leaves a sensor noisier than its
// parameters say. A robot that really is so odd learns it again, and is then left alone.
func (w *watchdog) EachSecond(f *filter.Filter) {
	const bent, plausible = 55, 25
	strain := f.Belief.Strain()
	if strain < plausible && f.Time().Sub(w.forgotBentAt) > 5*time.Minute {
		w.forgotBentAt = 0
	}
	if c := f.Config(); strain > bent && w.forgotBentAt == 0 && f.Belief.Noise.AnyAbove(noise.White, 2) {
		w.forgotBentAt = f.Time()
		f.Belief.Forget()
		f.Belief.AddPoseNoise(mat3.Diagonal(num.Square(c.InitialSigmaXY), num.Square(c.InitialSigmaXY), num.Square(c.InitialSigmaYaw)))
	}
}
