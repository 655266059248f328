package laser

import (
	"math"
	"slices"
)

// Body learns which targets are parts of the robot, such as the struts that hold a cover over the laser.
// Its zero value is ready.
type Body struct {
	parts   []part
	view    [64]float64 // m: some of the ranges, when the robot was last known to move
	claimed float64     // the motion that odometry has reported since
}

// part is a target that has stayed in one place in the scans.
type part struct {
	Target
	carried float64 // m and rad by which the robot has moved meanwhile
	missed  int     // scans in a row
}

// Remove returns the targets less those that the robot has carried along. It takes their scan,
// and the sum of the distance and the angle by which the robot has moved since the last scan.
func (b *Body) Remove(targets []Target, scan *Scan, moved float64) []Target {
	const reach, tolerance, enough = 1.5, 0.04, 0.5 // m, m, and m and rad
	const patience, most = 10, 2 * MaxTargets       // scans and parts
	moved = b.confirm(scan, moved)
	for i := range b.parts {
		b.parts[i].missed++
	}
	b.parts = slices.DeleteFunc(b.parts, func(p part) bool { return p.missed > patience })
	return slices.DeleteFunc(targets, func(t Target) bool {
		if t.Range > reach {
			return false
		}
		for i := range b.parts {
			if p := &b.parts[i]; math.Hypot(t.Range-p.Range, (t.Beam-p.Beam)*scan.Step*t.Range) < tolerance {
				p.carried, p.missed = p.carried+moved, 0
				return p.carried > enough
			}
		}
		if len(b.parts) < most {
			b.parts = append(b.parts, part{Target: t})
		}
		return false
	})
}

// confirm returns the motion that the scan bears out. When the wheels spin in vain, landmarks stay in place too.
func (b *Body) confirm(scan *Scan, moved float64) float64 {
	const change, mostAtOnce = 0.1, 0.2 // m, and m and rad
	var view [len(b.view)]float64
	echoes, changed := 0, 0
	for i := 0; i < len(view) && len(scan.Ranges) > 0; i++ {
		if rng := scan.Ranges[i*len(scan.Ranges)/len(view)]; rng > 0 && rng < scan.MaxRange {
			view[i] = rng
		}
		if view[i]+b.view[i] > 0 {
			echoes++
		}
		if math.Abs(view[i]-b.view[i]) > change {
			changed++
		}
	}
	if b.claimed += moved; 3*changed <= echoes {
		return 0
	}
	moved, b.claimed, b.view = min(b.claimed, mostAtOnce), 0, view
	return moved
}
