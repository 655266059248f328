package sparse

import (
	"cmp"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
)

// Sides is how many right-hand sides are solved for at once.
const Sides = 3

// Equations are up to three rows of A·x = b, each with an error of unit variance. Unused rows are zero.
type Equations struct {
	Columns []int32
	Slopes  [][3]float64 // of the rows by each of Columns. Those of one column add up.
	Right   [Sides][3]float64
}

// Add appends the slopes by an unknown.
func (e *Equations) Add(column int, slopes [3]float64) {
	e.Columns, e.Slopes = append(e.Columns, int32(column)), append(e.Slopes, slopes)
}

// Clear empties the equations.
func (e *Equations) Clear() { *e = Equations{Columns: e.Columns[:0], Slopes: e.Slopes[:0]} }

// front is a dense piece of the Cholesky factor L: the columns of some blocks, and the later rows that they reach.
type front struct {
	blocks   []int32
	children int     // fronts whose remainders it takes over
	groups   []int32 // of equations that read none of an earlier front's blocks
	rows     []int32 // the unknowns: first its own, and all in the order of elimination
	own      int
	factor   []float64 // by rows, each own long. The rows of L⁻¹·Aᵀ·b, one for each side, come last.
}

// Solver solves problems of one pattern.
type Solver struct {
	pattern *Pattern
	fronts  []front // each after its children
	work    [2]frontal
}

// NewSolver chooses the order of elimination, and finds the shape of the factor. The pattern must not change afterwards.
func NewSolver(p *Pattern) *Solver {
	s := &Solver{pattern: p, fronts: dissect(p)}
	frontOf, rank, next := make([]int32, len(p.blocks)), make([]int32, len(p.blocks)), int32(0)
	for f := range s.fronts {
		for _, b := range s.fronts[f].blocks {
			frontOf[b], rank[b] = int32(f), next
			next++
		}
	}
	byRank := func(a, b int32) int { return cmp.Compare(rank[a], rank[b]) }
	for g := range p.ends {
		first := &s.fronts[frontOf[slices.MinFunc(p.group(g), byRank)]]
		first.groups = append(first.groups, int32(g))
	}
	var waiting [][]int32 // the later blocks that each front reaches, until its parent comes
	listedFor := slices.Repeat([]int32{-1}, len(p.blocks))
	for index := range s.fronts {
		f, later := &s.fronts[index], []int32(nil)
		reach := func(blocks []int32) {
			for _, b := range blocks {
				if frontOf[b] != int32(index) && listedFor[b] != int32(index) {
					listedFor[b], later = int32(index), append(later, b)
				}
			}
		}
		for _, g := range f.groups {
			reach(p.group(int(g)))
		}
		for range f.children {
			reach(waiting[len(waiting)-1])
			waiting = waiting[:len(waiting)-1]
		}
		slices.SortFunc(later, byRank)
		waiting = append(waiting, later)
		f.rows = p.appendColumns(nil, f.blocks)
		f.own = len(f.rows)
		f.rows = p.appendColumns(f.rows, later)
	}
	return s
}

func (p *Pattern) appendColumns(columns, blocks []int32) []int32 {
	for _, b := range blocks {
		for i := range int32(p.blocks[b].Size) {
			columns = append(columns, p.columns[b]+i)
		}
	}
	return columns
}

// Entries counts the numbers in the factor, which is most of the memory that Factorize takes.
func (s *Solver) Entries() (count int) {
	for i := range s.fronts {
		count += (len(s.fronts[i].rows) + Sides) * s.fronts[i].own
	}
	return count
}

// Linearizer gives a group's equations, which may read only the blocks that the pattern gave it.
type Linearizer func(group int, into *Equations)

// Factorize takes new numbers, and asks once for each group's equations. The two halves of the problem are worked on at
// the same time, each with its own linearizer. An unknown that the equations do not settle gets a huge variance.
func (s *Solver) Factorize(first, second Linearizer) {
	main, other := &s.work[0], &s.work[1]
	half, top := 0, max(len(s.fronts)-2, 0) // the top separator, and the shared blocks
	for i, open := 0, 0; i < top; i++ {
		if open += 1 - s.fronts[i].children; open == 1 {
			half = i + 1
		}
	}
	var both sync.WaitGroup
	both.Go(func() { s.eliminate(other, s.fronts[half:top], second) })
	s.eliminate(main, s.fronts[:half], first)
	both.Wait()
	main.remainders, main.stack = append(main.remainders, other.remainders...), append(main.stack, other.stack...)
	s.eliminate(main, s.fronts[top:], first)
	for i := range s.work {
		s.work[i].remainders, s.work[i].stack = s.work[i].remainders[:0], s.work[i].stack[:0]
	}
}

func (s *Solver) eliminate(w *frontal, fronts []front, linearize Linearizer) {
	if w.position == nil {
		w.position = make([]int32, s.pattern.size)
	}
	var equations Equations
	for index := range fronts {
		f := &fronts[index]
		w.begin(f.rows)
		for _, g := range f.groups {
			equations.Clear()
			linearize(int(g), &equations)
			w.add(&equations)
		}
		for range f.children {
			w.takeOver()
		}
		if f.factor == nil {
			f.factor = make([]float64, w.size*f.own)
		}
		w.eliminate(f)
	}
}

// Solve gives the least-squares solution for one right-hand side.
func (s *Solver) Solve(side int, x []float64) {
	var y []float64
	for _, f := range slices.Backward(s.fronts) {
		y = append(y[:0], f.factor[(len(f.rows)+side)*f.own:][:f.own]...)
		f.substitute(y, x)
	}
}

// Sampler returns a function that draws an error of the solution, whose covariance is (Aᵀ·A)⁻¹, from standard normal numbers.
// It costs less the fewer blocks are wanted, and what it writes for the others means nothing.
func (s *Solver) Sampler(wanted func(block int) bool, normal func() float64) func(x []float64) {
	var needed []*front
	var waiting []bool
	for index := range s.fronts {
		f := &s.fronts[index]
		parent := len(waiting) - f.children
		need := slices.Contains(waiting[parent:], true) || slices.ContainsFunc(f.blocks, func(b int32) bool { return wanted(int(b)) })
		if waiting = append(waiting[:parent], need); need {
			needed = append(needed, f)
		}
	}
	var y []float64
	return func(x []float64) {
		for _, f := range slices.Backward(needed) {
			y = y[:0]
			for range f.own {
				y = append(y, normal())
			}
			f.substitute(y, x)
		}
	}
}

// substitute solves the front's rows of Lᵀ·x = y, given the later unknowns. It uses y up.
func (f *front) substitute(y, x []float64) {
	for i, unknown := range slices.Backward(f.rows) {
		row := f.factor[i*f.own:][:min(i, f.own)]
		if i < f.own {
			x[unknown] = y[i] / f.factor[i*f.own+i]
		}
		floats.AddScaled(y[:len(row)], -x[unknown], row)
	}
}
