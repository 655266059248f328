package check

import (
	"math"
	"sort"

	"landmark_ekf/internal/stats"
	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
)

const (
	pathPeriod  = 0.04   // s between samples, at least
	maxPath     = 40_000 // samples: about half an hour
	maxPathStep = 2      // s: a longer gap breaks the path
)

// path is motion as one sensor tells it. Yaw counts whole turns.
type path struct {
	samples []pathSample
	now     pathSample
}

type pathSample struct {
	t       float64 // s
	pose    localization.Pose
	stretch int // poses of different stretches cannot be compared
}

// move adds a step that ends at time t, and keeps the pose if asked to.
func (p *path) move(t float64, step localization.Pose, keep bool) {
	if !keep || t-p.now.t > maxPathStep {
		p.now.stretch++
	}
	p.now.t, p.now.pose = t, onward(p.now.pose, step)
	switch n := len(p.samples); {
	case !keep:
	case n > 0 && t == p.samples[n-1].t: // of messages that share a stamp, the last is on time
		p.samples[n-1] = p.now
	case n < maxPath && (n == 0 || t-p.samples[n-1].t >= pathPeriod):
		p.samples = append(p.samples, p.now)
	}
}

func onward(from, step localization.Pose) localization.Pose {
	to := from.Compose(step)
	to.Yaw = from.Yaw + step.Yaw
	return to
}

// at returns the pose at time t, and its stretch, or -1 where the path does not say.
func (p *path) at(t float64) (pose localization.Pose, stretch int) {
	i := sort.Search(len(p.samples), func(i int) bool { return p.samples[i].t >= t })
	if i == 0 || i == len(p.samples) || p.samples[i-1].stretch != p.samples[i].stretch {
		return pose, -1
	}
	a, b := p.samples[i-1], p.samples[i]
	u := (t - a.t) / (b.t - a.t)
	return localization.Pose{X: a.pose.X + u*(b.pose.X-a.pose.X), Y: a.pose.Y + u*(b.pose.Y-a.pose.Y), Yaw: a.pose.Yaw + u*(b.pose.Yaw-a.pose.Yaw)}, a.stretch
}

// between returns the motion from one time to another.
func (p *path) between(from, to float64) (step localization.Pose, known bool) {
	a, first := p.at(from)
	b, second := p.at(to)
	step = a.Between(b)
	step.Yaw = b.Yaw - a.Yaw
	return step, first >= 0 && first == second
}

// scaled returns the path with its distances and its turns multiplied.
func (p *path) scaled(distance, turn float64) *path {
	out := &path{samples: make([]pathSample, len(p.samples))}
	var from, pose localization.Pose
	for i, s := range p.samples {
		step := from.Between(s.pose)
		pose = onward(pose, localization.Pose{X: distance * step.X, Y: distance * step.Y, Yaw: turn * kalman.WrapAngle(step.Yaw)})
		out.samples[i], from = pathSample{s.t, pose, s.stretch}, s.pose
	}
	return out
}

// comparison is how much two sensors say the robot moved in the same second.
type comparison struct{ reference, other float64 }

// compare measures each second of two paths, where the other's stamps are late by shift.
func compare(reference, other *path, shift float64, measure func(step localization.Pose) float64) (seconds []comparison) {
	next := math.Inf(-1)
	for _, s := range reference.samples {
		if s.t < next {
			continue
		}
		next = s.t + 0.5
		a, knownA := reference.between(s.t, s.t+1)
		if b, knownB := other.between(s.t+shift, s.t+shift+1); knownA && knownB {
			seconds = append(seconds, comparison{measure(a), measure(b)})
		}
	}
	return seconds
}

func turnOf(step localization.Pose) float64 { return step.Yaw }

func distanceOf(step localization.Pose) float64 { return math.Hypot(step.X, step.Y) }

// ratio is the other sensor's motion over the reference's, where that is at least a given size.
type ratio struct {
	median           float64 // NaN where there is too little motion to tell
	reference, other float64 // the totals; the other's is negative where it goes the other way
}

func ratioOf(seconds []comparison, least float64) ratio {
	const enough = 4
	var r ratio
	var ratios []float64
	for _, s := range seconds {
		if math.Abs(s.reference) >= least {
			ratios = append(ratios, s.other/s.reference)
			r.reference += math.Abs(s.reference) / 2 // the seconds overlap by half
			r.other += s.other * math.Copysign(0.5, s.reference)
		}
	}
	if r.median = stats.Median(ratios); len(ratios) < enough {
		r.median = math.NaN()
	}
	return r
}
