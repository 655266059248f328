package adapter

import (
	"math"
	"math/cmplx"

	"landmark_ekf/localization"
)

// gravityFilter is a Kalman filter of the tilt, for an IMU without an orientation. Its states are complex numbers
// with the same error on each axis, so P is Hermitian.
type gravityFilter struct {
	started  bool
	x        [gravityStates]complex128
	P        [gravityStates][gravityStates]complex128
	surprise complex128 // the last innovation, if it was beyond three sigmas
}

const (
	tiltState  = iota // rad, as the accelerometer shows it
	biasState         // rad/s, of the gyro about x and y
	fixedState        // rad: the part of the tilt that no turn moves and no rate explains, such as the accelerometer's bias
	gravityStates
)

func (f *gravityFilter) variance() float64 { return real(f.P[tiltState][tiltState]) }

// predict follows d(up)/dt = -ω × up.
func (f *gravityFilter) predict(in *inertial, seconds float64) {
	const (
		anyTilt, anyBias    = 10 * degree, 0.01 // rad and rad/s
		gyroNoise, biasWalk = 0.001, 0.0001     // after 1 s
		scaleError          = 0.02
	)
	if !f.started {
		*f = gravityFilter{started: true}
		f.x[tiltState] = in.up
		f.P[tiltState][tiltState], f.P[biasState][biasState], f.P[fixedState][fixedState] = anyTilt*anyTilt, anyBias*anyBias, usualOffset*usualOffset
	}
	rates, byBias := complex(in.rate.X, in.rate.Y), complex(0, -seconds)
	if !in.hasRates {
		rates, byBias = 0, 0
	}
	// F differs from the identity only in the tilt's row.
	turn := cmplx.Rect(1, -in.rate.Z*seconds)
	row := [gravityStates]complex128{turn, byBias, 1 - turn}
	tilt, FP := -byBias*rates, [gravityStates]complex128{}
	for i, by := range row {
		tilt += by * f.x[i]
		for j := range FP {
			FP[j] += by * f.P[i][j]
		}
	}
	variance := (gyroNoise*gyroNoise + scaleError*scaleError*(math.Abs(in.rate.Z)*squared(tilt)+squared(rates))) * seconds
	for j, by := range row {
		variance += real(FP[j] * cmplx.Conj(by))
		f.P[tiltState][j], f.P[j][tiltState] = FP[j], cmplx.Conj(FP[j])
	}
	f.x[tiltState], f.P[tiltState][tiltState] = tilt, complex(variance, 0)
	f.P[biasState][biasState] += complex(biasWalk*biasWalk*seconds, 0)
	f.started = squared(tilt) < 1 && variance < 1
}

// allow adds to the variance of the tilt.
func (f *gravityFilter) allow(variance float64) { f.P[tiltState][tiltState] += complex(variance, 0) }

// update takes the tilt that gravity shows. A jolt, or wheels that slip, would pass for a slope, so an innovation counts
// for at most three sigmas. Two such in a row are a ramp, if the gyro could not have shown it.
func (f *gravityFilter) update(measured complex128, variance float64, hasRates bool) {
	innovation, before := measured-f.x[tiltState], f.surprise
	if f.surprise = 0; squared(innovation) > 9*(f.variance()+variance) {
		if f.surprise = innovation; !hasRates && real(innovation*cmplx.Conj(before)) > 0 {
			f.allow(squared(innovation))
		}
	}
	S := max(f.variance()+variance, cmplx.Abs(innovation)*math.Sqrt(f.variance()+variance)/3)
	HP := f.P[tiltState]
	for i := range f.x {
		K := scaled(cmplx.Conj(HP[i]), 1/S)
		f.x[i] += K * innovation
		for j := range HP {
			f.P[i][j] -= K * HP[j]
		}
	}
}

// usualOffset is the tilt that an IMU shows on level ground, on each axis.
const usualOffset = 1.1 * degree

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
	const smooth = 0.3 * degree
	return tiltOffset{variance: usualOffset * usualOffset, safeVariance: usualOffset * usualOffset, unevenness: smooth * smooth}
}

func (o *tiltOffset) move(by localization.Pose) {
	o.turned, o.distance = o.turned+by.Yaw, o.distance+math.Hypot(by.X, by.Y)
}

// add takes a tilt that was measured at a steady speed.
func (o *tiltOffset) add(tilt complex128, variance float64) {
	const (
		leastTurn, straight  = 0.5, 0.15   // rad
		roughest             = 10 * degree // in 1 m
		leastDistance, drift = 1, 0.02 * degree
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
		o.variance = min(o.variance*(1-squared(H)*o.variance/S)+drift*drift, usualOffset*usualOffset)
	}
	o.anchored, o.anchor, o.anchorVariance, o.turned, o.distance = true, tilt, variance, 0, 0
}
