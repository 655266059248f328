package sparse

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

// problem is a grid of blocks of random sizes. Each has a prior, and equations with a neighbour and with a shared block.
type problem struct {
	Pattern
	equations []Equations
}

func newProblem(width, height int, random *rand.Rand) *problem {
	p := new(problem)
	add := func(blocks ...int) {
		var e Equations
		draw := func() [3]float64 { return [3]float64{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()} }
		for _, b := range blocks {
			for i := range p.blocks[b].Size {
				e.Add(p.Column(b)+i, draw())
			}
		}
		e.Add(p.Column(blocks[0]), draw()) // a column may come twice
		for side := range e.Right {
			e.Right[side] = draw()
		}
		p.AddGroup(blocks...)
		p.equations = append(p.equations, e)
	}
	shared := p.AddBlock(Block{Size: 5, Shared: true})
	for i := range width * height {
		b := p.AddBlock(Block{Size: 1 + random.IntN(3), Place: [3]float64{float64(i % width), float64(i / width)}})
		add(b)
		add(shared, b)
		if i%width > 0 {
			add(b, b-1, shared)
		}
		if i >= width {
			add(b-width, b)
		}
	}
	return p
}

func (p *problem) factorized() *Solver {
	s := NewSolver(&p.Pattern)
	linearize := func(group int, into *Equations) {
		e := &p.equations[group]
		into.Columns, into.Slopes, into.Right = append(into.Columns, e.Columns...), append(into.Slopes, e.Slopes...), e.Right
	}
	for range 2 { // nothing may be left over from the first time
		s.Factorize(linearize, linearize)
	}
	return s
}

func (p *problem) dense() (A, b *mat.Dense) {
	A, b = mat.NewDense(3*len(p.equations), p.Size(), nil), mat.NewDense(3*len(p.equations), Sides, nil)
	for g, e := range p.equations {
		for r := range 3 {
			for i, column := range e.Columns {
				A.Set(3*g+r, int(column), A.At(3*g+r, int(column))+e.Slopes[i][r])
			}
			for side := range Sides {
				b.Set(3*g+r, side, e.Right[side][r])
			}
		}
	}
	return A, b
}

func TestSolutionsAreThoseOfDenseLeastSquares(t *testing.T) {
	for seed, shape := range [][2]int{{3, 1}, {40, 1}, {7, 9}, {15, 14}} {
		p := newProblem(shape[0], shape[1], rand.New(rand.NewPCG(uint64(seed), 0)))
		A, b := p.dense()
		var normal, right, want mat.Dense
		normal.Mul(A.T(), A)
		right.Mul(A.T(), b)
		if err := want.Solve(&normal, &right); err != nil {
			t.Fatal(err)
		}
		s, x := p.factorized(), make([]float64, p.Size())
		for side := range Sides {
			if s.Solve(side, x); !mat.EqualApprox(mat.NewVecDense(len(x), x), want.ColView(side), 1e-9) {
				t.Errorf("%v, side %d: the solutions differ", shape, side)
			}
		}
	}
}

func TestSamplesHaveTheCovarianceOfTheSolution(t *testing.T) {
	const samples = 20000
	random := rand.New(rand.NewPCG(1, 0))
	p := newProblem(8, 6, random)
	A, _ := p.dense()
	var want mat.Dense
	want.Mul(A.T(), A)
	if err := want.Inverse(&want); err != nil {
		t.Fatal(err)
	}
	draw := p.factorized().Sampler(func(block int) bool { return block == 3 || block == 40 }, random.NormFloat64)
	columns, x := [...]int{p.Column(3), p.Column(40)}, make([]float64, p.Size())
	var got [2][2]float64
	for range samples {
		draw(x)
		for i, a := range columns {
			for j, b := range columns {
				got[i][j] += x[a] * x[b] / samples
			}
		}
	}
	for i, a := range columns {
		for j, b := range columns {
			if math.Abs(got[i][j]-want.At(a, b)) > 0.04*math.Sqrt(want.At(a, a)*want.At(b, b)) {
				t.Errorf("the covariance of %d and %d is %g, want %g", a, b, got[i][j], want.At(a, b))
			}
		}
	}
}

func TestTheFactorOfAStripGrowsWithItsLength(t *testing.T) {
	entries := func(length int) float64 {
		return float64(NewSolver(&newProblem(length, 5, rand.New(rand.NewPCG(1, 0))).Pattern).Entries())
	}
	if ratio := entries(2000) / entries(200); ratio > 11 {
		t.Errorf("ten times the length takes %.1f times the memory", ratio)
	}
}
