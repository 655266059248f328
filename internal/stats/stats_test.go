package stats

import (
	"math"
	"slices"
	"testing"
	"time"
)

func TestMedian(t *testing.T) {
	values := []float64{9, 1, 4, 2}
	if even, odd := Median(values), Median(values[:3]); even != 3 || odd != 4 || values[0] != 9 {
		t.Errorf("the medians are %g and %g, and the values are now %v", even, odd, values)
	}
	if none := Median([]time.Duration{}); !math.IsNaN(none) {
		t.Errorf("the median of nothing is %g", none)
	}
}

func TestAPlainSampleKeepsEqualSteps(t *testing.T) {
	var sample Sample[int]
	for i := range 100 {
		sample.Add(i, 8)
	}
	if want := []int{0, 16, 32, 48, 64, 80, 96}; !slices.Equal(sample.Items, want) {
		t.Errorf("kept %v, want %v", sample.Items, want)
	}
}

func TestAScatteredSampleStaysEvenAndBounded(t *testing.T) {
	var sample, flood Sample[int]
	for i := range 100000 {
		sample.AddKeyed(Scatter(i), i, 1000)
		flood.AddKeyed(0, i, 1000)
	}
	var byTime, byTurn [4]int
	for _, i := range sample.Items {
		byTime[i/25000]++
		byTurn[i%4]++
	}
	for i := range 4 {
		if min(byTime[i], byTurn[i]) < 100 || max(len(sample.Items), len(flood.Items)) > 1000 {
			t.Fatalf("kept %v by time and %v by turn, and %d of one key", byTime, byTurn, len(flood.Items))
		}
	}
}
