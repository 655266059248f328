package motion

import "landmark_ekf/localization/internal/num"

const (
	// significant is the squared number of standard deviations by which a change of motion is told from jitter.
	significant = 16.0
	// smoothing is how fast the smoothed rate follows readings that agree with it, in 1/s.
	smoothing = 0.1
)

// smoothedRate is a sensor's motion without its jitter. The Jacobians by the scales are taken at this, and not at the
// readings: noise in a regressor seems to reveal its scale, and drags that towards zero (errors in variables).
type smoothedRate struct {
	rate Axes
	held Axes // s for which each rate has agreed with the readings
}

// jitterBand is how far, squared, jitter could take a motion from the truth.
func (c *common) jitterBand(axis int, span float64) float64 {
	if c.jitterWindows < 20 { // not yet known well
		return 4 * significant * c.jitter[axis] * span
	}
	return significant * c.jitter[axis] * span
}

// denoised returns the part of a reported motion that stands out from the jitter.
func (c *common) denoised(axis int, moved, span float64) float64 {
	band := c.jitterBand(axis, span)
	if usual := c.smoothed.rate[axis] * span; moved != 0 && num.Square(moved-usual) <= band {
		moved, band = usual, 2*band*span/(span+min(c.smoothed.held[axis], 2/smoothing))
	}
	if num.Square(moved) <= band {
		return 0
	}
	return moved
}

// smooth takes in the motion that was reported over a step.
func (c *common) smooth(span float64) {
	s := &c.smoothed
	for axis, moved := range &c.reported {
		if num.Square(moved-s.rate[axis]*span) > c.jitterBand(axis, span) {
			s.held[axis] = 0
		}
		s.held[axis] += span
		s.rate[axis] += min(span*max(smoothing, 1/s.held[axis]), 1) * (moved/span - s.rate[axis])
	}
}
