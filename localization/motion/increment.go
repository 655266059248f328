package motion

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/noise"
)

// maxTerms bounds the states that one axis of an increment depends on.
const maxTerms = (ekf.MaxColumns - 1) / axes

// displacement is the motion on one axis over an interval: its value, its derivatives by calibration states, and its noise.
type displacement struct {
	known bool
	slips bool // it depends on the wheels' grip
	value float64
	noise noise.Sum
	terms int
	state [maxTerms]int
	slope [maxTerms]float64
}

// increment is the motion over an interval.
type increment [axes]displacement

// forget marks every axis as unknown.
func (u *increment) forget() {
	u[Forward].known, u[Sideways].known, u[Turn].known = false, false, false
}

// minVariance keeps weights finite, and the covariance definite for a robot that never moves.
const minVariance = 1e-14

// begin starts a displacement whose noise is a fixed variance.
func (d *displacement) begin(value, variance float64) {
	d.known, d.slips, d.value, d.terms = true, false, value, 0
	d.noise.Variance, d.noise.Parts[0], d.noise.Parts[1] = variance+minVariance, 0, 0
}

// add adds slope times a state to the value.
func (d *displacement) add(b *belief.Belief, state int, slope float64) {
	d.value += slope * b.Value(state)
	d.depend(state, slope)
}

// depend notes the derivative by a state.
func (d *displacement) depend(state int, slope float64) {
	if slope != 0 && d.terms < maxTerms {
		d.state[d.terms], d.slope[d.terms] = state, slope
		d.terms++
	}
}

// chain appends to J the derivatives of a function by the displacement's states, given its derivative by the displacement.
func (d *displacement) chain(J *ekf.Jacobian, by *mat3.Vector) {
	for i, slope := range d.slope[:d.terms] {
		J.Add(d.state[i], slope*by[0], slope*by[1], slope*by[2])
	}
}

// calibrationVariance is the variance that the displacement's states bring, taken as independent.
func (d *displacement) calibrationVariance(b *belief.Belief) (variance float64) {
	for i, slope := range d.slope[:d.terms] {
		variance += slope * slope * b.Variance(d.state[i])
	}
	return max(variance, 0)
}

func (d *displacement) variance(b *belief.Belief) float64 {
	return d.noise.Variance + d.calibrationVariance(b)
}

// merge averages a second sensor's displacement into d, by inverse variance, and returns the second's weight.
func (d *displacement) merge(other *displacement, b *belief.Belief) float64 {
	mine, theirs := d.variance(b), other.variance(b)
	// A difference beyond three sigmas is slip. It is laid on the sensor that depends on the ground, or else on the noisier.
	slip := max(0, num.Square(d.value-other.value)-9*(mine+theirs))
	if d.slips != other.slips && d.slips || d.slips == other.slips && mine > theirs {
		mine += slip
	} else {
		theirs += slip
	}
	weight := mine / (mine + theirs)
	d.value += weight * (other.value - d.value)
	for i := range d.slope[:d.terms] {
		d.slope[i] *= 1 - weight
	}
	for i, slope := range other.slope[:other.terms] {
		if d.terms == maxTerms { // with very many sensors, the last ones' calibration counts as noise
			other.noise.Variance += slope * slope * b.Variance(other.state[i])
		}
		d.depend(other.state[i], slope*weight)
	}
	// Odometry often takes its yaw from the IMU, so the two may be one source. Averaging standard deviations,
	// not variances, is safe for any correlation between them.
	sigma := (1-weight)*math.Sqrt(d.noise.Variance) + weight*math.Sqrt(other.noise.Variance)
	share := 1 - weight
	if weight > 0.5 {
		d.noise, d.slips, share = other.noise, other.slips, weight
	}
	d.noise.Variance, d.noise.Parts = sigma*sigma, [2]float64{d.noise.Parts[0] * share * share, d.noise.Parts[1] * share * share}
	return weight
}
