package localization

import "math"

// maxTerms bounds the states that one channel of an increment depends on.
const maxTerms = (maxInputs - 1) / channels

// channel is one component of the motion over an interval: a value that is linear in some states, and its noise.
type channel struct {
	known bool
	slips bool // it depends on the wheels' grip
	value float64
	noise noise // its variance includes what the sensor's track doubts
	terms int
	state [maxTerms]int
	slope [maxTerms]float64
}

// increment is the motion over an interval.
type increment [channels]channel

// minVariance keeps weights finite, and the covariance definite for a robot that never moves.
const minVariance = 1e-14

// begin starts a channel whose noise is a fixed variance.
func (c *channel) begin(value, variance float64) {
	c.known, c.slips, c.value, c.terms = true, false, value, 0
	c.noise.variance, c.noise.part[0], c.noise.part[1] = variance+minVariance, 0, 0
}

// add adds slope times a state to the value.
func (c *channel) add(f *filter, state int, slope float64) {
	c.value += slope * f.value(state)
	c.depend(state, slope)
}

func (c *channel) depend(state int, slope float64) {
	if slope != 0 && c.terms < maxTerms {
		c.state[c.terms], c.slope[c.terms] = state, slope
		c.terms++
	}
}

// columns adds the channel's terms to h, each with its slope times weight.
func (c *channel) columns(h *sparse, weight [maxRows]float64) {
	for i, slope := range c.slope[:c.terms] {
		h.add(c.state[i], [maxRows]float64{slope * weight[0], slope * weight[1], slope * weight[2]})
	}
}

// calibrationDoubt is the variance that the channel's states bring, taken as independent.
func (c *channel) calibrationDoubt(b *belief) (variance float64) {
	for i, slope := range c.slope[:c.terms] {
		variance += slope * slope * b.variance(c.state[i])
	}
	return max(variance, 0)
}

func (c *channel) doubt(b *belief) float64 { return c.noise.variance + c.calibrationDoubt(b) }

// merge blends a second account of the same motion into c, by inverse variance, and returns that account's weight.
func (c *channel) merge(other *channel, b *belief) float64 {
	mine, theirs := c.doubt(b), other.doubt(b)
	// What the two cannot explain is slip. It is laid on the one that depends on the ground, or else on the noisier.
	slip := max(0, square(c.value-other.value)-9*(mine+theirs))
	if c.slips != other.slips && c.slips || c.slips == other.slips && mine > theirs {
		mine += slip
	} else {
		theirs += slip
	}
	weight := mine / (mine + theirs) // of the other
	c.value += weight * (other.value - c.value)
	for i := range c.slope[:c.terms] {
		c.slope[i] *= 1 - weight
	}
	for i, slope := range other.slope[:other.terms] {
		if c.terms == maxTerms { // with very many sensors, the last ones' calibration counts as noise
			other.noise.variance += slope * slope * b.variance(other.state[i])
		}
		c.depend(other.state[i], slope*weight)
	}
	// Odometry often takes its yaw from the IMU, so the two may be one source: averaging standard deviations,
	// not variances, is right for any correlation between them.
	sigma := (1-weight)*math.Sqrt(c.noise.variance) + weight*math.Sqrt(other.noise.variance)
	share := 1 - weight
	if weight > 0.5 {
		c.noise, c.slips, share = other.noise, other.slips, weight
	}
	c.noise.variance, c.noise.part = sigma*sigma, [2]float64{c.noise.part[0] * share * share, c.noise.part[1] * share * share}
	return weight
}
