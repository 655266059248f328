package offline

import (
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/internal/mat3"
)

// smootherLog records the linear operations of one filter, so that a backward pass can smooth it. It is an ekf.Recorder.
// The operations are linked from the newest back, so that the logs of all hypotheses share their common past.
type smootherLog struct {
	newest  *operation
	reached int // how many of the wanted stamps have a mark
	*arenas
}

type arenas struct {
	operations arena[operation]
	numbers    arena[float64]
	states     arena[int32]
}

func newSmootherLog() *smootherLog { return &smootherLog{arenas: new(arenas)} }

func (l *smootherLog) Fork() ekf.Recorder { fork := *l; return &fork }

func (l *smootherLog) add(o operation) *operation {
	o.previous, l.newest = l.newest, &l.operations.take(1)[0]
	*l.newest = o
	return l.newest
}

type operationKind uint8

const (
	scaled operationKind = iota
	predicted
	updated
	marked
)

type operation struct {
	previous *operation
	mark     *mark
	kind     operationKind
	rows     uint8
	index    int32 // the first state that it changes
	factor   float64
	states   []int32 // that it reads
	// numbers are the Jacobian's columns. An update's are whitened, and followed by W·y and KL. A mark's are rows of P.
	numbers []float64
}

// arena hands out slices from large blocks, so that a long log is never copied.
type arena[T float64 | int32 | operation] struct{ free []T }

func (a *arena[T]) take(n int) []T {
	if n > len(a.free) {
		a.free = make([]T, max(n, 1<<12))
	}
	taken := a.free[:n:n]
	a.free = a.free[n:]
	return taken
}

func (l *smootherLog) Scaled(state int, factor float64) {
	l.add(operation{kind: scaled, index: int32(state), factor: factor})
}

// addJacobian records an operation with its Jacobian, and room for more numbers after that.
func (l *smootherLog) addJacobian(kind operationKind, J *ekf.Jacobian, more int) *operation {
	o := operation{kind: kind, rows: uint8(J.Rows), states: l.states.take(J.Columns), numbers: l.numbers.take(J.Columns*J.Rows + more)}
	for c := range J.Columns {
		o.states[c] = int32(J.State[c])
		copy(o.numbers[c*J.Rows:], J.Column[c][:J.Rows])
	}
	return l.add(o)
}

func (l *smootherLog) Predicted(first int, dF *ekf.Jacobian) {
	l.addJacobian(predicted, dF, 0).index = int32(first)
}

func (l *smootherLog) Updated(H *ekf.Jacobian, W mat3.Matrix, Wy mat3.Vector, KL [3][]float64) {
	WH, size := *H, len(KL[0])
	for c := range H.Columns {
		WH.Column[c] = W.Apply(H.Column[c])
	}
	rest := l.addJacobian(updated, &WH, H.Rows*(1+size)).numbers[H.Columns*H.Rows:]
	rest = rest[copy(rest, Wy[:H.Rows]):]
	for r := range H.Rows {
		copy(rest[r*size:], KL[r])
	}
}

// mark records the covariance of some states with every state, so that the backward pass can smooth them here.
func (l *smootherLog) mark(m *mark, g *ekf.Gaussian, states [filter.MarginalSize]int) {
	size := g.Size()
	rows := l.numbers.take(len(states) * size)
	for r, state := range states {
		g.AddColumn(state, rows[r*size:(r+1)*size])
	}
	l.add(operation{kind: marked, rows: uint8(len(states)), mark: m, numbers: rows})
}
