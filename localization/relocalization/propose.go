package relocalization

import (
	"math"

	"landmark_ekf/localization/geometry"
)

// propose lists the poses that the observations suggest: from pairs of known points if there are any, else from
// a single range or bearing, else from the shapes that points without ids make.
func (s *Search) propose(into *progress) {
	const maxPaired = 8 // of the newest observations
	paired, single := false, -1
	for i, count := len(s.observations)-1, 0; i >= 0 && count < maxPaired; i-- {
		o := &s.observations[i]
		if o.anonymous() {
			continue
		}
		if single < 0 && (!o.IsFix() || o.Fix.HasPosition) {
			single = i
		}
		if !o.isPoint {
			continue
		}
		count++
		if o.Fix.HasYaw {
			into.add(o.Fix.Pose.Compose(o.from.Pose.Inverse()), false)
			paired = true
		}
		for j := range i {
			other := &s.observations[j]
			if !other.isPoint || other.anonymous() || j >= 2 && j < i-maxPaired || geometry.Distance(o.point, other.point) <= 0.2 {
				continue
			}
			if a, b := s.place(o), s.place(other); a != b {
				into.add(geometry.Align(o.point, other.point, a, b), false)
				paired = true
			}
		}
	}
	if !paired && single >= 0 && (len(s.observations) > 1 || s.positionOnly) {
		s.proposeAround(into, &s.observations[single])
	}
	if !paired {
		s.beginSweep(&into.sweep)
	}
}

// place is where in the map an observation's landmark, or its fix, is.
func (s *Search) place(o *observation) geometry.Pose {
	if o.Landmark < 0 {
		return geometry.Pose{X: o.Fix.Pose.X, Y: o.Fix.Pose.Y}
	}
	return s.filter.Landmarks().Place(o.Landmark)
}

func (p *progress) add(mapFromReckoned geometry.Pose, rough bool) {
	p.proposals = append(p.proposals, proposal{frame: mapFromReckoned, rough: rough})
}

// proposeAround lists poses on rings around one landmark, for observations that are only ranges or only bearings.
func (s *Search) proposeAround(into *progress, o *observation) {
	const directions = 8
	radii, headings := [...]float64{1, 3, 9, 27}, directions
	rings := radii[:]
	if !o.Sighting.HasBearing || o.Sighting.HasRange {
		radii[0], rings = o.Sighting.Range, radii[:1]
	}
	if o.Sighting.HasBearing || s.positionOnly {
		headings = 1
	}
	place, reckonedFromMount := s.place(o), o.from.Pose.Compose(o.Mount.Pose)
	for _, radius := range rings {
		for i := range directions * headings {
			towards := 2 * math.Pi * float64(i%directions) / directions
			sin, cos := math.Sincos(towards)
			yaw := towards - o.Sighting.Bearing + 2*math.Pi*float64(i/directions)/directions
			mount := geometry.Pose{X: place.X - radius*cos, Y: place.Y - radius*sin, Yaw: yaw}
			into.add(mount.Compose(reckonedFromMount.Inverse()), true)
		}
	}
}
