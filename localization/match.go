package localization

import "math"

const (
	maxMatched    = 24   // sightings without ids that are matched in one reading; any more add little
	maxCandidates = 6    // landmarks that one sighting may fit before it is plainly ambiguous
	maxBranches   = 2000 // of the joint search
	// matchMargin is by how much, in log likelihood, a match must beat the best story in which it is wrong.
	matchMargin = 4.0
	matchGate   = 14.0 // chi-square, 2 degrees of freedom, 99.9 %
)

// matcher pairs sightings that have no id with landmarks, by branch and bound over their joint compatibility
// (Neira and Tardós, 2001). Only pairs that every good joint answer shares are used.
type matcher struct {
	verdict  []Verdict // for each sighting of the reading
	landmark []int

	open     []openSighting
	near     []int
	best     float64
	branches int
}

type openSighting struct {
	index      int
	candidates [maxCandidates]candidate
	count      int
	ceiling    float64 // the most that this and all later sightings can add to a score
	clutter    float64 // log density of a false sighting, in range and bearing
	chosen     int     // in the branch being explored; count for none
	// score is that of the best joint answer for each choice.
	score [maxCandidates + 1]float64
}

type candidate struct {
	landmark int
	reduced
}

// poseBelief is a Gaussian over a correction to the pose.
type poseBelief struct {
	mean       [maxRows]float64
	covariance square3
}

// absorb conditions the belief on a reading, and returns the reading's normalized innovation squared and log density.
func (p *poseBelief) absorb(r *reduced) (nis, logDensity float64) {
	determinant := 1.0
	for row := range r.rows {
		gain := apply(&p.covariance, r.byPose[row])
		variance := dot(gain, r.byPose[row]) + r.own[row] + r.shared[row]
		innovation := r.innovation[row] - dot(r.byPose[row], p.mean)
		p.mean = motion(p.mean).plus(motion(gain).times(innovation / variance))
		addOuter(&p.covariance, -1/variance, gain)
		nis, determinant = nis+innovation*innovation/variance, determinant*2*math.Pi*variance
	}
	return nis, -(nis + math.Log(determinant)) / 2
}

func (b *belief) poseBelief() (p poseBelief) {
	for i := range poseStates {
		for j := range poseStates {
			p.covariance[i][j] = *b.at(i, j)
		}
	}
	return p
}

func (m *matcher) begin(sightings int) {
	m.verdict, m.landmark = m.verdict[:0], m.landmark[:0]
	for range sightings {
		m.verdict, m.landmark = append(m.verdict, Used), append(m.landmark, -1)
	}
}

// match gives each sighting without an id its landmark, or the verdict Unmatched or Ambiguous.
func (m *matcher) match(s *landmarkSensor, r *Sightings, t *timing) {
	m.open = m.open[:0]
	// While the pose is vague the gate lets anything through, and the first sighting would be believed. The others can vet it.
	vetIDs := len(r.List) >= 3 && s.filter.watchdog.vague()
	for i := range r.List {
		if m.verdict[i] != Used || m.landmark[i] >= 0 && (!vetIDs || !r.List[i].isPoint()) {
			continue
		}
		if m.landmark[i] < 0 {
			m.verdict[i] = Unmatched
		}
		if len(m.open) < maxMatched {
			m.gather(s, r, i, t)
		}
	}
	if len(m.open) == 0 {
		return
	}
	for i := len(m.open) - 2; i >= 0; i-- {
		m.open[i].ceiling += m.open[i+1].ceiling
	}
	m.best, m.branches = 0, 0
	m.explore(0, 0, s.filter.belief.poseBelief())
	for i := range m.open {
		m.settle(&m.open[i])
	}
}

// gather lists the landmarks that fit a sighting on its own.
func (m *matcher) gather(s *landmarkSensor, r *Sightings, index int, t *timing) {
	f := s.filter
	b, base := &f.belief, f.belief.pose()
	o := observation{source: s, sighting: r.List[index], mount: r.Mount, kind: r.Range}
	at := base.Compose(t.shift).Compose(s.seenAt(&o))
	radius := 4*math.Sqrt(b.variance(stateX)+b.variance(stateY)+b.variance(stateYaw)*square(o.sighting.Range)) + s.tolerance(&o)
	var whole bool
	if m.landmark[index] >= 0 {
		m.near = append(m.near[:0], m.landmark[index])
	} else if m.near, whole = f.config.Map.near(at.X, at.Y, radius, m.near[:0], 8*maxCandidates); !whole {
		m.verdict[index] = Ambiguous
		return
	}
	m.open = append(m.open, openSighting{index: index, clutter: math.Log(s.config.ClutterDensity * o.sighting.Range)})
	open := &m.open[len(m.open)-1]
	for _, o.landmark = range m.near {
		s.pose(&o, t, -1)
		c := candidate{o.landmark, f.problem.reduce(b, base)}
		alone := b.poseBelief()
		if nis, _ := alone.absorb(&c.reduced); !(nis < matchGate) {
			continue
		}
		if open.count == maxCandidates {
			m.verdict[index], open.count = Ambiguous, 0
			break
		}
		open.candidates[open.count] = c
		open.count++
		peak := -math.Log(2*math.Pi*math.Sqrt((c.own[0]+c.shared[0])*(c.own[1]+c.shared[1]))) - open.clutter
		open.ceiling = max(open.ceiling, peak)
	}
	if open.count == 0 {
		m.open = m.open[:len(m.open)-1]
		return
	}
	for i := range open.score {
		open.score[i] = math.Inf(-1)
	}
}

// tolerance is how far, in m, noise and calibration may put a sighting from its landmark.
func (s *landmarkSensor) tolerance(o *observation) float64 {
	f, squared := s.filter, square(o.sighting.Range)
	along := f.mix(s.ranging.white, 1, squared).variance + f.mix(s.ranging.wander, 1, squared).variance
	across := f.mix(s.bearing.white, squared, 1).variance + f.mix(s.bearing.wander, squared, 1).variance
	if o.sighting.RangeVariance > 0 && o.sighting.BearingVariance > 0 {
		along, across = max(along, o.sighting.RangeVariance), max(across, o.sighting.BearingVariance*squared)
	}
	scale := f.belief.variance(s.ranging.calibration[inRangeScale]) + 0.02*f.belief.variance(s.ranging.calibration[inDepthShare])
	return 0.15 + 3*math.Sqrt(along+across+scale*squared)
}

// explore tries each choice for one sighting, given the choices before it.
func (m *matcher) explore(depth int, score float64, belief poseBelief) {
	if depth == len(m.open) {
		m.best = max(m.best, score)
		for i := range m.open {
			open := &m.open[i]
			open.score[open.chosen] = max(open.score[open.chosen], score)
		}
		return
	}
	open := &m.open[depth]
	if m.branches++; score+open.ceiling < m.best-matchMargin || m.branches > maxBranches {
		return
	}
	for open.chosen = 0; open.chosen < open.count; open.chosen++ {
		c := &open.candidates[open.chosen]
		if m.claimed(depth, c.landmark) {
			continue
		}
		next := belief
		if nis, logDensity := next.absorb(&c.reduced); nis < matchGate {
			m.explore(depth+1, score+logDensity-open.clutter, next)
		}
	}
	// Leaving out a lone candidate that fits well can only lower the score, once the pose is settled.
	if open.count > 1 || depth < 3 || open.score[0] < m.best {
		m.explore(depth+1, score, belief)
	}
}

func (m *matcher) claimed(depth, landmark int) bool {
	for i := range depth {
		if open := &m.open[i]; open.chosen < open.count && open.candidates[open.chosen].landmark == landmark {
			return true
		}
	}
	return false
}

func (m *matcher) settle(open *openSighting) {
	winner := 0
	for i := range open.count + 1 {
		if open.score[i] > open.score[winner] {
			winner = i
		}
	}
	if m.landmark[open.index] >= 0 {
		if winner == open.count && m.best > open.score[0]+1 && m.best > 2*matchMargin {
			m.verdict[open.index] = Outlier
		}
		return
	}
	if winner == open.count {
		return
	}
	m.verdict[open.index] = Ambiguous
	for i := range open.count + 1 {
		margin := matchMargin
		if i == open.count { // being clutter is the lesser rival: the gate and the soft gate guard against it too
			margin = 1
		}
		if i != winner && open.score[i] > open.score[winner]-margin || m.branches > maxBranches && open.count > 1 {
			return
		}
	}
	m.verdict[open.index], m.landmark[open.index] = Used, open.candidates[winner].landmark
}
