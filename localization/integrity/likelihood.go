package integrity

import (
	"math"
	"slices"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

// score is how well a hypothesis explains one observation. Densities are in the observation's own units.
type score struct {
	counts   bool // it says something of the pose
	landmark int

	inPlace float64 // its density if its source is in order; 0 if it matched no landmark
	uniform float64 // its density if it has nothing to do with the pose
	blunder float64 // the probability of that, for this observation alone

	faulty float64 // the probability beforehand that its source is steadily wrong
	steady bool    // it is wrong in the same way as before
	decay  float64 // what that explanation loses for lasting this much longer, as a factor

	withOthers float64 // see movedWithOthers

	novelty      float64 // 1 if it tells places apart as a first observation does, less if it repeats one
	surprise     float64
	fused        bool
	trending     bool // see followTrend
	heading      bool
	showsHeading bool // it is a bearing, or a whole pose
	isPoint      bool // it has range and bearing
	anonymous    bool
	unmapped     bool // it shows for the first time that a thing stands where the map has none
}

// density is the likelihood of the observation, if a source that is steadily wrong gives it the density ifFaulty.
func (s *score) density(ifFaulty float64) float64 {
	p := (1-s.faulty)*s.inPlace + s.blunder*s.uniform + s.withOthers
	if s.steady {
		p += s.faulty * s.decay * ifFaulty
	}
	return p
}

// studentDegrees is the degrees of freedom of an innovation's distribution. Real sensors have heavier tails than a Gaussian.
const studentDegrees = 6

// student is the density of Student's t distribution, whose scale has the whitening W, at a given NIS.
func student(W *mat3.Matrix, rows int, nis float64) float64 {
	k := 1 / (1 + nis/studentDegrees)
	p, root := k*k*k, math.Sqrt(k/(2*math.Pi))
	for r := range rows {
		p *= root * W[r][r]
	}
	return p
}

// uniformDensity is that of an observation which has nothing to do with the pose: about flat over all that it might have been.
func uniformDensity(f *filter.Filter, o *sensor.Observation) float64 {
	if o.IsFix() {
		u := 1.0
		if o.Fix.HasPosition {
			span := 5 + 20*math.Sqrt(max(o.Fix.Covariance[belief.X][belief.X], o.Fix.Covariance[belief.Y][belief.Y], f.FixSensor(o.Sensor).AssumedVariance(&o.Fix)))
			u /= span * span
		}
		if o.Fix.HasYaw {
			u /= 2 * math.Pi
		}
		return u
	}
	if o.Sighting.ID == "" {
		return f.ClutterDensity(o)
	}
	u := 1.0
	if o.Sighting.HasRange {
		u /= 5 + o.Sighting.Range
	}
	if o.Sighting.HasBearing {
		u /= math.Pi
	}
	return u
}

const (
	// Each row adds its NIS to the surprise, up to maxSurprise, less expectedNIS. That is above 1, so a healthy sum stays near 0.
	expectedNIS, maxSurprise = 1.5, 12.0
	// holdNIS is the NIS, for each row, above which an observation after a stretch of dead reckoning teaches no calibration.
	holdNIS = 2.5
)

func (h *hypothesis) beginScore(f *filter.Filter, o *sensor.Observation, s *score) {
	s.counts, s.landmark, s.uniform = true, o.Landmark, uniformDensity(f, o)
	s.heading, s.anonymous = o.IsFix() && !o.Fix.HasPosition, !o.IsFix() && o.Sighting.ID == ""
	s.showsHeading, s.isPoint = o.Sighting.HasBearing || o.Fix.HasPosition && o.Fix.HasYaw, o.Sighting.IsPoint()
	if s.blunder = h.supervisor.sensors[o.Sensor].outlierShare + sourceFault; s.anonymous {
		s.blunder = 1 // the uniform density is that of clutter
	}
}

// scoreTest scores an observation whose innovation is known, and decides whether to fuse it.
func (h *hypothesis) scoreTest(f *filter.Filter, t *filter.Test, s *score) reading.Verdict {
	if slices.ContainsFunc(h.supervisor.shared.Excluded, func(e Suspect) bool { return e.Landmark == t.Landmark }) {
		return reading.Suspected
	}
	h.beginScore(f, t.Observation, s)
	rows := t.Measurement.H.Rows
	if !math.IsInf(t.NIS, 1) {
		s.inPlace = student(&t.W, rows, t.NIS)
	}
	faulty := h.source(t.Sensor, t.Landmark, s.heading).update(h, t, s)
	if !s.steady || s.faulty < 0.5 {
		s.surprise = min(t.NIS, maxSurprise*float64(rows)) - expectedNIS*float64(rows)
	}
	switch {
	case faulty && !t.IsFix():
		return reading.Suspected
	case faulty:
		return reading.Disputed
	case !(t.NIS < t.Gate*h.gateWidening()):
		return reading.Outlier
	}
	if s.fused = true; h.wary > 0 && t.NIS > holdNIS*float64(rows) {
		h.holdFor = max(h.holdFor, h.wary)
		h.holdLearning()
	}
	return reading.Used
}

// gateWidening stands in for the hypothesis of a heavy tail, where that cannot be made.
func (h *hypothesis) gateWidening() float64 {
	if h.wary > 0 && h.supervisor.shared.SlipsKnown {
		return tailVariance
	}
	return 1
}

// scoreUntested scores an observation that was held against no landmark.
func (h *hypothesis) scoreUntested(f *filter.Filter, o *sensor.Observation, verdict reading.Verdict, s *score) {
	switch {
	case verdict == reading.Outlier: // the other sightings refuted its id
		h.beginScore(f, o, s)
		s.surprise = maxSurprise
	case verdict == reading.Unmatched && o.Sighting.IsPoint():
		h.beginScore(f, o, s)
		s.surprise = -2 * math.Log(h.supervisor.sensors[o.Sensor].unmappedShare)
	case verdict == reading.Ambiguous, verdict == reading.Searching:
		h.beginScore(f, o, s)
		s.blunder, s.anonymous = 1, false // no evidence either way
	}
}
