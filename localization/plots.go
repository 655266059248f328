package localization

import (
	"math"
	"slices"
	"strconv"
)

const (
	// A new landmark is placed after this many sightings agree. One without an id must tell itself from clutter too.
	placingSightings, placingNameless = 3, 10
	maxStrangers                      = 256
	// maxGlimpses is how many ranges or bearings, taken apart along the drive, are kept to place a landmark from.
	maxGlimpses = 64
)

// survey is a filter's part in building a map. A landmark's position joins the state when it is first placed.
type survey struct {
	filter         *filter
	landmarks      *Map // grows, and follows the state
	plots          []plot
	strangers      []sketch
	placed         int
	rangesSetScale bool
}

type plot struct {
	state                              int // of x, with y next; 0 until it is first sighted in place
	placed, anchored, nameless, barred bool
	sketch
	glimpses      []glimpse
	used, refused int
}

// sketch is where a landmark that is not yet placed seems to be.
type sketch struct {
	at   Pose
	seen int
	last Time
}

// glimpse is a range or a bearing, with the sensor's pose in the map.
type glimpse struct {
	from     Pose
	sighting Sighting
}

func newSurvey(anchors []Landmark, ids []string, earlier *survey, how pass) *survey {
	s := &survey{landmarks: &Map{byID: map[string]int{}}}
	for _, l := range anchors {
		s.add(l, plot{placed: true, anchored: true})
	}
	for _, id := range ids {
		if _, known := s.landmarks.Find(id); known {
			continue
		}
		var p plot
		if earlier != nil {
			judge := earlier
			i, _ := judge.landmarks.Find(id)
			if how.appeal != nil && judge.leftOut(i) {
				judge = how.appeal // which lists the ids in the same order
			}
			if l := judge.landmarks.landmarks[i]; judge.kept(i) && how.leash > 0 {
				s.add(Landmark{ID: id, X: l.X, Y: l.Y, Sigma: how.leash}, plot{placed: true})
				continue
			}
			p.barred = !how.pardon && judge.leftOut(i)
		}
		s.add(Landmark{ID: id, X: math.Inf(1)}, p) // out of the way of matching until it is placed
	}
	for i := 0; how.leash > 0 && i < len(earlier.plots); i++ {
		if l := earlier.landmarks.landmarks[i]; earlier.plots[i].nameless && earlier.kept(i) {
			s.add(Landmark{X: l.X, Y: l.Y, Sigma: min(how.leash, 0.3)}, plot{placed: true, nameless: true})
		}
	}
	return s
}

func (s *survey) add(l Landmark, p plot) int {
	if !p.nameless {
		s.landmarks.byID[l.ID] = len(s.plots)
	}
	s.landmarks.landmarks, s.plots = append(s.landmarks.landmarks, l), append(s.plots, p)
	return len(s.plots) - 1
}

// kept reports whether a landmark was placed, and stayed there.
func (s *survey) kept(landmark int) bool {
	p := &s.plots[landmark]
	if p.nameless && p.used < 2*placingNameless {
		return false
	}
	return p.state != 0 && p.used > 2*p.refused
}

// leftOut reports whether a landmark with an id was barred, or failed to stay in place.
func (s *survey) leftOut(landmark int) bool {
	p := &s.plots[landmark]
	return !p.nameless && (p.barred || p.placed && !s.kept(landmark))
}

func (s *survey) leftAnyOut() bool {
	for i := range s.plots {
		if s.leftOut(i) {
			return true
		}
	}
	return false
}

// meet prepares the filter for a sighting of a landmark, and reports whether that is placed.
func (s *survey) meet(sensor *landmarkSensor, o *observation, t *timing) bool {
	f, p, l := s.filter, &s.plots[o.landmark], &s.landmarks.landmarks[o.landmark]
	if p.state != 0 {
		return true
	}
	if p.barred || s.placed == MaxSurveyed {
		return false
	}
	sigma := max(l.Sigma, f.config.MapSigma)
	if !p.placed {
		base := f.belief.pose().Compose(t.shift)
		if o.sighting.isPoint() {
			p.placed = p.confirm(base.Compose(sensor.seenAt(o)), sensor.tolerance(o), f.core.now.time) && p.seen >= placingSightings
			if !p.placed && p.seen == 0 {
				p.sketch = sketch{base.Compose(sensor.seenAt(o)), 1, f.core.now.time}
			}
			sigma = 1 + o.sighting.Range
		} else {
			sigma, p.placed = p.triangulate(glimpse{f.base().Compose(t.shift).Compose(o.mount.Pose), o.sighting})
		}
		if !p.placed {
			return false
		}
		l.X, l.Y = p.at.X, p.at.Y
	}
	p.state, s.placed = f.addState(l.X, sigma), s.placed+1
	f.addState(l.Y, sigma)
	return true
}

// confirm moves the sketch to a point if that is near it, and otherwise clears it.
func (k *sketch) confirm(at Pose, tolerance float64, now Time) bool {
	if k.seen == 0 || apart(k.at, at) > tolerance {
		k.seen = 0
		return false
	}
	*k = sketch{at, k.seen + 1, now}
	return true
}

// triangulate adds a glimpse, and places the landmark by linear least squares once the glimpses pin it down.
// It returns a generous doubt in that place.
func (p *plot) triangulate(g glimpse) (sigma float64, ok bool) {
	if n := len(p.glimpses); n > 0 && apart(p.glimpses[n-1].from, g.from) < clueSpacing {
		return 0, false
	}
	p.glimpses = append(p.glimpses[max(0, len(p.glimpses)+1-maxGlimpses):], g)
	// The unknowns are the landmark's offset from the sensor now, and that offset's squared length.
	var normal square3
	var right [maxRows]float64
	equation := func(e glimpse) (row [maxRows]float64, value float64) {
		x, y := e.from.X-g.from.X, e.from.Y-g.from.Y
		if r := e.sighting.Range; e.sighting.HasRange {
			return [maxRows]float64{-x / r, -y / r, 0.5 / r}, (r*r - x*x - y*y) / (2 * r)
		}
		sin, cos := math.Sincos(e.from.Yaw + e.sighting.Bearing)
		return [maxRows]float64{-sin, cos, 0}, cos*y - sin*x
	}
	for _, e := range p.glimpses {
		row, value := equation(e)
		addOuter(&normal, 1, row)
		right = motion(right).plus(motion(row).times(value))
	}
	normal[2][2] += 1e-12
	inverse, ok := invert(&normal)
	if !ok || len(p.glimpses) < 8 {
		return 0, false
	}
	solution, misfit := apply(&inverse, right), 0.0
	for _, e := range p.glimpses {
		row, value := equation(e)
		misfit += square(dot(row, solution)-value) / float64(len(p.glimpses)-poseStates)
	}
	distance := length(solution[0], solution[1])
	sigma = math.Sqrt((misfit + square(0.03*distance)) * (inverse[0][0] + inverse[1][1]))
	p.at = Pose{X: g.from.X + solution[0], Y: g.from.Y + solution[1]}
	return 0.15 * distance, sigma < 0.07*distance
}

// meetStranger takes a sighting that has no id and fits no landmark. What is seen in one place again and again becomes one.
func (s *survey) meetStranger(sensor *landmarkSensor, o *observation, t *timing) {
	f, now := s.filter, s.filter.core.now.time
	at, tolerance := f.belief.pose().Compose(t.shift).Compose(sensor.seenAt(o)), sensor.tolerance(o)
	s.strangers = slices.DeleteFunc(s.strangers, func(k sketch) bool { return now.Sub(k.last) > trackingTimeout })
	i := slices.IndexFunc(s.strangers, func(k sketch) bool { return k.last != now && apart(k.at, at) < tolerance/3 })
	if i < 0 {
		if len(s.strangers) < maxStrangers {
			s.strangers = append(s.strangers, sketch{at, 1, now})
		}
		return
	}
	if s.strangers[i].confirm(at, tolerance, now); s.strangers[i].seen < placingNameless {
		return
	}
	s.strangers = slices.Delete(s.strangers, i, i+1)
	// So near a known landmark, it is that one, seen badly.
	if near, _ := s.landmarks.near(at.X, at.Y, tolerance, nil, 0); len(near) > 0 || s.placed == MaxSurveyed {
		return
	}
	o.landmark = s.add(Landmark{X: at.X, Y: at.Y, Sigma: 1 + o.sighting.Range}, plot{placed: true, nameless: true})
	sensor.fuse(&event{}, o, t)
}

// tally counts a sighting of a placed landmark.
func (s *survey) tally(landmark int, fitted bool) {
	if fitted {
		s.plots[landmark].used++
	} else {
		s.plots[landmark].refused++
	}
}

// refresh copies the landmarks' places from the state into the map.
func (s *survey) refresh() {
	for i := range s.plots {
		if state := s.plots[i].state; state != 0 {
			s.landmarks.landmarks[i].X, s.landmarks.landmarks[i].Y = s.filter.value(state), s.filter.value(state+1)
		}
	}
}

// relativeSigma is the doubt in a landmark's distance from the others, which unlike that in its place does not depend on the frame.
func (s *survey) relativeSigma(landmark int) float64 {
	b, own, variance, count := &s.filter.belief, s.plots[landmark].state, 0.0, 1e-9
	for i := range s.plots {
		if other := s.plots[i].state; i != landmark && s.kept(i) {
			dx, dy := b.mean.now[own]-b.mean.now[other], b.mean.now[own+1]-b.mean.now[other+1]
			h := sparse{rows: 1}
			for k, weight := range [...]float64{dx, dy} {
				h.add(own+k, [maxRows]float64{weight})
				h.add(other+k, [maxRows]float64{-weight})
			}
			variance, count = variance+b.variancesOf(&h, 0)[0]/(dx*dx+dy*dy+1e-9), count+1
		}
	}
	if count < 1 {
		return math.Sqrt(b.variance(own))
	}
	return math.Sqrt(variance / count)
}

// nameStrangers gives each landmark without an id the lowest free whole number.
func nameStrangers(list []Surveyed) {
	taken := map[string]bool{}
	for _, l := range list {
		taken[l.ID] = true
	}
	next := 0
	for i := range list {
		for list[i].ID == "" {
			if next++; !taken[strconv.Itoa(next)] {
				list[i].ID = strconv.Itoa(next)
			}
		}
	}
}
