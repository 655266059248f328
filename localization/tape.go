package localization

import "gonum.org/v1/gonum/floats"

// tape records the linear steps of a run, so that a backward pass can smooth it: the modified Bryson-Frazier
// smoother (Bierman, 1977), which needs no stored covariance and no inverse, and so copes with slots that are reassigned.
type tape struct {
	steps   []tapeStep
	numbers arena[float64]
	states  arena[int32]
	onStep  func()
}

type tapeKind uint8

const (
	tapeScale tapeKind = iota
	tapeShear
	tapeCorrect
	tapeMark
)

type tapeStep struct {
	kind    tapeKind
	rows    uint8
	index   int32 // the first state that it changes, or the number of the mark
	factor  float64
	states  []int32   // that it reads
	numbers []float64 // by kind: the weights of each state; then the white innovations and the gains. A mark's are rows of the covariance.
}

// arena hands out slices from large blocks, so that a long tape is never copied.
type arena[T float64 | int32] struct{ free []T }

func (a *arena[T]) take(n int) []T {
	if n > len(a.free) {
		a.free = make([]T, max(n, 1<<16))
	}
	taken := a.free[:n:n]
	a.free = a.free[n:]
	return taken
}

func (t *tape) stepped() { t.onStep() }

func (t *tape) scale(state int, factor float64) {
	t.steps = append(t.steps, tapeStep{kind: tapeScale, index: int32(state), factor: factor})
}

// sparseStep records a sparse matrix, with room for more numbers after it.
func (t *tape) sparseStep(kind tapeKind, h *sparse, more int) *tapeStep {
	step := tapeStep{kind: kind, rows: uint8(h.rows), states: t.states.take(h.columns), numbers: t.numbers.take(h.columns*h.rows + more)}
	for c := range h.columns {
		step.states[c] = int32(h.state[c])
		copy(step.numbers[c*h.rows:], h.weight[c][:h.rows])
	}
	t.steps = append(t.steps, step)
	return &t.steps[len(t.steps)-1]
}

func (t *tape) shear(first int, f *sparse) { t.sparseStep(tapeShear, f, 0).index = int32(first) }

func (t *tape) correct(h *sparse, whiten *square3, white [maxRows]float64, gain *[maxRows][]float64, size int) {
	whitened := *h
	for c := range h.columns {
		whitened.weight[c] = apply(whiten, h.weight[c])
	}
	rest := t.sparseStep(tapeCorrect, &whitened, h.rows*(1+size)).numbers[h.columns*h.rows:]
	rest = rest[copy(rest, white[:h.rows]):]
	for r := range h.rows {
		copy(rest[r*size:], gain[r][:size])
	}
}

// mark records the covariance of some states with every state, so that the backward pass can smooth them here.
func (t *tape) mark(number int, b *belief, states []int) {
	size := b.size()
	rows := t.numbers.take(len(states) * size)
	for r, state := range states {
		addColumn(b.packed.now, state, 1, rows[r*size:(r+1)*size])
	}
	t.steps = append(t.steps, tapeStep{kind: tapeMark, rows: uint8(len(states)), index: int32(number), numbers: rows})
}

// adjoint is what the future says of the state: the smoothed mean is x + P·pull, and its covariance P - P·stiffness·P.
type adjoint struct {
	size      int
	pull      []float64
	stiffness []float64 // size×size
	rows      [marginalSize][]float64
}

func newAdjoint(size int) *adjoint {
	a := &adjoint{size: size, pull: make([]float64, size), stiffness: make([]float64, size*size)}
	for r := range a.rows {
		a.rows[r] = make([]float64, size)
	}
	return a
}

func (a *adjoint) row(i int) []float64 { return a.stiffness[i*a.size : (i+1)*a.size] }

// rewind runs the tape backwards, and hands each mark the correction to its states' mean and covariance.
func (t *tape) rewind(size int, visit func(mark int, change *marginal)) {
	a := newAdjoint(size)
	for i := len(t.steps) - 1; i >= 0; i-- {
		switch step := &t.steps[i]; step.kind {
		case tapeScale:
			a.scale(int(step.index), step.factor)
		case tapeShear:
			a.shear(step)
		case tapeCorrect:
			a.correct(step)
		case tapeMark:
			var change marginal
			a.weigh(step.numbers, int(step.rows), &change)
			visit(int(step.index), &change)
		}
	}
}

func (a *adjoint) scale(state int, factor float64) {
	a.pull[state] *= factor
	floats.Scale(factor, a.row(state))
	for i := range a.size {
		a.stiffness[i*a.size+state] *= factor
	}
}

// weigh takes vectors v laid end to end. It gives each v·pull and v·stiffness·v in m, and leaves each stiffness·v in a.rows.
func (a *adjoint) weigh(vectors []float64, count int, m *marginal) {
	length := len(vectors) / count
	for r := range count {
		v := vectors[r*length : (r+1)*length]
		m.mean[r] = floats.Dot(v, a.pull[:length])
		for i := range a.size {
			a.rows[r][i] = floats.Dot(v, a.row(i)[:length])
		}
		for c := range r + 1 {
			m.covariance[r][c] = floats.Dot(v, a.rows[c][:length])
			m.covariance[c][r] = m.covariance[r][c]
		}
	}
}

func (a *adjoint) shear(step *tapeStep) {
	var m marginal
	first, rows := int(step.index), int(step.rows)
	for r := range rows {
		m.mean[r] = a.pull[first+r]
		copy(a.rows[r], a.row(first+r))
		copy(m.covariance[r][:], a.rows[r][first:first+rows])
	}
	a.spread(step, 1, &m)
}

func (a *adjoint) correct(step *tapeStep) {
	var m marginal
	rows := int(step.rows)
	rest := step.numbers[len(step.states)*rows:]
	a.weigh(rest[rows:], rows, &m)
	for r, white := range rest[:rows] {
		m.mean[r] = white - m.mean[r]
		m.covariance[r][r]++
	}
	a.spread(step, -1, &m)
}

// spread adds Wᵀ·m.mean to the pull, and sign·(Wᵀ·R + Rᵀ·W) + Wᵀ·m.covariance·W to the stiffness, where W is the step's sparse
// matrix and R is a.rows.
func (a *adjoint) spread(step *tapeStep, sign float64, m *marginal) {
	rows := int(step.rows)
	for r := range rows {
		floats.Scale(sign, a.rows[r])
		for c, state := range step.states {
			a.rows[r][state] += floats.Dot(m.covariance[r][:rows], step.numbers[c*rows:(c+1)*rows]) / 2
		}
	}
	sum := a.rows[maxRows]
	for c, state := range step.states {
		clear(sum)
		for r, weight := range step.numbers[c*rows : (c+1)*rows] {
			a.pull[state] += weight * m.mean[r]
			floats.AddScaled(sum, weight, a.rows[r])
		}
		floats.Add(a.row(int(state)), sum)
		for i, v := range sum {
			a.stiffness[i*a.size+int(state)] += v
		}
	}
}
