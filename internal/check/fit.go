package check

import (
	"fmt"
	"math"
	"math/cmplx"
	"slices"

	"landmark_ekf/internal/stats"
	"landmark_ekf/localization"
)

// placed is a landmark where the odometry and one sighting put it, and where the map has it.
type placed struct {
	landmark, stretch int
	t                 float64
	seen, mapped      complex128
}

// shapes are the distances and the triangles between landmarks that were seen within moments of each other.
type shapes struct {
	scales             []float64 // a distance in the map over the same as seen
	triangles, mirrors int
}

func shapesOf(all []seen, c convention, motion *path, known *localization.Map) (s shapes) {
	const moments = 5 // s
	var recent []placed
	for i := range all {
		landmark, found := known.Find(all[i].ID)
		if !found || !all[i].HasRange || !all[i].HasBearing {
			continue
		}
		robot, stretch := motion.at(all[i].t - c.shift)
		l := known.Landmarks()[landmark]
		p := placed{landmark, stretch, all[i].t, carry(robot, c.point(&all[i])), complex(l.X, l.Y)}
		recent = slices.DeleteFunc(recent, func(o placed) bool {
			return o.landmark == landmark || o.t != p.t && (stretch < 0 || o.stretch != stretch || p.t-o.t > moments)
		})
		if recent = append(recent, p); len(recent) > 3 {
			recent = slices.Delete(recent, 0, 1)
		}
		s.add(recent)
	}
	return s
}

// add takes the last side of up to three landmarks, and their triangle unless it is too flat to have a sense.
func (s *shapes) add(corners []placed) {
	n := len(corners)
	if n < 2 {
		return
	}
	seenSide, mappedSide := corners[n-2].seen-corners[n-1].seen, corners[n-2].mapped-corners[n-1].mapped
	if seenSide == 0 || mappedSide == 0 {
		return
	}
	s.scales = append(s.scales, cmplx.Abs(mappedSide/seenSide))
	const flat = 0.3
	seenSine := math.Sin(cmplx.Phase((corners[0].seen - corners[n-1].seen) / seenSide))
	mappedSine := math.Sin(cmplx.Phase((corners[0].mapped - corners[n-1].mapped) / mappedSide))
	if min(math.Abs(seenSine), math.Abs(mappedSine)) > flat {
		if s.triangles++; seenSine*mappedSine < 0 {
			s.mirrors++
		}
	}
}

// examineFit compares the shapes that a sensor sees with those in the map. It needs neither a pose nor motion.
func (x *examination) examineFit(sensor int, c convention) {
	const enough = 10
	all, known := x.record(sensor).sightings.kept, x.set.Setup.Estimator.Map
	s := shapesOf(all, c, x.motion, known)
	if len(s.scales) < enough {
		x.examineReach(sensor, c)
		return
	}
	scale := stats.Median(s.scales)
	scatter := stats.MedianOf(s.scales, func(v float64) float64 { return math.Abs(math.Log(v / scale)) })
	scale *= x.given(sensor, "range_scale")
	evidence := fmt.Sprintf("Distances between landmarks are %.4g times as long in the map as sensor %s sees them, in %d pairs.", scale, x.name(sensor), len(s.scales))
	switch {
	case x.broken[sensor]:
	case scatter > 0.3:
		x.blame(sensor, Finding{Severity: Error, Fault: BadMap, Title: fmt.Sprintf("The map does not match what sensor %s sees", x.name(sensor)),
			Evidence: fmt.Sprintf("In half of %d pairs of landmarks, the distance between them differs by over %.0f %%, at any scale.", len(s.scales), 100*math.Expm1(scatter)),
			Remedy:   fmt.Sprintf("Check that %s is of this place and has each id on the right line. ekf_node survey builds a map from this bag.", x.mapPath())})
	case scale < 0.5 && x.wrongLengthUnit(sensor, scale, evidence):
	case scale < 0.7 || scale > 1.4:
		x.wrongMapScale(sensor, scale, evidence)
	case s.triangles >= enough && s.mirrors > s.triangles*4/5:
		x.mirrored(sensor, c, fmt.Sprintf("Of %d triangles of landmarks that it sees, %d go round the other way in the map.", s.triangles, s.mirrors))
	}
}

// mirrored blames the map if the robot's turns vouch for the bearings.
func (x *examination) mirrored(sensor int, c convention, evidence string) {
	pairs, flipped := revisits(x.record(sensor).sightings.kept, x.motion), c
	flipped.side = -c.side
	if !contestOf(flipped.misses(pairs, x.motion), c.misses(pairs, x.motion)).decisive() {
		x.flippedBearings(sensor, evidence, "Reverse them, unless it is the map that is mirrored. A drive with turns would tell which.")
		return
	}
	x.blame(sensor, Finding{Severity: Error, Fault: BadMap, Title: "The map is mirrored", Evidence: fmt.Sprintf("The bearings of sensor %s agree with the odometry. %s", x.name(sensor), evidence),
		Remedy: fmt.Sprintf("Seen from above, y must point to the left of x. In %s, negate every y, or see whether x and y are swapped.", x.mapPath())})
}

// examineReach finds the unit of ranges that give no shapes, as those of radios, from the size of the map.
func (x *examination) examineReach(sensor int, c convention) {
	_, _, radius := spreadOf(x.set.Setup.Estimator.Map.Landmarks())
	typical := c.length * stats.MedianOf(x.record(sensor).sightings.kept, func(s seen) float64 { return s.Range })
	const shortest, most = 0.1, 25 // m, and times the map's radius
	factor := 0.0
	switch times := typical / max(radius, 1); {
	case x.broken[sensor] || typical == 0:
		return
	case times > 10*most:
		factor = 0.001
	case times > most:
		factor = 0.01
	case typical < shortest:
		factor = 1 / x.metres(sensor)
	}
	if factor != 0 && factor != 1 {
		x.wrongLengthUnit(sensor, factor, fmt.Sprintf("Half of the map's landmarks are within %.1f m of its middle.", radius))
	}
}
