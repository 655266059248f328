package memory

import (
	"math"

	"landmark_ekf/internal/adapter"
	"landmark_ekf/localization"
)

const (
	// A reading that agrees with the pose adds 1 to the score, and one that contradicts it takes away penalty.
	neededScore, penalty = 3, 2
	// These are added to the variances of a robot that may have been moved, in m² and rad².
	movedVariance, turnedVariance = 100, math.Pi * math.Pi / 3
	// Ranges and positions show a wrong heading once the robot has gone baseline metres, plus some of their sigmas.
	baseline, baselineSigmas = 1, 5
)

// surprising is the 99 % point of the chi-square distribution, by its degrees of freedom.
var surprising = [...]float64{0, 6.63, 9.21, 11.34}

// Probation follows a pose that was taken over from an earlier run or another map. The robot may have been moved since,
// and nothing but a reading can show that. So until readings agree with the pose, it is published as very uncertain.
// The zero Probation has no doubts.
type Probation struct {
	position, heading bool // in doubt
	score             int
	// A pose that was contradicted is soon bent to fit one landmark, wherever about it the robot is. So it needs two.
	needsTwo, hasFirst bool
	first              int               // the landmark that agreed first since then
	from, at           localization.Pose // where the position was borne out, and where the robot is
}

// Begin puts the pose in doubt.
func (p *Probation) Begin() { *p = Probation{position: true, heading: true, needsTwo: p.needsTwo} }

// End drops the doubt, for a pose that has been replaced.
func (p *Probation) End() { *p = Probation{} }

// IsContradicted reports whether readings have spoken against the pose, and none have settled it since.
func (p *Probation) IsContradicted() bool { return p.needsTwo }

// Observe takes a verdict on a reading of a sensor with a role.
func (p *Probation) Observe(u *localization.Update, role adapter.Role) {
	if !p.heading || role != adapter.RoleSightings && role != adapter.RolePosition {
		return
	}
	switch isUsed := u.Verdict == localization.Used; {
	case u.Verdict == localization.Outlier, u.Verdict == localization.Suspected, isUsed && u.NIS > surprising[u.Rows]:
		p.score, p.needsTwo, p.hasFirst = max(p.score-penalty, 0), p.position, false
		return
	case !isUsed:
		return
	case !u.IsSighting, u.YawUsed, p.hasFirst && u.Landmark != p.first:
		p.needsTwo = false
	default:
		p.hasFirst, p.first = true, u.Landmark
	}
	if p.score = min(p.score+1, neededScore); p.score < neededScore || p.needsTwo {
		return
	}
	if p.position {
		p.position, p.from = false, p.at
	}
	showsHeading := u.IsSighting && u.Sighting.HasBearing || u.Rows == len(u.Innovation)
	p.heading = !showsHeading && math.Hypot(p.at.X-p.from.X, p.at.Y-p.from.Y) < baseline+baselineSigmas*u.Sigma[0]
}

// Widen adds the doubt to an estimate.
func (p *Probation) Widen(e *localization.Estimate) {
	if !e.State.HasPose() { // the doubt stays, since a pose that comes back may be the same one, bent to fit
		return
	}
	p.at = e.Pose
	if p.position {
		e.State = localization.DeadReckoning
		e.Covariance[0][0] += movedVariance
		e.Covariance[1][1] += movedVariance
	}
	if p.heading {
		e.Covariance[2][2] += turnedVariance
	}
}
