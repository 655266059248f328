package localization

const (
	// standOut is the squared number of standard deviations by which a change of motion is told from jitter.
	standOut = 16.0
	// steadyRate is how fast a steady rate follows readings that agree with it, in 1/s.
	steadyRate = 0.1
)

// steady is a sensor's motion without its jitter. Calibration is learnt from this, and not from the readings themselves:
// noise taken for motion would seem to reveal every scale, and would drag each towards zero.
type steady struct {
	rate motion
	held motion // s for which each rate has agreed with the readings
}

// band is how far, squared, jitter could take a motion from the truth.
func band(t *track, c int, span float64) float64 {
	if t.jitterSeen < 20 { // not yet known well
		return 4 * standOut * t.jitter[c] * span
	}
	return standOut * t.jitter[c] * span
}

// sure returns the part of a reported motion that is surely real.
func (s *steady) sure(t *track, c int, moved, span float64) float64 {
	reach := band(t, c, span)
	if usual := s.rate[c] * span; moved != 0 && square(moved-usual) <= reach {
		moved, reach = usual, 2*reach*span/(span+min(s.held[c], 2/steadyRate))
	}
	if square(moved) <= reach {
		return 0
	}
	return moved
}

// follow takes in a step.
func (s *steady) follow(t *track, moved *motion, span float64) {
	for c := range channels {
		if square(moved[c]-s.rate[c]*span) > band(t, c, span) {
			s.held[c] = 0
		}
		s.held[c] += span
		s.rate[c] += min(span*max(steadyRate, 1/s.held[c]), 1) * (moved[c]/span - s.rate[c])
	}
}
