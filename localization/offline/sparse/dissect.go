package sparse

import (
	"cmp"
	"math"
	"slices"
)

const (
	// leafSize is the most unknowns that are eliminated as one dense block with no further cut.
	leafSize = 24
	// A part with fewer blocks than this is cut along the same axis as its parent.
	smallPart = 200
)

// part is some blocks, sorted along each axis.
type part [3][]int32

// The sides of a cut. A block that is in a separator, or in another part, is outside.
const (
	outside = iota
	below
	above
)

// dissection cuts the blocks in two again and again. The separator of each cut becomes a front, which follows both halves.
type dissection struct {
	blocks     []Block
	neighbours [][]int32
	side       []uint8
	crossings  []int32 // how many neighbours a block has on the other side
	fronts     []front
}

func dissect(p *Pattern) []front {
	d := dissection{blocks: p.blocks, neighbours: p.neighbours(), side: make([]uint8, len(p.blocks)), crossings: make([]int32, len(p.blocks))}
	var whole part
	var shared []int32
	for b := range p.blocks {
		if p.blocks[b].Shared {
			shared = append(shared, int32(b))
		} else {
			whole[0] = append(whole[0], int32(b))
		}
	}
	for axis := range whole {
		whole[axis] = slices.Clone(whole[0])
		slices.SortFunc(whole[axis], func(a, b int32) int {
			return cmp.Or(cmp.Compare(p.blocks[a].Place[axis], p.blocks[b].Place[axis]), int(a-b))
		})
	}
	d.divide(whole, 0)
	return append(d.fronts, front{blocks: shared, children: 1})
}

// divide appends the fronts of a part, children first.
func (d *dissection) divide(p part, axis int) {
	if len(p[0]) <= 1 || len(p[0]) <= leafSize && d.size(p[0]) <= leafSize {
		d.fronts = append(d.fronts, front{blocks: p[0]})
		return
	}
	for other, least := 0, math.MaxInt; other < len(p) && len(p[0]) >= smallPart; other++ {
		if size := d.size(d.cut(p[other])); size < least {
			axis, least = other, size
		}
	}
	separator := d.cut(p[axis])
	var halves [2]part
	for a, sorted := range p {
		upper := make([]int32, 0, len(sorted)/2+1)
		lower := sorted[:0]
		for _, b := range sorted {
			switch d.side[b] {
			case below:
				lower = append(lower, b)
			case above:
				upper = append(upper, b)
			}
		}
		halves[0][a], halves[1][a] = lower, upper
	}
	for _, half := range halves {
		for _, b := range half[0] {
			d.side[b] = outside
		}
	}
	d.divide(halves[0], axis)
	d.divide(halves[1], axis)
	d.fronts = append(d.fronts, front{blocks: separator, children: 2})
}

// cut halves a sorted list, and takes out blocks until no equation joins the halves. Those that join the most go first.
func (d *dissection) cut(sorted []int32) (separator []int32) {
	for i, b := range sorted {
		if d.side[b] = below; i >= len(sorted)/2 {
			d.side[b] = above
		}
	}
	var border []int32
	for _, b := range sorted {
		if d.crossings[b] = d.cross(b); d.crossings[b] > 0 {
			border = append(border, b)
		}
	}
	slices.SortStableFunc(border, func(a, b int32) int {
		return int(d.crossings[b])*d.blocks[a].Size - int(d.crossings[a])*d.blocks[b].Size
	})
	for _, b := range border {
		if d.cross(b) > 0 {
			d.side[b], separator = outside, append(separator, b)
		}
	}
	return separator
}

func (d *dissection) cross(block int32) (count int32) {
	other := below + above - d.side[block]
	for _, n := range d.neighbours[block] {
		if d.side[n] == other {
			count++
		}
	}
	return count
}

func (d *dissection) size(blocks []int32) (unknowns int) {
	for _, b := range blocks {
		unknowns += d.blocks[b].Size
	}
	return unknowns
}
