package survey

import (
	"math"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/relocalization"
	"landmark_ekf/localization/sensor"
)

// maxRays is how many ranges or bearings, taken apart along the drive, are kept to place a landmark from.
const maxRays = 64

// ray is a range or a bearing, with the sensor's pose in the map.
type ray struct {
	from     geometry.Pose
	sighting sensor.Sighting
}

// rayTrack is the sightings of an id that have a range or a bearing, but not both.
type rayTrack struct {
	rays    []ray
	waiting []*sighting // for the landmark to be placed
	place   int
	until   float64 // m of travel up to which sightings go to that place
}

// addRay starts a new track of a landmark each time that fresh rays have pinned it down, since the poses drift.
func (t *tracker) addRay(g *sighting, from geometry.Pose) {
	c, k := &t.scans[g.scan], t.rays[g.ID]
	if k == nil {
		k = new(rayTrack)
		t.rays[g.ID] = k
	}
	if c.reckoning.Travelled < k.until {
		g.place = int32(k.place)
		return
	}
	const reach = maxRays * relocalization.Spacing
	for k.waiting = append(k.waiting, g); c.reckoning.Travelled-t.scans[k.waiting[0].scan].reckoning.Travelled > 4*reach; {
		k.waiting = k.waiting[1:]
	}
	if at, ok := k.triangulate(ray{from, *g.Sighting}); ok {
		for _, waiting := range k.waiting {
			waiting.place = int32(len(t.places))
		}
		*k = rayTrack{place: len(t.places), until: c.reckoning.Travelled + reach}
		t.places = append(t.places, place{at: at, id: g.ID, anchor: c.pose})
	}
}

// triangulate adds a ray, and places the landmark by linear least squares once the rays pin it down.
func (t *rayTrack) triangulate(g ray) (at complex128, ok bool) {
	if n := len(t.rays); n > 0 && geometry.Distance(t.rays[n-1].from, g.from) < relocalization.Spacing {
		return 0, false
	}
	t.rays = append(t.rays[max(0, len(t.rays)+1-maxRays):], g)
	// The unknowns are the landmark's offset from the sensor now, and that offset's squared length.
	var normal mat3.Matrix
	var right mat3.Vector
	equation := func(e ray) (row mat3.Vector, value float64) {
		x, y := e.from.X-g.from.X, e.from.Y-g.from.Y
		if r := e.sighting.Range; e.sighting.HasRange {
			return mat3.Vector{-x / r, -y / r, 0.5 / r}, (r*r - x*x - y*y) / (2 * r)
		}
		sin, cos := math.Sincos(e.from.Yaw + e.sighting.Bearing)
		return mat3.Vector{-sin, cos, 0}, cos*y - sin*x
	}
	for _, e := range t.rays {
		row, value := equation(e)
		normal.AddOuter(1, row)
		right = right.Plus(row.Times(value))
	}
	normal[2][2] += 1e-12
	inverse, ok := normal.Inverse()
	if !ok || len(t.rays) < 8 {
		return 0, false
	}
	solution, misfit := inverse.Apply(right), 0.0
	for _, e := range t.rays {
		row, value := equation(e)
		misfit += num.Square(mat3.Dot(row, solution)-value) / float64(len(t.rays)-belief.PoseStates)
	}
	distance := num.Hypot(solution[0], solution[1])
	sigma := math.Sqrt((misfit + num.Square(0.03*distance)) * (inverse[0][0] + inverse[1][1]))
	return position(g.from) + complex(solution[0], solution[1]), sigma < 0.07*distance
}
