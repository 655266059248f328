package integrity

import (
	"slices"
	"time"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/internal/reuse"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

// hypothesis is one explanation of the readings: a filter, what it takes to be wrong, and its probability.
// It is its filter's monitor.
type hypothesis struct {
	filter  filter.Filter
	sources []source
	explanation

	supervisor  *Supervisor
	scores      []score    // of the current reading, one for each observation
	prior       prediction // before the current reading
	ignoresYaws bool       // in the current reading
	tested      bool       // the current observation has its score
}

// prediction is what a hypothesis held before it saw a reading.
type prediction struct {
	weight     float64
	pose       geometry.Pose
	covariance mat3.Matrix
}

// explanation is the part of a hypothesis that is a plain value.
type explanation struct {
	weight         float64
	patched        float64       // the product of the priors of the surprises that it has explained since the pose was set
	patchedAt      geometry.Time // of the last of those
	located        bool
	tailed         float64 // the variance of the position at the last surprise, if nothing has corrected it since
	severity       float64 // of the slip that is going on, or 0
	otherClock     otherClock
	wheelsTrialEnd float64 // m travelled; see triesWheels
	wary           int     // readings that still count as the first after a stretch of dead reckoning
	holdFor        int     // readings that still teach nothing
	fault          fault   // that it claims, until that has been announced

	// verified is set once the heading has been borne out by more than a compass. Ranges or positions alone would bend to a wrong one.
	verified    bool
	confirmed   bool // something has corrected the pose since it was set
	seesHeading bool // the last such correction showed the heading
	pivot       int  // see loneLandmark; of that correction too
	unproven    unproven
	proven      bool // the last reading bore the pose out
	correctedAt geometry.Time
	corrected   motion.Reckoning // then
	lastReading geometry.Time
	interval    float64 // s between the last two readings
	vague       bool    // the pose was too uncertain to fuse the last reading
	vagueSince  geometry.Time

	// surprise is a cumulative sum of how much worse than expected observations fit (Page's test).
	surprise      float64
	surpriseSince geometry.Time
}

// usualScan is more sightings than most readings have.
const usualScan = 32

func (h *hypothesis) copyFrom(other *hypothesis) {
	h.filter.CopyFrom(&other.filter)
	h.sources = reuse.Copy(h.sources, other.sources)
	h.explanation, h.supervisor, h.scores = other.explanation, other.supervisor, slices.Grow(h.scores[:0], usualScan)
}

func (h *hypothesis) slipping() bool { return h.severity > 0 }

// place starts the hypothesis afresh, at the pose that its filter has just been given.
func (h *hypothesis) place() {
	now := h.filter.Time()
	h.explanation = explanation{weight: 1, patched: 1, located: true, pivot: -1, correctedAt: now, corrected: *h.filter.Motion.Reckoning(), lastReading: now, surpriseSince: now}
	h.sources = slices.DeleteFunc(h.sources, func(s source) bool { return !s.suspect() })
}

// trackingTimeout is for how long after a correction the state is still Tracking.
const trackingTimeout = 3 * time.Second

func (h *hypothesis) state(now geometry.Time) State {
	switch {
	case !h.located && !h.supervisor.hadPose:
		return Waiting
	case !h.located:
		return Lost
	case h.confirmed && now.Sub(h.correctedAt) < trackingTimeout:
		return Tracking
	}
	return DeadReckoning
}

func (h *hypothesis) predict(to geometry.Time) {
	f := &h.filter
	span := to.SecondsSince(f.Time())
	h.holdLearning()
	f.Predict(to)
	if h.slipping() && to.SecondsSince(h.lastReading) < 1/slipEndRate { // unseen, it would have ended by then
		h.addSlip(span)
	}
	for i := range h.supervisor.shared.Slips {
		h.spreadSlip(&h.supervisor.shared.Slips[i], to, span)
	}
	if after := h.supervisor.shared.AfterStep; after != nil {
		after(f, h.state(to))
	}
}

// holdLearning tells the filter what it must not learn now. During a slip, or while the robot is lost, that is everything.
func (h *hypothesis) holdLearning() {
	everything := h.slipping() || h.located && h.supervisor.lost
	h.filter.Hold(h.holdFor > 0 || everything, everything)
}

func (h *hypothesis) correct(c *filter.Correction, report filter.Report) {
	h.scores, h.tested, h.ignoresYaws = h.scores[:0], false, h.supervisor.sensors[c.Sensor].ignoresYaws
	h.interval, h.lastReading = c.Stamp.SecondsSince(h.lastReading), c.Stamp
	if h.confirmed && h.drifted() {
		h.wary = tailReadings
	}
	h.holdLearning()
	h.prior = prediction{h.weight, h.filter.Belief.Pose(), h.filter.Belief.PoseCovariance()}
	h.filter.Correct(c, h, report)
	if h.proven {
		h.unproven = unproven{}
	}
	h.unproven.add(h)

	if h.slipping() {
		h.keepHeadingOpen()
		h.measureFault()
	}
	corrected, showsHeading := false, false
	if h.surprise == 0 {
		h.surpriseSince = c.Stamp.Add(-geometry.Seconds(h.interval))
	}
	for i := range h.scores {
		h.surprise += h.scores[i].surprise
		corrected = corrected || h.scores[i].fused && !h.scores[i].heading
		showsHeading = showsHeading || h.scores[i].fused && h.scores[i].showsHeading
	}
	h.proven = corrected && h.matchedShare() >= borneOut
	h.verified = h.verified || showsHeading && h.matchedShare() >= 0.5
	if h.surprise = max(h.surprise, 0); corrected {
		h.confirmed, h.correctedAt, h.corrected, h.holdFor = true, c.Stamp, *h.filter.Motion.Reckoning(), max(h.holdFor-1, 0)
		h.wary, h.seesHeading = max(h.wary-1, 0), showsHeading
		h.pivot, h.tailed = h.loneLandmark(), 0
	}
}

// loneLandmark returns the landmark of the current reading's only fused observation, if that is a bearing; else -1.
func (h *hypothesis) loneLandmark() int {
	lone := -1
	for i := range h.scores {
		if o := &h.scores[i]; o.fused && (lone >= 0 || !o.showsHeading) {
			return -1
		} else if o.fused {
			lone = o.landmark
		}
	}
	return lone
}

const (
	// surpriseLimit is the cumulative sum at which other explanations are tried. After a stretch of dead reckoning they are likelier.
	surpriseLimit, driftedSurpriseLimit = 8, 2
	// driftedYaw is the process noise of heading, in rad, that makes such a stretch.
	driftedYaw = 0.03
)

// surprised reports whether the last readings call for other explanations, and if so starts the sum again.
func (h *hypothesis) surprised() bool {
	limit := float64(surpriseLimit)
	if h.supervisor.shared.before.drifted() {
		limit = driftedSurpriseLimit
	}
	if h.surprise <= limit {
		return false
	}
	h.surprise = 0
	return true
}

// drifted reports whether the pose has had no correction since it was set, or for a long way.
func (h *hypothesis) drifted() bool {
	return !h.confirmed || h.filter.Motion.Reckoning().YawNoiseSince(&h.corrected) > num.Square(driftedYaw)
}

// tooVague reports whether the pose has been too uncertain to use its sensors for so long that it is none to drive on.
func (h *hypothesis) tooVague() bool {
	return h.vague && h.filter.Time().Sub(h.vagueSince) > 2*trackingTimeout
}

// Located implements filter.Monitor.
func (h *hypothesis) Located() bool { return h.located && !h.supervisor.lost }

// Begin implements filter.Monitor.
func (h *hypothesis) Begin(_ *filter.Filter, linear bool) filter.Trust {
	if !h.vague {
		h.vagueSince = h.filter.Time()
	}
	h.vague = !linear
	return filter.Trust{Fuse: h.located && !h.vague, IgnoreYaws: h.ignoresYaws, Vague: h.drifted() || h.wary > 0 || h.holdFor > 0}
}

// Judge implements filter.Monitor.
func (h *hypothesis) Judge(f *filter.Filter, t *filter.Test) reading.Verdict {
	h.scores, h.tested = append(h.scores, score{}), true
	return h.scoreTest(f, t, &h.scores[len(h.scores)-1])
}

// Note implements filter.Monitor.
func (h *hypothesis) Note(f *filter.Filter, o *sensor.Observation, t *motion.Timing, verdict reading.Verdict) {
	if !h.tested {
		h.scores = append(h.scores, score{})
		h.scoreUntested(f, o, verdict, &h.scores[len(h.scores)-1])
	}
	h.tested = false
	h.supervisor.observe(h, o, t)
}
