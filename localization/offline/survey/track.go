package survey

import (
	"math/cmplx"
	"slices"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/ekf"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/motion"
	"landmark_ekf/localization/noise"
	"landmark_ekf/localization/sensor"
)

const (
	// trackLife is for how long, in s, a track may go unseen.
	trackLife = 3
	// trackGate is the NIS up to which a sighting continues a track, and rivalMargin by how much it must beat another.
	trackGate, rivalMargin = 16, 6
	// trackGain is the least weight that a new sighting has in its track's position.
	trackGain = 0.3
	// A slip may move the robot by this much between two scans, in m and rad, and by all that the odometry says.
	slipDistance, slipTurn = 0.3, 0.3
)

// tracker follows landmarks from scan to scan, and the pose with them. That gives the first guess: it drifts, but each part of
// it is right in itself.
type tracker struct {
	*scene
	live  []track
	rays  map[string]*rayTrack
	last  *scan
	spots []spot // of the current scan

	slipping bool
	steadyAt int // the last pose whose step is settled

	prior, correction ekf.Gaussian // of the pose
	measurement       sensor.Measurement
}

type track struct {
	at    complex128
	id    string
	place int
	count int
	seen  *scan
}

// spot is a sighting with range and bearing, where the predicted pose puts it.
type spot struct {
	*sighting
	local         geometry.Pose // from the pose
	at, arm       complex128    // in the map, and from the pose in the map's axes
	direction     complex128    // of the line of sight
	along, across float64       // its variances, in m²
	near          []nearTrack
}

type nearTrack struct {
	track int
	drift float64 // m²
}

// track gives a drive's sightings their first places. Unless its poses are placed already, it places them from a start.
func (s *scene) track(d *drive, placed bool) {
	t := tracker{scene: s, rays: map[string]*rayTrack{}}
	for range belief.PoseStates {
		t.prior.Append(0, 0)
	}
	next, _ := slices.BinarySearchFunc(s.scans, d.first, func(c scan, pose int) int { return c.pose - pose })
	for i := d.first; i < d.end; i++ {
		if i > d.first && !placed {
			moved := s.poses[i].step.calibrated(d)
			s.poses[i].Pose = s.poses[i-1].Compose(motion.Arc(&moved))
		}
		for ; next < len(s.scans) && s.scans[next].pose == i; next++ {
			t.follow(next, placed)
		}
	}
}

func (s *step) calibrated(d *drive) motion.Axes {
	moved := s.moved
	for i, state := range s.states {
		moved = moved.Plus(s.slopes[i].Times(d.belief.Value(state)))
	}
	return moved
}

func (t *tracker) follow(index int, placed bool) {
	c := &t.scans[index]
	pose := &t.poses[c.pose]
	t.live = slices.DeleteFunc(t.live, func(k track) bool { return c.stamp.SecondsSince(k.seen.stamp) > trackLife })
	if t.last == nil {
		t.last = c
	}
	shift, yaw := c.reckoning.DriftSince(&t.last.reckoning)
	moved := t.last.reckoning.Pose.Between(c.reckoning.Pose)
	slipPosition, slipYaw := slipDistance*slipDistance+squared(complex(moved.X, moved.Y)), slipTurn*slipTurn+moved.Yaw*moved.Yaw
	t.spot(index, slipPosition+shift, slipYaw+yaw)

	matches, count := t.match(shift, yaw, 0)
	correction := slices.Clone(t.correction.Mean())
	// Where most tracks are missed, the robot may have slipped. One thing that moves is no proof of that.
	for first := 0; first < min(len(t.spots), 6) && 2*count < min(len(t.spots), len(t.live)); first++ {
		if other, more := t.match(slipPosition+shift, slipYaw+yaw, first); more >= count+2 && (more > 2 || t.spots[first].ID != "") {
			matches, count = other, more
			copy(correction, t.correction.Mean())
		}
	}
	corrected := geometry.Pose{X: pose.X + correction[belief.X], Y: pose.Y + correction[belief.Y], Yaw: pose.Yaw + correction[belief.Yaw]}
	if placed { // the tracks move instead
		back := pose.Compose(corrected.Inverse())
		for i := range t.live {
			t.live[i].at = position(back.Compose(point(t.live[i].at)))
		}
	} else {
		pose.Pose = corrected
	}
	t.watchSlip(c, matches)
	for i, match := range matches {
		t.extend(&t.spots[i], match, c)
	}
	t.last = c
}

// watchSlip loosens the odometry from when a landmark is seen off its track, with no other to say which of them has moved,
// until one is followed again. Ties can then close the gap.
func (t *tracker) watchSlip(c *scan, matches []int) {
	const followed = 3 // sightings
	steady, contradicted := false, false
	for i, match := range matches {
		steady = steady || match >= 0 && t.live[match].count >= followed
		contradicted = contradicted || match == unmatched && t.spots[i].ID != "" &&
			slices.ContainsFunc(t.live, func(k track) bool { return k.id == t.spots[i].ID && k.count >= followed })
	}
	if t.slipping = t.slipping || contradicted && !steady; t.slipping && t.steadyAt > 0 {
		for i := t.steadyAt + 1; i <= c.pose; i++ {
			step, seconds := &t.poses[i].step, min(t.poses[i].stamp.SecondsSince(t.poses[i-1].stamp), 1)
			for axis, rate := range [...]float64{slipDistance, slipDistance, slipTurn} {
				step.noise[axis] = noise.Sum{Variance: step.noise[axis].Variance + rate*rate*seconds + num.Square(step.calibrated(t.driveOf(&c.instant))[axis])}
			}
		}
	}
	if steady || t.slipping {
		t.steadyAt = c.pose
	}
	t.slipping = t.slipping && !steady
}

// spot lists a scan's points, each with the tracks that it could be of if the pose is off by the given variances.
func (t *tracker) spot(index int, positionVariance, yawVariance float64) {
	c, m := &t.scans[index], &t.measurement
	pose := t.poses[c.pose].Pose
	from := pose.Compose(c.timing.Shift).Compose(c.Mount.Pose)
	t.spots = t.spots[:0]
	for i := c.first; i < len(t.sightings) && int(t.sightings[i].scan) == index; i++ {
		g := &t.sightings[i]
		if t.excluded[g.ID] {
			continue
		}
		if !g.IsPoint() {
			t.addRay(g, from)
			continue
		}
		t.spots = slices.Grow(t.spots, 1)[:len(t.spots)+1]
		s := &t.spots[len(t.spots)-1]
		*s = spot{sighting: g, local: t.sighted(g), direction: cmplx.Rect(1, from.Yaw+g.Bearing), near: s.near[:0]}
		s.at = position(pose.Compose(s.local))
		s.arm = s.at - position(pose)
		s.along, s.across = t.variances(g, s.at, m)
		s.along, s.across = 2*s.along, 2*s.across // the track is about as uncertain as the sighting
		reach := trackGate*max(s.along, s.across) + 4*(positionVariance+yawVariance*squared(s.arm))
		for k := range t.live {
			if live := &t.live[k]; squared(live.at-s.at) < reach && live.id == g.ID {
				position, yaw := t.last.reckoning.DriftSince(&live.seen.reckoning)
				s.near = append(s.near, nearTrack{k, position + yaw*squared(s.arm)})
			}
		}
	}
}

// What a spot is matched to, if not to a track.
const unmatched, ambiguous = -1, -2

// match gives each spot its track, from the given one round. Each match corrects the pose for the next.
func (t *tracker) match(positionVariance, yawVariance float64, first int) (matches []int, count int) {
	t.correction.CopyFrom(&t.prior)
	t.correction.AddNoise(0, belief.PoseStates, mat3.Diagonal(positionVariance, positionVariance, yawVariance))
	matches = slices.Repeat([]int{ambiguous}, len(t.spots))
	taken := make([]bool, len(t.live))
	var H ekf.Jacobian
	var in ekf.Innovation
	for k := range 2 * len(t.spots) { // the second sweep knows the pose better
		i := (first + k) % len(t.spots)
		if matches[i] != ambiguous {
			continue
		}
		s, best, least, next := &t.spots[i], nearTrack{track: unmatched}, float64(trackGate), float64(trackGate+rivalMargin)
		for _, near := range s.near {
			// A thing that was seen once is likely to be clutter.
			nis := t.innovate(s, near, &H, &in)
			if t.live[near.track].count == 1 && len(s.near) > 1 {
				nis += rivalMargin
			}
			if !taken[near.track] && nis < least {
				if best.track != unmatched {
					next = least
				}
				best, least = near, nis
			} else if !taken[near.track] {
				next = min(next, nis)
			}
		}
		switch {
		case best.track == unmatched:
			matches[i] = unmatched
		case next-least >= rivalMargin || s.ID != "":
			t.innovate(s, best, &H, &in)
			t.correction.Update(&H, &in, nil)
			matches[i], taken[best.track], count = best.track, true, count+1
		}
	}
	return matches, count
}

// innovate holds a spot against a track, along its line of sight and across it, and returns the NIS.
func (t *tracker) innovate(s *spot, near nearTrack, H *ekf.Jacobian, in *ekf.Innovation) float64 {
	toSight := cmplx.Conj(s.direction)
	miss := (t.live[near.track].at - s.at) * toSight
	H.Clear(2)
	for state, slope := range [...]complex128{toSight, 1i * toSight, 1i * s.arm * toSight} {
		H.Add(state, real(slope), imag(slope), 0)
		miss -= slope * complex(t.correction.Value(state), 0)
	}
	in.Y = mat3.Vector{real(miss), imag(miss)}
	const least = 0.01 // m
	t.correction.Innovate(H, mat3.Diagonal(s.along+near.drift+num.Square(least), s.across+near.drift+num.Square(least), 0), in)
	return in.NIS
}

// extend adds a spot to its track, or starts one.
func (t *tracker) extend(s *spot, match int, c *scan) {
	at := position(t.poses[c.pose].Compose(s.local))
	switch match {
	case ambiguous:
		return
	case unmatched:
		match, t.live = len(t.live), append(t.live, track{id: s.ID, place: len(t.places)})
		t.places = append(t.places, place{id: s.ID})
	}
	k := &t.live[match]
	k.count, k.seen, s.place = k.count+1, c, int32(k.place)
	k.at += (at - k.at) * complex(max(1/float64(k.count), trackGain), 0)
	// The place is where the nearest sighting puts it.
	if p := &t.places[k.place]; k.count == 1 || squared(s.arm) < squared(p.at-position(t.poses[p.anchor].Pose)) {
		p.at, p.anchor = k.at, c.pose
	}
}

// dropShortTracks takes clutter and misread ids out of the problem. An id that has no longer track keeps its short ones.
func (s *scene) dropShortTracks() {
	const withID, without = 2, 4 // sightings
	s.recount()
	followed := map[string]bool{"": true}
	for _, p := range s.places {
		followed[p.id] = followed[p.id] || p.sightings >= withID
	}
	s.renumber(func(index int) int {
		if p := &s.places[index]; p.id == "" && p.sightings < without || p.sightings < withID && followed[p.id] {
			return none
		}
		return index
	})
}

// renumber drops each place that is mapped to none, and gives the sightings of one that is mapped to another to that.
func (s *scene) renumber(to func(index int) int) {
	targets, numbers, kept := make([]int, len(s.places)), make([]int, len(s.places)), []place(nil)
	for i, p := range s.places {
		if targets[i] = to(i); targets[i] == i {
			numbers[i], kept = len(kept), append(kept, p)
		}
	}
	for i := range s.sightings {
		if g := &s.sightings[i]; g.place != none {
			if g.place = int32(targets[g.place]); g.place != none {
				g.place = int32(numbers[g.place])
			}
		}
	}
	s.places = kept
	s.recount()
}
