package laser

const (
	// maxWidth is that of the widest landmark, in m. Anything wider is a wall or a vehicle.
	maxWidth = 1.0
	// maxBluntWidth is the width up to which a pole need not look round, in m: a square leg will do, and many lasers blunt a thin cylinder.
	maxBluntWidth = 0.3
)

// Poles returns the narrow things in the scan that stand clear of what is behind them.
func (f *Finder) Poles() []Target {
	f.targets = f.targets[:0]
	for _, s := range f.surfaces {
		if !f.standsClear(s) || f.count(s) == 1 && f.spacing(s) < f.poleRadius.value() { // where a pole would meet two beams, one is dust
			continue
		}
		trial := f.poleRadius // only a pole may teach the radius
		radius := f.radiusOf(s, &trial)
		p := f.profileOf(s, radius)
		if p.extent > radius+f.jump(0) || f.width(s) > maxBluntWidth && p.bulge < p.weight/2 {
			continue
		}
		f.poleRadius, f.targets = trial, append(f.targets, Target{p.middle, p.rng + p.depth})
	}
	return f.nearestTargets()
}

// standsClear reports whether a surface is narrow, and wholly in view.
func (f *Finder) standsClear(s span) bool {
	return f.beyond(s.first, -1) > f.echoes[s.first].rng && f.beyond(s.end-1, 1) > f.echoes[s.end-1].rng && f.width(s) <= maxWidth
}
