package sim

import (
	"hash/fnv"
	"math"
	"math/rand/v2"
)

// random is one stream of random numbers.
type random struct{ *rand.Rand }

// newRandom returns the stream that a seed gives to the named part of a scenario.
func newRandom(seed uint64, part string) random {
	hash := fnv.New64a()
	hash.Write([]byte(part))
	const goldenRatio = 0x9e3779b97f4a7c15 // spreads neighbouring seeds apart
	return random{rand.New(rand.NewPCG(seed*goldenRatio, hash.Sum64()))}
}

func (r random) normal(sigma float64) float64 { return sigma * r.NormFloat64() }

func (r random) normalPoint(sigma float64) complex128 {
	return complex(r.normal(sigma), r.normal(sigma))
}

func (r random) between(low, high float64) float64 { return low + (high-low)*r.Float64() }

func (r random) within(limit float64) float64 { return r.between(-limit, limit) }

// logBetween draws evenly over the orders of magnitude.
func (r random) logBetween(low, high float64) float64 { return low * math.Pow(high/low, r.Float64()) }

func (r random) chance(probability float64) bool { return r.Float64() < probability }

func (r random) inside(a Area) complex128 {
	return complex(r.between(a.Min.X, a.Max.X), r.between(a.Min.Y, a.Max.Y))
}

// drift is a pair of Gauss-Markov errors of unit variance.
type drift struct {
	value   complex128
	at      float64
	started bool
}

// advance returns the errors at a later point on a scale whose unit is the correlation length.
func (d *drift) advance(r random, to float64) complex128 {
	keep := 0.0
	if d.started {
		keep = math.Exp(d.at - to)
	}
	d.value, d.at, d.started = scale(d.value, keep)+r.normalPoint(math.Sqrt(1-keep*keep)), to, true
	return d.value
}
