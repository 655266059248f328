package survey

import (
	"math"

	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/noise"
	"landmark_ekf/localization/offline/sparse"
)

// Noise levels are variance components (Förstner, 1979). Each is scaled until the residuals that it has a share in are as
// large as those which simulated noise leaves. That spares the inverse of the normal equations.

const (
	// priorRedundancy is the weight of a level as it stands, in degrees of freedom.
	priorRedundancy = 3
	// processRedundancy is the weight of a process noise's parameter against a rise. A short drive would lay a few bad
	// sightings on the odometry, and so lose what holds its map together.
	processRedundancy = 30
	// A row's NIS counts up to maxSample, and beyond blunder it says nothing of the noise.
	maxSample, blunder = 9, 100
	// maxFall bounds one change of a variance, as a factor. Two components fall together until one has lost its share.
	maxFall = 0.1
	// maxRise is how far above its parameter a standard deviation may climb, as a factor.
	maxRise = 50
)

// noiseEvidence has an entry for each noise component of each drive.
type noiseEvidence map[*drive][]componentEvidence

type componentEvidence struct {
	observed, simulated float64 // sums of squares
	shares, rows        float64
	class               noise.Class
}

// noiseEvidence gathers the residuals that the step, which is the first of the solutions, and the probes would leave.
func (g *graph) noiseEvidence(solutions *[sparse.Sides][]float64) noiseEvidence {
	for side := 1; side < sparse.Sides; side++ {
		g.solver.Solve(side, solutions[side])
	}
	evidence := noiseEvidence{}
	for index, w := range g.each {
		// Biases show only where landmarks are seen again, and would grow to excuse a wrong tie.
		if w.drive != nil && (g.settled || w.class != noise.Bias) {
			evidence.add(w, probe(index), solutions)
		}
	}
	return evidence
}

func (n noiseEvidence) add(w *whitened, probes [sparse.Sides]mat3.Vector, solutions *[sparse.Sides][]float64) {
	var observed, simulated mat3.Vector
	for side, x := range solutions {
		var change mat3.Vector
		for i, column := range w.Columns {
			slope := &w.Slopes[i]
			change[0], change[1], change[2] = change[0]+x[column]*slope[0], change[1]+x[column]*slope[1], change[2]+x[column]*slope[2]
		}
		for row := range w.rows {
			if side == 0 {
				observed[row] = num.Square(w.value[row]+change[row]) / w.variance[row]
			} else {
				simulated[row] += num.Square(probes[side][row]-change[row]*w.scale[row]) / (sparse.Sides - 1)
			}
		}
	}
	if observed[0]+observed[1]+observed[2] > blunder*float64(w.rows) {
		return
	}
	list := n[w.drive]
	for row := range w.rows {
		for i, id := range w.noise[row].IDs {
			if part := w.noise[row].Parts[i]; part > 0 {
				for int(id) >= len(list) {
					list = append(list, componentEvidence{})
					n[w.drive] = list
				}
				e, share := &list[id], part*w.drive.levels.of(id)/w.variance[row]
				e.shares, e.rows = e.shares+share, e.rows+1
				e.observed, e.simulated, e.class = e.observed+share*min(observed[row], maxSample), e.simulated+share*simulated[row], w.class
			}
		}
	}
}

// apply moves the levels, and reports whether they have settled.
func (n noiseEvidence) apply() (settled bool) {
	settled = true
	for d, list := range n {
		for index, e := range list {
			id := noise.ID(index)
			if index == len(d.levels) {
				d.levels = append(d.levels, 1)
			}
			if e.simulated == 0 {
				continue
			}
			given, was := num.Square(d.belief.Noise.Parameter(id))/d.belief.Noise.Variance(id), d.levels[id]
			prior := priorRedundancy * e.shares / e.rows
			level := was * max((e.observed+prior)/(e.simulated+prior), maxFall)
			if e.class == noise.Process && level > 1 {
				level = math.Pow(level, e.simulated/(e.simulated+processRedundancy))
			}
			d.levels[id] = min(max(level, given*num.Square(floors[e.class])), given*maxRise*maxRise)
			settled = settled && math.Abs(math.Log(d.levels[id]/was)) < 0.2
		}
	}
	return settled
}

// floors are higher for the motion than the filter's, since a step's noise must also stand for errors that last.
var floors = func() noise.Floors {
	f := noise.DefaultFloors()
	f[noise.Process] = 0.3
	return f
}()
