// Package truth holds a ground-truth trajectory and scores estimates against it, with no alignment.
//
// A Track ascends in time. It is interpolated linearly, and never across a gap or beyond its ends.
package truth

import (
	"sort"
	"time"

	"landmark_ekf/localization"
	"landmark_ekf/localization/kalman"
)

// maxGap is the longest interval of truth that is interpolated.
const maxGap = 0.5 // s

// Sample is the true mapFromBase at one instant. Its yaw is NaN where only the position is known.
type Sample struct {
	Stamp localization.Time
	Pose  localization.Pose
}

// Track is a true trajectory, in order of time.
type Track []Sample

// At returns the true pose at stamp, unless the track has no samples closely around it.
func (t Track) At(stamp localization.Time) (localization.Pose, bool) {
	next := sort.Search(len(t), func(i int) bool { return t[i].Stamp > stamp })
	if next == 0 || next == len(t) {
		return localization.Pose{}, false
	}
	from, to := t[next-1], t[next]
	if seconds(to.Stamp)-seconds(from.Stamp) > maxGap {
		return localization.Pose{}, false
	}
	share := float64(stamp-from.Stamp) / float64(to.Stamp-from.Stamp)
	step := difference(to.Pose, from.Pose)
	return localization.Pose{X: from.Pose.X + share*step.X, Y: from.Pose.Y + share*step.Y, Yaw: from.Pose.Yaw + share*step.Yaw}, true
}

// difference returns a - b along the map's axes, with the yaw wrapped.
func difference(a, b localization.Pose) localization.Pose {
	return localization.Pose{X: a.X - b.X, Y: a.Y - b.Y, Yaw: kalman.WrapAngle(a.Yaw - b.Yaw)}
}

func seconds(stamp localization.Time) float64 { return time.Duration(stamp).Seconds() }
