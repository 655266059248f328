package localization

// The inner loops over the covariance, which is packed as in belief.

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
func addColumns(packed []float64, h *sparse, c, d, r int, upper, lower []float64) {
	if h.state[c] > h.state[d] {
		c, d = d, c
	}
	first, second := h.state[c], h.state[d]
	a0, a1, b0, b1 := h.weight[c][r], h.weight[c][r+1], h.weight[d][r], h.weight[d][r+1]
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

// subtractTwoSquares is where a sighting spends its time. Two rows at once share their loads.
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
