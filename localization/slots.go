package localization

// A landmark seen from one place is wrong in the same way each time. Its lasting errors in range and bearing are
// Gauss-Markov states, held in a slot for as long as it is among those seen most recently.

const slotCount = 6

// Lasting errors forget themselves over each of these.
var wanderTime, wanderDistance, wanderTurn = 60.0, 1.0, 1.0 // s, m, rad

var slotHold = 1.0

// viewpoint is a moment of the drive, for telling how much the view has changed.
type viewpoint struct {
	time              Time
	travelled, turned float64
}

func (c *core) stamp() viewpoint { return viewpoint{c.time, c.reckoning.travelled, c.reckoning.turned} }

// since returns the correlation lengths from then to v.
func (v viewpoint) since(then viewpoint) float64 {
	return v.time.secondsSince(then.time)/wanderTime + (v.travelled-then.travelled)/wanderDistance + (v.turned-then.turned)/wanderTurn
}

type slot struct {
	taken          bool
	landmark       int
	seen           viewpoint
	reach, bearing float64 // as last read
}

// slots is what a landmark sensor remembers.
type slots struct {
	slot      [slotCount]slot
	lastRound viewpoint

	points, wideViews int
	depthRuledOut     bool
}

// claimSlot finds or frees the slot for a sighting's landmark, and fades its errors by the returned correlation lengths.
// The slot is -1 where all are in use. A sighting that repeats the last one bit for bit is no news.
func (s *landmarkSensor) claimSlot(o *observation) (index int, faded float64, repeated bool) {
	f, memory, now := s.filter, &s.slots.now, s.filter.core.now.stamp()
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
	memory.slot[index] = slot{true, o.landmark, now, o.sighting.Range, o.sighting.Bearing}
	for _, a := range [...]*axis{&s.ranging, &s.bearing} {
		if a.calibration != nil && a.lasting[index] == 0 {
			a.lasting[index] = f.addState(0, 1)
		} else if a.calibration != nil {
			f.belief.fade(a.lasting[index], faded)
		}
	}
	return index, faded, false
}
