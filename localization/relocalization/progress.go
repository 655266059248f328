package relocalization

import (
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/reuse"
)

// progress is a search that has not finished, so that a long one can be spread over many messages.
// Its poses are mapFromReckoned, which stays the same while the robot drives.
type progress struct {
	active    bool
	work      int // so far
	sweep     sweep
	proposals []proposal // that have yet to be tried
	best      []geometry.Pose
}

// proposal is a pose that is worth refining.
type proposal struct {
	frame geometry.Pose
	cost  float64 // see costOf
	rough bool    // see try
}

func (p *progress) copyFrom(other *progress) {
	proposals, best, points := reuse.Copy(p.proposals, other.proposals), reuse.Copy(p.best, other.best), reuse.Copy(p.sweep.points, other.sweep.points)
	*p = *other
	p.proposals, p.best, p.sweep.points = proposals, best, points
}

func (p *progress) clear() {
	*p = progress{proposals: p.proposals[:0], best: p.best[:0], sweep: sweep{points: p.sweep.points[:0]}}
}
