package integrity

import (
	"math"
	"slices"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/kalman"
)

// Things that match nothing may be clutter, and an empty reading may be a blocked view. What tells of a kidnapping is the
// missed detections: every landmark in view is gone at once, and none comes back though the robot drives past others.

// view follows what one sensor sees of the map.
type view struct {
	sighted
	gap gap

	reach, halfAngle float64 // it has seen landmarks this far, in m, and this far to the side, in rad
	flicker          float64 // the share of its views that have vanished with the pose in order
	longestGap       float64 // m: of those that have ended with the pose in order. It fades.
}

// sighted is the landmarks that a sensor last matched.
type sighted struct {
	landmarks         [6]int // more would say no more
	count             int
	travelled, turned float64 // by then
	missed            int     // readings since, which showed none of them
	chance            float64 // the probability that they would all be gone by the first of those
}

// gap lasts from when a view has vanished until a reading bears the pose out. The zero value is none.
type gap struct {
	open        bool
	chance      float64       // see sighted
	several     bool          // one landmark alone vanishes behind any corner
	correctedAt geometry.Time // as it began
	// length is how far the robot has driven while it should have seen a landmark, in m, when it had travelled so far in all.
	length, travelled float64
}

// follow takes a reading as a hypothesis scored it. It returns the likelihood ratio, for a kidnapping, of what the sensor has missed.
func (v *view) follow(h *hypothesis, c *filter.Correction, scores []score) float64 {
	now, stays, anonymous := sighted{travelled: h.filter.Motion.Reckoning().Travelled, turned: h.filter.Motion.Reckoning().Turned}, false, false
	for i := range scores {
		o := &scores[i]
		if anonymous = anonymous || o.anonymous; o.fused && o.showsHeading && now.count < len(now.landmarks) {
			now.landmarks[now.count] = o.landmark
			now.count++
		}
		stays = stays || o.fused && (!o.anonymous || v.count == 0 || slices.Contains(v.landmarks[:v.count], o.landmark))
	}
	switch {
	case stays:
		if v.sighted = now; h.proven {
			v.learn(c, now.count)
		}
		return 1
	case len(scores) > 0 && !anonymous: // sightings with ids speak for themselves
		return 1
	case v.count == 0:
		return v.lengthenGap(h, c)
	}
	if v.missed++; v.missed == 1 {
		each := hiddenShare + (now.travelled-v.travelled)/viewDistance + (now.turned-v.turned)/viewAngle
		v.chance = min(blockedView+v.flicker+math.Pow(each, float64(v.count)), 1)
	}
	if v.missed < persistent {
		return 1
	}
	v.gap, v.sighted = gap{open: true, chance: v.chance, several: v.count > 1, correctedAt: h.correctedAt, travelled: now.travelled}, now
	if len(scores) == 0 {
		return emptyShare / v.gap.chance
	}
	return 1 / v.gap.chance
}

// learn follows a reading that bears the pose out with so many landmarks.
func (v *view) learn(c *filter.Correction, matched int) {
	const views, gaps = 100, 20_000 // readings over which the flicker is averaged, and the longest gap fades
	v.flicker, v.longestGap = v.flicker*(1-1.0/views), v.longestGap*(1-1.0/gaps)
	if v.gap.open {
		v.flicker, v.longestGap, v.gap = v.flicker+1.0/views, max(v.longestGap, v.gap.length), gap{}
	}
	for i := 0; i < matched && matched == min(len(c.Sightings.List), len(v.landmarks)); i++ {
		seen := &c.Sightings.List[i]
		v.reach, v.halfAngle = max(v.reach, seen.Range), max(v.halfAngle, math.Abs(kalman.WrapAngle(seen.Bearing)))
	}
}

// forget drops what was seen, and keeps what was learnt of the sensor.
func (v *view) forget() { v.sighted, v.gap = sighted{}, gap{} }

// lengthenGap is follow for a reading in a gap. The farther a view is said to stay blocked, the less likely that is.
func (v *view) lengthenGap(h *hypothesis, c *filter.Correction) float64 {
	g, f := &v.gap, &h.filter
	if !g.open || g.correctedAt != h.correctedAt {
		return 1
	}
	if step := f.Motion.Reckoning().Travelled - g.travelled; step > 0 && v.expectsLandmark(h, c) {
		g.length += min(step, unwatchedStep)
	}
	if g.travelled = f.Motion.Reckoning().Travelled; !g.several {
		return 1
	}
	limit := max(f.LandmarkSensor(c.Sensor).Config().BlindDistance, gapMargin*v.longestGap)
	return emptyShare / g.chance / math.Pow(lastingBlock, min(g.length/limit, 1))
}

// expectsLandmark reports whether one lies well within the sensor's view.
func (v *view) expectsLandmark(h *hypothesis, c *filter.Correction) bool {
	const enough, well = 64, 0.8
	from, near := h.filter.Belief.Pose().Compose(c.Sightings.Mount.Pose), &h.supervisor.shared.near
	*near, _ = h.filter.Landmarks().Near(from.X, from.Y, well*v.reach, (*near)[:0], enough)
	return slices.ContainsFunc(*near, func(landmark int) bool {
		seen := from.Between(h.filter.Landmarks().Place(landmark))
		return math.Abs(math.Atan2(seen.Y, seen.X)) <= well*v.halfAngle
	})
}

// weighEmpty takes a reading that shows nothing at all. It corrects no filter.
func (s *Supervisor) weighEmpty(c *filter.Correction) {
	if len(s.hypotheses) == 0 {
		return
	}
	odds := kidnapRate * kidnapTime * s.sensors[c.Sensor].view.follow(s.leader(), c, nil)
	if s.anywhereOdds = max(s.anywhereOdds, odds); odds > doubtful {
		if s.anywhere == nil {
			s.beginDoubt(s.leader())
		}
		s.conclude()
	}
}

// blindSensor returns a sensor that has missed landmarks which it should have seen since the last correction, or -1.
func (s *Supervisor) blindSensor() int {
	return slices.IndexFunc(s.sensors, func(r sensorRecord) bool {
		g := &r.view.gap
		return g.several && g.length > 0 && g.correctedAt == s.leader().correctedAt
	})
}
