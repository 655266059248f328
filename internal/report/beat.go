package report

import (
	"cmp"
	"slices"

	"landmark_ekf/internal/stats"
)

const (
	maxGaps      = 300  // the longest are kept
	maxIntervals = 1000 // the sample that gives the usual interval
	briefestGap  = 0.25 // s
	gapIntervals = 4    // usual intervals of silence make a gap
)

// beat finds the gaps in a stream of events.
type beat struct {
	count       int
	first, last float64
	intervals   stats.Sample[float64]
	silences    [][2]float64 // from and to
	threshold   float64      // shorter silences can no longer be among the longest
}

func (b *beat) add(at float64) {
	if b.count++; b.count == 1 {
		b.first = at
	} else {
		b.intervals.AddKeyed(stats.Scatter(b.count), at-b.last, maxIntervals)
		b.addSilence(b.last, at)
	}
	b.last = at
}

func (b *beat) addSilence(from, to float64) {
	if to-from <= max(b.threshold, briefestGap) {
		return
	}
	if b.silences = append(b.silences, [2]float64{from, to}); len(b.silences) == 2*maxGaps {
		slices.SortStableFunc(b.silences, func(p, q [2]float64) int { return cmp.Compare(q[1]-q[0], p[1]-p[0]) })
		b.threshold, b.silences = b.silences[maxGaps][1]-b.silences[maxGaps][0], b.silences[:maxGaps]
	}
}

// gaps returns the long silences, with one that lasts to the end of the run.
func (b *beat) gaps(end float64) [][2]float64 {
	gaps, shortest := [][2]float64{}, briefestGap
	if len(b.intervals.Items) > 0 {
		shortest = max(shortest, gapIntervals*stats.Median(b.intervals.Items))
	}
	for _, silence := range append(slices.Clip(b.silences), [2]float64{b.last, end}) {
		if silence[1]-silence[0] > shortest {
			gaps = append(gaps, [2]float64{rounded(silence[0], 2), rounded(silence[1], 2)})
		}
	}
	return gaps
}
