package adapter

import (
	"math"
	"math/cmplx"

	"landmark_ekf/localization"
)

// gravityFilter is a Kalman filter of the tilt and of the gyro's bias about x and y, for an IMU without an orientation.
// Both are complex numbers with the same error on each axis, so the covariance is a Hermitian matrix of two rows.
type gravityFilter struct {
	started                    bool
	tilt, bias                 complex128 // rad and rad/s
	tiltVariance, biasVariance float64
	covariance                 complex128
}

// predict follows d(up)/dt = -ω × up. The IMU's own offset, whose mean square is given, may or may not turn with the rest.
func (f *gravityFilter) predict(in *inertial, seconds, offset float64) {
	const (
		anyTilt, anyBias    = 10 * degree, 0.01 // rad and rad/s
		gyroNoise, biasWalk = 0.001, 0.0001     // after 1 s
		scaleError          = 0.02
	)
	if !f.started {
		*f = gravityFilter{started: true, tiltVariance: anyTilt * anyTilt, biasVariance: anyBias * anyBias}
	}
	rates, byBias := complex(in.rate.X, in.rate.Y), complex(0, -seconds)
	if !in.hasRates {
		rates, byBias = 0, 0
	}
	turn := cmplx.Rect(1, -in.rate.Z*seconds)
	f.tilt = turn*f.tilt + byBias*(f.bias-rates)
	f.tiltVariance += 2*real(turn*f.covariance*cmplx.Conj(byBias)) + squared(byBias)*f.biasVariance +
		(gyroNoise*gyroNoise+math.Abs(in.rate.Z)*(offset+scaleError*scaleError*squared(f.tilt))+scaleError*scaleError*squared(rates))*seconds
	f.covariance = turn*f.covariance + scaled(byBias, f.biasVariance)
	f.biasVariance += biasWalk * biasWalk * seconds
	f.started = squared(f.tilt) < 1 && f.tiltVariance < 1
}

// update takes the tilt that gravity shows. A gyro that has no rates about x and y misses a ramp, which may begin after any distance.
func (f *gravityFilter) update(measured complex128, variance, distance float64, hasRates bool) {
	const unevenness = 2 * degree // after 1 m
	if !hasRates {
		f.tiltVariance += unevenness * unevenness * distance
	}
	// A jolt, or wheels that slip, would pass for a slope. So an innovation counts for at most three sigmas.
	innovation := measured - f.tilt
	S := max(f.tiltVariance+variance, cmplx.Abs(innovation)*math.Sqrt(f.tiltVariance+variance)/3)
	f.tilt += scaled(innovation, f.tiltVariance/S)
	f.bias += scaled(innovation*cmplx.Conj(f.covariance), 1/S)
	f.biasVariance -= squared(f.covariance) / S
	f.covariance, f.tiltVariance = scaled(f.covariance, 1-f.tiltVariance/S), f.tiltVariance*(1-f.tiltVariance/S)
}

// tiltOffset learns the tilt that an IMU shows on level ground, from its bias or a mount that is askew.
// That stays as it is when the robot turns, while a slope does not.
type tiltOffset struct {
	value      complex128
	variance   float64 // rad², on each axis
	unevenness float64 // (rad/m)²: how fast the slope has changed along straight stretches
	// What was known at the last straight stretch. A turn that proves to have been on uneven ground is taken back.
	safeValue    complex128
	safeVariance float64

	// The stretch in progress.
	anchored         bool
	anchor           complex128
	anchorVariance   float64
	turned, distance float64
}

func newTiltOffset() tiltOffset {
	const usual, smooth = 1.1 * degree, 0.3 * degree
	return tiltOffset{variance: usual * usual, safeVariance: usual * usual, unevenness: smooth * smooth}
}

// doubt returns the offset's mean square.
func (o *tiltOffset) doubt() float64 { return o.variance + squared(o.value) }

func (o *tiltOffset) move(by localization.Pose) {
	o.turned, o.distance = o.turned+by.Yaw, o.distance+math.Hypot(by.X, by.Y)
}

// add takes a tilt that was measured at a steady speed.
func (o *tiltOffset) add(tilt complex128, variance float64) {
	const (
		leastTurn, straight  = 0.5, 0.15   // rad
		roughest             = 10 * degree // in 1 m
		leastDistance, drift = 1, 0.05 * degree
	)
	if o.anchored && math.Abs(o.turned) < leastTurn && o.distance < leastDistance {
		return
	}
	turn := cmplx.Rect(1, -o.turned)
	H := 1 - turn
	innovation, noise := tilt-turn*o.anchor-H*o.value, variance+o.anchorVariance
	switch {
	case !o.anchored:
	case math.Abs(o.turned) < straight: // it rises at once, and fades slowly
		seen := min(max(squared(innovation)/2-2*noise, 0)/(o.distance*o.distance), roughest*roughest)
		if seen > 4*(o.unevenness+noise) {
			o.value, o.variance = o.safeValue, o.safeVariance
		}
		o.unevenness, o.safeValue, o.safeVariance = max(seen, 0.93*o.unevenness), o.value, o.variance
	default:
		S := max(squared(H)*o.variance+noise+o.unevenness*o.distance*o.distance, squared(innovation)/9)
		o.value += scaled(cmplx.Conj(H)*innovation, o.variance/S)
		o.variance = min(o.variance*(1-squared(H)*o.variance/S)+drift*drift, newTiltOffset().variance)
	}
	o.anchored, o.anchor, o.anchorVariance, o.turned, o.distance = true, tilt, variance, 0, 0
}
