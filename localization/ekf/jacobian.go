package ekf

import "landmark_ekf/localization/internal/mat3"

// MaxColumns is the most states that one model may read.
const MaxColumns = 31

// Jacobian is a sparse matrix of up to three rows. It lists only the columns of the states that a model reads.
type Jacobian struct {
	Rows, Columns int
	State         [MaxColumns]int
	Column        [MaxColumns]mat3.Vector
}

// Clear empties the matrix, and sets its number of rows.
func (J *Jacobian) Clear(rows int) { J.Rows, J.Columns = rows, 0 }

// Add appends the derivatives of the rows by a state. Columns of the same state add up.
func (J *Jacobian) Add(state int, first, second, third float64) {
	column := &J.Column[J.Columns]
	J.State[J.Columns], column[0], column[1], column[2] = state, first, second, third
	J.Columns++
}

// Function is a model: it returns its value at the state x, and appends its Jacobian there to J.
type Function interface {
	Evaluate(x []float64, J *Jacobian) mat3.Vector
}
