// Package relocalization finds the poses in the map that explain recent observations. It does not decide when to search,
// or what to do with the answer.
package relocalization

import (
	"math"
	"slices"
	"time"

	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/internal/reuse"
	"landmark_ekf/localization/kalman"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/sensor"
)

const (
	maxObservations = 24
	// Spacing is how far the robot must drive, in m, before a range, a bearing or a fix says something new.
	Spacing = 0.3
	// maxYawDrift is the drift of dead reckoning, in rad, beyond which an observation is no longer tied to the robot.
	maxYawDrift = 0.4
)

// observation is a sighting or a fix, with where dead reckoning had the robot.
type observation struct {
	sensor.Observation
	stamp   geometry.Time
	from    motion.Reckoning
	timing  motion.Timing
	ignored bool // in the current search
	seen    int  // how many observations said the same

	// A sighting with range and bearing, or a fix of position, ties a point of the reckoned frame to the map.
	isPoint   bool
	point     geometry.Pose
	tolerance float64 // m
}

// anonymous reports whether it is a point without an id.
func (o *observation) anonymous() bool { return o.Sighting.IsPoint() && o.Sighting.ID == "" }

// weight is an observation's worth. One sighting alone may be a misread id, and without an id it is probably clutter.
func (o *observation) weight() float64 {
	switch {
	case o.ignored, (o.anonymous() || o.IsTagYaw()) && o.seen < 3:
		return 0
	case o.Sighting.IsPoint() && o.seen < 2:
		return 0.6
	}
	return 1
}

// agreesWith holds a tag's yaw against the last that was kept. Some are mirrored, so one that differs only takes a vote
// from the other (Boyer and Moore's majority vote). One that agrees is averaged with it.
func (o *observation) agreesWith(f *filter.Filter, kept *observation) bool {
	const mostVotes = 8
	change := kalman.WrapAngle(o.Fix.Pose.Yaw - o.from.Pose.Yaw - kept.Fix.Pose.Yaw + kept.from.Pose.Yaw)
	if m := f.Measure(&o.Observation, &o.timing); num.Square(change) > 9*m.White[0].Variance+m.Unmodelled[0] {
		kept.seen--
		return kept.seen == 0
	}
	kept.seen = min(kept.seen, mostVotes)
	o.Fix.Pose.Yaw -= change * float64(kept.seen) / float64(kept.seen+1)
	return true
}

// Window holds recent observations that differ from one another, oldest first, and the search for them.
type Window struct {
	list     []observation
	progress progress
}

// CopyFrom makes w equal to other, in w's own memory.
func (w *Window) CopyFrom(other *Window) {
	w.list = reuse.Copy(w.list, other.list)
	w.progress.copyFrom(&other.progress)
}

// NewWindow returns an empty window that has all the memory it will need.
func NewWindow() Window {
	const usualProposals = 96
	return Window{make([]observation, 0, maxObservations), progress{
		proposals: make([]proposal, 0, usualProposals), best: make([]geometry.Pose, 0, maxCandidates), sweep: sweep{points: make([]point, 0, maxObservations)},
	}}
}

// Len returns the number of observations.
func (w *Window) Len() int { return len(w.list) }

// hasTwoLandmarks reports whether two landmarks with ids have each been seen as a point more than once.
func (w *Window) hasTwoLandmarks() bool {
	first := -1
	for i := range w.list {
		if o := &w.list[i]; o.Sighting.IsPoint() && !o.anonymous() && o.seen > 1 {
			if first >= 0 && o.Landmark != first {
				return true
			}
			first = o.Landmark
		}
	}
	return false
}

// Clear forgets every observation.
func (w *Window) Clear() {
	w.list = w.list[:0]
	w.Abandon()
}

// Abandon gives up an unfinished search.
func (w *Window) Abandon() {
	if w.progress.active {
		w.progress.clear()
	}
}

// DropOldest forgets one observation, or the ranges or bearings alone of one reading.
func (w *Window) DropOldest() {
	count := 1
	for count < len(w.list) && !w.list[count].isPoint && w.list[count].stamp == w.list[0].stamp {
		count++
	}
	w.list = slices.Delete(w.list, 0, count)
}

// DropUntil forgets the observations up to an instant.
func (w *Window) DropUntil(stamp geometry.Time) {
	w.list = slices.DeleteFunc(w.list, func(o observation) bool { return o.stamp <= stamp })
}

// Add keeps an observation that was made at the filter's time, in place of an older one that says the same.
// It returns how often that has been said.
func (w *Window) Add(f *filter.Filter, from *sensor.Observation, t *motion.Timing) int {
	o := observation{Observation: *from, stamp: f.Time(), from: *f.Motion.Reckoning(), timing: *t, seen: 1}
	o.from.Pose = o.from.Pose.Compose(t.Shift)
	if o.Sighting.IsPoint() {
		o.isPoint, o.point, o.tolerance = true, o.from.Pose.Compose(f.Point(from)), f.Tolerance(from)
	} else if o.Fix.HasPosition {
		o.isPoint, o.point = true, o.from.Pose.Compose(o.Fix.Arm)
	}
	if twin := w.twin(&o); twin >= 0 {
		if o.IsTagYaw() && !o.agreesWith(f, &w.list[twin]) {
			return 0
		}
		if !o.Sighting.IsPoint() { // it stands for the same stretch of the drive
			o.from.Travelled = w.list[twin].from.Travelled
		}
		o.seen += w.list[twin].seen
		w.list = slices.Delete(w.list, twin, twin+1)
	} else if len(w.list) == maxObservations {
		least := w.leastUseful(o.stamp)
		w.list = slices.Delete(w.list, least, least+1)
	}
	w.list = append(w.list, o)
	return o.seen
}

// twin returns the index of the observation that says the same as o, or -1.
func (w *Window) twin(o *observation) int {
	twin, nearest := -1, math.Inf(1)
	for i := range w.list {
		other := &w.list[i]
		if other.Sensor != o.Sensor || other.Sighting.ID != o.Sighting.ID || other.isPoint != o.isPoint {
			continue
		}
		apart, reach := o.from.Travelled-other.from.Travelled, Spacing
		if o.IsFix() && !o.Fix.HasPosition { // a compass has one voice, so that positions can outvote it
			return i
		}
		if o.Sighting.IsPoint() {
			apart, reach = geometry.Distance(o.point, other.point), o.tolerance
			if o.anonymous() {
				reach = min(0.4*reach, 0.5)
			}
			if other.stamp == o.stamp {
				continue
			}
		}
		if apart < min(reach, nearest) {
			twin, nearest = i, apart
		}
	}
	return twin
}

// leastUseful picks the oldest point that was seen only once, or else the observation that is nearest along the drive to
// the last of its kind, so that those kept span the drive.
// A reading with more points than there is room for gives up its own, or none would ever be seen twice.
func (w *Window) leastUseful(now geometry.Time) int {
	if last := &w.list[len(w.list)-1]; last.stamp == now && last.seen == 1 && last.anonymous() {
		return len(w.list) - 1
	}
	least, smallest := 0, math.Inf(1)
	for i := range w.list {
		o := &w.list[i]
		if o.Sighting.IsPoint() {
			if o.seen == 1 {
				return i
			}
			continue
		}
		for j := i - 1; j >= 0; j-- {
			if earlier := &w.list[j]; earlier.Sensor == o.Sensor && earlier.Landmark == o.Landmark {
				if apart := o.from.Travelled - earlier.from.Travelled; apart < smallest {
					least, smallest = i, apart
				}
				break
			}
		}
	}
	return least
}

// DropStale forgets the observations that are older than maxAge, or that dead reckoning no longer ties to the robot.
func (w *Window) DropStale(f *filter.Filter, maxAge time.Duration) {
	for i := len(w.list) - 1; i >= 0; i-- {
		o := &w.list[i]
		if _, yaw := f.Motion.Reckoning().DriftSince(&o.from); !(yaw < num.Square(maxYawDrift)) || f.Time().Sub(o.stamp) > maxAge {
			w.list = slices.Delete(w.list, i, i+1)
		}
	}
}
