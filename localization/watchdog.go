package localization

import (
	"math"
	"time"

	"landmark_ekf/localization/kalman"
)

var (
	// trackingTimeout is for how long after a correction the state is still Tracking.
	trackingTimeout = 3 * time.Second
	// lostTimeout is for how long several landmarks may contradict the pose, and none confirm it, before it is given up.
	lostTimeout    = 3 * time.Second
	searchInterval = 200 * time.Millisecond
	slipYaw        = 0.15
	slipShare      = 0.3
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

type watch struct {
	state      State // Waiting, Lost, or DeadReckoning for any pose
	why        finding
	nextSearch Time

	// A given pose is audited until two landmarks, or a search, bear it out. Ranges or fixes alone would bend to a wrong one.
	audited   bool
	given     givenPose
	witness   int // one more than the index of the last landmark that fitted
	contacted bool
	contact   reckoning // at the last correction
	contactAt Time

	// Trouble is having no pose to fuse with, or refusing most readings.
	troubled, forgot bool
	troubledSince    Time
	slipped          bool
	wary             int     // readings for which the gates stay wide
	discord          float64 // running share of readings that were refused
	// The refusals since the last correction.
	refusals, refuser int
	several           bool
	surprise          int // one more than the index of the last landmark refused
	firstRefusal      Time
	loosened          float64 // share of the allowance for slip that has been added
}

func (w *watchdog) located() bool { return w.memory.now.state == DeadReckoning }

func (w *watchdog) state(now Time) State {
	m := &w.memory.now
	if w.located() && m.contacted && now.Sub(m.contactAt) < trackingTimeout {
		return Tracking
	}
	return m.state
}

// round tallies the verdicts on one reading.
type round struct {
	fusable               bool
	before                Pose
	used, refused, strays int
}

func (w *watchdog) beginRound(fusable bool) round {
	if m, b, now := &w.memory.now, &w.filter.belief, &w.filter.core.now; !m.contacted {
		m.given = givenPose{m.audited, now.time, b.pose(), now.reckoning, max(b.variance(stateX), b.variance(stateY)), b.variance(stateYaw)}
	} else if now.reckoning.yawVariance-m.contact.yawVariance > square(lenientYaw) {
		m.wary = int(waryRounds)
	}
	return round{fusable: fusable, before: w.filter.belief.pose()}
}

// vague reports whether the pose has had no correction since it was set, or few since a stretch of dead reckoning.
func (w *watchdog) vague() bool { return !w.memory.now.contacted || w.memory.now.wary > 0 }

// leniency scales the gate. After a stretch of dead reckoning, whose errors have heavier tails than any sensor's, a surprise
// may be the truth or a misread id: it is refused once, and believed when it comes again.
func (w *watchdog) leniency(landmark int) float64 {
	if m := &w.memory.now; m.wary > 0 && (m.refusals > 0 || m.surprise == landmark+1) {
		return lenientGate
	}
	return 1
}

// hear takes the verdict on one sighting or fix.
func (w *watchdog) hear(r *round, o *observation, t *timing, verdict Verdict) {
	m := &w.memory.now
	fits := verdict == Used
	switch verdict {
	case Used:
		r.used++
	case Outlier:
		r.refused++
		m.surprise = o.landmark + 1
	case Ambiguous: // it fits the pose, but confirms nothing
		fits = true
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
	if verdict == Used && (o.sighting.isPoint() || o.fix.hasYaw) {
		m.audited = m.audited && o.sighting.isPoint() && (m.witness == 0 || m.witness == o.landmark+1)
		m.witness = o.landmark + 1
	}
	if !r.fusable || m.audited || m.discord > 0.1 || r.refused > 0 {
		// Misread ids do not repeat, so only a refusal that does counts against the pose.
		if w.addClue(o, t, fits) && verdict == Outlier {
			m.several = m.several || m.refusals > 0 && m.refuser != o.landmark
			if m.refuser = o.landmark; m.refusals == 0 {
				m.firstRefusal = w.filter.core.now.time
			}
			m.refusals++
		}
	}
}

// endRound acts on a reading's verdicts.
func (w *watchdog) endRound(r *round) {
	f, m := w.filter, &w.memory.now
	now := f.core.now.time
	if r.used >= 3 { // however much clutter came with them
		r.strays = 0
	}
	if heard := r.used + r.refused + r.strays; heard > 0 {
		m.discord += (1 - math.Pow(0.85, float64(min(heard, 3)))) * (float64(r.refused+r.strays)/float64(heard) - m.discord)
	}
	if r.used > 0 {
		m.contacted, m.contact, m.contactAt = true, f.core.now.reckoning, now
		m.refusals, m.several, m.surprise, m.loosened, m.wary = 0, false, 0, 0, max(m.wary-1, 0)
		m.slipped = m.slipped && m.wary > 0
		f.carryLever(r.before)
		f.witnesses.judge()
		w.judgeGivenPose()
	} else if r.refused > 0 && m.refuser >= 0 {
		w.allowForSlip()
	}
	if r.fusable && !m.audited && m.discord <= 0.1 {
		w.clues.now = w.clues.now[:0]
	}
	if (!r.fusable || m.audited || m.discord > 0.5) && now >= m.nextSearch {
		w.seek(r.fusable)
	}
	// A given pose that nothing has borne out yet has no credit to lose.
	overturned := m.several && m.refusals >= 4 && now.Sub(m.firstRefusal) > lostTimeout || !m.contacted && m.refusals >= 3
	if r.fusable && m.discord <= 0.5 {
		m.troubled = false
	} else if !m.troubled && len(w.clues.now) > 0 {
		m.troubled, m.troubledSince = true, now
	}
	long := m.troubled && now.Sub(m.troubledSince) > 2*lostTimeout
	if w.located() && (overturned || long && !r.fusable && len(w.clues.now) > 1) && f.survey == nil {
		m.state, m.troubledSince = Lost, now.Add(-lostTimeout)
	} else if long && m.state == Lost && !m.forgot && f.survey == nil {
		// The search may be failing because bad data bent what was learnt.
		m.forgot, w.clues.now = true, w.clues.now[:0]
		f.suspects.forgive()
		if f.forgetNoise(); m.why != tooFew {
			f.forget()
		}
	}
}

// probation is for how long after its first correction a given pose is still judged, once nothing else doubts it.
const probation = 3 * time.Second

// givenPose is a pose that was set from outside, as it stood before its first correction.
type givenPose struct {
	judged                        bool
	since                         Time
	pose                          Pose
	from                          reckoning
	positionVariance, yawVariance float64
}

// judgeGivenPose watches the corrections to a given pose. If they go far beyond the doubt that came with it, it was wrong,
// and must not be left to tug at the estimate or to pass for noise and calibration.
func (w *watchdog) judgeGivenPose() {
	f, m := w.filter, &w.memory.now
	given, now := &m.given, &f.core.now
	if given.judged = given.judged && (m.audited || now.time.Sub(given.since) < probation); !given.judged {
		return
	}
	driven := given.from.pose.Between(now.reckoning.pose)
	miss := given.pose.Compose(driven).Between(f.belief.pose())
	positionDrift, yawDrift := now.reckoning.driftSince(&given.from)
	positionDrift += given.yawVariance * (square(driven.X) + square(driven.Y))
	position, yaw := square(miss.X)+square(miss.Y), square(miss.Yaw)
	if position/(given.positionVariance+positionDrift)+yaw/(given.yawVariance+yawDrift) < 14 {
		return
	}
	given.judged = false
	f.forget()
	for state, variance := range [...]float64{position, position, yaw} {
		*f.belief.at(state, state) += variance
	}
	if m.audited {
		m.state, m.audited = Lost, false
	}
}

// allowForSlip widens the pose's covariance while everything is refused, as far as a slip since the last correction
// could explain. Otherwise one slip with a single landmark in view would shut the gate for good.
func (w *watchdog) allowForSlip() {
	f, m := w.filter, &w.memory.now
	now, reckoning := f.core.now.time, &f.core.now.reckoning
	if m.refusals < 2 || !m.contacted {
		return
	}
	share := min(square(now.secondsSince(m.firstRefusal)/2), 1)
	added := share - m.loosened
	m.loosened = share
	travelled := reckoning.travelled - m.contact.travelled
	sin, cos := math.Sincos(f.value(stateYaw))
	var slip square3
	addOuter(&slip, square(slipShare*min(travelled, 3)), [maxRows]float64{cos, sin, 0})
	addOuter(&slip, square(slipYaw), [maxRows]float64{-sin * min(travelled, 3) / 2, cos * min(travelled, 3) / 2, 1})
	addOuter(&slip, square(slipYaw), [maxRows]float64{2: 1})
	for i := range poseStates {
		for j := range i + 1 {
			*f.belief.at(i, j) += added * slip[i][j]
		}
	}
}

// seek searches for a pose that explains the clues, and takes it if it is the only one and plainly beats the filter's.
func (w *watchdog) seek(havePose bool) {
	f, m := w.filter, &w.memory.now
	now := f.core.now.time
	w.dropStaleClues(havePose && !m.audited)
	found := w.search.run(f, w.clues.now)
	// A large map is searched less often, so that searching takes a small and fixed share of the time.
	effort := time.Duration(w.search.work) * time.Microsecond
	m.why, m.nextSearch = found.finding, now.Add(max(searchInterval, 5*effort, min(40*effort, 2*time.Second)))
	if havePose && m.audited && found.finding == unique {
		if m.audited = false; w.bearsOut(&found) {
			return
		}
		f.forget()
	} else if havePose && (found.finding != unique || w.state(now) == Tracking || !w.sharpens(&found)) {
		agreed := 0.0
		for i := range w.clues.now {
			if c := &w.clues.now[i]; c.agreed {
				agreed += c.weight()
			}
		}
		if found.support < agreed+1.5 || found.support < 2*agreed {
			return
		}
	}
	switch found.finding {
	case unique:
		w.noteStart(&found)
		if m.state != Waiting && f.survey == nil {
			f.reconsider()
		}
		f.seat(found.pose, found.covariance)
		w.search.tieToCalibration(f)
		m.contacted, m.contact, m.contactAt = true, f.core.now.reckoning, now
	case several:
		if w.located() && havePose {
			m.state = Lost
		}
	case contradictory:
		w.clues.now = append(w.clues.now[:0], w.clues.now[min(1, len(w.clues.now)):]...)
	}
}

// sharpens reports whether a pose that was found is the filter's own, but much surer.
func (w *watchdog) sharpens(found *searchResult) bool {
	b := &w.filter.belief
	return 4*(found.covariance[0][0]+found.covariance[1][1]) < b.variance(stateX)+b.variance(stateY) && w.bearsOut(found)
}

// bearsOut reports whether a pose that was found is the filter's own.
func (w *watchdog) bearsOut(found *searchResult) bool {
	own := w.filter.belief.poseBelief()
	pose := w.filter.belief.pose()
	miss := reduced{
		rows: poseStates, byPose: square3{{1}, {1: 1}, {2: 1}},
		innovation: [maxRows]float64{found.pose.X - pose.X, found.pose.Y - pose.Y, kalman.WrapAngle(found.pose.Yaw - pose.Yaw)},
		own:        [maxRows]float64{found.covariance[0][0], found.covariance[1][1], found.covariance[2][2]},
	}
	nis, _ := own.absorb(&miss)
	return nis < 14
}

func (w *watchdog) noteStart(found *searchResult) {
	if w.firstFound.hasPosition {
		return
	}
	now := &w.filter.core.now.reckoning
	position, yaw := now.driftSince(&reckoning{})
	yaw += found.covariance[2][2]
	position += found.covariance[0][0] + found.covariance[1][1] + yaw*(square(now.pose.X)+square(now.pose.Y))
	if yaw < square(maxLinearYaw/2) { // else the drive until then is too vague to smooth
		w.firstFound = fix{hasPosition: true, pose: found.pose.Compose(now.pose.Inverse()), covariance: square3{{4 * position}, {1: 4 * position}, {2: 2 * yaw}}}
	}
}

// seat puts the robot at a pose that owes nothing to the belief.
func (f *filter) seat(pose Pose, covariance square3) {
	for i, mean := range [...]float64{pose.X, pose.Y, pose.Yaw} {
		f.belief.reset(i, mean, 0)
	}
	for i := range poseStates {
		for j := range i + 1 {
			*f.belief.at(i, j) = covariance[i][j]
		}
	}
	w := &f.watchdog
	w.memory.now, w.clues.now = watch{state: DeadReckoning}, w.clues.now[:0]
	f.witnesses.restart()
	f.suspects.forgive()
}

// command queues a new pose, or with nil a search, at the clock. It goes through the history so that a rewind keeps it.
func (f *filter) command(stamp Time, x fix) {
	if e, _ := f.enqueue(stamp, &f.watchdog); e != nil {
		e.fix = x
	}
}

func (w *watchdog) correct(e *event) {
	if e.fix.hasPosition {
		f := w.filter
		f.seat(e.fix.pose.Compose(Pose{Yaw: f.value(f.slip)}), e.fix.covariance)
		h := &f.scratch.sparse
		h.clear(1)
		h.add(f.slip, [maxRows]float64{1})
		f.belief.shear(stateYaw, h)
		w.memory.now.audited = f.global && f.survey == nil
		return
	}
	state := Lost
	if w.memory.now.state == Waiting {
		state = Waiting
	}
	w.memory.now, w.clues.now = watch{state: state}, w.clues.now[:0]
}

func (w *watchdog) refuse(*event, Verdict) {}

// setPose queues a pose given from outside.
func (f *filter) setPose(pose Pose, covariance Covariance) {
	defaults := [poseStates]float64{f.config.InitialSigmaXY, f.config.InitialSigmaXY, f.config.InitialSigmaYaw}
	stated := square3(covariance)
	for i, sigma := range defaults {
		if stated[i][i] == 0 {
			stated[i][i] = sigma * sigma
		}
	}
	if _, ok := cholesky(&stated, poseStates); !ok || !within(maxVariance, stated[0][0], stated[1][1], stated[2][2]) {
		stated = square3{{square(defaults[0])}, {1: square(defaults[1])}, {2: square(defaults[2])}}
	}
	f.command(f.clock, fix{hasPosition: true, pose: Pose{}.Compose(pose), covariance: stated})
}

// startFrom adopts the frame of the first odometry reading. Without a global sensor or a given pose, that is the frame of every pose.
func (f *filter) startFrom(stamp Time, r *Odometry) {
	var pose Pose
	if r.HasPose {
		pose = Pose{}.Compose(r.Pose)
	}
	f.continuousFromReckoned, f.recent.fresh = pose.Compose(f.core.now.reckoning.pose.Inverse()), false
	if f.global || f.config.InitialPose != nil || f.watchdog.located() {
		return
	}
	covariance := square3{{1e-8}, {1: 1e-8}, {2: 1e-8}}
	if f.hasCompass {
		covariance[stateYaw][stateYaw] = square(math.Pi)
	}
	if f.started {
		stamp = max(stamp, f.core.now.time)
	}
	f.command(stamp, fix{hasPosition: true, pose: pose, covariance: covariance})
}
