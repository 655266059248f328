package integrity

import "landmark_ekf/localization/reading"

// The map's yaws are given up once at least this many tags, and this share of those seen, contradict theirs.
const minTurnedTags, turnedShare = 2, 0.3

// reviewTagYaws stops a sensor's use of the map's yaws, if the column seems to mean something else.
func (s *Supervisor) reviewTagYaws(sensor int) {
	leader, seen, turned := s.leader(), 0, 0
	if s.sensors[sensor].ignoresYaws || s.lost || !leader.seesTagYaws() {
		return
	}
	for i := range leader.sources {
		if r := &leader.sources[i]; r.sensor == sensor && r.isTagYaw() {
			if seen++; r.displaced > r.inPlace && r.displaced >= persistent {
				turned++
			}
		}
	}
	if turned >= minTurnedTags && float64(turned) >= turnedShare*float64(seen) {
		s.sensors[sensor].ignoresYaws = true
		s.announce(reading.Event{Kind: reading.YawsIgnored, Since: leader.filter.Time(), Sensor: sensor})
	}
}

func (h *hypothesis) seesTagYaws() bool {
	for i := range h.scores {
		if h.scores[i].isTagYaw() {
			return true
		}
	}
	return false
}

func (s *score) isTagYaw() bool { return s.heading && s.landmark >= 0 }

func (s *source) isTagYaw() bool { return s.heading && s.landmark >= 0 }
