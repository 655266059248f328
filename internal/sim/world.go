package sim

import (
	"cmp"
	"math/cmplx"
	"slices"
)

// moment is the robot at one instant.
type moment struct {
	place    place   // in the map, before Scenario.Origin is added
	driven   place   // where its wheels would have taken it
	felt     place   // where its body's motion has taken it, with no kidnapping
	rolling  motion  // the velocity that the wheels make
	velocity motion  // of the body
	distance float64 // m that the body has moved
}

func (m moment) after(seconds float64) moment {
	arc := m.velocity.times(seconds)
	m.place, m.felt, m.driven = m.place.along(arc), m.felt.along(arc), m.driven.along(m.rolling.times(seconds))
	m.distance += cmplx.Abs(arc.move)
	return m
}

// world drives the robot on demand and remembers its recent past, so that sensors can sample it in any order.
type world struct {
	driver  driver
	step    float64
	kidnaps []Kidnap // still to come
	pushes  []Push
	stuck   []Window
	recent  []moment // a ring, indexed by step number
	newest  int
}

// newWorld returns a world that remembers the given number of seconds.
func newWorld(s *Scenario, memory float64) *world {
	w := &world{
		driver:  driver{Drive: s.Drive, random: newRandom(s.Seed, "drive"), step: s.Step},
		step:    s.Step,
		kidnaps: slices.SortedStableFunc(slices.Values(s.Kidnaps), func(a, b Kidnap) int { return cmp.Compare(a.At, b.At) }),
		pushes:  s.Pushes,
		stuck:   s.Stuck,
		recent:  make([]moment, int(memory/s.Step)+2),
	}
	w.recent[0].place = s.Start.place()
	return w
}

// at returns the robot at time t, or at the oldest time that is remembered.
func (w *world) at(t float64) moment {
	step := max(int(t/w.step), w.newest-len(w.recent)+1, 0)
	for w.newest < step {
		w.advance()
	}
	return w.recent[step%len(w.recent)].after(max(0, t-float64(step)*w.step))
}

func (w *world) advance() {
	next := w.recent[w.newest%len(w.recent)].after(w.step)
	w.newest++
	t := float64(w.newest) * w.step
	for ; len(w.kidnaps) > 0 && w.kidnaps[0].At <= t; w.kidnaps = w.kidnaps[1:] {
		next.place = w.kidnaps[0].To.place()
	}
	next.rolling = w.driver.steer(t, next.place)
	if next.velocity = next.rolling; during(w.stuck, t) {
		next.velocity = motion{}
	}
	for _, push := range w.pushes {
		if push.holds(t) {
			next.velocity.move += complex(push.Forward, push.Sideways)
			next.velocity.turn += push.Turn
		}
	}
	w.recent[w.newest%len(w.recent)] = next
}
