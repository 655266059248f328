package adapter

import (
	"math"
	"math/cmplx"
	"time"

	"landmark_ekf/internal/tf"
	"landmark_ekf/localization"
)

// This file takes the base's tilt from an IMU. A tilt is the horizontal part of the upward unit vector in the base frame,
// written as x + iy. As the robot turns on a slope by an angle, its tilt turns back by that angle.

const (
	// tiltPeriod is the time over which an IMU is averaged, and compared with the odometry's acceleration.
	tiltPeriod = 400 * time.Millisecond
	tiltNoise  = 0.25 * degree // of such a mean, at a steady speed
	// leanOfAcceleration is the share of the base's acceleration that is taken for a tilt, in spite of correction.
	leanOfAcceleration = 0.4
)

// inclinometer is the state of the tilt. On a level floor it gives exactly none, so that the IMU's errors cost nothing there.
type inclinometer struct {
	source  *Adapter
	last    localization.Time
	gravity gravityFilter
	offset  tiltOffset

	// The period in progress.
	start           localization.Time
	sum, sumOfOwn   complex128 // s: the integrals of what was measured, and of the estimate
	jitter, samples float64    // the sum of the squared steps of what was measured, and their number
	previous        complex128
	velocity        complex128 // m/s, at its start

	own        complex128 // the newest estimate, with the offset
	sloped     bool
	outdoors   bool // the robot has a satellite receiver
	levelSince localization.Time
	relevelled float64 // rad²: see localization.Mount
}

// inertial is one message of an IMU, in the base's axes.
type inertial struct {
	up       complex128 // by its orientation; else the specific force, in g
	oriented bool
	rate     tf.Vector // rad/s
	hasRates bool      // about x and y too
}

// takes reports whether an IMU speaks for the base: the first does, until it falls silent.
func (c *inclinometer) takes(source *Adapter) bool {
	switch since := source.Stamp().Sub(c.last); {
	case c.source != nil && since.Abs() < staleAfter:
		return source == c.source && since > 0
	case source != c.source:
		*c = inclinometer{source: source, outdoors: c.outdoors, offset: newTiltOffset()}
	}
	c.last = source.Stamp()
	c.begin(c.last)
	c.gravity.started, c.offset.anchored = false, false
	return true
}

func (c *inclinometer) begin(stamp localization.Time) {
	c.start, c.sum, c.sumOfOwn, c.jitter, c.samples = stamp, 0, 0, 0, 0
}

func (c *inclinometer) add(stamp localization.Time, in *inertial, path *trajectory) {
	seconds := stamp.SecondsSince(c.last)
	if c.last = stamp; in.oriented {
		c.own, c.gravity.started = in.up, false
	} else {
		c.gravity.predict(in, seconds)
		c.own = c.gravity.x[tiltState]
	}
	c.sum, c.sumOfOwn = c.sum+scaled(in.up, seconds), c.sumOfOwn+scaled(c.own, seconds)
	c.jitter, c.samples, c.previous = c.jitter+squared(in.up-c.previous), c.samples+1, in.up
	if stamp.Sub(c.start) >= tiltPeriod {
		c.closePeriod(stamp, in, path)
	} else if seconds == 0 { // the first message: a steep start must not wait
		variance, before := tiltNoise*tiltNoise, c.applied()
		if !in.oriented {
			variance = degree * degree // of one sample
		}
		c.judge(stamp, c.own, variance)
		c.relevelled += squared(c.applied() - before)
	}
}

func (c *inclinometer) closePeriod(stamp localization.Time, in *inertial, path *trajectory) {
	seconds, moved := stamp.SecondsSince(c.start), path.between(c.start, stamp)
	lately := path.between(stamp.Add(-tiltPeriod/2), stamp)
	velocity := cmplx.Rect(2/tiltPeriod.Seconds(), -lately.Yaw/2) * complex(lately.X, lately.Y)
	acceleration := scaled(velocity-c.velocity+complex(0, moved.Yaw/2)*(velocity+c.velocity), 1/seconds/standardGravity)
	lean, vibration := squared(scaled(acceleration, leanOfAcceleration)), c.jitter/4/(c.samples*c.samples)
	variance := tiltNoise*tiltNoise + vibration + lean

	// The mean is carried to the period's end by what the estimate did meanwhile.
	measured := c.own + scaled(c.sum-c.sumOfOwn, 1/seconds)
	if !in.oriented {
		measured, variance = measured-acceleration, variance+squared(acceleration) // all of it is in the force, and odometry tells it roughly
		if !in.hasRates {                                                          // such a gyro misses a change of slope
			c.gravity.allow(c.offset.unevenness * math.Hypot(moved.X, moved.Y))
		}
		c.gravity.update(measured, variance, in.hasRates)
		c.own = c.gravity.x[tiltState]
	}
	before := c.applied()
	if c.offset.move(moved); path.hasOdometry(stamp) && lean < 3*tiltNoise*tiltNoise {
		c.offset.add(measured, variance)
	}
	// The estimate and the bare measurement err in different ways, so the one that is nearer to level is judged.
	if squared(c.own-c.offset.value) < squared(measured-c.offset.value) {
		measured = c.own
	}
	step := c.applied() - before
	// A slope that a turn reveals has turned with the robot, so no camera has taken it for a tilt of its own.
	if c.judge(stamp, measured, variance); c.offset.variance > usualOffset*usualOffset/2 {
		step = c.applied() - before
	}
	c.relevelled += squared(step)
	c.begin(stamp)
	c.velocity = velocity
}

// judge takes the ground for sloped once the IMU's errors cannot explain its tilt, and for level again when they have for a while.
func (c *inclinometer) judge(stamp localization.Time, tilt complex128, variance float64) {
	const toEnter, toStay, patience = 3 * 3, 2 * 2, 5 * time.Second
	offset := c.offset.variance / 2 // until turns have shown it, this is 2.4°
	if c.outdoors && !c.gravity.started {
		offset = 0 // no ground is level there, so the tilt of an orientation is more likely a slope
	}
	const uneven = 0.5 * degree // in 1 m: no offset explains a tilt that changes along a straight line
	switch size := squared(tilt - c.offset.value); {
	case size > toEnter*(variance+offset), c.offset.unevenness > toEnter*uneven*uneven,
		c.sloped && (size > toStay*(tiltNoise*tiltNoise+offset) || c.offset.unevenness > uneven*uneven):
		c.sloped, c.levelSince = true, stamp
	case stamp.Sub(c.levelSince).Abs() > patience:
		c.sloped = false
	}
}

// applied is the tilt by which readings are levelled.
func (c *inclinometer) applied() complex128 {
	if !c.sloped {
		return 0
	}
	return c.own - c.offset.value
}

// tilt returns the rotation from the base to the level frame that has its heading.
func (c *inclinometer) tilt() tf.Rotation {
	if !c.sloped {
		return tf.NoRotation
	}
	up := c.applied()
	up = scaled(up, min(1, maxLean/cmplx.Abs(up)))
	return tf.FromRPY(math.Atan2(imag(up), math.Sqrt(1-squared(up))), -math.Asin(real(up)), 0)
}

// maxLean is the sine of the steepest slope.
const maxLean = 0.65

// doubt returns a variance that covers the error of what tilt gives, in rad² on each axis. The offset does not vary from
// fix to fix, so it counts with half its sigma: more would only make the estimate lean on the odometry.
func (c *inclinometer) doubt() float64 {
	if !c.sloped {
		return 0
	}
	return tiltNoise*tiltNoise + c.offset.variance/4
}

func scaled(z complex128, k float64) complex128 { return complex(k*real(z), k*imag(z)) }

func squared(z complex128) float64 { return real(z)*real(z) + imag(z)*imag(z) }
