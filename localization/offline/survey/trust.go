package survey

import (
	"errors"
	"fmt"
	"math"
	"math/cmplx"
	"slices"
	"strings"

	"landmark_ekf/localization/kalman"
)

const unseenSlip = "The robot may have been carried, or its wheels may have slipped while it saw nothing. " +
	"Record the drive again, or give the parts before and after as two bags"

// when words the time of a pose.
func (s *scene) when(pose int) string {
	p := &s.poses[pose]
	text := fmt.Sprintf("%.0f s", p.stamp.SecondsSince(s.poses[s.drives[p.drive].first].stamp))
	if len(s.drives) > 1 {
		text += fmt.Sprintf(" of drive %d", p.drive+1)
	}
	return text
}

// unclosedLoop looks for a group of ids that was seen in two places, with nothing around it to show that the robot was placed rightly.
func (s *scene) unclosedLoop() error {
	const groupSize, groupReach, tolerance, stretch = 3, 50, 0.2, 0.05 // m, but for the first and the last
	lists, _ := s.rankedByID()
	var pairs []tie // the earlier place first
	for _, list := range lists {
		if len(list) > 1 && cmplx.Abs(s.places[list[0]].at-s.places[list[1]].at) > 2*tolerance {
			pairs = append(pairs, tie{min(list[0], list[1]), max(list[0], list[1])})
		}
	}
	for ; len(pairs) >= groupSize; pairs = pairs[1:] {
		group, rigid := pairs[:groupSize], true
		var ids []string
		for i, p := range group {
			q := group[(i+1)%groupSize]
			first, second := cmplx.Abs(s.places[p.a].at-s.places[q.a].at), cmplx.Abs(s.places[p.b].at-s.places[q.b].at)
			rigid, ids = rigid && first < groupReach && math.Abs(first-second) < tolerance+stretch*first, append(ids, s.places[p.a].id)
		}
		a, b := &s.places[group[1].a], &s.places[group[1].b]
		if rigid && !s.shareLandmarks(a.anchor, b.anchor) {
			return fmt.Errorf("a loop does not close: landmarks such as %s were seen at %s, and again at %s but %.1f m away. "+
				"Those ids may be in use twice. %s",
				strings.Join(ids, ", "), s.when(a.anchor), s.when(b.anchor), cmplx.Abs(a.at-b.at), unseenSlip)
		}
	}
	return nil
}

// shareLandmarks reports whether two places were each seen within some metres of driving from both poses.
func (s *scene) shareLandmarks(a, b int) bool {
	seen, shared := s.seenAround(a), 0
	for place := range s.seenAround(b) {
		if seen[place] {
			shared++
		}
	}
	return shared >= 2
}

func (s *scene) seenAround(pose int) map[int32]bool {
	const reach = 6 // m
	middle, _ := slices.BinarySearchFunc(s.scans, pose, func(c scan, pose int) int { return c.pose - pose })
	seen, from := map[int32]bool{}, &s.scans[middle]
	for _, direction := range [...]int{-1, 1} {
		for i := middle; i >= 0 && i < len(s.scans); i += direction {
			if c := &s.scans[i]; s.poses[c.pose].drive != s.poses[pose].drive || math.Abs(c.reckoning.Travelled-from.reckoning.Travelled) > reach {
				break
			}
			for _, place := range s.placesIn(i) {
				seen[place] = true
			}
		}
	}
	return seen
}

func (s *scene) placesIn(scan int) (places []int32) {
	for _, g := range s.sightings[s.scans[scan].first:] {
		if int(g.scan) != scan {
			break
		}
		if g.place != none {
			places = append(places, g.place)
		}
	}
	return places
}

// distrust says why a finished map must not be used, if so.
func (g *graph) distrust(fits []fit, converged bool) error {
	// Healthy sensors miss by a few percent of the range at most.
	const minFitting, maxMiss, maxMissShare = 0.5, 0.05, 0.15
	const advice = "Run `ekf_node check` on the bag: a sensor's clock, mount, sign or unit is likely to be wrong"
	var all fit
	for _, f := range fits {
		all.used, all.along, all.across, all.distance = all.used+f.used, all.along+f.along, all.across+f.across, all.distance+f.distance
	}
	usable := 0
	for _, seen := range g.sightings {
		if seen.place != none || seen.ID != "" && !g.excluded[seen.ID] {
			usable++
		}
	}
	miss, distance := math.Sqrt((all.along+all.across)/float64(all.used)), all.distance/float64(all.used)
	for _, d := range g.drives {
		for _, l := range d.belief.Learnt() {
			if off := math.Abs(l.Value - l.Given.Value); !l.IsNoise && l.Unit == "" && off > 0.5 && off > 10*l.Given.Sigma {
				return fmt.Errorf("the map fits only if %s of sensor %s is %.2f. %s", l.Name, g.config.Sensors[l.Sensor].Name, l.Value, advice)
			}
		}
	}
	switch {
	case float64(all.used) < minFitting*float64(usable):
		return fmt.Errorf("only %d of %d sightings fit the map. %s", all.used, usable, advice)
	case !(miss < maxMiss+maxMissShare*distance):
		return fmt.Errorf("sightings miss their landmarks by %.2f m, from %.1f m away. %s", miss, distance, advice)
	case len(g.ambiguous) > 0:
		return fmt.Errorf("the loop at %s could close in several ways, since the landmarks there repeat one pattern. "+
			"Drive smaller loops first, or put up a few landmarks that break the pattern", g.when(g.ambiguous[0]))
	case len(g.lookalikes) > 1:
		a, b := g.lookalikes[0][0], g.lookalikes[0][1]
		return fmt.Errorf("a loop does not close: the pattern of landmarks that was seen at %s was seen again at %s, but %.1f m away. %s",
			g.when(a.anchor), g.when(b.anchor), cmplx.Abs(a.at-b.at), unseenSlip)
	case !converged:
		return errors.New("the solution did not converge. " + advice)
	}
	return g.doubledPath()
}

// doubledPath looks for a stretch where the robot drove where it had been before, and saw none of the same landmarks.
func (s *scene) doubledPath() error {
	const spacing, cellSize, sameHeading, longest = 0.5, 1.0, 0.5, 8 // m, m, rad, stops
	type stop struct {
		pose, sensor int
		places       []int32
	}
	cells, run, last := map[[2]int][]stop{}, 0, math.Inf(-1)
	for i := range s.scans {
		c := &s.scans[i]
		if math.Abs(c.reckoning.Travelled-last) < spacing {
			continue
		}
		here, p := stop{c.pose, c.sensor, s.placesIn(i)}, s.poses[c.pose].Pose
		if len(here.places) < 3 {
			continue
		}
		last = c.reckoning.Travelled
		x, y, before, shares := int(math.Floor(p.X/cellSize)), int(math.Floor(p.Y/cellSize)), none, false
		for k := range 9 {
			for _, other := range cells[[2]int{x + k%3 - 1, y + k/3 - 1}] {
				q := s.poses[other.pose].Pose
				if other.sensor != c.sensor || squared(position(p)-position(q)) > cellSize*cellSize || math.Abs(kalman.WrapAngle(p.Yaw-q.Yaw)) > sameHeading {
					continue
				}
				if math.Abs(s.poses[c.pose].stamp.SecondsSince(s.poses[other.pose].stamp)) > 4*trackLife {
					before = other.pose
					shares = shares || slices.ContainsFunc(here.places, func(place int32) bool { return slices.Contains(other.places, place) })
				}
			}
		}
		if run++; before == none || shares {
			run = 0
		}
		if run == longest {
			return fmt.Errorf("a loop does not close: at %s the robot seems to be where it was at %s, but it sees other landmarks. %s",
				s.when(c.pose), s.when(before), unseenSlip)
		}
		if cell := [2]int{x, y}; len(cells[cell]) < 4*longest {
			cells[cell] = append(cells[cell], here)
		}
	}
	return nil
}
