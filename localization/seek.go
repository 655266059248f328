package localization

import (
	"time"

	"landmark_ekf/localization/kalman"
)

const (
	searchInterval = 200 * time.Millisecond
	// samePoseGate is the chi-square, with 3 degrees of freedom, up to which two poses are one: 99.7 %.
	samePoseGate = 14
	// relapse is how soon after the last a new pose must be found, for the fault to lie with what was learnt.
	relapse = 15 * time.Second
)

// seek searches for a pose that explains the clues, and takes it if it is the only one and plainly beats the filter's.
func (w *watchdog) seek(havePose bool) {
	f, m := w.filter, &w.memory.now
	now := f.core.now.time
	w.dropStaleClues(havePose && !m.given.audited)
	found := w.search.run(f, w.clues.now)
	// A costly search is repeated less often, so that searching takes a small share of the time on any map.
	effort := time.Duration(w.search.work) * time.Microsecond
	m.why, m.nextSearch = found.finding, now.Add(max(searchInterval, 5*effort, min(40*effort, 2*time.Second)))

	// A pose that has only grown vague still rules out most of the map.
	if found.finding == unique && found.weak && !havePose && m.state != Waiting && !m.disproved && !w.bearsOut(&found) {
		found.finding, m.why = tooFew, tooFew
	}
	audit := havePose && m.given.audited && found.finding == unique
	switch {
	case audit && w.bearsOut(&found):
		m.given.audited = false
	case havePose && !audit && !w.sharpens(&found) && !w.outweighs(&found):
	case found.finding == unique:
		w.take(&found, audit)
	case found.finding == several && havePose:
		// A few clues fit anywhere. They do not overturn a pose that was corrected a moment ago.
		if near := w.bearsOut(&found); found.support >= 4 || !near && now.Sub(m.contactAt) > time.Second {
			m.state, m.disproved = Lost, !near
		}
	case found.finding == contradictory: // the oldest clue may be from before a kidnapping
		w.clues.now = append(w.clues.now[:0], w.clues.now[1:]...)
	}
}

// take hands a pose that was found to the filter.
func (w *watchdog) take(found *searchResult, givenWasWrong bool) {
	f, m := w.filter, &w.memory.now
	now := f.core.now.time
	w.noteStart(found)
	switch {
	case m.state == Waiting || f.survey != nil:
	case givenWasWrong || m.foundAt != 0 && now.Sub(m.foundAt) < relapse:
		f.forget()
	default:
		f.reconsider()
	}
	f.seat(found.pose, &found.covariance)
	w.search.tieToCalibration(f)
	w.noteContact()
	m.foundAt = now
}

// outweighs reports whether a pose that was found explains far more clues than the filter's did.
func (w *watchdog) outweighs(found *searchResult) bool {
	agreed := 0.0
	for i := range w.clues.now {
		if c := &w.clues.now[i]; c.agreed {
			agreed += c.weight()
		}
	}
	return found.support >= max(agreed+1.5, 2*agreed)
}

// sharpens reports whether a pose that was found is the one being dead reckoned, but much surer.
func (w *watchdog) sharpens(found *searchResult) bool {
	f := w.filter
	return found.finding == unique && w.state(f.core.now.time) != Tracking &&
		4*(found.covariance[0][0]+found.covariance[1][1]) < f.belief.variance(stateX)+f.belief.variance(stateY) && w.bearsOut(found)
}

// bearsOut reports whether a pose that was found is the filter's own.
func (w *watchdog) bearsOut(found *searchResult) bool {
	own, pose := w.filter.belief.poseBelief(), w.filter.belief.pose()
	nis, _ := own.absorb(&reduced{
		rows: poseStates, byPose: *diagonal(1, 1, 1),
		innovation: [maxRows]float64{found.pose.X - pose.X, found.pose.Y - pose.Y, kalman.WrapAngle(found.pose.Yaw - pose.Yaw)},
		own:        [maxRows]float64{found.covariance[0][0], found.covariance[1][1], found.covariance[2][2]},
	})
	return nis < samePoseGate
}

// noteStart reckons back from the first pose that was found, for a smoother to start from.
func (w *watchdog) noteStart(found *searchResult) {
	if w.firstFound.hasPosition {
		return
	}
	now := &w.filter.core.now.reckoning
	position, yaw := now.driftSince(&reckoning{})
	yaw += found.covariance[2][2]
	position += found.covariance[0][0] + found.covariance[1][1] + yaw*(square(now.pose.X)+square(now.pose.Y))
	if yaw < square(maxLinearYaw/2) { // else the drive until then is too vague to smooth
		w.firstFound = fix{hasPosition: true, pose: found.pose.Compose(now.pose.Inverse()), covariance: *diagonal(4*position, 4*position, 2*yaw)}
	}
}

// seat puts the robot at a pose that owes nothing to the belief.
func (f *filter) seat(pose Pose, covariance *square3) {
	for i, mean := range [...]float64{pose.X, pose.Y, pose.Yaw} {
		f.belief.reset(i, mean, 0)
	}
	f.belief.addToPose(covariance)
	f.watchdog.restart(DeadReckoning)
	f.witnesses.restart()
	f.suspects.forgive()
}
