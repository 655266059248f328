package offline

import (
	"math"
	"math/rand/v2"
	"testing"

	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/internal/ekftest"
	"landmark_ekf/localization/internal/mat3"
)

// A filter that carries a frozen copy of its first state smooths that copy exactly.
func TestTheBackwardPassMatchesAFixedPointSmoother(t *testing.T) {
	const states = 9
	var g ekf.Gaussian
	for i := range 2 * states {
		if g.Append(0, 1+float64(i%states)); i >= states {
			g.AddCovariance(i, i-states, g.Variance(i))
		}
	}
	log, marked, random := newSmootherLog(), [...]int{0, 1, 2, 5, 8}, rand.New(rand.NewPCG(1, 2))
	g.Record(log)
	log.mark(nil, &g, marked)
	for step := range 90 {
		rows, noise := 1+random.IntN(3), mat3.Diagonal(0.3, 0.3, 0.3)
		J := ekftest.RandomJacobian(random, rows, states)
		switch first := random.IntN(states - rows + 1); step % 3 {
		case 0:
			g.Predict(first, mat3.Vector{}, J, noise)
		case 1:
			g.Scale(first, float64(step%4)/3, 0.5)
		case 2:
			in := ekf.Innovation{Y: mat3.Vector{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}}
			g.Innovate(J, noise, &in)
			g.Update(J, &in, nil)
		}
	}
	visits := 0
	log.rewind(g.Size(), func(_ *mark, change *filter.Marginal) {
		visits++
		for i, state := range marked {
			change.Covariance[i][i] -= 1 + float64(state)
			for j, other := range marked {
				mean, covariance := g.Value(states+state), g.Covariance(states+state, states+other)
				if !(math.Abs(change.Mean[i]-mean)+math.Abs(change.Covariance[i][j]+covariance) < 1e-8) {
					t.Errorf("entry %d, %d: %g and %g, want %g and %g", i, j, change.Mean[i], -change.Covariance[i][j], mean, covariance)
				}
			}
		}
	})
	if visits != 1 {
		t.Errorf("the mark was visited %d times", visits)
	}
}
