package motion

import (
	"math"
	"time"

	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
)

// statistics is what a sensor's readings, up to one sample, show of the sensor. A filter reads them at its own time,
// so a rewind takes them back too.
type statistics struct {
	// jitter is the variance per second of the readings' white noise, from the median second difference of their rates.
	jitter        Axes
	jitterWindows int
	repetition
	usualStated float64    // the sum of the variances that the sensor usually states
	poseMoved   [axes]bool // the pose has ever moved on this axis
	unmeasured  [axes]bool
}

// jitterSpan is the interval over which a rate is averaged to measure jitter.
const jitterSpan = 100 * time.Millisecond

// jitterWindow is the interval being averaged, and the rates of the two before it.
type jitterWindow struct {
	from    geometry.Time
	movedAt Axes
	earlier [2]Axes
}

// measureJitter closes a window, and moves the running median one step towards what it shows.
func (s *sample) measureJitter(w *jitterWindow) {
	span := s.stamp.SecondsSince(w.from)
	rate := s.moved.Minus(w.movedAt).Times(1 / span)
	moving := rate != Axes{} // wheels at rest report nothing at all, however they jitter when they roll
	if moving {
		s.jitterWindows++
	}
	if moving && s.jitterWindows > 3 && span < slowInterval { // between slow readings, real changes of rate would pass for jitter
		const medianOfSquare = 0.455 // of a standard normal
		step, scale := 1+max(0.1, 4/float64(s.jitterWindows)), span/(6*medianOfSquare)
		leap := min(float64(s.jitterWindows)/2, 30) // the first must come close at once, or jitter would pass for motion meanwhile
		for axis := range axes {
			seen := num.Square(rate[axis]-2*w.earlier[0][axis]+w.earlier[1][axis]) * scale
			if seen > s.jitter[axis] {
				s.jitter[axis] = max(s.jitter[axis]*step, seen/leap)
			} else {
				s.jitter[axis] = max(s.jitter[axis]/step, 1e-14)
			}
		}
	}
	w.from, w.movedAt, w.earlier[1], w.earlier[0] = s.stamp, s.moved, w.earlier[0], rate
}

// heedRaisedVariance adds to a sample's noise what the sensor states beyond the usual. A steady claim may be any constant,
// and learning soon outweighs it. A claim that leaps is the driver saying that it is in trouble.
func (s *sample) heedRaisedVariance(interval float64) {
	const (
		leap, least = 10, 1e-6  // times the usual variance; and what is usual for a sensor that states none
		rise, fall  = 5.0, 60.0 // s in which the usual variance may grow, or shrink, by a factor of e
	)
	v := &s.reading.variance
	stated := v.Forward + v.Sideways + v.Turn
	if s.usualStated == 0 {
		s.usualStated = max(stated, least)
	}
	if stated == s.usualStated || stated == 0 {
		return
	}
	if interval = min(interval, 1); stated > leap*s.usualStated {
		s.gapVariance = s.gapVariance.Plus(axesOf(v).Times(interval * interval))
	}
	s.usualStated = min(max(stated, s.usualStated*(1-interval/fall), least), s.usualStated*(1+interval/rise))
}

// repetition counts the readings that equal the one before, and those that do not.
type repetition struct {
	repeats, changes int
	// steps counts the changes that are larger than rounding, from one value that was held to another that is.
	steps   int
	heldFor int  // readings since the last change
	leapt   bool // that change was large, and from a value that was held
	fine    bool // some change was so small that rounding cannot explain the repeats
}

const (
	// A value counts as held once this many readings have repeated it.
	minHeld = 2
	// roundingStep is more than a step of a rate that was rounded to two decimals, and fineStep is less, in m/s or rad/s.
	roundingStep, fineStep = 0.015, 0.004
)

// hear takes a twist and the one before it.
func (r *repetition) hear(twist, last *geometry.Twist) {
	if *twist == *last {
		if r.heldFor++; r.heldFor == minHeld && r.leapt {
			r.steps++
		}
	} else {
		change := max(math.Abs(twist.Forward-last.Forward), math.Abs(twist.Turn-last.Turn))
		r.leapt, r.heldFor, r.fine = change > roundingStep && r.heldFor >= minHeld, 0, r.fine || change < fineStep
	}
	switch {
	case math.Abs(twist.Forward) <= 0.04 && math.Abs(twist.Turn) <= 0.1: // a sensor's offset repeats at rest too
	case r.heldFor > 0:
		r.repeats++
	default:
		r.changes++
	}
}

// commanded reports whether odometry is only the commanded velocity, which mostly holds still. A measured one
// does that only if it is rounded, and then it flickers and ramps where a command steps.
func (r *repetition) commanded() bool {
	return r.repeats >= 10 && r.repeats > r.changes && r.changes > 1 && (r.fine || 3*r.steps >= r.changes)
}
