package integrity

import (
	"slices"
	"time"

	"landmark_ekf/localization/belief"
	"landmark_ekf/localization/filter"
	"landmark_ekf/localization/geometry"
	"landmark_ekf/localization/internal/mat3"
	"landmark_ekf/localization/internal/num"
	"landmark_ekf/localization/reading"
)

const (
	// A landmark is suspected once this many sightings, made while others vouched for the pose, mostly disagree with the map in one way.
	suspicionSightings = 12
	// suspectGate is the NIS, for each row, beyond which a sighting disagrees.
	suspectGate = 6.0
	// vouchTime is for how long a landmark that fitted vouches for the pose.
	vouchTime  = 15 * time.Second
	maxRecords = 64
)

// suspects finds landmarks that have moved, or were surveyed wrongly.
type suspects struct {
	records []record
	vouching
}

type vouching struct {
	// vouchers are the last two different landmarks that fitted. One that disagrees afterwards casts doubt on them.
	vouchers  [2]voucher
	objector  int
	objection bool
	tainted   bool // a landmark was suspected only after the filter had used it while it disagreed
	several   bool // more than one landmark has disagreed since one last fitted
}

type voucher struct {
	landmark int
	at       geometry.Time
}

type record struct {
	landmark, sightings int
	at                  geometry.Time
	fused               int     // of those that disagree
	misfit              float64 // running share of sightings that disagree
	// x and y are the running mean of where it is seen less where the map has it, and scatter is their variance.
	x, y, scatter float64
	suspected     bool
}

func (s *suspects) copyFrom(other *suspects) {
	s.records, s.vouching = append(slices.Grow(s.records[:0], maxRecords), other.records...), other.vouching
}

// forgive clears all suspicion, when it turns out that the pose was at fault.
func (s *suspects) forgive() { s.records, s.vouching = s.records[:0], vouching{tainted: s.tainted} }

// record returns a landmark's record. A new one may take the place of the least recent that is not suspected.
func (s *suspects) record(landmark int, now geometry.Time) *record {
	spare := 0
	for i := range s.records {
		r := &s.records[i]
		if r.landmark == landmark {
			r.at = now
			return r
		}
		if !r.suspected && (s.records[spare].suspected || r.at < s.records[spare].at) {
			spare = i
		}
	}
	if len(s.records) < maxRecords {
		spare, s.records = len(s.records), append(slices.Grow(s.records, maxRecords-len(s.records)), record{})
	}
	s.records[spare] = record{landmark: landmark, at: now}
	return &s.records[spare]
}

// suspected takes note of a sighting, and reports whether its landmark is under suspicion.
func (w *watchdog) suspected(f *filter.Filter, t *filter.Test) bool {
	if slices.ContainsFunc(w.shared.Excluded, func(s Suspect) bool { return s.Landmark == t.Landmark }) {
		return true
	}
	if t.Sighting.ID == "" {
		return false
	}
	s := &w.suspects
	r := s.record(t.Landmark, f.Time())
	if s.weigh(f, t, r); r.suspected && s.tainted {
		s.tainted = false
		pull := (r.x*r.x + r.y*r.y) / 4
		f.Belief.AddPoseNoise(mat3.Diagonal(pull, pull, 0))
		f.Belief.Forget()
	}
	return r.suspected
}

func (s *suspects) weigh(f *filter.Filter, t *filter.Test, r *record) {
	rows, now := t.Sighting.Rows(), f.Time()
	misfit := t.NIS+t.Absorbed > suspectGate*float64(rows)
	if !misfit && !r.suspected {
		if s.vouchers[0].landmark != t.Landmark {
			s.vouchers[1] = s.vouchers[0]
		}
		s.vouchers[0], s.objection, s.several = voucher{t.Landmark, now}, false, false
	} else if misfit && !r.suspected {
		s.several = s.several || s.objection && s.objector != t.Landmark
		s.objector, s.objection = t.Landmark, true
	}
	other := s.vouchers[0]
	if other.landmark == t.Landmark {
		other = s.vouchers[1]
	}
	if vouched := other.at != 0 && now.Sub(other.at) < vouchTime && !s.several; misfit && !vouched {
		return
	}
	if !misfit && r.misfit < 0.01 { // the usual case needs no geometry
		r.add(0, 0, false)
		return
	}
	// The innovation, carried back through the model, is how far the landmark would have to move.
	var dx, dy float64
	for row := range rows {
		byX, byY := -t.Measurement.H.Column[belief.X][row], -t.Measurement.H.Column[belief.Y][row]
		step := t.Y[row] / (byX*byX + byY*byY)
		dx, dy = dx+step*byX, dy+step*byY
	}
	if t.Sighting.IsPoint() {
		at := f.PointInMap(t.Observation, &t.Measurement.Timing)
		place, _ := f.Landmarks().Place(t.Landmark)
		dx, dy = at.X-place.X, at.Y-place.Y
	}
	if !num.Within(reading.MaxCoordinate, dx, dy) {
		return
	}
	if misfit && t.NIS < t.Gate && !r.suspected {
		r.fused++
	}
	if r.add(dx, dy, misfit); r.suspected && r.fused > suspicionSightings/3 {
		s.tainted, r.fused = true, 0
	}
}

func (r *record) add(dx, dy float64, misfit bool) {
	r.sightings++
	rate := 1 / float64(min(r.sightings, 2*suspicionSightings))
	if r.misfit -= rate * r.misfit; misfit {
		r.misfit += rate
	}
	dx, dy = dx-r.x, dy-r.y
	r.x, r.y, r.scatter = r.x+rate*dx, r.y+rate*dy, (1-rate)*(r.scatter+rate*(dx*dx+dy*dy))
	if r.suspected {
		r.suspected = r.misfit > 0.3
	} else {
		r.suspected = r.sightings >= suspicionSightings && r.misfit > 0.7 && r.x*r.x+r.y*r.y > 2*r.scatter
	}
}

// Suspects lists the landmarks that disagree with the map.
func (s *Supervisor) Suspects() (found []Suspect) {
	for _, r := range s.suspects.records {
		if place, _ := s.filter.Landmarks().Place(r.landmark); r.suspected {
			found = append(found, Suspect{r.landmark, place.X + r.x, place.Y + r.y, r.sightings})
		}
	}
	slices.SortFunc(found, func(a, b Suspect) int { return a.Landmark - b.Landmark })
	return found
}
