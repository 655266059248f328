package localization

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
)

const oracleStates = 9

// oracle applies a belief's operations densely. It carries a frozen copy of the first state, which later
// corrections smooth.
type oracle struct {
	mean       *mat.VecDense
	covariance *mat.Dense
}

func randomSparse(random *rand.Rand, rows int) (*sparse, *mat.Dense) {
	h, dense := &sparse{rows: rows}, mat.NewDense(rows, 2*oracleStates, nil)
	for range 6 {
		var weight [maxRows]float64
		state := random.IntN(oracleStates)
		for r := range rows {
			if random.IntN(4) > 0 {
				weight[r] = 0.4 * random.NormFloat64()
			}
			dense.Set(r, state, dense.At(r, state)+weight[r])
		}
		h.add(state, weight)
	}
	return h, dense
}

func identity(n int) *mat.Dense {
	m := mat.NewDense(n, n, nil)
	for i := range n {
		m.Set(i, i, 1)
	}
	return m
}

func (o *oracle) transform(by *mat.Dense) {
	var product mat.Dense
	product.Product(by, o.covariance, by.T())
	o.covariance = &product
}

// correct is Joseph's form, which is right for any gain. Held states get none.
func (o *oracle) correct(t *testing.T, h *mat.Dense, noise float64, innovation []float64, held []int) {
	t.Helper()
	rows, _ := h.Dims()
	var r, s, gain, kept, added mat.Dense
	r.Scale(noise, identity(rows))
	s.Product(h, o.covariance, h.T())
	s.Add(&s, &r)
	if err := s.Inverse(&s); err != nil {
		t.Fatal(err)
	}
	gain.Product(o.covariance, h.T(), &s)
	for _, state := range held {
		gain.SetRow(state, make([]float64, rows))
	}
	var shift mat.VecDense
	shift.MulVec(&gain, mat.NewVecDense(rows, innovation[:rows]))
	o.mean.AddVec(o.mean, &shift)
	kept.Mul(&gain, h)
	kept.Sub(identity(2*oracleStates), &kept)
	o.transform(&kept)
	added.Product(&gain, &r, gain.T())
	o.covariance.Add(o.covariance, &added)
}

// exercise runs random operations on both, and compares them after each.
func exercise(t *testing.T, b *belief, held []int) *oracle {
	t.Helper()
	random := newRandom()
	o := &oracle{mat.NewVecDense(2*oracleStates, nil), mat.NewDense(2*oracleStates, 2*oracleStates, nil)}
	for i := range oracleStates {
		b.grow(0, 1+float64(i))
	}
	for i := range 2 * oracleStates {
		o.covariance.Set(i, i, b.variance(i%oracleStates))
		o.covariance.Set(i, (i+oracleStates)%(2*oracleStates), b.variance(i%oracleStates))
	}
	if b.tape != nil {
		b.tape.mark(0, b, []int{0, 1, 2, 5, 8})
	}
	for step := range 90 {
		rows := 1 + random.IntN(maxRows)
		h, dense := randomSparse(random, rows)
		transition := identity(2 * oracleStates)
		switch state := random.IntN(oracleStates - rows + 1); step % 3 {
		case 0:
			b.shear(state, h)
			rows := transition.Slice(state, state+rows, 0, 2*oracleStates).(*mat.Dense)
			rows.Add(rows, dense)
			o.transform(transition)
		case 1:
			factor := float64(step%4) / 3
			b.scale(state, factor, 0.5)
			transition.Set(state, state, factor)
			o.transform(transition)
			o.covariance.Set(state, state, o.covariance.At(state, state)+0.5)
			o.mean.SetVec(state, factor*o.mean.AtVec(state))
		case 2:
			var innovation [maxRows]float64
			spread, alone := b.project(h), b.variancesOf(h, 0)
			for r := range rows {
				if math.Abs(spread[r][r]-alone[r]) > 1e-9 {
					t.Fatalf("step %d: project gives %v and variancesOf %v", step, spread, alone)
				}
				spread[r][r], innovation[r] = spread[r][r]+0.3, random.NormFloat64()
			}
			whiten, _ := whitening(&spread, rows)
			b.hold(held, rows, b.correct(h, &whiten, innovation))
			o.correct(t, dense, 0.3, innovation[:], held)
		}
		for i := range oracleStates {
			for j := range oracleStates {
				if math.Abs(*b.at(i, j)-o.covariance.At(i, j))+math.Abs(b.mean.now[i]-o.mean.AtVec(i)) > 1e-8 {
					t.Fatalf("step %d: entry %d, %d differs from the dense filter's", step, i, j)
				}
			}
		}
	}
	return o
}

func TestBeliefMatchesADenseFilter(t *testing.T) { exercise(t, &belief{}, nil) }

func TestHeldStatesMatchSchmidtsFilter(t *testing.T) { exercise(t, &belief{}, []int{3, 4, 7}) }

func TestTapeMatchesADenseSmoother(t *testing.T) {
	b := &belief{tape: &tape{}}
	o, states, visits := exercise(t, b, nil), []int{0, 1, 2, 5, 8}, 0
	b.tape.rewind(b.size(), func(_ int, change *marginal) {
		visits++
		for i, state := range states {
			for j, other := range states {
				prior := 0.0
				if i == j {
					prior = 1 + float64(state)
				}
				mean, covariance := o.mean.AtVec(oracleStates+state), o.covariance.At(oracleStates+state, oracleStates+other)
				if math.Abs(change.mean[i]-mean)+math.Abs(prior-change.covariance[i][j]-covariance) > 1e-8 {
					t.Errorf("entry %d, %d: %g and %g, want %g and %g", i, j, change.mean[i], prior-change.covariance[i][j], mean, covariance)
				}
			}
		}
	})
	if visits != 1 {
		t.Errorf("the mark was visited %d times", visits)
	}
}
