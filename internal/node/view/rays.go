package view

import (
	"math"
	"slices"
	"time"

	"landmark_ekf/localization"
	"landmark_ekf/msgs"
)

const (
	// rayLife is how long a sighting stays on show when its sensor sees nothing more.
	rayLife = time.Second
	// rayOverlap keeps the sightings of a sensor that reports one landmark at a time on show together.
	rayOverlap = 50 * time.Millisecond
	maxRays    = 1024
)

// ray is a sighting, from the sensor to where it puts the landmark.
type ray struct {
	sensor   int
	stamp    localization.Time
	fused    localization.Time // the estimator's clock at its verdict
	style    int
	from, to msgs.Vector3
}

var rayStyles = [...]struct {
	namespace string
	colour    colour
}{{"sightings used", green}, {"sightings refused", red}, {"sightings unmatched", grey}}

func styleOf(verdict localization.Verdict) int {
	switch verdict {
	case localization.Used, localization.Searching, localization.Repeated:
		return 0
	case localization.NotInMap, localization.Unmatched, localization.Ambiguous:
		return 2
	}
	return 1
}

// AddSighting keeps a sighting's verdict for the next updates. now is the estimator's clock.
// Call it only while Watched is true.
func (v *View) AddSighting(u *localization.Update, now localization.Time) {
	s := &u.Sighting
	if !u.Located || u.Landmark < 0 && !s.HasBearing {
		return
	}
	// What the sighting lacks comes from the map.
	distance, heading := s.Range, u.From.Yaw+s.Bearing
	dx, dy := 10*v.unit, 0.0
	if u.Landmark >= 0 {
		dx, dy = v.landmarks[u.Landmark].X-u.From.X, v.landmarks[u.Landmark].Y-u.From.Y
	}
	if !s.HasRange {
		distance = math.Hypot(dx, dy)
	}
	if !s.HasBearing {
		heading = math.Atan2(dy, dx)
	}
	sin, cos := math.Sincos(heading)
	to := msgs.Vector3{X: u.From.X + distance*cos, Y: u.From.Y + distance*sin}
	if last := len(v.rays) - 1; last >= 0 && (v.rays[last].stamp != u.Stamp || v.rays[last].sensor != u.Sensor) {
		v.rays = slices.DeleteFunc(v.rays, func(r ray) bool { return r.sensor == u.Sensor && u.Stamp.Sub(r.stamp).Abs() > rayOverlap })
	}
	if len(v.rays) < maxRays && math.Abs(to.X+to.Y) <= math.MaxFloat64 {
		v.rays = append(v.rays, ray{u.Sensor, u.Stamp, max(u.Stamp, now), styleOf(u.Verdict), msgs.Vector3{X: u.From.X, Y: u.From.Y}, to})
	}
}

// ClearSightings drops the sightings on show.
func (v *View) ClearSightings() { v.rays = v.rays[:0] }

func (v *View) drawRays(header msgs.Header, now localization.Time) {
	v.rays = slices.DeleteFunc(v.rays, func(r ray) bool { return now.Sub(r.fused) > rayLife })
	for style, look := range rayStyles {
		m := v.add(header, look.namespace, 0, shapeLineList, look.colour)
		m.pose.Position.Z, m.scale.X = v.unit/8, v.unit/6
		for _, r := range v.rays {
			if r.style == style {
				m.points = append(m.points, r.from, r.to)
			}
		}
		if len(m.points) == 0 { // RViz takes an empty list for a fault
			m.action = actionDelete
		}
	}
}
