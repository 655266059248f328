package motion

import "landmark_ekf/localization/internal/num"

// axle finds the point that a wheeled base turns about. A base frame that lies ahead of it, as on a forklift or a car,
// moves sideways by that distance for each radian. The errors of the wheels are those of the axle's motion, so the sensors
// are calibrated and blended there, and the base follows by this lever.
type axle struct {
	turns, products, sideways float64 // sums of a², a·s and s² over the steps
	lever                     float64 // m from the axle forward to the base
}

// hear takes the motion that the wheels report for the base over a step.
func (x *axle) hear(reported *Axes) {
	// The share of the sideways motion that the lever must explain, which it does not on a holonomic base; and a floor, in rad².
	const explained, least = 0.9, 1e-6
	s, a := reported[Sideways], reported[Turn]
	if s == 0 && x.sideways == 0 {
		return
	}
	x.turns, x.products, x.sideways, x.lever = x.turns+a*a, x.products+a*s, x.sideways+s*s, 0
	if x.turns > least && num.Square(x.products) > explained*x.turns*x.sideways {
		x.lever = x.products / x.turns
	}
}

// toBase turns a motion of the axle into that of the base.
func (x *axle) toBase(moved *Axes) { moved[Sideways] += x.lever * moved[Turn] }
