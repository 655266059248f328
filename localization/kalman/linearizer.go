package kalman

import "math"

// Function is a smooth map from x to y.
type Function interface {
	// Evaluate fills y. It must neither change x nor keep either slice.
	Evaluate(x, y []float64)
}

const (
	// spreadSquared puts sigma points √3 sigma out, which matches a Gaussian's fourth moment in any dimension.
	spreadSquared = 3
	// negligiblePivot is the share of a variance below which an input counts as fixed by the inputs before it.
	negligiblePivot = 1e-12
)

// Linearizer fits a line to a function over a Gaussian, from 2n+1 sigma points. It allocates nothing,
// and is not safe for concurrent use.
//
// The mean and the slope are those of the unscented transform with n+κ = 3. That transform's covariance can be indefinite
// beyond three inputs, so the residual is the sum of squares of Nørgaard, Poulsen and Ravn's second-order divided differences.
type Linearizer struct {
	root, x             []float64
	centre, plus, minus []float64
}

// NewLinearizer returns a Linearizer for functions up to the given sizes.
func NewLinearizer(maxInputs, maxOutputs int) *Linearizer {
	return &Linearizer{
		root: make([]float64, maxInputs*maxInputs), x: make([]float64, maxInputs),
		centre: make([]float64, maxOutputs), plus: make([]float64, maxOutputs), minus: make([]float64, maxOutputs),
	}
}

// Linearize finds f(x) ≈ value + jacobian·(x − mean) + e, where x has the given mean and covariance and e has residualCovariance.
//
// With n = len(mean) and m = len(value), the matrices are row-major: covariance n×n, jacobian m×n and residualCovariance m×m.
// The covariance may be semi-definite: an input with no variance of its own gets a zero column in the jacobian.
// f is evaluated at the mean first. It must be continuous there, so return an angle as a wrapped difference from a nearby one.
func (l *Linearizer) Linearize(f Function, mean, covariance, value, jacobian, residualCovariance []float64) {
	n, m := len(mean), len(value)
	root, x := l.root[:n*n], l.x[:n]
	centre, plus, minus := l.centre[:m], l.plus[:m], l.minus[:m]
	factor(root, covariance, n)
	clear(jacobian[:m*n])
	clear(residualCovariance[:m*m])
	copy(x, mean)
	f.Evaluate(x, centre)
	copy(value, centre)

	// Going backwards solves jacobian·root = slopes by substitution, and leaves x[:j] at the mean.
	spread := math.Sqrt(spreadSquared)
	for j := n - 1; j >= 0; j-- {
		if root[j*n+j] == 0 {
			continue
		}
		for i := j; i < n; i++ {
			x[i] = mean[i] + spread*root[i*n+j]
		}
		f.Evaluate(x, plus)
		for i := j; i < n; i++ {
			x[i] = mean[i] - spread*root[i*n+j]
		}
		f.Evaluate(x, minus)

		bend := plus
		for r := range m {
			slope := (plus[r] - minus[r]) / (2 * spread)
			for i := j + 1; i < n; i++ {
				slope -= jacobian[r*n+i] * root[i*n+j]
			}
			jacobian[r*n+j] = slope / root[j*n+j]
			bend[r] = (plus[r] - centre[r] + (minus[r] - centre[r])) / (2 * spreadSquared)
			value[r] += bend[r]
		}
		for r := range m {
			for c := range m {
				residualCovariance[r*m+c] += (spreadSquared - 1) * (bend[r] * bend[c])
			}
		}
	}
}

// factor writes the lower triangle of a Cholesky root. Unlike LAPACK's it accepts a semi-definite matrix,
// without reordering it, and gives each dependent input a zero column.
func factor(root, covariance []float64, n int) {
	for i := range n {
		row := root[i*n : i*n+i+1]
		for j := range row {
			sum := covariance[i*n+j]
			for k, other := range root[j*n : j*n+j] {
				sum -= row[k] * other
			}
			switch {
			case j < i && root[j*n+j] > 0:
				row[j] = sum / root[j*n+j]
			case j == i && sum > negligiblePivot*math.Abs(covariance[i*n+i]):
				row[j] = math.Sqrt(sum)
			default:
				row[j] = 0
			}
		}
	}
}
