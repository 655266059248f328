package laser

import (
	"math"
	"slices"
)

// Body learns which targets are parts of the robot, such as the struts that hold a cover over the laser.
// Its zero value is ready.
type Body struct{ parts []part }

// part is a target that has stayed in one place in the scans.
type part struct {
	Target
	carried float64 // m and rad by which the robot has moved meanwhile
	missed  int     // scans in a row
}

// Remove returns the targets less those that the robot has carried along. It takes the angle between beams,
// and the sum of the distance and the angle by which the robot has moved since the last scan.
func (b *Body) Remove(targets []Target, step, moved float64) []Target {
	const reach, tolerance, enough = 1.5, 0.04, 0.5 // m, m, and m and rad
	const patience, most = 10, 2 * MaxTargets       // scans and parts
	for i := range b.parts {
		b.parts[i].missed++
	}
	b.parts = slices.DeleteFunc(b.parts, func(p part) bool { return p.missed > patience })
	return slices.DeleteFunc(targets, func(t Target) bool {
		if t.Range > reach {
			return false
		}
		for i := range b.parts {
			if p := &b.parts[i]; math.Hypot(t.Range-p.Range, (t.Beam-p.Beam)*step*t.Range) < tolerance {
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
