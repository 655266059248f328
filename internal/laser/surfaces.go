package laser

import "math"

// This file divides a scan into surfaces, by an adaptive breakpoint: the jump in range that ends a surface
// grows with the distance between beams, and with the noise.

const (
	// steepest is the change of range along a surface for each metre across the beams: that of a wall seen at 10°.
	steepest = 5.7
	// leastJump, in m, allows for lasers whose errors are smooth from beam to beam, and so look smaller than they are.
	leastJump = 0.05
	// maxDropout is how many beams in a row may miss a surface that goes on.
	maxDropout = 3
)

// learnNoise takes the noise from the second differences of range, leaving out those at edges.
func (f *Finder) learnNoise() {
	const first, least, most, rate = 0.02, 0.002, 0.1, 0.2 // m, and the weight of a scan
	if f.noise == 0 {
		f.noise = first
	}
	perSigma := math.Sqrt(6 * 2 / math.Pi) // the mean size of a second difference
	sum, count, edge := 0.0, 0, 4*perSigma*f.noise
	for i := 2; i < len(f.echoes); i += 3 {
		if bend := math.Abs(f.echoes[i].rng - 2*f.echoes[i-1].rng + f.echoes[i-2].rng); bend < edge {
			sum, count = sum+bend, count+1
		}
	}
	if count > 0 {
		f.noise = min(max(f.noise+rate*(sum/float64(count)/perSigma-f.noise), least), most)
	}
}

// jump returns the least difference in range between neighbouring beams that is an edge.
func (f *Finder) jump(rng float64) float64 { return max(leastJump, 5*f.noise) + steepest*f.step*rng }

func (f *Finder) segment() {
	first, atZero, perMetre := 0, f.jump(0), steepest*f.step
	for i := 1; i < len(f.echoes); i++ {
		a, b := &f.echoes[i-1], &f.echoes[i]
		if gap := b.beam - a.beam; gap > 1+maxDropout || math.Abs(b.rng-a.rng) > atZero+perMetre*a.rng*float64(gap) {
			f.surfaces, first = append(f.surfaces, span{first, i}), i
		}
	}
	if first < len(f.echoes) {
		f.surfaces = append(f.surfaces, span{first, len(f.echoes)})
	}
}

// count returns the number of beams in a span, with those that had no echo.
func (f *Finder) count(s span) float64 {
	return float64(f.echoes[s.end-1].beam - f.echoes[s.first].beam + 1)
}

// spacing returns the distance between beams in the middle of a span, in m.
func (f *Finder) spacing(s span) float64 { return f.step * f.echoes[(s.first+s.end)/2].rng }

// width returns the least that a span can measure across the beams, in m.
func (f *Finder) width(s span) float64 { return (f.count(s) - 1) * f.spacing(s) }

// beyond returns the range beside an echo, on the side of -1 or 1. It is infinite where there is no echo, and 0 outside the scan.
func (f *Finder) beyond(i, side int) float64 {
	beam := f.echoes[i].beam
	switch next := i + side; {
	case beam+side < 0 || beam+side >= f.beams:
		return 0
	case next < 0 || next >= len(f.echoes) || (f.echoes[next].beam-beam)*side > 1+maxDropout:
		return math.Inf(1)
	default:
		return f.echoes[next].rng
	}
}

// isHidden reports whether something nearer, or the end of the scan, may cut off a span, so that its middle is not its centre.
func (f *Finder) isHidden(s span) bool {
	first, last := f.echoes[s.first].rng, f.echoes[s.end-1].rng
	return f.beyond(s.first, -1) < first-f.jump(first) || f.beyond(s.end-1, 1) < last-f.jump(last) ||
		f.echoes[s.first].beam == 0 || f.echoes[s.end-1].beam == f.beams-1
}
