package integrity

import (
	"cmp"
	"math"
	"slices"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
)

const (
	maxHypotheses = 8
	// minWeight is the probability below which a hypothesis is dropped.
	minWeight = 1e-6
	// sameDistance is the Bhattacharyya distance up to which two poses of equal weight are one. A merge loses less the
	// lighter one of them is (Runnalls, 2007), so each factor of ten between the weights allows as much again.
	sameDistance = 0.1
	// sameFit is the ratio of the densities of a fix up to which two hypotheses explain it alike.
	sameFit = 1.5
)

// sensorRecord is what is known of a sensor under every hypothesis.
type sensorRecord struct {
	outlierShare  float64 // of its observations
	unmappedShare float64 // of the things that it sees without ids
	view          view
	clockTried    bool // see explainClock
	ignoresYaws   bool // see reviewTagYaws
	aside         bool // as last announced
}

// weigh applies Bayes' rule for the current reading, to the hypotheses and to being anywhere.
func (s *Supervisor) weigh(c *filter.Correction) {
	s.weighAnywhere(c)
	if !s.lost && s.anywhereOdds < lostOdds {
		s.sensors[c.Sensor].learn(s.leader().scores)
	}
	if len(s.hypotheses) == 1 {
		return
	}
	best := math.Inf(-1)
	for _, h := range s.hypotheses {
		if !c.IsFix {
			h.discountSmallMoves(c.Sensor)
		}
		h.weight = math.Log(h.weight)
	}
	for i := range s.leader().scores {
		s.weighObservation(c.Sensor, i)
	}
	for _, h := range s.hypotheses {
		best = max(best, h.weight)
	}
	for _, h := range s.hypotheses {
		h.weight = math.Exp(h.weight - best)
	}
}

// weighObservation adds one observation's log likelihood to each weight.
//
// If a source is steadily wrong, a filter that estimated its offset would predict it as well as those that follow it. So
// a hypothesis that claims this gets their mean density. The claim has a price once, and then only for lasting.
func (s *Supervisor) weighObservation(sensor, i int) {
	var best *score
	following, density := 0.0, 0.0
	for _, h := range s.hypotheses {
		if o := &h.scores[i]; !o.counts {
			return
		} else if best == nil || (1-o.faulty)*o.inPlace > (1-best.faulty)*best.inPlace {
			best = o
		}
		if o := &h.scores[i]; o.fused {
			following, density = following+h.prior.weight, density+h.prior.weight*(1-o.faulty)*o.inPlace
		}
	}
	ifFaulty := best.uniform
	if following > 0 {
		ifFaulty = max(ifFaulty, density/following)
	}
	for _, h := range s.hypotheses {
		o := &h.scores[i]
		p := o.density(ifFaulty)
		if best.anonymous && o.inPlace == 0 && best.inPlace > 0 { // likewise for a thing that the map lacks
			r, now := h.source(sensor, best.landmark, false), h.filter.Time()
			if elapsed := now.SecondsSince(r.unmatchedAt); elapsed < absence {
				p += ifFaulty * math.Exp(-landmarkFaultDecay*elapsed)
			}
			r.unmatchedAt = now
		} else if o.anonymous && o.fused { // one that gives up that claim gets the price back
			if r := h.source(sensor, o.landmark, false); h.filter.Time().SecondsSince(r.unmatchedAt) < absence {
				p, r.unmatchedAt = p*p/o.uniform, never
			}
		}
		h.weight += math.Log(p)
	}
}

// learn follows the shares of blunders and of unmapped things.
func (r *sensorRecord) learn(scores []score) {
	const blunders, things = 200, 30 // over which each is averaged
	for i := range scores {
		switch o := &scores[i]; {
		case !o.counts || o.isTagYaw() || o.blunder == 1 && !o.anonymous || o.faulty > 0.5:
		case o.unmapped:
			r.unmappedShare += (0.95 - r.unmappedShare) / things
		case o.anonymous:
			r.unmappedShare += o.novelty * (minUnmappedShare - r.unmappedShare) / things
		case o.fused:
			r.outlierShare += (minOutlierShare - r.outlierShare) / blunders
		default:
			r.outlierShare += (0.5 - r.outlierShare) / blunders * 2
		}
	}
}

// normalize merges hypotheses that have come to say the same, drops the unlikely, and makes the weights sum to 1.
func (s *Supervisor) normalize() {
	if len(s.hypotheses) == 1 {
		s.hypotheses[0].weight = 1
		return
	}
	byWeight := func(a, b *hypothesis) int { return cmp.Compare(b.weight, a.weight) }
	slices.SortStableFunc(s.hypotheses, byWeight)
	kept, total := s.hypotheses[:0], 0.0
	for _, h := range s.hypotheses {
		twin := slices.IndexFunc(kept, h.sameAs)
		switch {
		case twin >= 0:
			kept[twin].weight, total = kept[twin].weight+h.weight, total+h.weight
		case len(kept) == 0 || len(kept) < maxHypotheses && h.weight > minWeight*kept[0].weight:
			kept, total = append(kept, h), total+h.weight
			continue
		case h.weight > minWeight*kept[0].weight && !slices.ContainsFunc(kept, h.usesSameSensors) && kept[0].usesSameSensors(kept[len(kept)-1]):
			// Surprises make the others anew, but a faulty sensor is proposed only once, and needs time to be borne out.
			total += h.weight - kept[len(kept)-1].weight
			kept[len(kept)-1], h = h, kept[len(kept)-1]
		}
		s.shared.pool.put(h)
	}
	s.hypotheses = kept
	for _, h := range kept {
		h.weight /= total
	}
	slices.SortStableFunc(s.hypotheses, byWeight)
}

func (h *hypothesis) usesSameSensors(other *hypothesis) bool {
	return h.filter.Motion.Aside() == other.filter.Motion.Aside()
}

// sameAs reports whether h can be merged into a hypothesis that is at least as heavy.
func (h *hypothesis) sameAs(other *hypothesis) bool {
	if h.severity != other.severity || h.triesWheels() != other.triesWheels() || h.otherClock != other.otherClock || !h.usesSameSensors(other) || !h.filter.DisplacesLike(&other.filter) {
		return false
	}
	if len(h.scores) == 1 && len(other.scores) == 1 && h.scores[0].landmark < 0 { // one pose may go with two biases of the fixes
		if own, others := h.scores[0].inPlace, other.scores[0].inPlace; max(own, others) > sameFit*min(own, others) {
			return false
		}
	}
	a, b := h.filter.Belief.PoseCovariance(), other.filter.Belief.PoseCovariance()
	nis, logSum := separation(h.filter.Belief.Pose(), other.filter.Belief.Pose(), &a, &b)
	return nis/4+(logSum-belief.PoseStates*math.Ln2)/2-(logDeterminant(&a)+logDeterminant(&b))/4 < sameDistance*(1+math.Log10(other.weight/h.weight))
}

// separation returns the NIS of the difference of two poses with covariances a and b, and the log determinant of a + b.
func separation(p, q geometry.Pose, a, b *mat3.Matrix) (nis, logSum float64) {
	sum := a.Plus(*b)
	W, ok := sum.Whitening(belief.PoseStates)
	if !ok {
		return math.Inf(1), 0
	}
	white := W.Apply(geometry.Difference(p, q))
	return mat3.Dot(white, white), -2 * math.Log(W[0][0]*W[1][1]*W[2][2])
}

func logDeterminant(m *mat3.Matrix) float64 {
	L, _ := m.Cholesky(belief.PoseStates)
	return 2 * math.Log(L[0][0]*L[1][1]*L[2][2])
}
