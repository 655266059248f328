package output

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
)

func TestScientificIsSpeltAsByStrconv(t *testing.T) {
	values := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.MaxFloat64, math.SmallestNonzeroFloat64}
	random := rand.New(rand.NewPCG(1, 1))
	for exponent := -120; exponent <= 120; exponent++ {
		for _, digits := range []float64{1, 9.9999999995, 1.0000000005, 1.2345678905, 9.999999999, 1.000000001} {
			edge := digits * math.Pow10(exponent)
			values = append(values, edge, -edge, math.Nextafter(edge, 0), math.Nextafter(edge, math.Inf(1)))
		}
		for range 200 {
			values = append(values, random.NormFloat64()*math.Pow10(exponent), math.Float64frombits(random.Uint64()))
		}
	}
	for _, value := range values {
		if got, want := string(appendScientific(nil, value)), fmt.Sprintf("%.9e", value); got != want {
			t.Fatalf("got %s, want %s", got, want)
		}
	}
}
