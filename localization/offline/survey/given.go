package survey

import (
	"errors"
	"slices"

	"landmark_ekf/localization/geometry"
)

// adoptGiven joins the given map's landmarks to those that were surveyed, and so moves the drives into its frame.
func (s *scene) adoptGiven() error {
	if s.config.Map == nil || len(s.config.Map.Landmarks()) == 0 {
		return nil
	}
	given, common, anonymous := s.config.Map.Landmarks(), 0, false
	for _, p := range s.places {
		if _, found := s.config.Map.Find(p.id); found {
			common++
		}
		anonymous = anonymous || p.id == ""
	}
	for i := range given {
		s.places = append(s.places, place{at: complex(given[i].X, given[i].Y), id: given[i].ID, anchor: none, given: &given[i]})
	}
	// Where several are named, the ranges need no longer set the scale. It must be free before the ties can close.
	s.scaled = s.scaled || common >= 3
	s.closeLoops(nil)
	if first := s.drives[0]; first.frame != inMap && common < 2 && s.config.InitialPose != nil {
		start := s.poses[first.first].Pose
		s.moveFrame(first.frame, inMap, geometry.Pose{})
		first.start = &start
		s.closeLoops(nil)
	}
	joined := 0
	for _, p := range s.places {
		if p.given != nil && p.anchor != none {
			joined++
		}
	}
	s.scaled = s.scaled || joined >= 3
	switch {
	case slices.ContainsFunc(s.drives, func(d *drive) bool { return d.hasFixes }):
	case s.drives[0].frame != inMap && common < 2 && anonymous:
		return errors.New("the landmarks that the drive saw match no part of the given map, or several: set initial_pose, or leave the map out")
	case s.drives[0].frame != inMap && common < 2:
		return errors.New("the drive saw fewer than two landmarks of the given map, so its frame is unknown: set initial_pose, or leave the map out")
	case s.drives[0].frame != inMap || common >= 2 && joined < 2 || common > 3 && joined < 3:
		return errors.New("the given map does not match what the drive saw: check its units and ids, or leave it out")
	}
	return nil
}
