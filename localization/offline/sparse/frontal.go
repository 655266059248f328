package sparse

import (
	"math"
	"slices"
)

// A pivot is at least this share of its entry, and this much in all. Less is rounding, or an unknown that nothing settles.
const minPivotShare, minPivot = 1e-14, 1e-16

// frontal is the dense matrix of the front that is being eliminated: the lower triangle of Aᵀ·A, over the rows of Aᵀ·b.
type frontal struct {
	size     int       // rows, with those of the sides
	matrix   []float64 // size×size
	position []int32   // of each of the front's unknowns
	places   []int32

	// What the fronts have left to their parents: their later rows, and the triangles end to end.
	remainders [][]int32
	stack      []float64
}

func (w *frontal) row(i int) []float64 { return w.matrix[i*w.size : i*w.size+i+1] }

func (w *frontal) begin(rows []int32) {
	w.size = len(rows) + Sides
	w.matrix = slices.Grow(w.matrix[:0], w.size*w.size)[:w.size*w.size]
	for i := range w.size {
		clear(w.row(i))
	}
	for i, unknown := range rows {
		w.position[unknown] = int32(i)
	}
}

// locate returns the rows of some unknowns, and then those of the sides.
func (w *frontal) locate(unknowns []int32) []int32 {
	w.places = w.places[:0]
	for _, unknown := range unknowns {
		w.places = append(w.places, w.position[unknown])
	}
	for side := range Sides {
		w.places = append(w.places, int32(w.size-Sides+side))
	}
	return w.places
}

func (w *frontal) add(e *Equations) {
	e.Slopes = append(e.Slopes, e.Right[:]...)
	places, slopes := w.locate(e.Columns), e.Slopes
	for i := 1; i < len(e.Columns); i++ { // by insertion, as they are few and nearly in order
		for j := i; j > 0 && places[j] < places[j-1]; j-- {
			places[j], places[j-1], slopes[j], slopes[j-1] = places[j-1], places[j], slopes[j-1], slopes[j]
		}
	}
	count := 0
	for i, place := range places {
		if count > 0 && place == places[count-1] {
			for r := range slopes[i] {
				slopes[count-1][r] += slopes[i][r]
			}
			continue
		}
		places[count], slopes[count] = place, slopes[i]
		count++
	}
	for i, place := range places[:count] {
		row, a, b, c, earlier := w.row(int(place)), slopes[i][0], slopes[i][1], slopes[i][2], slopes[:i+1]
		for j, column := range places[:i+1] {
			row[column] += a*earlier[j][0] + b*earlier[j][1] + c*earlier[j][2]
		}
	}
}

// takeOver adds the newest remainder.
func (w *frontal) takeOver() {
	last := len(w.remainders) - 1
	places := w.locate(w.remainders[last])
	start := len(w.stack) - len(places)*(len(places)+1)/2
	triangle := w.stack[start:]
	for i, place := range places {
		row, values := w.row(int(place)), triangle[:i+1]
		for j, column := range places[:i+1] {
			row[column] += values[j]
		}
		triangle = triangle[i+1:]
	}
	w.remainders, w.stack = w.remainders[:last], w.stack[:start]
}

// eliminate computes the front's columns of L, and leaves their Schur complement as a remainder.
func (w *frontal) eliminate(f *front) {
	own := f.own
	L := func(i int) []float64 { return f.factor[i*own : (i+1)*own] }
	for first := 0; first < w.size; first += 4 {
		// Four rows go together as far as the first reaches, so that each earlier row is read once for all of them.
		done := 0
		if first+4 <= w.size {
			l0, l1, l2, l3 := L(first), L(first+1), L(first+2), L(first+3)
			a0, a1, a2, a3 := w.row(first), w.row(first+1), w.row(first+2), w.row(first+3)
			for j := range first {
				earlier := L(j)
				s0, s1, s2, s3 := dot4(earlier[:min(j, own)], l0, l1, l2, l3)
				a0[j], a1[j], a2[j], a3[j] = a0[j]-s0, a1[j]-s1, a2[j]-s2, a3[j]-s3
				if j < own {
					k := 1 / earlier[j]
					l0[j], l1[j], l2[j], l3[j] = k*a0[j], k*a1[j], k*a2[j], k*a3[j]
				}
			}
			done = first
		}
		for i := first; i < min(first+4, w.size); i++ {
			l, a := L(i), w.row(i)
			for j := done; j <= i; j++ {
				earlier, entry := L(j), a[j]
				for k, value := range earlier[:min(j, own)] {
					a[j] -= value * l[k]
				}
				if j < own && j < i {
					l[j] = a[j] / earlier[j]
				} else if j < own {
					l[j] = math.Sqrt(max(a[j], minPivotShare*entry, minPivot))
				}
			}
		}
	}
	for i := own; i < w.size; i++ {
		w.stack = append(w.stack, w.row(i)[own:]...)
	}
	w.remainders = append(w.remainders, f.rows[own:])
}

func dot4(x, a, b, c, d []float64) (sa, sb, sc, sd float64) {
	a, b, c, d = a[:len(x)], b[:len(x)], c[:len(x)], d[:len(x)]
	for i, v := range x {
		sa, sb, sc, sd = sa+v*a[i], sb+v*b[i], sc+v*c[i], sd+v*d[i]
	}
	return sa, sb, sc, sd
}
