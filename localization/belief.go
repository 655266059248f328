package localization

import "math"

// The pose comes first in the state.
const (
	stateX = iota
	stateY
	stateYaw
	poseStates
)

const (
	maxRows   = 3  // of one measurement or transition
	maxInputs = 31 // states that one measurement or transition reads
)

// sparse is a matrix with a few rows, and a column for each state that it reads.
type sparse struct {
	rows, columns int
	state         [maxInputs]int
	weight        [maxInputs][maxRows]float64
}

func (s *sparse) clear(rows int) { s.rows, s.columns = rows, 0 }

// add appends a column. A state may appear in several.
func (s *sparse) add(state int, weight [maxRows]float64) {
	s.state[s.columns], s.weight[s.columns] = state, weight
	s.columns++
}

// square3 is a matrix of up to three rows and columns.
type square3 = [maxRows][maxRows]float64

// belief is a Gaussian over the state, with the few sparse operations that the filter needs.
type belief struct {
	mean   rewindableList[float64]
	packed rewindableList[float64] // the covariance's lower triangle by rows: symmetric by construction, and it grows by appending
	gain   [maxRows][]float64      // scratch: the rows of H·P
	tape   *tape                   // records each operation while smoothing
}

func rowStart(i int) int { return i * (i + 1) / 2 }

func (b *belief) size() int { return len(b.mean.now) }

func (b *belief) at(i, j int) *float64 { return &b.packed.now[rowStart(max(i, j))+min(i, j)] }

func (b *belief) variance(i int) float64 { return b.packed.now[rowStart(i)+i] }

func (b *belief) pose() Pose {
	return Pose{b.mean.now[stateX], b.mean.now[stateY], b.mean.now[stateYaw]}
}

// grow appends an independent state.
func (b *belief) grow(mean, variance float64) {
	b.packed.now = append(append(b.packed.now, make([]float64, b.size())...), variance)
	b.mean.now = append(b.mean.now, mean)
	for r := range b.gain {
		if len(b.gain[r]) < b.size() {
			b.gain[r] = append(b.gain[r], 0)
		}
	}
}

// scale multiplies a state by factor, and adds noise of the given variance to it.
func (b *belief) scale(state int, factor, variance float64) {
	p, start := b.packed.now, rowStart(state)
	row := p[start : start+state]
	for j := range row {
		row[j] *= factor
	}
	p[start+state] = p[start+state]*factor*factor + variance
	for i, at := state+1, start+2*state+1; at < len(p); i, at = i+1, at+i+1 {
		p[at] *= factor
	}
	b.mean.now[state] *= factor
	if b.tape != nil {
		b.tape.scale(state, factor)
	}
}

// reset replaces a state by an independent one.
func (b *belief) reset(state int, mean, variance float64) {
	b.scale(state, 0, variance)
	b.mean.now[state] = mean
}

// addToPose adds noise of the given covariance to the pose.
func (b *belief) addToPose(noise *square3) {
	p := b.packed.now[:rowStart(poseStates)]
	p[0], p[1], p[2], p[3], p[4], p[5] = p[0]+noise[0][0], p[1]+noise[1][0], p[2]+noise[1][1], p[3]+noise[2][0], p[4]+noise[2][1], p[5]+noise[2][2]
}

// fade moves a Gauss-Markov state of unit variance on by the given number of correlation lengths.
func (b *belief) fade(state int, lengths float64) {
	kept := 0.0
	if lengths < 30 {
		kept = math.Exp(-lengths)
	}
	b.scale(state, kept, 1-kept*kept)
}

// project leaves H·P in b.gain, and returns H·P·Hᵀ.
func (b *belief) project(h *sparse) (product square3) {
	n, p := b.size(), b.packed.now
	for r := range h.rows {
		clear(b.gain[r][:n])
	}
	// Two columns and two rows at a time share most of their loads and stores.
	for r := 0; r < h.rows; r += 2 {
		partner, held := min(r+1, h.rows-1), -1
		for c := range h.columns {
			switch w := &h.weight[c]; {
			case w[r] == 0 && w[partner] == 0:
			case partner == r:
				addColumn(p, h.state[c], w[r], b.gain[r][:n])
			case held < 0:
				held = c
			default:
				addColumns(p, h, held, c, r, b.gain[r][:n], b.gain[partner][:n])
				held = -1
			}
		}
		if held >= 0 {
			addColumn(p, h.state[held], h.weight[held][r], b.gain[r][:n])
			addColumn(p, h.state[held], h.weight[held][partner], b.gain[partner][:n])
		}
	}
	for r := range h.rows {
		var s0, s1, s2 float64
		gain := b.gain[r]
		for c, state := range h.state[:h.columns] {
			g, weight := gain[state], &h.weight[c]
			s0, s1, s2 = s0+g*weight[0], s1+g*weight[1], s2+g*weight[2]
		}
		product[r][0], product[r][1], product[r][2] = s0, s1, s2
	}
	return product
}

// shear gives the covariance after f·state is added to the states from first on. The caller moves the mean.
func (b *belief) shear(first int, f *sparse) {
	product := b.project(f)
	p, n := b.packed.now, b.size()
	for r := range f.rows {
		target, gain := first+r, b.gain[r][:n]
		at := rowStart(target)
		for j, g := range gain[:target] {
			p[at+j] += g
		}
		for c := range r + 1 {
			p[at+first+c] += product[r][c]
		}
		at += target
		p[at] += gain[target]
		for i := target; i < n; i++ {
			p[at] += gain[i]
			at += i + 1
		}
	}
	if b.tape != nil {
		b.tape.shear(first, f)
	}
}

// correct applies the measurement that was last projected. With S its innovation covariance, whiten is lower
// triangular and whitenᵀ·whiten = S⁻¹. It returns the whitened innovation.
func (b *belief) correct(h *sparse, whiten *square3, innovation [maxRows]float64) (white [maxRows]float64) {
	n := b.size()
	mean := b.mean.now
	for r := h.rows - 1; r >= 0; r-- {
		gain := b.gain[r][:n]
		w0, w1, w2 := whiten[r][0], whiten[r][1], whiten[r][2]
		white[r] = w0*innovation[0] + w1*innovation[1] + w2*innovation[2]
		g0, g1, g2 := b.gain[0][:n], b.gain[1][:n], b.gain[2][:n]
		for i := range gain {
			gain[i] = w0*g0[i] + w1*g1[i] + w2*g2[i]
			mean[i] += gain[i] * white[r]
		}
	}
	for r := 0; r < h.rows; r += 2 {
		if r+1 < h.rows {
			subtractTwoSquares(b.packed.now, b.gain[r][:n], b.gain[r+1][:n])
		} else {
			subtractSquare(b.packed.now, b.gain[r][:n])
		}
	}
	if b.tape != nil {
		b.tape.correct(h, whiten, white, &b.gain, n)
	}
	return white
}

// hold takes back what the last correction did to some states, listed in ascending order. Their correlation with the rest
// stays, as in Schmidt's filter, so the covariance is still true. A tape cannot record this.
func (b *belief) hold(states []int, rows int, white [maxRows]float64) {
	for r := range rows {
		gain := b.gain[r]
		for k, i := range states {
			b.mean.now[i] -= gain[i] * white[r]
			row := b.packed.now[rowStart(i):]
			for _, j := range states[:k+1] {
				row[j] += gain[i] * gain[j]
			}
		}
	}
}

// variancesOf returns the diagonal of H·P·Hᵀ over H's columns from first on. For few columns that is cheaper than project.
func (b *belief) variancesOf(h *sparse, first int) [maxRows]float64 {
	var v0, v1, v2 float64
	for c := first; c < h.columns; c++ {
		state, own := h.state[c], &h.weight[c]
		half := b.variance(state) / 2
		g0, g1, g2 := half*own[0], half*own[1], half*own[2]
		for d := first; d < c; d++ {
			p, weight := *b.at(state, h.state[d]), &h.weight[d]
			g0, g1, g2 = g0+p*weight[0], g1+p*weight[1], g2+p*weight[2]
		}
		v0, v1, v2 = v0+2*g0*own[0], v1+2*g1*own[1], v2+2*g2*own[2]
	}
	return [maxRows]float64{v0, v1, v2}
}
