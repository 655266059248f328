// Package noise estimates noise levels from what a Kalman update reveals. It does not know which sensor they belong to.
//
// The method is Fisher scoring of variance components (Förstner, 1979), done recursively. After an update, a noise that
// was modelled with unit variance has a posterior mean m and variance v. If its level is right, m² averages 1 − v.
// If m² runs above that, the level is too low.
package noise

import (
	"slices"

	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/internal/reuse"
)

const (
	// maxInformation is the most weight that an estimate gains, in independent samples, so that it can still change.
	maxInformation = 150.0
	// maxSample caps one sample of m², in expected values, so that outliers do not pass for noise.
	maxSample = 20.0
	// maxRise is how far above its parameter a standard deviation may climb, as a factor.
	maxRise = 50
)

// Class says how a component is adapted.
type Class uint8

// The classes.
const (
	Process    Class = iota // noise of the motion
	White                   // of a measurement, independent from one to the next
	Bias                    // the size of a Gauss-Markov bias
	StatedBias              // the same, as a multiple of an error that the sensor states
	classes
)

// priorInformation is the weight of a component's parameter, in independent samples.
var priorInformation = [classes]float64{Process: 0.7, White: 2, Bias: 6, StatedBias: 6}

// Floors say how far below its parameter the standard deviation of each class may fall, as a factor.
type Floors [classes]float64

// DefaultFloors suit a filter. Dead reckoning shows only the quick part of the drift of fixes, so their floor is high.
func DefaultFloors() Floors { return Floors{Process: 0.05, White: 0.02, Bias: 0.04, StatedBias: 0.15} }

// Prior declares a component.
type Prior struct {
	Class Class
	Sigma *float64 // the parameter, which may change while running
	Start float64  // a standard deviation that is already known better than the parameter, or 0
	Floor float64  // see Floors
}

type component struct {
	prior       Prior
	parameter   float64 // *prior.Sigma when the estimate began
	variance    float64
	information float64
}

func (c *component) restart() {
	c.parameter = *c.prior.Sigma
	c.variance, c.information = num.Square(c.parameter), priorInformation[c.prior.Class]
	if c.prior.Start > 0 {
		c.variance, c.information = num.Square(c.prior.Start), maxInformation/2
	}
}

// ID names a component among its Components.
type ID int

// Components are the variance components of one filter.
type Components struct {
	// Evidence moves the estimates if they are Adaptive, and not Held for now.
	Adaptive, Held bool
	list           []component
}

// CopyFrom makes c equal to other, in c's own memory.
func (c *Components) CopyFrom(other *Components) {
	c.Adaptive, c.Held, c.list = other.Adaptive, other.Held, reuse.Copy(c.list, other.list)
}

// Reserve makes room for so many more components.
func (c *Components) Reserve(count int) { c.list = slices.Grow(c.list, count) }

// Add appends a component.
func (c *Components) Add(prior Prior) ID {
	c.list = append(c.list, component{prior: prior})
	c.list[len(c.list)-1].restart()
	return ID(len(c.list) - 1)
}

// Variance returns a component's estimate.
func (c *Components) Variance(id ID) float64 { return c.list[id].variance }

// Parameter returns the standard deviation that a component was given.
func (c *Components) Parameter(id ID) float64 { return c.list[id].parameter }

// Retune starts again each component whose parameter has changed.
func (c *Components) Retune() {
	for i := range c.list {
		if k := &c.list[i]; k.parameter != *k.prior.Sigma {
			k.restart()
		}
	}
}

// AtLeast raises a component's variance to a bound that is known in some other way.
func (c *Components) AtLeast(id ID, variance float64) {
	if k := &c.list[id]; c.Adaptive {
		k.variance = max(k.variance, variance)
	}
}

// Follow raises a component, where that is needed, to stand as far above its parameter as another does.
// Once its own evidence has taken it well below its parameter, it follows the other down too, at a distance.
func (c *Components) Follow(id, other ID) {
	const wellBelow, distance = 0.8, 5 // as factors of the standard deviation
	k, o := &c.list[id], &c.list[other]
	alike := num.Square(k.parameter) * o.variance / num.Square(o.parameter)
	if k.variance < num.Square(wellBelow*k.parameter) {
		k.variance = min(k.variance, max(distance*distance*alike, num.Square(k.prior.Floor*k.parameter)))
	}
	k.variance = max(k.variance, alike)
}

// PriorWeight is the weight that a sensor's own claim about its process noise keeps, from 1 down to 0 as evidence comes in.
func (c *Components) PriorWeight(pair *Pair) float64 {
	return num.Square(priorInformation[Process] / max(c.list[pair[0]].information, c.list[pair[1]].information))
}

// Evidence is what an update says of a noise of unit variance.
type Evidence struct {
	Squared   float64 // m²
	Explained float64 // 1 − v: the variance that the update removed
	Weight    float64 // 1 for an independent sample
}

// Score takes one Fisher-scoring step for a component that made up the given share of a noise.
func (c *Components) Score(id ID, share float64, e Evidence) {
	if !c.Adaptive || c.Held || !(e.Explained > 0) {
		return
	}
	k := &c.list[id]
	sensitivity := share * e.Explained
	k.information = min(k.information+e.Weight*sensitivity*sensitivity, maxInformation)
	score := min(e.Squared, maxSample*e.Explained) - e.Explained
	learnt := k.variance * (1 + e.Weight*share*score/k.information)
	k.variance = min(max(learnt, num.Square(k.parameter*k.prior.Floor)), num.Square(k.parameter*maxRise))
}
