package localization

import "landmark_ekf/localization/kalman"

// unscented replaces a model's analytic Jacobian by a fit through sigma points. A model reads few states, and
// the transform of their marginal gives the same update as that of the whole state, for far fewer evaluations.
type unscented struct {
	linearizer *kalman.Linearizer
	model      model
	covariance [maxInputs * maxInputs]float64
	slopes     [maxRows * maxInputs]float64
	unused     [maxInputs][maxRows]float64
	value      [maxRows]float64
	residual   [maxRows * maxRows]float64
}

func newUnscented() *unscented {
	return &unscented{linearizer: kalman.NewLinearizer(maxInputs, maxRows)}
}

// Evaluate implements kalman.Function.
func (u *unscented) Evaluate(x, y []float64) {
	value := u.model.evaluate(x, u.unused[:len(x)])
	copy(y, value[:])
}

// fit returns the model's mean and the covariance that the fitted Jacobian leaves unexplained.
func (u *unscented) fit(m model, inputs []float64, jacobian [][maxRows]float64) (value [maxRows]float64, residual square3) {
	n := len(inputs)
	u.model = m
	u.linearizer.Linearize(u, inputs, u.covariance[:n*n], u.value[:], u.slopes[:maxRows*n], u.residual[:])
	for r := range maxRows {
		for i := range n {
			jacobian[i][r] = u.slopes[r*n+i]
		}
		copy(residual[r][:], u.residual[r*maxRows:])
	}
	return u.value, residual
}

// measurement fits a model whose inputs are the given states.
func (u *unscented) measurement(b *belief, m model, states []int, inputs []float64, jacobian [][maxRows]float64) ([maxRows]float64, square3) {
	for i, state := range states {
		for j, other := range states {
			u.covariance[i*len(states)+j] = *b.at(state, other)
		}
	}
	return u.fit(m, inputs, jacobian)
}

// motion fits the unicycle, whose inputs are the heading and the channels of m.
func (u *unscented) motion(b *belief, m *increment, inputs []float64, jacobian [][maxRows]float64) ([maxRows]float64, square3) {
	const n = 1 + channels
	clear(u.covariance[:n*n])
	u.covariance[0] = b.variance(stateYaw)
	for c := range m {
		u.covariance[(1+c)*(n+1)] = m[c].doubt(b)
	}
	return u.fit(unicycle{}, inputs, jacobian)
}
