package laser

import "math"

// background learns how bright ordinary surfaces are. Intensity has no unit and often falls with range,
// so each band of range has a histogram of its logarithm.
type background struct {
	bands      [bandCount]band
	thresholds [bandCount]float64
	known      bool // some band has a threshold
	scans      int
}

type band struct {
	counts [levelCount]uint32
	total  uint32
}

const (
	bandBits, nearestOctave, bandCount = 1, -2, 18 // half octaves from 0.25 m to 128 m
	levelBits, dimmestOctave, octaves  = 4, -12, 44
	levelCount                         = octaves << levelBits
	maxIntensity                       = 1 << (dimmestOctave + octaves - 1)
)

// logIndex counts 2^bits steps to an octave, from a power of two. It reads the exponent, as a logarithm for each beam would take too long.
func logIndex(v float64, bits, firstOctave, count int) int {
	return min(max(int(math.Float64bits(v)>>(52-bits))-(1023+firstOctave)<<bits, 0), count-1)
}

func bandOf(rng float64) int { return logIndex(rng, bandBits, nearestOctave, bandCount) }

func levelOf(intensity float64) int { return logIndex(intensity, levelBits, dimmestOctave, levelCount) }

// intensityAt returns the least intensity of a level.
func intensityAt(level int) float64 {
	return math.Float64frombits(uint64(level+(1023+dimmestOctave)<<levelBits) << (52 - levelBits))
}

func (b *background) isBright(e *echo) bool { return e.intensity >= b.thresholds[bandOf(e.rng)] }

// learnBackground counts only wide surfaces, since near the robot there may be nothing but reflectors.
func (f *Finder) learnBackground() {
	const leastEchoes, everyScanUntil, thenEvery = 5, 16, 8
	b := &f.background
	for _, s := range f.surfaces {
		if s.end-s.first < leastEchoes || f.width(s) < 2*maxBluntWidth {
			continue
		}
		for _, e := range f.echoes[s.first:s.end] {
			band := &b.bands[bandOf(e.rng)]
			band.counts[levelOf(e.intensity)]++
			band.total++
		}
	}
	if b.scans++; b.scans < everyScanUntil || b.scans%thenEvery == 0 {
		b.setThresholds()
	}
}

// setThresholds gives a band that has seen too little the threshold of the next farther one, or else the next nearer.
// Nearer than any wall, intensity is taken to go on rising, and somewhat faster than it does over the walls.
func (b *background) setThresholds() {
	const enough, steepestRise = 30, 2 // echoes, and the inverse square law over half an octave
	first, last := -1, -1
	for i := range b.bands {
		if b.bands[i].total < enough {
			continue
		}
		threshold := b.bands[i].threshold()
		for ; last < i; last++ {
			b.thresholds[last+1] = threshold
		}
		if first < 0 {
			first = i
		}
	}
	if b.known = first >= 0; !b.known {
		return
	}
	rise := min(max(math.Pow(b.thresholds[first]/b.thresholds[last], 1.5/float64(max(last-first, 1))), 1), steepestRise)
	for i := first - 1; i >= 0; i-- {
		b.thresholds[i] = rise * b.thresholds[i+1]
	}
	for i := last + 1; i < bandCount; i++ {
		b.thresholds[i] = b.thresholds[last]
	}
	// A band may have seen walls only at its far, dim end.
	for i := bandCount - 1; i > 0; i-- {
		b.thresholds[i] = max(b.thresholds[i], math.Sqrt(b.thresholds[i]*b.thresholds[i-1]))
	}
}

// threshold follows the histogram's tail to where it ends, or else to the first valley beyond Tukey's fence.
func (b *band) threshold() float64 {
	const memory, margin = 1 << 18, 1.1 // echoes, and a factor on the intensity
	if b.total > memory {
		b.total = 0
		for i := range b.counts {
			b.counts[i] /= 2
			b.total += b.counts[i]
		}
	}
	level, below := 0, b.counts[0]
	quantile := func(count uint32) float64 {
		for ; below < count; below += b.counts[level] {
			level++
		}
		return intensityAt(level + 1)
	}
	lower := quantile(b.total / 4)
	upper := quantile(b.total - b.total/4)
	fence := levelOf(upper + 1.5*(upper-lower))
	quantile(b.total - b.total/10)
	// Several levels at a time, since whole-numbered intensities fill them unevenly.
	around := func(level int) uint32 { return b.counts[level] + b.counts[level+1] + b.counts[level+2] }
	for level = min(level, fence); level+6 < levelCount && b.counts[level]+b.counts[level+1] > 0; level++ {
		if level >= fence && around(level+3) >= around(level) {
			break
		}
	}
	return margin * intensityAt(level)
}
