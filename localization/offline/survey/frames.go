package survey

import (
	"math"
	"math/cmplx"
	"slices"

	"landmark_ekf/localization/geometry"
)

// frameOf returns the frame that a place is in.
func (s *scene) frameOf(index int) int {
	if anchor := s.places[index].anchor; anchor != none {
		return s.drives[s.poses[anchor].drive].frame
	}
	return inMap
}

// joinFrames moves drives into the frame of an earlier one, or of the map, where ties show how they lie.
// It returns the ties whose places are then in one frame.
func (s *scene) joinFrames(ties []tie) []tie {
	for moved := true; moved; {
		moved = false
		for frame := range s.drives {
			for into := inMap; into < frame && s.drives[frame].frame == frame; into++ {
				var from, to []complex128
				for _, t := range ties {
					for _, ends := range [...]tie{t, {t.b, t.a}} {
						if s.frameOf(ends.a) == frame && s.frameOf(ends.b) == into {
							from, to = append(from, s.places[ends.a].at), append(to, s.places[ends.b].at)
						}
					}
				}
				if transform, ok := align(from, to); ok {
					s.moveFrame(frame, into, transform)
					moved = true
				}
			}
		}
	}
	return slices.DeleteFunc(ties, func(t tie) bool { return s.frameOf(t.a) != s.frameOf(t.b) })
}

func (s *scene) moveFrame(frame, into int, transform geometry.Pose) {
	for i := range s.places {
		if s.frameOf(i) == frame {
			s.places[i].at = position(transform.Compose(point(s.places[i].at)))
		}
	}
	for _, d := range s.drives {
		if d.frame != frame {
			continue
		}
		for i := d.first; i < d.end; i++ {
			s.poses[i].Pose = transform.Compose(s.poses[i].Pose)
		}
		d.frame = into
	}
}

// align finds the rigid transform that lays most points on their counterparts, by trying pairs of them.
// A free survey may be some percent off in scale, and bent, so the tolerance grows with the distance from the pair.
func align(from, to []complex128) (best geometry.Pose, ok bool) {
	const tried, tolerance, stretch, minBase = 40, 0.3, 0.15, 0.2
	stride, least, agreeing := 1+len(from)/tried, math.Inf(1), 0
	for a := 0; a < len(from); a += stride {
		for b := a + 1; b < len(from); b += stride {
			base := cmplx.Abs(from[b] - from[a])
			if base < minBase || math.Abs(cmplx.Abs(to[b]-to[a])-base) > stretch*base {
				continue
			}
			transform := geometry.NewFrame(geometry.Align(point(from[a]), point(from[b]), point(to[a]), point(to[b])))
			cost, agree := 0.0, 0
			for i, p := range from {
				miss := squared(position(transform.Compose(point(p)))-to[i]) / (tolerance*tolerance + stretch*stretch*squared(p-(from[a]+from[b])/2))
				if cost += min(miss, 1); miss < 1 {
					agree++
				}
			}
			if cost < least {
				best, least, agreeing = transform.Compose(geometry.Pose{}), cost, agree
			}
		}
	}
	return best, agreeing >= 3 || agreeing == 2 && len(from) <= 3
}
