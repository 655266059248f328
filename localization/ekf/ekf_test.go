package ekf_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/internal/ekftest"
	"landmark_ekf/localization/internal/mat3"
)

const states = 9

// dense is the textbook filter.
type dense struct {
	x *mat.VecDense
	P *mat.Dense
}

func identity(n int, times float64) *mat.Dense {
	m := mat.NewDense(n, n, nil)
	for i := range n {
		m.Set(i, i, times)
	}
	return m
}

func (d *dense) transform(F *mat.Dense) {
	var product mat.Dense
	product.Product(F, d.P, F.T())
	d.P = &product
}

// update is Joseph's form, which is right for any gain.
func (d *dense) update(t *testing.T, H *mat.Dense, noise float64, y []float64, weight float64, consider []int) {
	t.Helper()
	rows, _ := H.Dims()
	var S, K, IKH, KRKt mat.Dense
	R := identity(rows, noise)
	S.Product(H, d.P, H.T())
	S.Add(&S, R)
	if err := S.Inverse(&S); err != nil {
		t.Fatal(err)
	}
	K.Product(d.P, H.T(), &S)
	K.Scale(weight, &K)
	for _, state := range consider {
		K.SetRow(state, make([]float64, rows))
	}
	var Ky mat.VecDense
	Ky.MulVec(&K, mat.NewVecDense(rows, y[:rows]))
	d.x.AddVec(d.x, &Ky)
	IKH.Mul(&K, H)
	IKH.Sub(identity(states, 1), &IKH)
	d.transform(&IKH)
	KRKt.Product(&K, R, K.T())
	d.P.Add(d.P, &KRKt)
}

func TestEachOperationMatchesADenseFilter(t *testing.T) {
	for name, c := range map[string]struct {
		weight   float64
		consider []int
	}{"optimal": {1, nil}, "consider": {1, []int{3, 4, 7}}, "weighed": {0.6, nil}} {
		random, g, d := rand.New(rand.NewPCG(1, 2)), new(ekf.Gaussian), dense{mat.NewVecDense(states, nil), identity(states, 2)}
		for range states {
			g.Append(0, 2)
		}
		for step := range 90 {
			rows := 1 + random.IntN(3)
			J, F, noise := ekftest.RandomJacobian(random, rows, states), identity(states, 1), mat3.Diagonal(0.3, 0.3, 0.3)
			var v mat3.Vector
			for r := range rows {
				v[r] = random.NormFloat64()
			}
			switch first := random.IntN(states - rows + 1); step % 3 {
			case 0:
				g.Predict(first, v, J, noise)
				changed := F.Slice(first, first+rows, 0, states).(*mat.Dense)
				changed.Add(changed, ekftest.Dense(J, states))
				d.transform(F)
				for r := range rows {
					d.x.SetVec(first+r, d.x.AtVec(first+r)+v[r])
					d.P.Set(first+r, first+r, d.P.At(first+r, first+r)+0.3)
				}
			case 1:
				factor := float64(step%4) / 3
				g.Scale(first, factor, 0.5)
				F.Set(first, first, factor)
				d.transform(F)
				d.P.Set(first, first, d.P.At(first, first)+0.5)
				d.x.SetVec(first, factor*d.x.AtVec(first))
			case 2:
				in := ekf.Innovation{Y: v}
				g.Innovate(J, noise, &in)
				if alone := g.Variances(J, 0); math.Abs(alone[rows-1]+0.3-in.S[rows-1][rows-1]) > 1e-9 {
					t.Fatalf("%s, step %d: Innovate gives %v and Variances %v", name, step, in.S, alone)
				}
				in.Weigh(c.weight)
				g.Update(J, &in, c.consider)
				d.update(t, ekftest.Dense(J, states), 0.3, v[:], c.weight, c.consider)
			}
			for i := range states {
				for j := range states {
					if !(math.Abs(g.Covariance(i, j)-d.P.At(i, j))+math.Abs(g.Value(i)-d.x.AtVec(i)) < 1e-8) {
						t.Fatalf("%s, step %d: entry %d, %d differs from the dense filter's", name, step, i, j)
					}
				}
			}
		}
	}
}
