// Package sparse solves large linear least-squares problems whose equations each read few unknowns.
//
// It factors the normal equations by multifrontal Cholesky (Liu, 1992), in the order that nested dissection gives
// (George, 1973). A problem along a line then costs time in proportion to its length.
package sparse

import "slices"

// Block is a run of unknowns that are eliminated together.
type Block struct {
	Size int
	// Place guides the order: blocks that share equations should lie close on some of its axes. It changes no result.
	Place [3]float64
	// Shared marks a block that equations all over the problem read.
	Shared bool
}

// Pattern says which blocks each group of equations reads. The zero value is empty.
type Pattern struct {
	blocks  []Block
	columns []int32 // the first of each block
	size    int
	reads   []int32 // the blocks of each group, end to end
	ends    []int32 // of each group in reads
}

// AddBlock appends a block, and returns its index.
func (p *Pattern) AddBlock(b Block) int {
	p.blocks, p.columns = append(p.blocks, b), append(p.columns, int32(p.size))
	p.size += b.Size
	return len(p.blocks) - 1
}

// Column returns the first unknown of a block.
func (p *Pattern) Column(block int) int { return int(p.columns[block]) }

// Size counts the unknowns.
func (p *Pattern) Size() int { return p.size }

// AddGroup appends a group of equations that reads at least one block. Groups are numbered from 0 in this order.
func (p *Pattern) AddGroup(blocks ...int) {
	for _, b := range blocks {
		p.reads = append(p.reads, int32(b))
	}
	p.ends = append(p.ends, int32(len(p.reads)))
}

func (p *Pattern) group(index int) []int32 {
	if index == 0 {
		return p.reads[:p.ends[0]]
	}
	return p.reads[p.ends[index-1]:p.ends[index]]
}

// neighbours lists, for each block that is not shared, the others of that kind with which it has an equation.
func (p *Pattern) neighbours() [][]int32 {
	pairs := func(visit func(a, b int32)) {
		for g := range p.ends {
			reads := p.group(g)
			for i, a := range reads {
				for _, b := range reads[:i] {
					if !p.blocks[a].Shared && !p.blocks[b].Shared {
						visit(a, b)
					}
				}
			}
		}
	}
	counts, total := make([]int32, len(p.blocks)), 0
	pairs(func(a, b int32) { counts[a]++; counts[b]++; total += 2 })
	lists, memory := make([][]int32, len(p.blocks)), make([]int32, total)
	for b, count := range counts {
		lists[b], memory = memory[:0:count], memory[count:]
	}
	pairs(func(a, b int32) { lists[a], lists[b] = append(lists[a], b), append(lists[b], a) })
	listedFor := slices.Repeat([]int32{-1}, len(p.blocks))
	for b := range lists {
		lists[b] = slices.DeleteFunc(lists[b], func(other int32) bool {
			repeated := listedFor[other] == int32(b)
			listedFor[other] = int32(b)
			return repeated
		})
	}
	return lists
}
