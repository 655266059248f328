package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"landmark_ekf/internal/stats"
	"landmark_ekf/localization"
)

// marks are the sightings and the fixes that the map shows.
type marks struct {
	used, refused stats.Sample[ray]
	scans         int // of readings that share a stamp
	scanStamp     localization.Time
	fixes         stats.Sample[localization.Pose]
	fixCount      int
	unjudged      []fix // the latest, whose verdicts are still to come
}

// ray runs from a sensor to where a sighting puts its landmark, in the map. That of a fix has no length.
type ray struct {
	at       float64
	from, to localization.Pose

	// Of a refusal.
	sensor  int
	subject string
	verdict localization.Verdict
}

type fix struct {
	sensor int
	stamp  localization.Time
	place  localization.Pose
}

func (m *marks) addFix(measurement localization.Measurement) {
	const mostUnjudged = 64
	f := fix{sensor: measurement.Sensor, stamp: measurement.Stamp}
	switch reading := measurement.Reading.(type) {
	case *localization.PoseFix:
		f.place = reading.Pose
	case *localization.PositionFix:
		f.place = localization.Pose{X: reading.X, Y: reading.Y}
	default:
		return
	}
	m.fixCount++
	m.fixes.AddKeyed(stats.Scatter(m.fixCount), f.place, maxFixes)
	m.unjudged = append(m.unjudged[max(len(m.unjudged)-mostUnjudged, 0):], f)
}

func (m *marks) addUpdate(at float64, update *localization.Update, known *localization.Map) {
	r := ray{at: at, sensor: update.Sensor, verdict: update.Verdict}
	if update.IsSighting {
		r.from, r.to = update.From, sighted(update, known)
	} else if i := slices.IndexFunc(m.unjudged, func(f fix) bool { return f.sensor == update.Sensor && f.stamp == update.Stamp }); i >= 0 {
		r.from, r.to = m.unjudged[i].place, m.unjudged[i].place
	} else {
		return
	}
	if update.Stamp != m.scanStamp {
		m.scans, m.scanStamp = m.scans+1, update.Stamp
	}
	if update.Verdict != localization.Used {
		if key := stats.Scatter(m.scans); m.refused.Wants(key) {
			r.subject = subjectOf(update, known)
			m.refused.AddKeyed(key, r, maxRefused)
		}
	} else if update.IsSighting && !math.IsNaN(r.to.X) {
		m.used.AddKeyed(uint64(m.scans), r, maxRays)
	}
}

func subjectOf(update *localization.Update, known *localization.Map) string {
	id := update.Sighting.ID
	if update.IsSighting && update.Landmark >= 0 {
		id = cmp.Or(id, known.Landmarks()[update.Landmark].ID)
	}
	switch {
	case !update.IsSighting:
		return "a fix"
	case id == "":
		return "a sighting with no id"
	}
	return fmt.Sprintf("landmark %.80s", id)
}

// sighted returns where a sighting puts its landmark, or nowhere. The map supplies a range or a bearing that the sensor lacks.
func sighted(update *localization.Update, known *localization.Map) localization.Pose {
	s := update.Sighting
	whole := s.HasRange && s.HasBearing
	if !update.Located || !whole && update.Landmark < 0 {
		return nowhere
	}
	if !whole {
		landmark := known.Landmarks()[update.Landmark]
		mapped := update.From.Between(localization.Pose{X: landmark.X, Y: landmark.Y})
		if s.HasRange {
			s.Bearing = math.Atan2(mapped.Y, mapped.X)
		} else {
			s.Range = math.Hypot(mapped.X, mapped.Y)
		}
	}
	sin, cos := math.Sincos(s.Bearing)
	return update.From.Compose(localization.Pose{X: s.Range * cos, Y: s.Range * sin})
}
