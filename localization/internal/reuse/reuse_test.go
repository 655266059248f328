package reuse

import (
	"slices"
	"testing"
)

func TestCopiesBackAndForthDoNotGrow(t *testing.T) {
	a, b := append(make([]int, 0, 100), 1, 2), make([]int, 70)
	for range 5 {
		b = Copy(b, a)
		a = Copy(a, b)
	}
	if cap(a) != 100 || cap(b) != 100 || !slices.Equal(b, []int{1, 2}) {
		t.Errorf("got %v, with capacities %d and %d", b, cap(a), cap(b))
	}
}
