package sensor

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/kalman"
	"landmark_ekf/localization/motion"
)

// A landmark seen from one place is wrong in the same way each time. Its biases in range and bearing are Gauss-Markov
// states, which it keeps for as long as it is among those seen most recently.

const (
	biasedLandmarks = 6
	// One correlation length of a bias is any of these.
	biasTime, biasDistance, biasTurn = 10.0, 0.5, 0.8 // s, m, rad
	// keepFor is for how long, in s, a landmark that is out of sight keeps its states against others.
	keepFor = 1.0
	// staleView is for how long, in s, a landmark may look the same before its sightings stop teaching calibration.
	staleView = 6.0
)

// Viewpoint is a moment of the drive, for telling how much the view has changed.
type Viewpoint struct {
	time              geometry.Time
	travelled, turned float64
}

// ViewpointOf returns the moment that a motion model has reached.
func ViewpointOf(m *motion.Model) Viewpoint {
	return Viewpoint{m.Time(), m.Reckoning().Travelled, m.Reckoning().Turned}
}

// Since returns the correlation lengths from then to v.
func (v Viewpoint) Since(then Viewpoint) float64 {
	return v.time.SecondsSince(then.time)/biasTime + (v.travelled-then.travelled)/biasDistance + (v.turned-then.turned)/biasTurn
}

type biasTable struct {
	entries  [biasedLandmarks]landmarkBias
	lastScan Viewpoint
}

type landmarkBias struct {
	taken                              bool
	landmark                           int
	rangeState, bearingState, yawState int // 0 until first used
	seen                               Viewpoint
	lastRange, lastBearing             float64
	view                               view
}

// Claim is a sighting's hold on bias states. The zero Claim holds none.
type Claim struct {
	held                               bool
	entry                              int
	rangeState, bearingState, yawState int
	decayed                            float64 // correlation lengths since the landmark was last seen
	sameBearing                        bool    // as last time
	// repeats is how many sightings of a landmark without states share one bias, beyond the first.
	repeats float64
}

// bias returns a row's bias for the model. Without a state, it counts as noise instead.
func (c *Claim) bias(state int, m *Measurement, row int) scaledBias {
	if !c.held {
		m.Unmodelled[row] = m.Bias[row].Variance * (1 + c.repeats)
		return scaledBias{}
	}
	return scaledBias{state, math.Sqrt(m.Bias[row].Variance)}
}

// Claim finds or frees the bias states for a sighting's landmark, and decays them up to now.
// A sighting that repeats the last one bit for bit is no news, and claims nothing.
func (s *LandmarkSensor) Claim(b *belief.Belief, o *Observation, now Viewpoint) (claim Claim, repeated bool) {
	if !o.Sighting.HasBearing && s.config.AnchorBias > 0 && b.Calibrates() {
		s.claimAnchor(b, o.Landmark, now.time)
	}
	table, index, oldest := &s.biases, -1, 0
	for i := range table.entries {
		e := &table.entries[i]
		if e.taken && e.landmark == o.Landmark {
			index = i
		}
		if table.entries[oldest].taken && (!e.taken || e.seen.time < table.entries[oldest].seen.time) {
			oldest = i
		}
	}
	switch spare := &table.entries[oldest]; {
	case index >= 0:
		e := &table.entries[index]
		if e.lastRange == o.Sighting.Range && e.lastBearing == o.Sighting.Bearing {
			return claim, true
		}
		const rounding = 1e-9 // rad
		claim.decayed, claim.sameBearing = now.Since(e.seen), math.Abs(e.lastBearing-o.Sighting.Bearing) < rounding
	case !spare.taken || spare.seen.time < table.lastScan.time && now.time.SecondsSince(spare.seen.time) > keepFor:
		index, claim.decayed = oldest, 1e3
	default: // all the sightings within two correlation lengths then count as one
		return Claim{repeats: min(max(2/now.Since(table.lastScan), 1), 1000) - 1}, false
	}
	e := &table.entries[index]
	if claim.decayed > 1 {
		e.view = view{since: now.time, reach: o.Sighting.Range, bearing: o.Sighting.Bearing}
	}
	e.taken, e.landmark, e.seen, e.lastRange, e.lastBearing = true, o.Landmark, now, o.Sighting.Range, o.Sighting.Bearing
	if s.rangeScale != 0 {
		decayOrAppend(b, &e.rangeState, claim.decayed)
	}
	if s.bearingOffset != 0 {
		decayOrAppend(b, &e.bearingState, claim.decayed)
	}
	if e.yawState != 0 {
		b.Decay(e.yawState, claim.decayed)
	}
	claim.held, claim.entry, claim.rangeState, claim.bearingState = true, index, e.rangeState, e.bearingState
	return claim, false
}

func decayOrAppend(b *belief.Belief, state *int, lengths float64) {
	if *state == 0 {
		*state = b.Append(0, 1)
	} else {
		b.Decay(*state, lengths)
	}
}

// ForgetLandmarks frees the states of every landmark.
func (s *LandmarkSensor) ForgetLandmarks() {
	for i := range s.anchors {
		s.anchors[i].landmark, s.anchors[i].seenAt = -1, 0
	}
	for i := range s.displaced {
		s.displaced[i].taken = false
	}
	for i := range s.biases.entries {
		s.biases.entries[i].taken = false
	}
}

// EndScan notes that all the sightings of one reading have been taken.
func (s *LandmarkSensor) EndScan(now Viewpoint) { s.biases.lastScan = now }

// LearnBiases estimates the size of the biases from their states, after a sighting has been fused.
func (c *Claim) LearnBiases(b *belief.Belief, sighting *Sighting, m *Measurement) {
	if c.held && sighting.HasRange {
		b.Noise.Learn(&m.Bias[0], b.Evidence(c.rangeState, 1, min(c.decayed, 1)))
	}
	if c.held && sighting.HasBearing {
		b.Noise.Learn(&m.Bias[m.H.Rows-1], b.Evidence(c.bearingState, 1, min(c.decayed, 1)))
	}
}

// view is how a landmark has looked since a given time.
type view struct {
	since                      geometry.Time
	reach, bearing             float64
	reachChange, bearingChange float64
}

// Stale reports whether a sighting, whose measurement is m, shows its landmark as it has long been seen. Such a view holds
// nothing new about calibration, and noise would only make that wander.
func (s *LandmarkSensor) Stale(claim *Claim, sighting *Sighting, m *Measurement, now geometry.Time) bool {
	if !claim.held {
		return false
	}
	// Noise must not pass for a new view, so the changes are smoothed.
	v := &s.biases.entries[claim.entry].view
	v.reachChange += 0.3 * (sighting.Range - v.reach - v.reachChange)
	v.bearingChange += 0.3 * (kalman.WrapAngle(sighting.Bearing-v.bearing) - v.bearingChange)
	moved := sighting.HasRange && num.Square(v.reachChange) > 25*m.White[0].Variance+num.Square(0.05*v.reach)
	turned := sighting.HasBearing && num.Square(v.bearingChange) > 25*m.White[m.H.Rows-1].Variance+num.Square(0.05)
	if moved || turned {
		*v = view{since: now, reach: sighting.Range, bearing: sighting.Bearing}
	}
	return now.SecondsSince(v.since) > staleView
}
