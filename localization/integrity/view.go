package integrity

import (
	"math"
	"slices"

	"landmark_ekf/localization/motion"
)

// Without ids, a few things that match nothing may be clutter. What tells of a kidnapping is the missed detections: every
// landmark in view is gone at once, though the robot has hardly moved and the sensor still sees.

// view is the landmarks that a sensor last matched without ids.
type view struct {
	landmarks [6]int // more would say no more
	count     int
	from      motion.Reckoning
	missed    int     // readings since, which showed other things only
	flicker   float64 // the share of this sensor's views that have vanished with the pose in order
	vanished  bool    // an earlier view did, and no reading has borne the pose out since
}

// follow takes a reading as a hypothesis scored it. It returns the probability that the view would vanish with no
// kidnapping, at the reading which shows that it has, and otherwise 1.
func (v *view) follow(h *hypothesis) float64 {
	if !slices.ContainsFunc(h.scores, func(o score) bool { return o.anonymous }) {
		return 1
	}
	now, stays := view{from: *h.filter.Motion.Reckoning(), flicker: v.flicker}, v.count == 0
	for i := range h.scores {
		if o := &h.scores[i]; o.anonymous && o.fused {
			if stays = stays || slices.Contains(v.landmarks[:v.count], o.landmark); now.count < len(now.landmarks) {
				now.landmarks[now.count] = o.landmark
				now.count++
			}
		}
	}
	if stays {
		const views = 100 // over which the flicker is averaged
		if now.vanished = v.vanished && !h.proven; v.vanished && h.proven {
			now.flicker += (1 - now.flicker) / views
		} else if h.proven {
			now.flicker -= now.flicker / views
		}
		*v = now
		return 1
	}
	if v.missed++; v.missed < persistent {
		return 1
	}
	gone := float64(v.count)
	each := hiddenShare + (now.from.Travelled-v.from.Travelled)/viewDistance + (now.from.Turned-v.from.Turned)/viewAngle
	now.vanished = true
	*v = now
	return min(blockedView+v.flicker+math.Pow(each, gone), 1)
}
