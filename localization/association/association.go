// Package association pairs sightings with landmarks, by branch and bound over their joint compatibility
// (Neira and Tardós, 2001). It uses only the pairs that every good joint answer shares, or that differ by a close neighbour.
package association

import (
	"math"

	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/reading"
	"landmark_ekf/localization/sensor"
)

const (
	// MaxSightings is how many sightings of one reading are matched. Any more add little.
	MaxSightings = 24
	// MaxCandidates is how many landmarks one sighting may fit before it is plainly ambiguous.
	MaxCandidates = 6
	maxBranches   = 2000
	// margin is by how much, in log likelihood, a pair must beat the best joint answer that has another landmark in its place.
	margin = 4.0
	// clutterMargin is the same against being clutter. It is less, as the filter's gate guards against that too.
	clutterMargin = 1.0
	gate          = 14.0 // chi-square, 2 degrees of freedom, 99.9 %
	// MaxSpread is how far apart, in m, rival landmarks may stand for either to serve, as one whose place is less sure.
	MaxSpread = 0.5
)

// Match is what a sighting was found to be.
type Match struct {
	Landmark int // -1 for none
	Verdict  reading.Verdict
	// Spread is how far, in m, from that landmark others stand which the sighting may as well be of.
	Spread float64
}

// Matcher matches the sightings of one reading: Begin, then Add and Offer for each, then Solve.
// It keeps its memory from one reading to the next.
type Matcher struct {
	prior     poseGaussian
	sightings []sighting
	best      float64 // the highest log likelihood ratio of a joint answer, against all being clutter
	branches  int
}

type sighting struct {
	match      *Match
	candidates [MaxCandidates]candidate
	count      int
	crowded    bool    // too many landmarks fit
	ceiling    float64 // the most that this and all later sightings can add to a score
	clutter    float64 // log density of a false sighting, in range and bearing
	chosen     int     // in the branch being explored; count for none
	// score is that of the best joint answer for each choice.
	score [MaxCandidates + 1]float64
}

type candidate struct {
	landmark int
	place    geometry.Pose
	sensor.Residual
}

// Begin starts a reading, with the covariance of the pose.
func (m *Matcher) Begin(P mat3.Matrix) {
	m.prior, m.sightings = poseGaussian{P: P}, m.sightings[:0]
}

// Add opens a sighting with range and bearing, and reports whether there is room for it. Solve writes its outcome to match.
// If that already names a landmark, the sighting has an id, which the others may only refute.
// Clutter is the density of false sightings there, in 1/(m·rad).
func (m *Matcher) Add(match *Match, clutter float64) bool {
	if m.dropEmpty(); len(m.sightings) == MaxSightings {
		return false
	}
	m.sightings = append(m.sightings, sighting{match: match, clutter: math.Log(clutter)})
	s := &m.sightings[len(m.sightings)-1]
	for i := range s.score {
		s.score[i] = math.Inf(-1)
	}
	return true
}

func (m *Matcher) dropEmpty() {
	if last := len(m.sightings) - 1; last >= 0 && m.sightings[last].count == 0 {
		m.sightings = m.sightings[:last]
	}
}

// Offer gives the last sighting a landmark to consider, with its place and the residual against it.
func (m *Matcher) Offer(landmark int, place geometry.Pose, r *sensor.Residual) {
	s, alone := &m.sightings[len(m.sightings)-1], m.prior
	if nis, _ := alone.update(r); s.crowded || !(nis < gate) {
		return
	}
	if s.count == MaxCandidates {
		s.match.Verdict, s.count, s.crowded = reading.Ambiguous, 0, true
		return
	}
	s.candidates[s.count] = candidate{landmark, place, *r}
	s.count++
	peak := -math.Log(2 * math.Pi * math.Sqrt((r.Own[0]+r.Shared[0])*(r.Own[1]+r.Shared[1])))
	s.ceiling = max(s.ceiling, peak-s.clutter)
}

// Solve settles each match that it can. A sighting without an id becomes Used or Ambiguous, or is left as it was.
// One with an id becomes an Outlier if the others refute it.
func (m *Matcher) Solve() {
	if m.dropEmpty(); len(m.sightings) == 0 {
		return
	}
	for i := len(m.sightings) - 2; i >= 0; i-- {
		m.sightings[i].ceiling += m.sightings[i+1].ceiling
	}
	m.best, m.branches = 0, 0
	m.explore(0, 0, m.prior)
	for i := range m.sightings {
		m.settle(&m.sightings[i])
	}
}

// explore tries each choice for one sighting, given the choices before it.
func (m *Matcher) explore(depth int, score float64, pose poseGaussian) {
	if depth == len(m.sightings) {
		m.best = max(m.best, score)
		for i := range m.sightings {
			s := &m.sightings[i]
			s.score[s.chosen] = max(s.score[s.chosen], score)
		}
		return
	}
	s := &m.sightings[depth]
	if m.branches++; score+s.ceiling < m.best-margin || m.branches > maxBranches {
		return
	}
	for s.chosen = 0; s.chosen < s.count; s.chosen++ {
		c := &s.candidates[s.chosen]
		if m.claimed(depth, c.landmark) {
			continue
		}
		next := pose
		if nis, logDensity := next.update(&c.Residual); nis < gate {
			m.explore(depth+1, score+logDensity-s.clutter, next)
		}
	}
	// Once three sightings have settled the pose, leaving out a lone candidate that fits well can only lower the score.
	if s.count > 1 || depth < 3 || s.score[0] < m.best {
		m.explore(depth+1, score, pose)
	}
}

func (m *Matcher) claimed(depth, landmark int) bool {
	for i := range depth {
		if s := &m.sightings[i]; s.chosen < s.count && s.candidates[s.chosen].landmark == landmark {
			return true
		}
	}
	return false
}

func (m *Matcher) settle(s *sighting) {
	winner, none := 0, s.count
	for i := range s.count + 1 {
		if s.score[i] > s.score[winner] {
			winner = i
		}
	}
	if hasID := s.match.Landmark >= 0; hasID || winner == none {
		if hasID && winner == none && m.best > s.score[0]+clutterMargin && m.best > 2*margin {
			s.match.Verdict = reading.Outlier
		}
		return
	}
	spread := 0.0
	for i := range s.count {
		if s.score[i] > s.score[winner]-margin || m.branches > maxBranches {
			spread = max(spread, geometry.Distance(s.candidates[i].place, s.candidates[winner].place))
		}
	}
	if s.match.Verdict = reading.Ambiguous; spread <= MaxSpread && s.score[none] <= s.score[winner]-clutterMargin {
		*s.match = Match{s.candidates[winner].landmark, reading.Used, spread}
	}
}
