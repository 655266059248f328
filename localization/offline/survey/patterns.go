package survey

import (
	"math"
	"math/cmplx"
	"slices"

	"gonum.org/v1/gonum/stat/combin"
)

// Tracks without ids are tied where the problem's own uncertainty leaves one choice, or where the pattern of their
// neighbours recurs too exactly for chance.

const (
	gateSamples = 32
	// sameGate is the NIS up to which two places may be one. A pattern may overrule it up to patternGate, and has no
	// rival that far out unless there is none up to rivalGate.
	sameGate, patternGate, rivalGate = 16, 100, 400
	// rivalNIS is by how much a place's NIS must beat that of another which fits too.
	rivalNIS = 20
	// A track needs no pattern if its gate has at most this radius, in m.
	plainRadius = 0.6
	// patternSize is how many neighbours make a pattern, and rigidSigma how well each must be known from its centre, in m.
	patternSize, rigidSigma = 8, 0.15
	// maxChance is how often, at most, chance would give some candidate so good a match.
	maxChance = 1e-4
	// seedStride thins the places whose patterns are sought, since the patterns overlap.
	seedStride = 4
)

// matcher finds the ties of one round.
type matcher struct {
	*scene
	spread   *spread
	all      *index
	given    *index
	together covisibility
	patterns [][]neighbour // by place, once asked for
}

type neighbour struct {
	place     int
	arm       complex128 // from the centre of the pattern
	distance  float64
	tolerance float64 // m
}

// candidate is a place that another may be.
type candidate struct {
	place int
	nis   float64
	ties  []tie // of the neighbours that then match
}

func (g *graph) tiesByPattern() (ties []tie) {
	m := matcher{scene: g.scene, spread: g.sample(gateSamples, true), together: g.covisibility(), patterns: make([][]neighbour, len(g.places))}
	m.all, m.given = newIndex(g.places, func(int) bool { return true }), newIndex(g.places, func(i int) bool { return g.places[i].anchor == none })
	g.ambiguous, g.lookalikes = nil, nil
	for a, p := range g.places {
		if p.id != "" {
			continue
		}
		if b := m.plainMatch(a); b != none {
			ties = append(ties, tie{a, b})
		} else if a%seedStride == 0 || len(g.places) < 100 {
			matched := m.patternMatch(a)
			if ties = append(ties, matched...); matched == nil {
				m.seekLookalike(a)
			}
		}
	}
	for i, t := range ties {
		ties[i] = tie{min(t.a, t.b), max(t.a, t.b)}
	}
	slices.SortFunc(ties, func(s, t tie) int { return (s.a-t.a)*len(g.places) + s.b - t.b })
	return slices.Compact(ties)
}

// gap returns the NIS of two places being one, and the variances of the shift and the turn between them.
func (m *matcher) gap(a, b int) (nis, variance, turn float64) {
	if m.frameOf(a) != m.frameOf(b) {
		return 0, math.Inf(1), math.Inf(1)
	}
	e, turn := m.spread.between(a, b)
	return e.nis(m.places[b].at-m.places[a].at, tieSigma*tieSigma), e.variance(), turn
}

func (m *matcher) distinct(a, b int) bool {
	nis, _, _ := m.gap(a, b)
	return nis > sameGate || m.places[a].given != nil && m.places[b].given != nil || m.together.has(a, b)
}

// plainMatch returns the one landmark that a place is sure to be, or none.
func (m *matcher) plainMatch(a int) int {
	var candidates []candidate
	best := candidate{place: none, nis: sameGate}
	for _, b := range m.all.within(a, 2*plainRadius) {
		nis, variance, _ := m.gap(a, b)
		if nis > sameGate+rivalNIS || sameGate*variance > plainRadius*plainRadius || m.together.has(a, b) {
			continue
		}
		if candidates = append(candidates, candidate{place: b, nis: nis}); nis < best.nis {
			best = candidates[len(candidates)-1]
		}
	}
	if best.place == none || slices.ContainsFunc(candidates, func(c candidate) bool {
		return c.place != best.place && c.nis < best.nis+rivalMargin && m.distinct(c.place, best.place)
	}) {
		return none
	}
	return best.place
}

// pattern lists the neighbours whose positions are well known from a place, the nearest first: twice as many as a match needs.
func (m *matcher) pattern(centre int) []neighbour {
	if m.patterns[centre] != nil {
		return m.patterns[centre]
	}
	var near []int
	if m.places[centre].anchor == none {
		near = m.given.nearest(centre, 2*patternSize)
	} else { // places are in the order of their first sightings
		for i := max(centre-3*patternSize, 0); i < min(centre+3*patternSize, len(m.places)); i++ {
			if m.places[i].anchor != none {
				near = append(near, i)
			}
		}
		sortByDistance(near, m.places, centre)
	}
	list := []neighbour{}
	for _, other := range near {
		_, variance, _ := m.gap(centre, other)
		n := neighbour{place: other, arm: m.places[other].at - m.places[centre].at}
		n.distance = cmplx.Abs(n.arm)
		if n.tolerance = 2*tieSigma + 4*math.Sqrt(variance); m.places[centre].anchor == none {
			n.tolerance += 0.02 * n.distance // for the scale of the ranges
		}
		repeats := n.distance < 2*n.tolerance || slices.ContainsFunc(list, func(o neighbour) bool { return cmplx.Abs(o.arm-n.arm) < 2*n.tolerance })
		if variance < rigidSigma*rigidSigma && !repeats && len(list) < 2*patternSize {
			list = append(list, n)
		}
	}
	m.patterns[centre] = list
	return list
}

// patternMatch ties a place and its neighbours to the one other part of the map that looks the same, if there is one.
func (m *matcher) patternMatch(a int) []tie {
	own := m.pattern(a)
	if own = own[:min(len(own), patternSize)]; len(own) < 3 {
		return nil
	}
	radius := math.Inf(1)
	if !slices.ContainsFunc(m.drives, func(d *drive) bool { return d.frame != m.frameOf(a) }) && (len(m.given.members) == 0 || m.frameOf(a) == inMap) {
		radius = 2 * math.Sqrt(rivalGate*m.spread.inFrame(a).variance())
	}
	var matches []candidate
	best, tried := candidate{place: none}, 0
	for _, b := range m.all.within(a, radius) {
		nis, _, turn := m.gap(a, b)
		if nis > rivalGate || slices.ContainsFunc(own, func(n neighbour) bool { return n.place == b }) && nis > sameGate {
			continue
		}
		tried++
		if c := (candidate{b, nis, overlay(own, m.pattern(b), 0.05+math.Sqrt(rivalGate*turn))}); len(c.ties) >= 2 && !m.together.has(a, b) {
			if matches = append(matches, c); best.place == none || c.score() > best.score() {
				best = c
			}
		}
	}
	if best.place == none || best.nis > patternGate || float64(tried)*m.chance(own, m.pattern(best.place), len(best.ties)) > maxChance {
		return nil
	}
	for _, c := range matches {
		rival := c.place != best.place && 2*len(c.ties) >= len(best.ties) && len(c.ties) >= 3 && (best.nis > sameGate || c.nis < best.nis+rivalNIS)
		if rival && m.frameOf(c.place) == m.frameOf(best.place) && m.distinct(c.place, best.place) {
			if best.nis < sameGate {
				m.ambiguous = append(m.ambiguous, m.places[a].anchor)
			}
			return nil
		}
	}
	return append(best.ties, tie{a, best.place})
}

// seekLookalike notes a place nearby that has the same pattern although the odometry rules it out, as after an unseen slip.
// A pattern that recurs more than once is how the site was built.
func (m *matcher) seekLookalike(a int) {
	const radius, maxTurn = 15, 0.5 // m, rad
	own := m.pattern(a)
	own = own[:min(len(own), patternSize)]
	if len(own) < patternSize {
		return
	}
	twin, near := none, m.all.within(a, radius)
	for _, b := range near {
		if matched := len(overlay(own, m.pattern(b), maxTurn)); matched >= patternSize/2 {
			if twin != none || m.frameOf(a) != m.frameOf(b) || m.places[b].anchor == none || m.together.has(a, b) ||
				float64(len(near))*m.chance(own, m.pattern(b), matched) > maxChance {
				return
			}
			twin = b
		}
	}
	if twin != none {
		m.lookalikes = append(m.lookalikes, [2]place{m.places[min(a, twin)], m.places[max(a, twin)]})
	}
}

func (c *candidate) score() float64 { return float64(len(c.ties)) - c.nis/rivalNIS }

// overlay turns one pattern about its centre, by up to an angle, so that most of its neighbours fall on the other's.
func overlay(own, other []neighbour, maxTurn float64) (best []tie) {
	for _, pivot := range own[:3] {
		for _, onto := range other {
			if math.Abs(pivot.distance-onto.distance) > max(pivot.tolerance, onto.tolerance) {
				continue
			}
			turn := onto.arm / pivot.arm * complex(pivot.distance/onto.distance, 0)
			if math.Abs(cmplx.Phase(turn)) > maxTurn {
				continue
			}
			for range 2 { // the second time by the turn that fits all that matched
				var ties []tie
				var sum complex128
				for _, n := range own {
					for _, o := range other {
						if tolerance := max(n.tolerance, o.tolerance); n.place != o.place && squared(n.arm*turn-o.arm) < tolerance*tolerance {
							ties, sum = append(ties, tie{n.place, o.place}), sum+o.arm*cmplx.Conj(n.arm)
							break
						}
					}
				}
				if len(ties) > len(best) {
					best = ties
				}
				if len(ties) < 2 {
					break
				}
				turn = sum / complex(cmplx.Abs(sum), 0)
			}
		}
	}
	return best
}

// chance bounds the probability that so many neighbours match by chance. The first only sets the turn.
func (m *matcher) chance(own, other []neighbour, matched int) float64 {
	reach, each := other[len(other)-1].distance, 0.0
	for _, n := range own {
		each += n.tolerance * n.tolerance / float64(len(own))
	}
	each *= float64(len(other)) / (reach * reach)
	return float64(combin.Binomial(len(own), matched-1)) * math.Pow(min(each, 1), float64(matched-1))
}
