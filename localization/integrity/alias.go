package integrity

import (
	"math"
	"slices"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
)

// However well sightings without ids fit, a place that looks the same fits them as well. So only the prior of a place speaks
// for it. Chance matches can lead a filter there in small steps, so that prior is the one from before they began.

// borneOut is the share of a reading's observations that must fit for them to be more than chance.
const borneOut = 0.75

// unproven is what readings have done to a pose since one last bore it out. The zero value has nothing.
type unproven struct {
	weight float64       // the hypothesis's before them, times the priors of the faults that it has claimed since
	odds   float64       // the highest since then, of being anywhere
	moved  mat3.Vector   // the sum of their corrections
	gained mat3.Matrix   // the covariance that they have taken away
	at     geometry.Pose // after the last
}

// add takes a reading, which has brought a hypothesis from its prior to where it stands.
func (u *unproven) add(h *hypothesis) {
	if u.weight == 0 {
		u.weight = h.prior.weight
	} else { // a change of heading has swung the way since
		F := *mat3.Diagonal(1, 1, 1)
		F[belief.X][belief.Yaw], F[belief.Y][belief.Yaw] = u.at.Y-h.prior.pose.Y, h.prior.pose.X-u.at.X
		u.moved, u.gained = F.Apply(u.moved), F.Sandwich(&u.gained)
	}
	P := h.filter.Belief.PoseCovariance()
	u.at, u.gained = h.filter.Belief.Pose(), u.gained.Plus(h.prior.covariance)
	u.moved, u.gained = u.moved.Plus(geometry.Difference(u.at, h.prior.pose)), u.gained.Plus(P.Times(-1))
	u.odds = max(u.odds, h.supervisor.anywhereOdds, kidnapRate*h.interval)
}

// mayBeAliased reports whether the sightings without ids that have just placed the robot might as well be of another place.
func (s *Supervisor) mayBeAliased() bool {
	best := s.hypotheses[0]
	for _, h := range s.hypotheses {
		if h.weight > best.weight {
			best = h
		}
	}
	if !slices.ContainsFunc(best.scores, func(o score) bool { return o.anonymous && o.fused }) {
		return false
	}
	u, P := &best.unproven, best.filter.Belief.PoseCovariance()
	// The robot may be at another place because it is anywhere, or because the prior itself reaches that far.
	spread := P[belief.X][belief.X] + P[belief.Y][belief.Y] + u.gained[belief.X][belief.X] + u.gained[belief.Y][belief.Y]
	elsewhere := u.odds + u.weight*math.Exp(-aliasDistance*aliasDistance/spread)
	if !s.leader().verified { // a chance match or two say little for a given pose
		elsewhere = max(elsewhere, wrongStart)
	}
	if u.weight > 0.5 && elsewhere < doubtful {
		return false
	}
	nis, logDeterminant := separation(geometry.Pose{X: u.moved[belief.X], Y: u.moved[belief.Y], Yaw: u.moved[belief.Yaw]}, geometry.Pose{}, &P, &u.gained)
	density := math.Exp(-(nis + logDeterminant + belief.PoseStates*math.Log(2*math.Pi)) / 2)
	return elsewhere*aliasDensity > lostOdds*u.weight*density
}
