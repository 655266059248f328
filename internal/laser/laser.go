// Package laser finds landmarks in the scans of a 2-D laser: reflectors by their intensity, and poles by their shape.
//
// It has no threshold to set. The range noise, the intensity of ordinary surfaces, and the size and shape of the site's
// landmarks are learnt from the scans. It knows nothing of ROS, mounts or motion. Time is linear in the number of beams,
// and nothing is allocated once the longest scan has been seen.
package laser

import (
	"cmp"
	"math"
	"slices"
)

// Scan is one sweep. Any of its numbers may be NaN or infinite.
type Scan struct {
	Step               float64 // rad between beams, of either sign
	MinRange, MaxRange float64 // m; a limit that makes no sense is ignored
	Ranges             []float64
	Intensities        []float64 // on any scale; ignored unless there is one for each range
}

// Target is the centre of a landmark.
type Target struct {
	Beam  float64 // its direction, as an index into the scan
	Range float64 // m
}

// MaxTargets is the most of one kind that a scan gives. The nearest are kept.
const MaxTargets = 20

// Finder finds landmarks in the scans of one laser. Its zero value is ready.
type Finder struct {
	noise      float64 // m: the standard deviation of a range
	background background
	// The two kinds are different things, so each has its own size.
	poleRadius, reflectorRadius typicalRadius
	roundness                   roundness // of reflectors

	// The scan in hand, without the beams that had no echo.
	step     float64 // rad, positive
	beams    int
	echoes   []echo
	surfaces []span
	targets  []Target
}

// echo is a beam that met something.
type echo struct {
	beam           int
	rng, intensity float64
}

// span is the echoes from first up to end.
type span struct{ first, end int }

// Take starts on a scan, and learns from it. It reports false if the angle between its beams makes no sense.
func (f *Finder) Take(scan *Scan) bool {
	const nearest, farthest = 0.01, 1000       // m
	const finestStep, coarsestStep = 1e-6, 0.2 // rad
	f.step, f.beams, f.echoes, f.surfaces = math.Abs(scan.Step), len(scan.Ranges), f.echoes[:0], f.surfaces[:0]
	if !(f.step >= finestStep && f.step <= coarsestStep) {
		return false
	}
	low, high := float64(nearest), float64(farthest)
	if scan.MinRange < scan.MaxRange {
		low, high = max(low, scan.MinRange), min(high, scan.MaxRange)
	}
	hasIntensities := len(scan.Intensities) == len(scan.Ranges)
	for i, rng := range scan.Ranges {
		if !(rng > low && rng < high) { // drivers send either limit for no echo
			continue
		}
		e := echo{beam: i, rng: rng}
		if hasIntensities && scan.Intensities[i] > 0 {
			e.intensity = min(scan.Intensities[i], maxIntensity)
		}
		f.echoes = append(f.echoes, e)
	}
	f.learnNoise()
	f.segment()
	if hasIntensities {
		f.learnBackground()
	}
	return true
}

// nearestTargets returns the targets that were found, which are valid until the Finder's next call.
func (f *Finder) nearestTargets() []Target {
	if len(f.targets) > MaxTargets {
		slices.SortFunc(f.targets, func(a, b Target) int { return cmp.Compare(a.Range, b.Range) })
		f.targets = f.targets[:MaxTargets]
	}
	return f.targets
}
