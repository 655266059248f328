package integrity

import (
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/relocalization"
)

// A given pose that is a metre or two wrong may surprise no filter: calibration that is yet to be learnt absorbs the error.
// So it gets rivals at once. One is its tail, from the first correction on. The other is the first pose that a search finds.

const (
	// startWay is for how far, in m, a given pose is searched for. By then the readings have outweighed it.
	startWay = 10
	// startWork is what such a search is worth while nothing speaks against the pose: about 10 ms. See relocalization.Result.
	startWork = 100_000
)

// SetPose puts the base at a pose, as a hypothesis that readings may overturn.
func (s *Supervisor) SetPose(base geometry.Pose, covariance *mat3.Matrix) {
	s.Relocalize()
	h := s.copyOf(s.anywhere)
	h.filter.ResetBase(base, covariance)
	h.place()
	s.hypotheses, s.lost, s.hadPose, s.startEnd = append(s.hypotheses, h), false, true, h.corrected.Travelled+startWay
	s.questionPose()
}

// questionPose gives the pose no more credit than a given one has.
func (s *Supervisor) questionPose() {
	if s.anywhereOdds = wrongStart; !s.mayBeElsewhere() {
		s.anywhereOdds, s.startEnd = 0, 0
		s.dropAnywhere()
	}
}

// showsPosition reports whether a reading can place a pose that is a metre wrong. Sightings without ids would match by chance.
func showsPosition(c *filter.Correction) bool {
	if c.IsFix {
		return c.Fix.HasPosition
	}
	return c.Sightings.List[0].ID != ""
}

// checksStart reports whether a given pose has yet to be held against a search.
func (s *Supervisor) checksStart() bool { return s.Filter().Motion.Reckoning().Travelled < s.startEnd }

// endStartCheck takes a search's result. Places without ids that look the same will go on doing so.
func (s *Supervisor) endStartCheck(found *relocalization.Result) {
	if found.Finding == relocalization.Unique || found.Finding == relocalization.Several && found.Anonymous || found.AllWork > startWork {
		s.startEnd = 0
	}
}
