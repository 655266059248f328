package localization

import "landmark_ekf/localization/kalman"

// A landmark seen from one place is wrong in the same way each time. Its lasting errors in range and bearing are
// Gauss-Markov states, held in a slot for as long as it is among those seen most recently.

const slotCount = 6

// Lasting errors forget themselves over each of these.
const wanderTime, wanderDistance, wanderTurn = 10.0, 0.5, 0.8 // s, m, rad

// slotHold is for how long, in s, a landmark that is out of sight keeps its slot against others.
const slotHold = 1.0

// viewpoint is a moment of the drive, for telling how much the view has changed.
type viewpoint struct {
	time              Time
	travelled, turned float64
}

func (c *core) viewpoint() viewpoint {
	return viewpoint{c.time, c.reckoning.travelled, c.reckoning.turned}
}

// since returns the correlation lengths from then to v.
func (v viewpoint) since(then viewpoint) float64 {
	return v.time.secondsSince(then.time)/wanderTime + (v.travelled-then.travelled)/wanderDistance + (v.turned-then.turned)/wanderTurn
}

type slot struct {
	taken          bool
	landmark       int
	seen           viewpoint
	reach, bearing float64 // as last read
	view           view
}

// staleView is for how long, in s, a landmark may look the same before its sightings stop teaching calibration.
const staleView = 6.0

// view is how a landmark has looked since a given time.
type view struct {
	since                      Time
	reach, bearing             float64
	reachChange, bearingChange float64
}

// stale reports whether the sighting, whose problem is given, shows the landmark as it has long been seen. Such a view holds
// nothing new about calibration, and noise would only make that wander.
func (v *view) stale(now Time, sighting *Sighting, p *problem) bool {
	// Noise must not pass for a new view, so the changes are smoothed.
	v.reachChange += 0.3 * (sighting.Range - v.reach - v.reachChange)
	v.bearingChange += 0.3 * (kalman.WrapAngle(sighting.Bearing-v.bearing) - v.bearingChange)
	moved := sighting.HasRange && square(v.reachChange) > 25*p.white[0].variance+square(0.05*v.reach)
	turned := sighting.HasBearing && square(v.bearingChange) > 25*p.white[p.h.rows-1].variance+square(0.05)
	if moved || turned {
		*v = view{since: now, reach: sighting.Range, bearing: sighting.Bearing}
	}
	return now.secondsSince(v.since) > staleView
}

// slots is what a landmark sensor remembers.
type slots struct {
	slot      [slotCount]slot
	lastRound viewpoint

	points, wideViews int // sightings with range and bearing, and those beyond widestDepth
	lensRuledOut      bool
}

// claimSlot finds or frees the slot for a sighting's landmark, and fades its errors by the returned correlation lengths.
// The slot is -1 where all are in use. A sighting that repeats the last one bit for bit is no news.
func (s *landmarkSensor) claimSlot(o *observation) (index int, faded float64, repeated bool) {
	f, memory, now := s.filter, &s.slots.now, s.filter.core.now.viewpoint()
	index, stalest := -1, 0
	for i := range memory.slot {
		slot := &memory.slot[i]
		if slot.taken && slot.landmark == o.landmark {
			index = i
		}
		if memory.slot[stalest].taken && (!slot.taken || slot.seen.time < memory.slot[stalest].seen.time) {
			stalest = i
		}
	}
	switch spare := &memory.slot[stalest]; {
	case index >= 0:
		slot := &memory.slot[index]
		if slot.reach == o.sighting.Range && slot.bearing == o.sighting.Bearing {
			return index, 0, true
		}
		faded = now.since(slot.seen)
	case !spare.taken || spare.seen.time < memory.lastRound.time && now.time.secondsSince(spare.seen.time) > slotHold:
		index, faded = stalest, 1e3
	default:
		return -1, 0, false
	}
	kept := &memory.slot[index]
	if faded > 1 {
		kept.view = view{since: now.time, reach: o.sighting.Range, bearing: o.sighting.Bearing}
	}
	kept.taken, kept.landmark, kept.seen, kept.reach, kept.bearing = true, o.landmark, now, o.sighting.Range, o.sighting.Bearing
	for _, a := range [...]*axis{&s.ranging, &s.bearing} {
		if a.calibration != nil && a.lasting[index] == 0 {
			a.lasting[index] = f.addState(0, 1)
		} else if a.calibration != nil {
			f.belief.fade(a.lasting[index], faded)
		}
	}
	return index, faded, false
}
