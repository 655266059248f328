package check

import (
	"math"
	"math/cmplx"

	"landmark_ekf/internal/stats"
	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
)

const (
	scanPeriod   = 0.09   // s between the scans that are kept, at least
	maxScan      = 32     // sightings kept of one scan
	maxSightings = 40_000 // kept of one sensor
)

// seen is a sighting with its time and its mount.
type seen struct {
	localization.Sighting
	t     float64
	mount localization.Pose
}

type sightingRecord struct {
	kept  []seen
	count int
	mount localization.Mount // the last
}

func (r *sightingRecord) add(t float64, scan *localization.Sightings, keep bool) {
	r.count, r.mount = r.count+len(scan.List), scan.Mount
	if n := len(r.kept); !keep || n >= maxSightings || n > 0 && t != r.kept[n-1].t && t-r.kept[n-1].t < scanPeriod {
		return
	}
	for _, s := range scan.List[:min(len(scan.List), maxScan)] {
		r.kept = append(r.kept, seen{s, t, scan.Mount.Pose})
	}
}

// convention is one way to read a sensor's sightings.
type convention struct {
	length, angle float64 // what a range and a bearing are multiplied by
	side          float64 // 1, or -1 to flip the bearings
	yaw           float64 // added to the mount's
	shift         float64 // s by which the stamps are late
}

// point returns where a sighting puts its landmark in the base frame. One without a range is taken to be far away.
func (c convention) point(s *seen) complex128 {
	const far = 1e6 // m
	distance := far
	if s.HasRange {
		distance = c.length * s.Range
	}
	return complex(s.mount.X, s.mount.Y) + cmplx.Rect(distance, c.side*c.angle*s.Bearing+s.mount.Yaw+c.yaw)
}

func carry(by localization.Pose, p complex128) complex128 {
	return complex(by.X, by.Y) + p*cmplx.Rect(1, by.Yaw)
}

// revisit is a sighting, and those of a little earlier that may be of the same landmark: one by its id, else a whole scan.
type revisit struct {
	later   *seen
	earlier []seen
}

// revisits pairs sightings between which the robot moved.
func revisits(all []seen, motion *path) []revisit {
	const shortest, longest = 0.3, 2.0 // s apart
	const maxRevisits = 2048
	var found stats.Sample[revisit]
	recent := map[string][]int{} // by id, oldest first
	for i := range all {
		later := &all[i]
		if !later.HasBearing {
			continue
		}
		span := longest
		if later.ID == "" {
			span /= 2 // so that the nearest is still the same one
		}
		queue := recent[later.ID]
		for len(queue) > 0 && later.t-all[queue[0]].t > span {
			queue = queue[1:]
		}
		recent[later.ID] = append(queue, i)
		if len(queue) == 0 || later.t-all[queue[0]].t < shortest {
			continue
		}
		first, end := queue[0], queue[0]+1
		for later.ID == "" && all[end].t == all[first].t {
			end++
		}
		step, known := motion.between(all[first].t, later.t)
		if known && (math.Abs(step.Yaw) > 0.1 || later.HasRange && distanceOf(step) > 0.1) {
			found.Add(revisit{later, all[first:end]}, maxRevisits)
		}
	}
	return found.Items
}

// maxMiss caps a miss, so that wrong ids and clutter weigh no more than any other misfit.
const maxMiss = 0.5

// misses returns how far each landmark seems to move between its two sightings, as a share of its distance.
// Landmarks stand still, so under the right convention that is only noise.
func (c convention) misses(pairs []revisit, motion *path) []float64 {
	misses := make([]float64, len(pairs))
	for i, pair := range pairs {
		misses[i] = maxMiss
		step, known := motion.between(pair.earlier[0].t-c.shift, pair.later.t-c.shift)
		if !known {
			continue
		}
		step.Yaw = kalman.WrapAngle(step.Yaw)
		later := c.point(pair.later)
		distance := cmplx.Abs(later - complex(pair.later.mount.X, pair.later.mount.Y))
		later = carry(step, later)
		for j := range pair.earlier {
			if miss := cmplx.Abs(later-c.point(&pair.earlier[j])) / distance; miss < misses[i] {
				misses[i] = miss
			}
		}
	}
	return misses
}

// contest compares two explanations of the same sightings.
type contest struct {
	wins, losses  int     // revisits that the challenger explains far better, and far worse
	before, after float64 // the median miss among the wins
	pairs         int
}

func contestOf(holder, challenger []float64) contest {
	const noise, margin = 0.03, 2.5
	c := contest{pairs: len(holder)}
	var won []int
	for i, miss := range holder {
		if miss > noise && miss > margin*challenger[i] {
			won = append(won, i)
		} else if challenger[i] > noise && challenger[i] > margin*miss {
			c.losses++
		}
	}
	c.wins = len(won)
	c.before, c.after = stats.MedianOf(won, func(i int) float64 { return holder[i] }), stats.MedianOf(won, func(i int) float64 { return challenger[i] })
	return c
}

// decisive allows for the revisits that overlap, and so are not independent.
func (c contest) decisive() bool {
	return c.wins >= max(12, c.pairs/25) && c.wins >= 5*c.losses
}
