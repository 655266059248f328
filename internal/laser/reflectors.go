package laser

// Reflectors returns the narrow things in the scan that are much brighter than walls at their distance.
func (f *Finder) Reflectors() []Target {
	f.targets = f.targets[:0]
	if !f.background.known {
		return nil
	}
	for _, surface := range f.surfaces {
		for rest := surface; rest.first < rest.end; {
			bright := f.nextBright(rest)
			if rest.first = bright.end; bright.first == bright.end || !f.standsOut(bright, surface) {
				continue
			}
			// Tape round a post is bright only where it faces the laser.
			if f.standsClear(surface) && f.width(surface) <= maxBluntWidth {
				bright, rest.first = surface, surface.end
			}
			if !f.isHidden(bright) && f.width(bright) <= maxWidth {
				f.addReflector(bright)
			}
		}
	}
	return f.nearestTargets()
}

// nextBright returns the first run of bright echoes, which one dull echo does not end. It is empty if there is none.
func (f *Finder) nextBright(s span) span {
	for s.first < s.end && !f.background.isBright(&f.echoes[s.first]) {
		s.first++
	}
	run := span{s.first, s.first}
	for i := s.first; i < min(s.end, run.end+2); i++ {
		if f.background.isBright(&f.echoes[i]) {
			run.end = i + 1
		}
	}
	return run
}

// standsOut tells a reflector from a patch of a pale wall, by the echoes beside it. The very next ones may lie partly on it.
func (f *Finder) standsOut(run, surface span) bool {
	const contrast, reach = 1.2, 4
	var peak, beside float64
	for i := max(run.first-reach, surface.first); i < min(run.end+reach, surface.end); i++ {
		if intensity := f.echoes[i].intensity; i >= run.first && i < run.end {
			peak = max(peak, intensity)
		} else if i < run.first-1 || i > run.end {
			beside = max(beside, intensity)
		}
	}
	return peak > contrast*beside
}

func (f *Finder) addReflector(s span) {
	radius := f.radiusOf(s, &f.reflectorRadius)
	p := f.profileOf(s, radius)
	f.roundness.add(&p)
	// A centre is at least a radius before the wall behind it, so tape on a wall has no depth. A line is straight in inverse range.
	wall := 2 / (1/f.beyond(s.first, -1) + 1/f.beyond(s.end-1, 1))
	depth := min(f.roundness.share(f.noise)*p.depth, max(wall-radius-p.rng, 0))
	f.targets = append(f.targets, Target{p.middle, p.rng + depth})
}
