package ekf

import "landmark_ekf/localization/internal/mat3"

// The inner loops over the covariance, which is packed as in Gaussian.

// project leaves H·P in g.hp, and returns H·P·Hᵀ.
func (g *Gaussian) project(h *Jacobian) (product mat3.Matrix) {
	n, p := g.Size(), g.p
	for r := range h.Rows {
		clear(g.hp[r][:n])
	}
	// Two columns and two rows at a time share most of their loads and stores.
	for r := 0; r < h.Rows; r += 2 {
		partner, held := min(r+1, h.Rows-1), -1
		for c := range h.Columns {
			switch w := &h.Column[c]; {
			case w[r] == 0 && w[partner] == 0:
			case partner == r:
				addColumn(p, h.State[c], w[r], g.hp[r][:n])
			case held < 0:
				held = c
			default:
				addColumns(p, h, held, c, r, g.hp[r][:n], g.hp[partner][:n])
				held = -1
			}
		}
		if held >= 0 {
			addColumn(p, h.State[held], h.Column[held][r], g.hp[r][:n])
			addColumn(p, h.State[held], h.Column[held][partner], g.hp[partner][:n])
		}
	}
	for r := range h.Rows {
		var s0, s1, s2 float64
		hp := g.hp[r]
		for c, state := range h.State[:h.Columns] {
			v, weight := hp[state], &h.Column[c]
			s0, s1, s2 = s0+v*weight[0], s1+v*weight[1], s2+v*weight[2]
		}
		product[r][0], product[r][1], product[r][2] = s0, s1, s2
	}
	return product
}

func addScaled(sum []float64, k float64, v []float64) {
	for i, vi := range v[:len(sum)] {
		sum[i] += vi * k
	}
}

// subtractSquares subtracts u·uᵀ for each of the vectors u.
func subtractSquares(packed []float64, vectors [][]float64) {
	for ; len(vectors) >= 2; vectors = vectors[2:] {
		subtractTwoSquares(packed, vectors[0], vectors[1])
	}
	if len(vectors) == 1 {
		subtractSquare(packed, vectors[0])
	}
}

func addColumn(packed []float64, column int, weight float64, sum []float64) {
	at := rowStart(column)
	head := sum[:column]
	for i, v := range packed[at : at+column][:len(head)] {
		head[i] += weight * v
	}
	at += column
	for i := column; i < len(sum); i++ {
		sum[i] += weight * packed[at]
		at += i + 1
	}
}

// addColumns adds two columns of the covariance to two sums, weighted by h's columns c and d in its rows r and r+1.
func addColumns(packed []float64, h *Jacobian, c, d, r int, upper, lower []float64) {
	if h.State[c] > h.State[d] {
		c, d = d, c
	}
	first, second := h.State[c], h.State[d]
	a0, a1, b0, b1 := h.Column[c][r], h.Column[c][r+1], h.Column[d][r], h.Column[d][r+1]
	lower = lower[:len(upper)]
	// Above the diagonal, a column is read along its row.
	at := rowStart(first)
	rowA, rowB := packed[at:at+first], packed[rowStart(second):][:second]
	for i, u, l, rowB := 0, upper[:len(rowA)], lower[:len(rowA)], rowB[:len(rowA)]; i < len(rowA); i++ {
		x, y := rowA[i], rowB[i]
		u[i], l[i] = u[i]+a0*x+b0*y, l[i]+a1*x+b1*y
	}
	at += first
	for i := first; i < len(rowB) && i < len(upper); i++ {
		x, y := packed[at], rowB[i]
		upper[i], lower[i] = upper[i]+a0*x+b0*y, lower[i]+a1*x+b1*y
		at += i + 1
	}
	for i, apart := second, second-first; i < len(upper); i++ {
		x, y := packed[at], packed[at+apart]
		upper[i], lower[i] = upper[i]+a0*x+b0*y, lower[i]+a1*x+b1*y
		at += i + 1
	}
}

func subtractSquare(packed, u []float64) {
	for i, ui := range u {
		row := packed[:i+1]
		for j, uj := range u[:len(row)] {
			row[j] -= ui * uj
		}
		packed = packed[i+1:]
	}
}

// subtractTwoSquares is where an update spends its time. Two rows at once share their loads.
func subtractTwoSquares(packed, u, v []float64) {
	v = v[:len(u)]
	first := len(u) % 2
	if first == 1 {
		packed[0] -= u[0]*u[0] + v[0]*v[0]
		packed = packed[1:]
	}
	for i := first; i+1 < len(u); i += 2 {
		upper, lower := packed[:i+1], packed[i+1:2*i+3]
		u0, v0, u1, v1 := u[i], v[i], u[i+1], v[i+1]
		lower[i+1] -= u1*u1 + v1*v1
		lower, u, v := lower[:len(upper)], u[:len(upper)], v[:len(upper)]
		for j := range upper {
			uj, vj := u[j], v[j]
			upper[j] -= u0*uj + v0*vj
			lower[j] -= u1*uj + v1*vj
		}
		packed = packed[2*i+3:]
	}
}
